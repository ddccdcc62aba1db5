#include "engine/language/lowering/conditions.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "engine/language/check/builtins.h"
#include "engine/language/lowering/iteration.h"

namespace manyrun::language {
namespace {

// `kind` is that of the right side.
void Compare(Context& context, const ChainOperator& step, TypeKind kind, Values sides, bool when,
             Label target) {
  using enum Operator;
  Builder& code = context.code;
  const bool is_equality = step.op == kEqual || step.op == kNotEqual;
  if (step.op == kNotEqual || step.op == kIsNot || step.op == kNotIn) when = !when;
  if (step.op == kGreater || step.op == kAtLeast || step.op >= kIn) std::swap(sides[0], sides[1]);
  Opcode test = kind == TypeKind::kNumber ? Opcode::kJumpIfEqual : Opcode::kJumpIfSame;
  if (step.op <= kAtLeast) {
    if (IsSequence(kind)) sides = {code.Emit(Opcode::kOrder, step.span, sides), context.Number(0)};
    test = step.op == kLess || step.op == kGreater ? Opcode::kJumpIfLess : Opcode::kJumpIfAtMost;
  } else if (step.op >= kIn || (is_equality && (IsSequence(kind) || kind == TypeKind::kRecord))) {
    sides = {code.Emit(is_equality ? Opcode::kEquals : Opcode::kContains, step.span, sides)};
    test = Opcode::kJumpIfTrue;
  }
  code.JumpIf(test, when, target, step.span, sides);
}

// A value is in a range if it is a whole number of steps from the start, and short of the stop.
void BranchInRange(Context& context, ValueId value, const Expr& range, bool when, Label target) {
  using enum Opcode;
  Builder& code = context.code;
  const SourceSpan span = range.span;
  const auto [start, stop, step] = LowerRangeArguments(context, range);
  code.Emit(kStartRange, span, {start, stop, step}, {.type = ir::kIterator});  // For its checks.
  const Label skip = code.NewLabel();
  const Label outside = when ? skip : target;
  const ValueId zero = context.Number(0);
  const auto steps_between = [&](ValueId from, ValueId to, ValueId length) {
    return code.Emit(kDivide, span, {code.Emit(kSubtract, span, {to, from}), length});
  };
  code.JumpIf(kJumpIfLess, false, outside, span, {zero, steps_between(value, stop, step)});
  code.JumpIf(kJumpIfAtMost, false, outside, span, {zero, steps_between(start, value, step)});
  // Those quotients have the right signs, but may be rounded. Remainders of whole numbers are not.
  context.Note(kWholeNumbersInRange);
  code.JumpIf(kJumpIfEqual, false, outside, span, {code.Emit(kFloor, span, {value}), value});
  code.JumpIf(kJumpIfEqual, when, target, span,
              {code.Emit(kModulo, span, {value, step}), code.Emit(kModulo, span, {start, step})});
  code.Bind(skip);
}

// `a < b <= c` is `a < b and b <= c`, with b evaluated once.
void BranchOnChain(Context& context, const Expr& chain, bool when, Label target) {
  const Label skip = context.code.NewLabel();
  ValueId left = LowerValue(context, *chain.operands[0]);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    const ChainOperator& step = chain.operators[i];
    const Expr& right = *chain.operands[i + 1];
    const bool is_last = i + 1 == chain.operators.size();
    const Label to = is_last || !when ? target : skip;
    const bool on = is_last && when;
    if (IsLazy(right)) {
      BranchInRange(context, left, right, on == (step.op == Operator::kIn), to);
      break;
    }
    const bool is_search = step.op >= Operator::kIn;
    const ValueId value =
        is_search && is_last ? LowerSequence(context, right) : LowerValue(context, right);
    ValueId compared = value;
    if (is_search && !is_last && context.KindOf(right) == TypeKind::kStore) {
      compared = context.code.Emit(Opcode::kStoreItems, right.span, {value}, {.type = ir::kCell});
    }
    const bool is_with_none =
        right.kind == ExprKind::kNone || chain.operands[i]->kind == ExprKind::kNone;
    Compare(context, step, is_with_none ? TypeKind::kUnknown : context.KindOf(right),
            {left, compared}, on, to);
    left = value;
  }
  context.code.Bind(skip);
}

}  // namespace

void BranchOn(Context& context, const Expr& expr, bool when, Label target) {
  const std::vector<Expr*>& operands = expr.operands;
  if (expr.kind == ExprKind::kNumber) {
    if ((expr.number != 0) == when) context.code.Jump(target, expr.span);
  } else if (expr.kind == ExprKind::kNot) {
    BranchOn(context, *operands[0], !when, target);
  } else if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr) {
    const Label skip = context.code.NewLabel();
    const bool decisive = expr.kind == ExprKind::kOr;
    for (size_t i = 0; i + 1 < operands.size(); ++i) {
      BranchOn(context, *operands[i], decisive, when == decisive ? target : skip);
    }
    BranchOn(context, *operands.back(), when, target);
    context.code.Bind(skip);
  } else if (expr.kind == ExprKind::kConditional) {
    Choose(context, expr, [&](const Expr& part) { BranchOn(context, part, when, target); });
  } else if (expr.kind == ExprKind::kComparison) {
    BranchOnChain(context, expr, when, target);
  } else {
    BranchOnValue(context, {LowerValue(context, expr), expr.type}, expr.span, when, target);
  }
}

void BranchOnValue(Context& context, TypedValue subject, SourceSpan span, bool when, Label target) {
  Builder& code = context.code;
  const TypeKind kind = context.KindOf(subject.type);
  ValueId number = subject.value;
  const Label skip = code.NewLabel();
  if (kind == TypeKind::kStore) {
    code.JumpIf(Opcode::kJumpIfSame, true, when ? skip : target, span, {number, context.none()});
    number = code.Emit(Opcode::kStoreSize, span, {subject.value});
  } else if (IsSequence(kind)) {
    number = code.Emit(Opcode::kLength, span, {subject.value});
  } else if (kind != TypeKind::kNumber) {
    return code.JumpIf(Opcode::kJumpIfSame, !when, target, span, {subject.value, context.none()});
  }
  code.JumpIf(Opcode::kJumpIfTrue, when, target, span, {number});
  code.Bind(skip);
}

void Choose(Context& context, const Expr& conditional,
            absl::FunctionRef<void(const Expr&)> lower_part) {
  const Label otherwise = context.code.NewLabel();
  const Label end = context.code.NewLabel();
  BranchOn(context, *conditional.operands[0], false, otherwise);
  lower_part(*conditional.operands[1]);
  context.code.Jump(end, conditional.span);
  context.code.Bind(otherwise);
  lower_part(*conditional.operands[2]);
  context.code.Bind(end);
}

ValueId TruthValue(Context& context, SourceSpan span, absl::FunctionRef<void(Label no)> branch) {
  Builder& code = context.code;
  const VariableId result = code.AddVariable(ir::kNumber);
  const Label no = code.NewLabel();
  const Label end = code.NewLabel();
  branch(no);
  code.Store(result, context.Number(1), span);
  code.Jump(end, span);
  code.Bind(no);
  code.Store(result, context.Number(0), span);
  code.Bind(end);
  return code.Load(result, span);
}

}  // namespace manyrun::language
