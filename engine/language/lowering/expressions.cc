#include "engine/language/lowering/expressions.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "engine/language/check/builtins.h"
#include "engine/language/lowering/calls.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/reductions.h"

namespace manyrun::language {
namespace {

// A longer list is built item by item, to keep the frame small.
constexpr size_t kLongestRun = 8;

bool HoldsOnlyLiterals(const Expr& expr) {
  return IsDisplay(expr) && std::ranges::all_of(expr.operands, [](const Expr* item) {
           return item->kind == ExprKind::kNumber;
         });
}

NumberList ToNumberList(const Expr& display) {
  NumberList list;
  for (const Expr* item : display.operands) {
    item->kind == ExprKind::kNumber ? list.numbers.push_back(item->number)
                                    : list.lists.push_back(ToNumberList(*item));
  }
  return list;
}

// A constant list, which all replications share.
ValueId Frozen(Context& context, const Expr& display) {
  return context.module().Constant(std::make_shared<const NumberList>(ToNumberList(display)));
}

// Nothing can tell a literal list from a constant unless it may be changed.
bool CanFreeze(const TypeTable& types, const Expr& list) {
  const auto can_freeze = [&](const Expr* item) { return CanFreeze(types, *item); };
  return list.kind == ExprKind::kList && types.changes(list.type) == TypeTable::Changes::kNobody &&
         (HoldsOnlyLiterals(list) || std::ranges::all_of(list.operands, can_freeze));
}

Values LowerItems(Context& context, const Expr& display) {
  Values items;
  for (const Expr* item : display.operands) items.push_back(LowerValue(context, *item));
  return items;
}

ValueId LowerList(Context& context, const Expr& expr) {
  if (CanFreeze(context.model.types, expr)) return Frozen(context, expr);
  if (expr.operands.size() > 1 && HoldsOnlyLiterals(expr)) {
    return CopyList(context, Frozen(context, expr), expr.span);
  }
  if (expr.operands.size() <= kLongestRun) {
    return context.NewList(LowerItems(context, expr), expr.span);
  }
  const ValueId list = context.NewList({}, expr.span);
  for (const Expr* item : expr.operands) {
    context.code.Emit(Opcode::kAppend, item->span, {list, LowerValue(context, *item)});
  }
  return list;
}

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
    context.code.Store(result, value, operand->span);
    if (operand == expr.operands.back()) break;
    BranchOnValue(context, {value, expr.type}, operand->span, expr.kind == ExprKind::kOr, end);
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
    case ExprKind::kTuple:
      return context.NewTuple(LowerItems(context, expr), expr.span);
    case ExprKind::kList:
      return LowerList(context, expr);
    case ExprKind::kIndex:
    case ExprKind::kAttribute:
      if (const LocalName name = LocalNameOf(expr); name.symbol != nullptr) {
        return context.names.Read(name, expr.span);
      }
      return LoadPart(context, expr, LowerPlace(context, expr));
    case ExprKind::kCall:
      return LowerCall(context, expr);
    case ExprKind::kComprehension:
      return Collect(context, expr.span, [&] { return OpenComprehension(context, expr); });
    default:
      return context.none();  // The checker lets only None through.
  }
}

}  // namespace

ValueId LowerValue(Context& context, const Expr& expr) {
  const ValueId value = LowerByKind(context, expr);
  context.FailIfUntyped(expr);
  return value;
}

ValueId LowerSequence(Context& context, const Expr& iterable) {
  if (IsLazy(iterable)) {
    return Collect(context, iterable.span, [&] { return OpenIterable(context, iterable); });
  }
  if (HoldsOnlyLiterals(iterable)) return Frozen(context, iterable);
  const ValueId value = LowerValue(context, iterable);
  if (context.KindOf(iterable) != TypeKind::kStore) return value;
  return context.code.Emit(Opcode::kStoreItems, iterable.span, {value}, {.type = ir::kCell});
}

ValueId ReadVariable(Context& context, const Expr& name) {
  if (!IsGlobal(name)) return context.names.Read({name.symbol}, name.span);
  return context.code.LoadGlobal(context.model.globals[name.symbol->index],
                                 context.TypeOf(name.symbol->type), name.span);
}

Values LowerPlace(Context& context, const Expr& part) {
  const Expr& owner = *part.operands[0];
  if (part.kind == ExprKind::kAttribute || part.field >= 0) return {LowerValue(context, owner)};
  const bool is_constant = owner.kind == ExprKind::kTuple && HoldsOnlyLiterals(owner);
  return {is_constant ? Frozen(context, owner) : LowerValue(context, owner),
          LowerValue(context, *part.operands[1])};
}

ValueId LoadPart(Context& context, const Expr& part, const Values& place) {
  const ir::Type type = context.TypeOf(part);
  if (part.builtin != nullptr) return context.code.Emit(part.builtin->opcode, part.span, place);
  if (place.size() > 1)
    return context.code.Emit(Opcode::kGetItem, part.span, place, {.type = type});
  return context.code.Emit(Opcode::kGetField, part.span, place,
                           {.immediates = {part.field}, .type = type});
}

ValueId Arithmetic(Context& context, const ChainOperator& step, TypedValue left, TypedValue right) {
  const auto is_sequence = [&](TypedValue side) { return IsSequence(context.KindOf(side.type)); };
  if (!is_sequence(left) && !is_sequence(right)) {
    return context.code.Emit(ArithmeticOpcode(step.op), step.span, {left.value, right.value});
  }
  if (!is_sequence(left)) std::swap(left, right);
  return context.code.Emit(step.op == Operator::kAdd ? Opcode::kConcatenate : Opcode::kRepeat,
                           step.span, {left.value, right.value}, {.type = ir::kCell});
}

}  // namespace manyrun::language
