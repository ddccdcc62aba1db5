#include "engine/language/check/members.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "engine/language/check/builtin_calls.h"
#include "engine/language/check/calls.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/function_values.h"
#include "engine/language/check/objects.h"
#include "engine/language/syntax/hints.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

bool IsException(const Expr& expr) {
  return expr.symbol != nullptr && expr.symbol->kind == SymbolKind::kException;
}

// Its attributes are registers of the Handler.
TypeId CheckAttributeOfException(Checker check, Expr& expr) {
  const int32_t catches = expr.operands[0]->symbol->catches;
  if (expr.name == "cause" && (catches & kInterruptRaised) != 0) expr.field = 1;
  if (expr.name == "remaining" && catches != kTimeoutRaised) expr.field = 2;
  if (expr.field >= 0) return kNumberType;
  return check.Refuse(
      expr.name_span, Text("this exception has no ", Quote(expr.name)),
      "an Interrupt has `.cause` and `.remaining`, and a Preempted has `.remaining`");
}

Reason ReasonForAttribute(const Expr& expr) {
  return {expr.span, Quote(expr.name),
          "an attribute keeps one type, in all the classes that it is read from"};
}

// For a method that no class of the model is the owner of, or that `super()` names.
void BindInPlace(Checker check, Expr& method) {
  const Expr& owner = *method.operands[0];
  Expr* const bound = check.tree().NewExpr(ExprKind::kClosure, method.span,
                                           {check.NewOperand(0, owner.type, owner.span)});
  bound->named_class = &NewBoundMethodClass(check, method, owner.type);
  bound->type = ObjectType(check, *bound->named_class);
  bound->is_checked = true;
  DelegateTo(check, method, bound);
}

// A family of classes has one class for each bound method, so that two of those can be equal.
void BindMethod(Checker check, const Expr& method, Class& type) {
  Class*& bound = type.root().bound_methods[method.name];
  if (bound == nullptr) bound = &NewBoundMethodClass(check, method, check.types().Unknown());
  check.Flow(check.types().Of(type), bound->field_types[0], {method.span});
  check.Flow(ObjectType(check, *bound), method.type, ReasonForAttribute(method));
}

void ReadFromClass(Checker check, Expr& expr, Class& type) {
  const ClassMember* const member =
      (expr.named_class != nullptr ? *expr.named_class : type).Find(expr.name);
  if (member != nullptr && member->kind == ClassMember::kProperty)
    return CallMethod(check, expr, *member, type);
  if (member != nullptr && member->kind != ClassMember::kVariable) {
    if (expr.named_class == nullptr && type.kind != Class::kIntEnum)
      return BindMethod(check, expr, type);
    if (expr.helper == nullptr) BindInPlace(check, expr);
    return;
  }
  if (type.kind == Class::kIntEnum) {
    if (expr.name != "name") return RefuseMember(check, expr);
    const Expr& number = *expr.operands[0];
    type.names_by_value->is_read = true;
    return DelegateTo(check, expr,
                      check.tree().NewExpr(ExprKind::kIndex, expr.span,
                                           {check.tree().NewName(*type.names_by_value, expr.span),
                                            check.NewOperand(0, number.type, number.span)}));
  }
  Attribute& attribute = AttributeOf(check, type, expr.name);
  attribute.is_read = true;
  check.Flow(attribute.type, expr.type, ReasonForAttribute(expr));
  if (member != nullptr) check.Flow(member->variable->type, expr.type, ReasonForAttribute(expr));
}

void ReadBuiltinAttribute(Checker check, const Expr& expr) {
  const auto gives = [&](TypeId type) { check.Flow(type, expr.type, {expr.span}); };
  if (expr.builtin->result == TypeKind::kList) {
    gives(check.ContainerOf(TypeKind::kList, check.model->results.AnyProcess(), expr.span));
  } else if (expr.builtin->opcode == Opcode::kEventValue) {
    gives(check.PartOf(expr.operands[0]->type));
    gives(kNoneType);
  } else if (expr.builtin->result == kItemResult) {
    gives(check.PartOf(expr.operands[0]->type));
  } else {
    gives(SoleType(expr.builtin->result));
  }
}

void ReadAttribute(Checker check, Expr& expr) {
  const Expr& owner = *expr.operands[0];
  const TypeKind kind = check.KindOf(owner.type);
  const std::span<const Builtin> members = FindBuiltins(kind, expr.name);
  if (kind == TypeKind::kNumber && expr.name == "value") {
    expr.helper = check.NewOperand(0, kNumberType, expr.span);
    check.Flow(kNumberType, expr.type, {expr.span});
  } else if (kind == TypeKind::kInstance || kind == TypeKind::kNumber) {
    check.solver().ForEachClass(owner.type,
                                [=, &expr](Class& type) { ReadFromClass(check, expr, type); });
  } else if (!members.empty() && members[0].form == Form::kAttribute) {
    expr.builtin = members.data();
    ReadBuiltinAttribute(check, expr);
  } else if (!expr.name.starts_with('_') &&
             (!members.empty() || FindLibraryMethod(check, kind, expr.name) != nullptr)) {
    BindInPlace(check, expr);
  } else {
    RefuseMember(check, expr);
  }
}

