#include "engine/language/lowering/assignments.h"

#include <cstdint>
#include <iterator>

#include "engine/language/lowering/expressions.h"

namespace manyrun::language {
namespace {

// `name = param(default)`. The default is evaluated only if the parameter has not been given.
ValueId LowerParameter(Context& context, const Expr& name, const Expr& call) {
  Builder& code = context.code;
  std::vector<ParameterInfo>& parameters = context.program().parameters;
  const Details details = {.immediates = {static_cast<int32_t>(parameters.size())},
                           .type = context.TypeOf(call)};
  ParameterInfo& info = parameters.emplace_back(ParameterInfo{name.name});
  for (TypeId type = call.type; context.KindOf(type) == TypeKind::kList;
       type = context.model.types.parts(type)[0]) {
    ++info.depth;
  }
  const VariableId result = code.AddVariable(details.type);
  const Label is_given = code.NewLabel();
  const Label end = code.NewLabel();
  const ValueId given = code.Branch(Opcode::kParameter, is_given, call.span, {}, details);
  const ValueId by_default = LowerValue(context, *call.operands[1]);
  code.Store(result, code.Emit(Opcode::kDefaultParameter, call.span, {by_default}, details),
             call.span);
  code.Jump(end, call.span);
  code.Bind(is_given);
  code.Store(result, given, call.span);
  code.Bind(end);
  return code.Load(result, call.span);
}

void StorePart(Context& context, const Expr& target, Values place, ValueId value) {
  place.push_back(value);
  if (target.kind == ExprKind::kIndex) {
    context.code.Emit(Opcode::kSetItem, target.span, place);
  } else {
    context.code.Emit(Opcode::kSetField, target.span, place, {.immediates = {target.field}});
  }
}

// All the items are read before any target is written.
void Unpack(Context& context, const Expr& target, ValueId cell) {
  Builder& code = context.code;
  context.FailIfUntyped(target);
  const auto count = static_cast<int32_t>(target.operands.size());
  const bool is_list = context.KindOf(target) == TypeKind::kList;
  if (is_list) code.Emit(Opcode::kCheckLength, target.span, {cell}, {.immediates = {count}});
  Values items;
  for (int32_t i = 0; i < count; ++i) {
    const ir::Type type = context.TypeOf(*target.operands[i]);
    items.push_back(
        is_list
            ? code.Emit(Opcode::kGetItem, target.span, {cell, context.Number(i)}, {.type = type})
            : code.Emit(Opcode::kGetField, target.span, {cell}, {.immediates = {i}, .type = type}));
  }
  for (int32_t i = 0; i < count; ++i) Assign(context, *target.operands[i], items[i]);
}

// Whether a list or record in a local variable is shared shows only at run time.
void FailIfChanged(Context& context, const Expr& target, const Values& place, ValueId old) {
  const Label same = context.code.NewLabel();
  context.code.JumpIf(Opcode::kJumpIfSame, true, same, target.span,
                      {LoadPart(context, target, place), old});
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
  const ValueId value = CallsBuiltin(*stmt.value, "param")
                            ? LowerParameter(context, first, *stmt.value)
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
  context.FailIfUntyped(target);
  const ValueId operand = LowerValue(context, *stmt.value);
  if (context.KindOf(target) == TypeKind::kList) {
    context.code.Emit(stmt.update.op == Operator::kAdd ? Opcode::kExtend : Opcode::kRepeatInPlace,
                      stmt.update.span, {value, operand});
  } else {
    if (!is_name && (stmt.value->effects & kBlocks) != 0) {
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
    context.names.Write(*target.symbol, value, target.span);
  } else if (IsDisplay(target)) {
    Unpack(context, target, value);
  } else {
    StorePart(context, target, LowerPlace(context, target), value);
  }
}

}  // namespace manyrun::language
