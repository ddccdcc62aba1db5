#include <utility>

#include "engine/language/generator.h"

namespace manyrun::language {
namespace {

// Each JumpIf is followed by its opposite.
Opcode JumpWhen(bool when, Opcode jump_if) {
  return Opcode{static_cast<uint32_t>(jump_if) + (when ? 0 : 1)};
}

}  // namespace

void Generator::Branch(const Expr& expr, bool when, Label target) {
  const Operand mark = code_.top();
  const std::vector<Expr*>& operands = expr.operands;
  const Label skip = code_.NewLabel();
  if (expr.kind == ExprKind::kNumber) {
    if ((expr.number != 0) == when) code_.Jump(target, expr.span);
  } else if (expr.kind == ExprKind::kNot) {
    Branch(*operands[0], !when, target);
  } else if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr) {
    const bool decisive = expr.kind == ExprKind::kOr;
    for (size_t i = 0; i + 1 < operands.size(); ++i)
      Branch(*operands[i], decisive, when == decisive ? target : skip);
    Branch(*operands.back(), when, target);
  } else if (expr.kind == ExprKind::kConditional) {
    Choose(expr, [&](const Expr& part) { Branch(part, when, target); });
  } else if (expr.kind == ExprKind::kComparison) {
    BranchOnChain(expr, when, target);
  } else if (!InlineUpToResult(expr, [&](const Expr& result) { Branch(result, when, target); })) {
    BranchOnValue(Value(expr), expr.type, expr.span, when, target);
  }
  code_.Bind(skip);
  code_.SetTop(mark);
}

void Generator::BranchOnValue(Operand value, TypeId type, SourceSpan span, bool when,
                              Label target) {
  const Operand mark = code_.top();
  const TypeKind kind = types_.kind(type);
  const Label skip = code_.NewLabel();
  if (kind == TypeKind::kStore) {
    code_.Emit(Opcode::kJumpIfSame, span, {when ? skip : target, value, code_.none()});
    value = Produce(Opcode::kStoreSize, span, mark, kAnywhere, {value});
  } else if (IsSequence(kind)) {
    value = Produce(Opcode::kLength, span, mark, kAnywhere, {value});
  } else if (kind != TypeKind::kNumber) {
    return code_.Emit(JumpWhen(!when, Opcode::kJumpIfSame), span, {target, value, code_.none()});
  }
  code_.Emit(JumpWhen(when, Opcode::kJumpIfTrue), span, {target, value});
  code_.Bind(skip);
  code_.SetTop(mark);
}

void Generator::BranchOnChain(const Expr& chain, bool when, Label target) {
  const Label skip = code_.NewLabel();
  Operand left = Held(*chain.operands[0], chain.operands[1]->effects);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    const ChainOperator& step = chain.operators[i];
    const Expr& right = *chain.operands[i + 1];
    const bool is_last = i + 1 == chain.operators.size();
    const Label to = is_last || !when ? target : skip;
    const bool on = is_last && when;
    if (IsLazy(right)) {
      BranchInRange(left, right, on == (step.op == Operator::kIn), to);
      break;
    }
    const bool is_search = step.op >= Operator::kIn;
    const Operand value = is_search && is_last
                              ? Sequence(right, 0)
                              : Held(right, is_last ? 0 : chain.operands[i + 2]->effects);
    const Operand mark = code_.top();
    const bool needs_items = is_search && !is_last && KindOf(right) == TypeKind::kStore;
    const bool is_with_none =
        right.kind == ExprKind::kNone || chain.operands[i]->kind == ExprKind::kNone;
    Compare(
        step, is_with_none ? kErrorType : right.type, left,
        needs_items ? Produce(Opcode::kStoreItems, right.span, mark, kAnywhere, {value}) : value,
        on, to);
    code_.SetTop(mark);
    left = value;
  }
  code_.Bind(skip);
}