void AssignInClass(Checker check, Expr& target, Class& type, TypeId value) {
  const Expr& owner = *target.operands[0];
  const ClassMember* const member = type.Find(target.name);
  const std::string what = check.Describe(check.types().Of(type));
  if (type.FindMethod(target.name + "=") != nullptr) {
    if (target.setter != nullptr) return;
    target.setter =
        check.NewMethodCall(check.NewOperand(0, owner.type, owner.span), target.name + "=",
                            {check.NewOperand(1, value, target.span)}, target.span);
    CheckDiscarded(check, *target.setter);
  } else if (member != nullptr && member->kind != ClassMember::kVariable) {
    const bool is_property = member->kind == ClassMember::kProperty;
    check.Refuse(target.span,
                 Text(Quote(target.name), " is a ", is_property ? "property" : "method", " of ",
                      Quote(type.name)),
                 is_property ? Text("give it a `@", target.name, ".setter`")
                             : "give the attribute another name");
  } else if (type.is_callable() || (type.is_frozen && !check.function->is_hidden)) {
    check.Refuse(target.span, Text(what, " cannot be changed"),
                 type.kind == Class::kDataclass ? "it is frozen: make a new one" : "");
  } else {
    Attribute& attribute = AttributeOf(check, type, target.name);
    attribute.is_assigned |=
        !target.is_checked || member != nullptr;  // An update must read it first.
    check.Flow(value, attribute.type,
               {target.span, Quote(target.name),
                "an attribute keeps one type: use another name for this"});
  }
}

std::vector<std::string> NamesOfMembers(const TypeTable& types, TypeId owner,
                                        const std::string& except) {
  std::vector<std::string> names = BuiltinNames(types.kind(owner));
  if (types.classes(owner).empty()) return names;
  const Class& type = *types.classes(owner)[0];
  names = type.layout;
  for (const Class* each = &type; each != nullptr; each = each->base) {
    for (const auto& [name, member] : each->members) names.push_back(name);
  }
  std::sort(names.begin() + std::ssize(type.layout), names.end());  // They come in no fixed order.
  std::erase_if(names, [&](const std::string& name) {
    return name == except || name.starts_with("__") || name.ends_with('=');
  });
  return names;
}

}  // namespace

TypeId CheckAttribute(Checker check, Expr& expr) {
  Expr& owner = *expr.operands[0];
  if (IsException(owner)) return CheckAttributeOfException(check, expr);
  CheckExpression(check, owner);
  check.deferred().members.push_back(&expr);
  expr.receiver = &owner;
  expr.type = check.types().Unknown();
  check.Use(owner, [=, &expr] { ReadAttribute(check, expr); });
  return expr.type;
}

void CheckAttributeTarget(Checker check, Expr& target, TypeId value) {
  Expr& owner = *target.operands[0];
  if (IsException(owner) || target.named_class != nullptr) {
    check.Refuse(target.span,
                 IsException(owner) ? "an exception cannot be changed" : "this cannot be assigned");
    return;
  }
  CheckExpression(check, owner);
  check.deferred().assigned_members.push_back(&target);
  check.Use(owner, [=, &target, &owner] {
    if (check.KindOf(owner.type) == TypeKind::kInstance) {
      return check.solver().ForEachClass(
          owner.type, [=, &target](Class& type) { AssignInClass(check, target, type, value); });
    }
    if (!IsHandle(check.KindOf(owner.type))) return RefuseMember(check, target);
    check.Refuse(target.span,
                 Text("the attributes of ", check.Describe(owner.type), " cannot be assigned"),
                 "call a method, such as `set_capacity`, `set` or `put`; keep data of your own in "
                 "an object");
  });
}

void RefuseMember(Checker check, const Expr& attribute) {
  constexpr size_t kMostListed = 20;
  if (check.model->reporter.full()) return;
  const TypeId owner = attribute.operands[0]->type;
  const TypeKind kind = check.KindOf(owner);
  const std::string& name = attribute.name;
  const std::vector<std::string> names = NamesOfMembers(check.types(), owner, name);
  std::string hint(kind == TypeKind::kInstance && name != "env" && !name.starts_with("__")
                       ? ""
                       : HintForMember(name));
  if (hint.empty()) {
    // The library has more methods for Python's own types.
    const bool is_listed =
        (IsHandle(kind) || kind == TypeKind::kInstance) && names.size() <= kMostListed;
    for (const std::string& each : std::span(names).first(is_listed ? names.size() : 0)) {
      hint += Text(hint.empty() ? "it has " : ", ", Quote(each));
    }
    hint = DidYouMean(name, names, hint);
  }
  if (kind == TypeKind::kList && IsHandle(check.KindOf(check.PartOf(owner))) &&
      !FindBuiltins(check.KindOf(check.PartOf(owner)), name).empty()) {
    hint = Text("choose one of its items: `items[i].", name, "`");
  }
  const std::string lack = name == "[:]" ? " cannot be sliced"
                           : name.find('[') != std::string::npos
                               ? " has no items that can be changed"
                           : name == "__next__"    ? " has no items"
                           : name == "__getitem__" ? " cannot be indexed"
                                                   : Text(" has no ", Quote(name));
  check.Refuse(owner, {attribute.name_span, check.Describe(owner) + lack, hint});
}

}  // namespace manyrun::language
