#include "engine/language/lowering/conditions.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "engine/language/lowering/calls.h"
#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/dispatch.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// Whether `==` on these two means `is`; or, for `is`, whether that is so of their cells.
bool IsByIdentity(const Context& context, Operator op, TypeId left, TypeId right) {
  const TypeTable& types = context.model.types;
  const TypeKind kind = std::max(types.kind(left), types.kind(right));
  const auto all_classes = [&](auto test) {
    return std::ranges::all_of(types.classes(left), test) &&
           std::ranges::all_of(types.classes(right), test);
  };
  if (kind != TypeKind::kInstance)
    return kind == TypeKind::kUnknown || kind == TypeKind::kString || IsHandle(kind) ||
           op >= Operator::kIs;
  // A function that is named is made afresh each time.
  if (op >= Operator::kIs)
    return !all_classes([](const Class* type) { return type->is_callable(); });
  return all_classes([](const Class* type) {
    return type->equals == nullptr && (type->kind == Class::kPlain || type->kind == Class::kEnum);
  });
}

void Compare(Context& context, const ChainOperator& step, TypedValue left, TypedValue right,
             bool when, Label target) {
  using enum Operator;
  Builder& code = context.code;
  Values sides = {left.value, right.value};
  if (step.helper != nullptr) {
    return BranchOnValue(context, {LowerHelper(context, *step.helper, sides), step.helper->type},
                         step.span, when, target);
  }
  const TypeKind kind = std::min(context.KindOf(left.type), context.KindOf(right.type));
  if (step.op == kNotEqual || step.op == kIsNot) when = !when;
  if (step.op == kGreater || step.op == kAtLeast) std::swap(sides[0], sides[1]);
  Opcode test = Opcode::kJumpIfSame;
  if (step.op <= kAtLeast) {
    if (kind != TypeKind::kNumber)
      sides = {code.Emit(Opcode::kOrder, step.span, sides), context.Number(0)};
    test = step.op == kLess || step.op == kGreater ? Opcode::kJumpIfLess : Opcode::kJumpIfAtMost;
  } else if (context.IsPlainNumber(left.type) && context.IsPlainNumber(right.type)) {
    test = Opcode::kJumpIfEqual;
  } else if (!IsByIdentity(context, step.op, left.type, right.type)) {
    sides = {code.Emit(Opcode::kEquals, step.span, sides)};
    test = Opcode::kJumpIfTrue;
  }
  code.JumpIf(test, when, target, step.span, sides);
}

// Jumps if whether `sought` is in `container` is `when`. Returns the container's value.
ValueId BranchOnSearch(Context& context, ValueId sought, const Expr& container, SourceSpan span,
                       bool is_last, bool when, Label target) {
  const bool is_keys =
      is_last && container.builtin != nullptr && container.builtin->form == Form::kKeys;
  const Expr& searched = is_keys ? *container.receiver : container;
  const TypeKind kind = context.KindOf(searched);
  const ValueId value = is_last && IsSequence(kind) ? LowerSequence(context, searched)
                                                    : LowerValue(context, searched);
  const Opcode opcode = IsHashTable(kind)           ? Opcode::kDictContains
                        : kind == TypeKind::kString ? Opcode::kStringContains
                                                    : Opcode::kContains;
  const ValueId items = kind == TypeKind::kStore ? AsSequence(context, searched, value) : value;
  context.code.JumpIf(Opcode::kJumpIfTrue, when, target, span,
                      {context.code.Emit(opcode, span, {items, sought})});
  return value;
}

// 0 if the object, which is not None, counts as false.
ValueId TruthOfObject(Context& context, TypedValue object, SourceSpan span) {
  return Dispatch(
      context, object, ir::kNumber, span,
      [](const Class& type) { return DispatchKey(0, type.truth); },
      [&](const Class& type) {
        if (type.truth == nullptr) return context.Number(1);
        const ValueId result = EmitCall(context, *type.truth, {object.value}, span);
        context.RequireValue({result, type.truth->type}, span);
        return result;
      });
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
    if (step.op < Operator::kIn) {
      const ValueId value = LowerValue(context, right);
      Compare(context, step, {left, chain.operands[i]->type}, {value, right.type}, on, to);
      left = value;
    } else if (is_last && CallsBuiltin(right, "range")) {
      BranchInRange(context, left, right, on == (step.op == Operator::kIn), to);
    } else {
      left = BranchOnSearch(context, left, right, step.span, is_last,
                            on == (step.op == Operator::kIn), to);
    }
  }
  context.code.Bind(skip);
}

}  // namespace

void BranchOn(Context& context, const Expr& expr, bool when, Label target) {
  const std::vector<Expr*>& operands = expr.operands;
  if (!context.code.is_reachable()) return;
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
  const bool has_truth =
      std::ranges::any_of(context.model.types.classes(subject.type), &Class::truth);
  if (kind == TypeKind::kUnknown || (IsFalseOnlyIfNone(kind) && !has_truth)) {
    return code.JumpIf(Opcode::kJumpIfSame, !when, target, span, {subject.value, context.none()});
  }
  const Label skip = code.NewLabel();
  if (context.model.types.may_be_none(subject.type)) {
    code.JumpIf(Opcode::kJumpIfSame, true, when ? skip : target, span,
                {subject.value, context.none()});
  }
  ValueId number = subject.value;
  if (kind == TypeKind::kInstance) {
    number = TruthOfObject(context, subject, span);
  } else if (kind != TypeKind::kNumber) {
    number = code.Emit(LengthOpcode(kind), span, {subject.value});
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