void Generator::Compare(const ChainOperator& step, TypeId type, Operand left, Operand right,
                        bool when, Label target) {
  using enum Operator;
  const Operand mark = code_.top();
  const TypeKind kind = types_.kind(type);
  const bool is_equality = step.op == kEqual || step.op == kNotEqual;
  if (step.op == kNotEqual || step.op == kIsNot || step.op == kNotIn) when = !when;
  if (step.op == kGreater || step.op == kAtLeast || step.op >= kIn) std::swap(left, right);
  if (step.op <= kAtLeast) {
    if (IsSequence(kind)) {
      left = Produce(Opcode::kOrder, step.span, mark, kAnywhere, {left, right});
      right = code_.Number(0);
    }
    const bool is_strict = step.op == kLess || step.op == kGreater;
    code_.Emit(JumpWhen(when, is_strict ? Opcode::kJumpIfLess : Opcode::kJumpIfAtMost), step.span,
               {target, left, right});
  } else if (step.op >= kIn || (is_equality && (IsSequence(kind) || kind == TypeKind::kRecord))) {
    const Operand truth = Produce(is_equality ? Opcode::kEquals : Opcode::kContains, step.span,
                                  mark, kAnywhere, {left, right});
    code_.Emit(JumpWhen(when, Opcode::kJumpIfTrue), step.span, {target, truth});
  } else {
    code_.Emit(
        JumpWhen(when, kind == TypeKind::kNumber ? Opcode::kJumpIfEqual : Opcode::kJumpIfSame),
        step.span, {target, left, right});
  }
  code_.SetTop(mark);
}

// The value is in the range if it is a whole number of steps from the start, and short of the stop.
void Generator::BranchInRange(Operand value, const Expr& range, bool when, Label target) {
  using enum Opcode;
  const SourceSpan span = range.span;
  const auto [start, stop, step] = RangeArguments(range);
  const Operand scratch = code_.Allocate(3);
  code_.Emit(kStartRange, span, {scratch, start, stop, step});  // For its checks.
  const Label skip = code_.NewLabel();
  const Label outside = when ? skip : target;
  const Operand zero = code_.Number(0);
  code_.Emit(kSubtract, span, {scratch, stop, value});
  code_.Emit(kDivide, span, {scratch, scratch, step});
  code_.Emit(kJumpUnlessLess, span, {outside, zero, scratch});
  code_.Emit(kSubtract, span, {scratch, value, start});
  code_.Emit(kDivide, span, {scratch, scratch, step});
  code_.Emit(kJumpUnlessAtMost, span, {outside, zero, scratch});
  // Those differences have the right signs, but may be rounded. Remainders of whole numbers are
  // not.
  code_.Note(kWholeNumbersInRange);
  code_.Emit(kFloor, span, {scratch, value});
  code_.Emit(kJumpUnlessEqual, span, {outside, scratch, value});
  code_.Emit(kModulo, span, {scratch, value, step});
  code_.Emit(kModulo, span, {scratch + 1, start, step});
  code_.Emit(JumpWhen(when, kJumpIfEqual), span, {target, scratch, scratch + 1});
  code_.Bind(skip);
}

void Generator::Choose(const Expr& conditional,
                       absl::FunctionRef<void(const Expr&)> generate_part) {
  const Label otherwise = code_.NewLabel();
  const Label end = code_.NewLabel();
  Branch(*conditional.operands[0], false, otherwise);
  generate_part(*conditional.operands[1]);
  code_.Jump(end, conditional.span);
  code_.Bind(otherwise);
  generate_part(*conditional.operands[2]);
  code_.Bind(end);
}

Operand Generator::Truth(SourceSpan span, Operand hint, absl::FunctionRef<void(Label)> branch) {
  const Operand mark = code_.top();
  const Label no = code_.NewLabel();
  const Label end = code_.NewLabel();
  branch(no);
  const Operand result = Result(mark, hint);
  code_.Move(result, code_.Number(1), span);
  code_.Jump(end, span);
  code_.Bind(no);
  code_.Move(result, code_.Number(0), span);
  code_.Bind(end);
  return result;
}

}  // namespace manyrun::language
