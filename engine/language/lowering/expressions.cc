#include "engine/language/lowering/expressions.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/lowering/calls.h"
#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/formats.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/objects.h"
#include "engine/language/lowering/reductions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

ValueId LowerName(Context& context, const Expr& name) {
  const ValueId value = ReadVariable(context, name);
  if (name.may_be_unassigned) {
    context.code.Emit(Opcode::kCheckAssigned, name.span, {value},
                      {.immediates = {context.module().AddText(name.name)}});
  }
  return value;
}

ValueId LowerChain(Context& context, const Expr& chain) {
  TypedValue left = {LowerValue(context, *chain.operands[0]), chain.operands[0]->type};
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    const ChainOperator& step = chain.operators[i];
    const Expr& right = *chain.operands[i + 1];
    left = {Arithmetic(context, step, left, {LowerValue(context, right), right.type}), step.type};
  }
  return left.value;
}

// `and` and `or` give the operand that decides.
ValueId LowerJunction(Context& context, const Expr& expr) {
  const VariableId result = context.code.AddVariable(context.TypeOf(expr));
  const Label end = context.code.NewLabel();
  for (const Expr* operand : expr.operands) {
    const ValueId value = LowerValue(context, *operand);
    const bool is_last = operand == expr.operands.back();
    // An operand whose type does not flow into the result can decide only by being None.
    const bool is_kept =
        is_last || expr.kind == ExprKind::kOr || !IsFalseOnlyIfNone(context.KindOf(*operand)) ||
        std::ranges::any_of(context.model.types.classes(operand->type), &Class::truth);
    const Label next = context.code.NewLabel();
    if (!is_last)
      BranchOnValue(context, {value, operand->type}, operand->span, expr.kind == ExprKind::kAnd,
                    next);
    context.code.Store(result, is_kept ? value : context.none(), operand->span);
    if (!is_last) context.code.Jump(end, operand->span);
    context.code.Bind(next);
  }
  context.code.Bind(end);
  return context.code.Load(result, expr.span);
}

ValueId LowerConditional(Context& context, const Expr& expr) {
  const VariableId result = context.code.AddVariable(context.TypeOf(expr));
  Choose(context, expr, [&](const Expr& part) {
    context.code.Store(result, LowerValue(context, part), part.span);
  });
  return context.code.Load(result, expr.span);
}

ValueId LowerNamed(Context& context, const Expr& named) {
  const Expr& source = *named.operands[0];
  const ValueId value = LowerValue(context, source);
  if (named.field >= 0 && !context.model.types.IsFixedTuple(source.type)) {
    context.code.Emit(Opcode::kCheckLength, named.span, {value}, {.immediates = {named.field}});
  }
  context.names.Bind({named.operands[1]->symbol}, value);
  return value;
}

ValueId LoadItem(Context& context, const Expr& item, const Values& place) {
  const TypeKind kind = context.KindOf(*item.operands[0]);
  const ir::Type type = context.TypeOf(item);
  const TypeTable& types = context.model.types;
  if (item.field >= 0 && types.IsFixedTuple(item.operands[0]->type) &&
      std::ssize(types.parts(item.operands[0]->type)) <= kMostInlineFields) {
    return context.code.Emit(Opcode::kGetField, item.span, {place[0]},
                             {.immediates = {item.field}, .type = type});
  }
  const Opcode opcode = kind == TypeKind::kDict     ? Opcode::kDictGet
                        : kind == TypeKind::kString ? Opcode::kStringItem
                                                    : Opcode::kGetItem;
  return context.code.Emit(opcode, item.span, place, {.type = type});
}

