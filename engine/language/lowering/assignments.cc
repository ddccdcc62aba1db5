#include "engine/language/lowering/assignments.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "engine/bytecode/compile_limits.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/objects.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

ValueId LowerOption(Context& context, const Expr& call, std::string_view name) {
  const Expr* const argument = BuiltinArgument(call, name);
  if (argument == nullptr) return context.none();
  return name == "choices" ? LowerSequence(context, *argument) : LowerValue(context, *argument);
}

void LowerLimits(Context& context, const Expr& call, int32_t parameter) {
  Values limits;
  for (const char* name : {"choices", "low", "high", "step"})
    limits.push_back(LowerOption(context, call, name));
  if (std::ranges::count(limits, context.none()) == std::ssize(limits)) return;
  context.code.Emit(Opcode::kCheckParameter, call.span, limits, {.immediates = {parameter}});
}

// `name = param(default)`, or `table(...)`. Only a survey goes on to evaluate the default.
ValueId LowerParameter(Context& context, const Expr& name, const Expr& call) {
  Builder& code = context.code;
  std::vector<ParameterInfo>& parameters = context.program().parameters;
  const auto index = static_cast<int32_t>(parameters.size());
  const Details details = {.immediates = {index}, .type = context.TypeOf(call)};
  ParameterInfo& info =
      parameters.emplace_back(ParameterInfo{.name = name.name, .type = call.parameter_type});
  for (const ParameterType* type = info.type.get(); type->kind == ParameterType::kList;
       type = type->parts.data()) {
    ++info.depth;
  }
  if (const Expr* const help = BuiltinArgument(call, "help")) info.help = help->format->pieces[0];
  const VariableId result = code.AddVariable(details.type);
  const Label is_given = code.NewLabel();
  const Label end = code.NewLabel();
  const ValueId given = code.Branch(Opcode::kParameter, is_given, call.span, {}, details);
  const ValueId by_default = LowerOption(context, call, "default");
  Values fields;
  for (const Expr* usual : call.helper->operands) fields.push_back(LowerValue(context, *usual));
  const ValueId defaults = fields.empty() ? context.none() : context.NewTuple(fields, call.span);
  code.Store(result,
             code.Emit(Opcode::kDefaultParameter, call.span, {by_default, defaults}, details),
             call.span);
  code.Jump(end, call.span);
  code.Bind(is_given);
  code.Store(result, given, call.span);
  code.Bind(end);
  LowerLimits(context, call, index);
  return code.Load(result, call.span);
}

void StorePart(Context& context, const Expr& target, Values place, ValueId value) {
  if (!context.code.is_reachable()) return;
  if (target.kind == ExprKind::kAttribute) return StoreAttribute(context, target, place[0], value);
  place.push_back(value);
  const bool is_dict = context.KindOf(*target.operands[0]) == TypeKind::kDict;
  context.code.Emit(is_dict ? Opcode::kDictSet : Opcode::kSetItem, target.span, place);
}

// A new list of the items from `start` on.
ValueId RestOf(Context& context, ValueId sequence, int32_t start, SourceSpan span) {
  const ValueId list = context.NewList({}, span);
  const ValueId slice = context.code.Emit(
      Opcode::kSlice, span, {sequence, context.Number(start), context.none(), context.none()},
      {.type = ir::kCell});
  context.code.Emit(Opcode::kExtend, span, {list, slice});
  return list;
}

// All the items are read before any target is written.
void Unpack(Context& context, const Expr& target, ValueId value) {
  Builder& code = context.code;
  context.CheckUse(target, value);
  const ValueId cell = AsSequence(context, target, value);
  const auto count = static_cast<int32_t>(target.operands.size());
  const bool is_fixed = context.model.types.IsFixedTuple(target.type);
  if (!is_fixed && std::ranges::none_of(target.operands, IsStarred)) {
    code.Emit(Opcode::kCheckLength, target.span, {cell}, {.immediates = {count}});
  }
  Values items;
  for (int32_t i = 0; i < count; ++i) {
    const ir::Type type = context.TypeOf(target.operands[i]->element_type);
    items.push_back(
        IsStarred(target.operands[i]) ? RestOf(context, cell, i, target.span)
        : is_fixed && count <= kMostInlineFields
            ? code.Emit(Opcode::kGetField, target.span, {cell}, {.immediates = {i}, .type = type})
            : code.Emit(Opcode::kGetItem, target.span, {cell, context.Number(i)}, {.type = type}));
  }
  for (int32_t i = 0; i < count; ++i) Assign(context, *target.operands[i], items[i]);
}

// Whether an object, or a variable that a closure has, is shared shows only at run time.
void FailIfChanged(Context& context, const Expr& target, const Values& place, ValueId old) {
  const Label same = context.code.NewLabel();
  context.code.JumpIf(
      Opcode::kJumpIfSame, true, same, target.span,
      {place.empty() ? LowerValue(context, target) : LoadPart(context, target, place), old});
  context.Fail(
      target.span,
      "this changed while the right side of its update was waiting, and that change would be lost; "
      "assign the right side to a variable first");
  context.code.Bind(same);
}

}  // namespace

void LowerAssignment(Context& context, const Stmt& stmt) {
  if (stmt.value == nullptr) return;
  const Expr& first = *stmt.targets[0];
  const ValueId value = DeclaresParameter(*stmt.value) ? LowerParameter(context, first, *stmt.value)
                                                       : LowerValue(context, *stmt.value);
  for (const Expr* target : stmt.targets) Assign(context, *target, value);
  ForEachBoundName(first, [&](const Expr& name) {
    if (!name.symbol->is_object) return;
    context.code.Emit(Opcode::kNameObjects, name.span, {ReadVariable(context, name)},
                      {.immediates = {context.module().AddText(name.name)}});
  });
}

void LowerUpdate(Context& context, const Stmt& stmt) {
  const Expr& target = *stmt.targets[0];
  const bool is_name = target.kind == ExprKind::kName;
  const Values place = is_name ? Values() : LowerPlace(context, target);
  ValueId value = is_name ? LowerValue(context, target) : LoadPart(context, target, place);
  if (!is_name) context.CheckUse(target, value);
  const ValueId operand = LowerValue(context, *stmt.value);
  if (stmt.update.helper != nullptr) {
    LowerHelper(context, *stmt.update.helper, {value, operand});
  } else if (context.KindOf(target) == TypeKind::kList) {
    const bool extends = stmt.update.op == Operator::kAdd;
    context.code.Emit(extends ? Opcode::kExtend : Opcode::kRepeatInPlace, stmt.update.span,
                      {value, extends ? AsSequence(context, *stmt.value, operand) : operand});
  } else {
    if ((!is_name || target.symbol->is_boxed()) && (stmt.value->effects & kBlocks) != 0) {
      FailIfChanged(context, target, place, value);
    }
    value = Arithmetic(context, stmt.update, {value, target.type}, {operand, stmt.value->type});
  }
  is_name ? Assign(context, target, value) : StorePart(context, target, place, value);
}

void Assign(Context& context, const Expr& target, ValueId value) {
  if (IsGlobal(target)) {
    context.code.Emit(Opcode::kSetGlobal, target.span, {value},
                      {.immediates = {context.model.globals[target.symbol->index]}});
  } else if (target.kind == ExprKind::kName) {
    context.WriteLocal(*target.symbol, value, target.span);
  } else if (IsStarred(&target)) {
    Assign(context, *target.operands[0], value);
  } else if (IsDisplay(target)) {
    Unpack(context, target, value);
  } else {
    StorePart(context, target, LowerPlace(context, target), value);
  }
}

}  // namespace manyrun::language
