#include "engine/language/lowering/objects.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/lowering/calls.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/dispatch.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {
namespace {

RecordType RecordTypeOf(const Class& type) {
  // As in Python, an object is printed without its class's module.
  RecordType record = {.name = type.name.substr(type.name.rfind('.') + 1),
                       .fields = type.layout,
                       .is_ordered = type.is_ordered};
  if (type.is_callable()) {
    record.kind =
        type.kind == Class::kClosure ? RecordType::Kind::kInternal : RecordType::Kind::kFunction;
    record.fields.resize(type.field_types.size());
    if (type.kind == Class::kBoundMethod) record.compared_fields = {0};
  } else if (type.kind == Class::kEnum) {
    record.kind = RecordType::Kind::kEnum;
  } else if (type.kind != Class::kDataclass || !type.compares_fields) {
    record.kind = RecordType::Kind::kPlain;
  } else if (type.is_instantiated) {
    for (const Field& field : type.fields) {
      if (field.is_shown) record.shown_fields.push_back(type.FieldOf(field.name->name));
      if (field.is_compared) record.compared_fields.push_back(type.FieldOf(field.name->name));
    }
  }
  return record;
}

// 1 if the object's class passes the test, and else 0. The object must not be None.
ValueId TestClass(Context& context, TypedValue object, SourceSpan span,
                  absl::FunctionRef<bool(const Class&)> test) {
  return Dispatch(
      context, object, ir::kNumber, span,
      [&](const Class& type) { return DispatchKey(test(type) ? 1 : 0, nullptr); },
      [&](const Class& type) { return context.Number(test(type) ? 1 : 0); });
}

// The VM passes any object as the other operand, but the method was checked only for its family.
void SkipUnlessInFamily(Context& context, const Class& type, ValueId other, Label skip,
                        SourceSpan span) {
  Builder& code = context.code;
  const Label found = code.NewLabel();
  const ValueId shape = code.Emit(Opcode::kShapeOf, span, {other});
  for (const Class* member : context.model.types.classes(type.root().family)) {
    code.JumpIf(Opcode::kJumpIfEqual, true, found, span, {shape, context.Number(ShapeOf(*member))});
  }
  code.Jump(skip, span);
  code.Bind(found);
}

int32_t AddCallback(ModelContext& model, const Class& type, const Definition* method) {
  if (method == nullptr) return kNoFunction;
  const SourceSpan span = method->span;
  const int32_t function =
      model.module.AddFunction({.name = method->name, .span = span, .is_lambda = true});
  Context context(model, function, /*is_run_by_outputs=*/false);
  Builder& code = context.code;
  const Label stranger = code.NewLabel();
  Values arguments = {code.AddParameter(ir::kCell)};
  if (method->fields.size() > 1) {
    SkipUnlessInFamily(context, type, arguments.emplace_back(code.AddParameter(ir::kCell)),
                       stranger, span);
  }
  const ValueId result = EmitCall(context, *method, arguments, span);
  context.RequireValue({result, method->type}, span);
  code.Return(result, span);
  code.Bind(stranger);
  if (method == type.less)
    context.Fail(
        span, Text("this ", Quote(type.name), " is compared with an object of an unrelated class"));
  code.Return(context.Number(0), span);
  code.Finish();
  ir::Body& body = model.module.body(function);
  body.is_callback = body.is_required = true;
  return function;
}

// Only a dataclass's own fields are sure to be assigned.
bool MayBeUnassigned(const Class& type, const std::string& name) {
  const auto field =
      std::ranges::find_if(type.fields, [&](const Field& each) { return each.name->name == name; });
  return type.has_own_constructor || field == type.fields.end() ||
         (!field->is_parameter && field->default_value == nullptr);
}

// An attribute of the object itself, or else a variable of its class.
ValueId LoadData(Context& context, const Expr& attribute, ValueId object, const Class& type,
                 const Symbol* shared) {
  Builder& code = context.code;
  const SourceSpan span = attribute.span;
  const int field = type.FieldOf(attribute.name);
  const ir::Type result = context.TypeOf(attribute);
  const auto load_shared = [&] {
    return code.LoadGlobal(context.model.globals[shared->index], result, span);
  };
  const auto load_own = [&](ir::Type as) {
    return code.Emit(Opcode::kGetField, span, {object}, {.immediates = {field}, .type = as});
  };
  if (field >= 0 && !MayBeUnassigned(type, attribute.name)) return load_own(result);
  ValueId value = context.unassigned();
  if (field >= 0 && shared != nullptr) {
    const VariableId either = code.AddVariable(ir::kAny);
    const Label end = code.NewLabel();
    const ValueId own = load_own(ir::kAny);
    code.Store(either, own, span);
    code.JumpIf(Opcode::kJumpIfSame, false, end, span, {own, context.unassigned()});
    code.Store(either, load_shared(), span);
    code.Bind(end);
    value = code.Load(either, span);
  } else if (field >= 0 || shared != nullptr) {
    value = field >= 0 ? load_own(result) : load_shared();
  } else {
    context.Fail(span, LacksAttribute(type, attribute.name));
  }
  ir::Module& module = context.module();
  const int32_t message =
      module.AddText(Text("this object's ", Quote(attribute.name), " has not been assigned"));
  // For RemoveAttributeChecks: 1 + the name's text, if the value comes straight from a field.
  const int32_t name = field >= 0 && shared == nullptr ? 1 + module.AddText(attribute.name) : 0;
  code.Emit(Opcode::kCheckAttribute, span, {value}, {.immediates = {message, name}});
  return value;
}

}  // namespace

