#include "engine/language/lowering/reductions.h"

#include <optional>
#include <span>
#include <utility>

#include "engine/language/lowering/arguments.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/lambdas.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// For a call that takes every item. If it has nothing else to evaluate, then a comprehension that
// only reads need not be built.
Iterable OpenToReduce(Context& context, const Expr& call, const Expr& iterable) {
  const bool is_streamed = iterable.kind == ExprKind::kComprehension && call.operands.size() == 2 &&
                           (iterable.effects & ~kReads) == 0;
  return is_streamed ? OpenComprehension(context, iterable) : OpenIterable(context, iterable);
}

// What `min` or `max` chooses among: its one iterable, or else its arguments.
Iterable OpenCandidates(Context& context, const Expr& call) {
  const std::span<Expr* const> arguments = PositionalArguments(call);
  if (arguments.size() == 1) return OpenToReduce(context, call, *arguments[0]);
  Values items;
  for (const Expr* argument : arguments) items.push_back(LowerValue(context, *argument));
  return OpenSequence(context, call, context.NewTuple(items, call.span),
                      context.TypeOf(call.element_type));
}

// Jumps unless `key` is strictly better than `best`, so the first of equals wins.
void SkipUnlessBetter(Context& context, const Expr& call, TypedValue key, ValueId best,
                      Label skip) {
  Builder& code = context.code;
  Values sides = {key.value, best};
  if (call.builtin->opcode == Opcode::kMax) std::swap(sides[0], sides[1]);
  if (!context.IsPlainNumber(key.type)) {
    sides = {code.Emit(Opcode::kOrder, call.span, sides), context.Number(0)};
  }
  if (context.is_run_by_outputs) code.Emit(Opcode::kCheckOrdered, call.span, sides);
  code.JumpIf(Opcode::kJumpIfLess, false, skip, call.span, sides);
}

// Leaves the best candidate in `best`, and returns whether there was any.
ValueId KeepBest(Context& context, const Expr& call, const Iterable& candidates, VariableId best) {
  Builder& code = context.code;
  const SourceSpan span = call.span;
  const KeyFunction key_of(context, BuiltinArgument(call, "key"));
  const TypeId key_type = key_of.type().value_or(call.element_type);
  const VariableId best_key = code.AddVariable(context.TypeOf(key_type));
  const VariableId has_best = code.AddVariable(ir::kNumber);
  code.Store(best, ir::kUndefinedValue, span);
  code.Store(best_key, ir::kUndefinedValue, span);
  code.Store(has_best, context.Number(0), span);
  ForEachItem(context, candidates, [&](ValueId item, Label next) {
    const ValueId key = key_of(item);
    const Label take = code.NewLabel();
    code.JumpIf(Opcode::kJumpIfTrue, false, take, span, {code.Load(has_best, span)});
    if (!key_of.type() && context.IsPlainNumber(call.element_type)) {
      // Among plain numbers, a NaN is the result wherever it comes.
      code.Store(best, code.Emit(call.builtin->opcode, span, {code.Load(best, span), item}), span);
      code.Jump(next, span);
    } else {
      const ValueId rival = code.Load(key_of.type() ? best_key : best, span);
      SkipUnlessBetter(context, call, {key, key_type}, rival, next);
    }
    code.Bind(take);
    code.Store(best, item, span);
    code.Store(best_key, key, span);
    code.Store(has_best, context.Number(1), span);
  });
  return code.Load(has_best, span);
}

}  // namespace

ValueId Collect(Context& context, SourceSpan span, absl::FunctionRef<Iterable()> open) {
  const ValueId list = context.NewList({}, span);
  ForEachItem(context, open(),
              [&](ValueId item, Label) { context.code.Emit(Opcode::kAppend, span, {list, item}); });
  return list;
}

ValueId CopyList(Context& context, ValueId list, SourceSpan span) {
  return context.code.Emit(Opcode::kRepeat, span, {list, context.Number(1)}, {.type = ir::kCell});
}