ValueId LowerByKind(Context& context, const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kNumber:
      return context.Number(expr.number);
    case ExprKind::kName:
      return LowerName(context, expr);
    case ExprKind::kNegate:
      return context.code.Emit(Opcode::kNegate, expr.span,
                               {LowerValue(context, *expr.operands[0])});
    case ExprKind::kPlus:
      return LowerValue(context, *expr.operands[0]);
    case ExprKind::kNot:
    case ExprKind::kComparison:
      return TruthValue(context, expr.span, [&](Label no) { BranchOn(context, expr, false, no); });
    case ExprKind::kArithmetic:
      return LowerChain(context, expr);
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return LowerJunction(context, expr);
    case ExprKind::kConditional:
      return LowerConditional(context, expr);
    case ExprKind::kString:
      if (IsPlainString(expr)) return context.module().Constant(expr.format->pieces[0]);
      return Message(context).Add(expr).Emit(Opcode::kFormat, expr.span);
    case ExprKind::kIndex:
    case ExprKind::kAttribute:
      if (const LocalName name = LocalNameOf(expr); name.symbol != nullptr) {
        return context.names.Read(name, expr.span);
      }
      return LoadPart(context, expr, LowerPlace(context, expr));
    case ExprKind::kCall:
      return LowerCall(context, expr);
    case ExprKind::kClosure:
      return LowerClosure(context, expr);
    case ExprKind::kClosureField:
      return context.code.Emit(Opcode::kGetField, expr.span,
                               {LowerValue(context, *expr.operands[0])},
                               {.immediates = {expr.field}, .type = context.TypeOf(expr)});
    case ExprKind::kIsInstance:
      return LowerIsInstance(context, expr);
    case ExprKind::kOperand:
      return context.operands[expr.field];
    case ExprKind::kNamed:
      return LowerNamed(context, expr);
    case ExprKind::kNone:
      return context.none();
    default:
      return LowerCollection(context, expr);
  }
}

}  // namespace

ValueId LowerValue(Context& context, const Expr& expr) {
  // Code that cannot be reached may have no types.
  if (!context.code.is_reachable()) return ir::kUndefinedValue;
  const ValueId value = LowerByKind(context, expr);
  context.CheckUse(expr, value);
  return value;
}

ValueId LowerHelper(Context& context, const Expr& helper, Values operands) {
  std::swap(context.operands, operands);
  const ValueId result = LowerValue(context, helper);
  context.operands = std::move(operands);
  return result;
}

ValueId ReadVariable(Context& context, const Expr& name) {
  if (!IsGlobal(name)) return context.ReadLocal(*name.symbol, name.span);
  return context.code.LoadGlobal(context.model.globals[name.symbol->index],
                                 context.TypeOf(name.symbol->type), name.span);
}

Values LowerPlace(Context& context, const Expr& part) {
  const Expr& owner = *part.operands[0];
  if (part.kind == ExprKind::kAttribute) return {LowerValue(context, owner)};
  const bool is_searched = owner.kind == ExprKind::kTuple && part.field < 0;
  return {is_searched ? LowerSequence(context, owner) : LowerValue(context, owner),
          LowerValue(context, *part.operands[1])};
}

ValueId LoadPart(Context& context, const Expr& part, const Values& place) {
  if (!context.code.is_reachable()) return ir::kUndefinedValue;
  if (part.helper != nullptr) return LowerHelper(context, *part.helper, place);
  if (part.builtin != nullptr) {
    return context.code.Emit(part.builtin->opcode, part.span, place,
                             {.type = context.TypeOf(part)});
  }
  return part.kind == ExprKind::kIndex ? LoadItem(context, part, place)
                                       : LoadAttribute(context, part, place[0]);
}

ValueId Arithmetic(Context& context, const ChainOperator& step, TypedValue left, TypedValue right) {
  if (step.helper != nullptr) return LowerHelper(context, *step.helper, {left.value, right.value});
  const auto has_items = [&](TypedValue side) {
    return IsSequence(context.KindOf(side.type)) || context.KindOf(side.type) == TypeKind::kString;
  };
  if (!has_items(left) && !has_items(right)) {
    return context.code.Emit(ArithmeticOpcode(step.op), step.span, {left.value, right.value});
  }
  if (!has_items(left)) std::swap(left, right);
  const bool joins = step.op == Operator::kAdd;
  if (context.KindOf(left.type) == TypeKind::kString) {
    return context.code.Emit(joins ? Opcode::kStringConcatenate : Opcode::kStringRepeat, step.span,
                             {left.value, right.value}, {.type = ir::kAny});
  }
  return context.code.Emit(joins ? Opcode::kConcatenate : Opcode::kRepeat, step.span,
                           {left.value, right.value}, {.type = ir::kCell});
}

}  // namespace manyrun::language