void DeclareClasses(const SyntaxTree& tree, ModelContext& model) {
  Program& program = model.module.program();
  for (const Class& type : tree.classes) {
    program.records.push_back(RecordTypeOf(type));
    if (type.kind != Class::kIntEnum) continue;
    model.int_enums[&type] = static_cast<int32_t>(program.int_enums.size());
    program.int_enums.push_back({type.numbers});
  }
  if (std::ranges::none_of(tree.symbols, &Symbol::is_boxed)) return;
  model.box_shape = kFirstRecordShape + static_cast<int32_t>(program.records.size());
  program.records.push_back(
      {.name = "variable", .fields = {""}, .kind = RecordType::Kind::kInternal});
}

void LowerSpecialMethods(const SyntaxTree& tree, ModelContext& model) {
  for (const Class& type : tree.classes) {
    RecordType& record = model.module.program().records[type.index];
    record.less = AddCallback(model, type, type.less);
    record.equals = AddCallback(model, type, type.equals);
    record.str = AddCallback(model, type, type.str);
    record.repr = AddCallback(model, type, type.repr);
  }
}

ValueId NewObject(Context& context, const Class& type, Values fields, SourceSpan span) {
  fields.resize(context.program().records[type.index].fields.size(), context.unassigned());
  return context.NewCell(ShapeOf(type), std::move(fields), span);
}

ValueId LowerClosure(Context& context, const Expr& closure) {
  const Class& type = *closure.named_class;
  Values fields;
  for (const Expr* operand : closure.operands) {
    const bool is_box = fields.size() < type.captured.size() && operand->symbol->is_boxed();
    fields.push_back(is_box ? context.names.Read({operand->symbol}, closure.span)
                            : LowerValue(context, *operand));
  }
  return NewObject(context, type, std::move(fields), closure.span);
}

ValueId LowerIsInstance(Context& context, const Expr& test) {
  const Expr& subject = *test.operands[0];
  const TypedValue object = {LowerValue(context, subject), subject.type};
  const std::vector<Expr*>& wanted = test.annotation->operands;
  const auto is_wanted = [&](const Class& type) {
    return std::ranges::any_of(wanted, [&](const Expr* each) {
      return each->named_class != nullptr && type.Inherits(*each->named_class);
    });
  };
  const auto has_kind = [&](const Expr* each) {
    return KindNamedBy(*each) == context.KindOf(subject) &&
           (each->named_class == nullptr ||
            std::ranges::count(context.model.types.classes(subject.type), each->named_class) > 0);
  };
  return TruthValue(context, test.span, [&](Label no) {
    context.code.JumpIf(Opcode::kJumpIfSame, true, no, test.span, {object.value, context.none()});
    if (context.KindOf(subject) == TypeKind::kInstance) {
      context.code.JumpIf(Opcode::kJumpIfTrue, false, no, test.span,
                          {TestClass(context, object, test.span, is_wanted)});
    } else if (std::ranges::none_of(wanted, has_kind)) {
      context.code.Jump(no, test.span);
    }
  });
}

ValueId LoadAttribute(Context& context, const Expr& attribute, ValueId object) {
  const TypedValue owner = {object, attribute.operands[0]->type};
  const std::string& name = attribute.name;
  const auto member_of = [&](const Class& type) {
    return (attribute.named_class != nullptr ? *attribute.named_class : type).Find(name);
  };
  const auto key_of = [&](const Class& type) -> DispatchKey {
    const ClassMember* const member = member_of(type);
    const int field = type.FieldOf(name);
    if (member != nullptr ? member->kind != ClassMember::kVariable : field < 0) return {0, &type};
    return {2 * field + (MayBeUnassigned(type, name) ? 1 : 0), member};
  };
  return Dispatch(
      context, owner, context.TypeOf(attribute), attribute.span, key_of, [&](const Class& type) {
        const ClassMember* const member = member_of(type);
        if (member == nullptr && type.FieldOf(name) >= 0)
          return LoadData(context, attribute, object, type, nullptr);
        context.CheckNotNone(owner, attribute.span);
        if (member == nullptr || member->kind == ClassMember::kVariable) {
          return LoadData(context, attribute, object, type,
                          member != nullptr ? member->variable : nullptr);
        }
        if (member->kind == ClassMember::kProperty)
          return CallTargetFor(context, attribute, type, object, {});
        return NewObject(context, *type.root().bound_methods.at(name), {object}, attribute.span);
      });
}

void StoreAttribute(Context& context, const Expr& attribute, ValueId object, ValueId value) {
  const auto key_of = [&](const Class& type) {
    return DispatchKey(type.FieldOf(attribute.name), nullptr);
  };
  Dispatch(context, {object, attribute.operands[0]->type}, ir::kAny, attribute.span, key_of,
           [&](const Class& type) {
             const int field = type.FieldOf(attribute.name);
             if (field >= 0) {
               context.code.Emit(Opcode::kSetField, attribute.span, {object, value},
                                 {.immediates = {field}});
             } else if (attribute.setter != nullptr) {
               LowerHelper(context, *attribute.setter, {object, value});
             } else {
               context.Fail(attribute.span, LacksAttribute(type, attribute.name));
             }
             return context.none();
           });
}

}  // namespace manyrun::language