ValueId LowerNext(Context& context, const Expr& call) {
  Builder& code = context.code;
  const Iterable iterable = OpenIterable(context, *BuiltinArgument(call, "iterable"));
  const Expr* const fallback = BuiltinArgument(call, "default");
  const VariableId result = code.AddVariable(context.TypeOf(call));
  if (fallback != nullptr) code.Store(result, LowerValue(context, *fallback), call.span);
  const Label end = code.NewLabel();
  ForEachItem(context, iterable, [&](ValueId item, Label) {
    code.Store(result, item, call.span);
    code.Jump(end, call.span);
  });
  if (fallback == nullptr)
    context.Fail(call.span, "`next` has no item to give; pass it a default too");
  code.Bind(end);
  return code.Load(result, call.span);
}

ValueId LowerSum(Context& context, const Expr& call) {
  Builder& code = context.code;
  const SourceSpan span = call.span;
  const VariableId total = code.AddVariable(ir::kNumber);
  const auto open = [&](const Expr& iterable) { return OpenToReduce(context, call, iterable); };
  ForEachItem(context, OpenWithStart(context, call, total, open), [&](ValueId item, Label) {
    context.RequireValue({item, BuiltinArgument(call, "iterable")->item_type}, span);
    code.Store(total, code.Emit(Opcode::kAdd, span, {code.Load(total, span), item}), span);
  });
  return code.Load(total, span);
}

ValueId LowerAnyOrAll(Context& context, const Expr& call) {
  const bool is_any = call.builtin->form == Form::kAny;
  return TruthValue(context, call.span, [&](Label no) {
    const Label yes = context.code.NewLabel();
    const Label decided = is_any ? yes : no;
    const Iterable iterable = OpenIterable(context, *call.operands[1]);
    if (iterable.kind == Iterable::kComprehension) {
      ForEachRound(context, iterable,
                   [&](const Expr& item, Label) { BranchOn(context, item, is_any, decided); });
    } else {
      ForEachItem(context, iterable, [&](ValueId item, Label) {
        BranchOnValue(context, {item, call.element_type}, call.span, is_any, decided);
      });
    }
    if (is_any) context.code.Jump(no, call.span);
    context.code.Bind(yes);
  });
}

ValueId LowerMinOrMax(Context& context, const Expr& call) {
  Builder& code = context.code;
  const std::span<Expr* const> arguments = PositionalArguments(call);
  if (arguments.size() > 1 && context.KindOf(call) == TypeKind::kNumber &&
      BuiltinArgument(call, "key") == nullptr) {
    ValueId best = LowerValue(context, *arguments[0]);
    for (const Expr* argument : arguments.subspan(1)) {
      best = code.Emit(call.builtin->opcode, call.span, {best, LowerValue(context, *argument)});
    }
    return best;
  }

  const Iterable candidates = OpenCandidates(context, call);
  std::optional<ValueId> if_empty;
  for (const Expr* option : std::span(call.operands).subspan(1 + arguments.size())) {
    if (option->kind != ExprKind::kLambda) if_empty = LowerValue(context, *option);
    if (option->kind == ExprKind::kLambda && option->helper != nullptr)
      LowerValue(context, *option->helper);
  }
  const VariableId best = code.AddVariable(context.TypeOf(call));
  const Label found = code.NewLabel();
  code.JumpIf(Opcode::kJumpIfTrue, true, found, call.span,
              {KeepBest(context, call, candidates, best)});
  if (if_empty) {
    code.Store(best, *if_empty, call.span);
  } else {
    context.Fail(call.span, Text(Quote(call.builtin->name),
                                 " has no items to choose from; give it a `default=`"));
  }
  code.Bind(found);
  return code.Load(best, call.span);
}

ValueId LowerSorted(Context& context, const Expr& call) {
  const Values arguments = LowerArguments(context, call).of_builtin;
  const ValueId items = arguments[0];
  const KeyFunction key_of(context, BuiltinArgument(call, "key"));
  ValueId keys = items;
  if (key_of.type()) {
    keys = context.NewList({}, call.span);
    ForEachItem(context, OpenSequence(context, call, items, context.TypeOf(call.element_type)),
                [&](ValueId item, Label) {
                  context.code.Emit(Opcode::kAppend, call.span, {keys, key_of(item)});
                });
  }
  return context.code.Emit(Opcode::kSort, call.span, {items, keys, arguments[2]},
                           {.type = ir::kCell});
}

}  // namespace manyrun::language
