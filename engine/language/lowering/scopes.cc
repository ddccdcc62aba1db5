#include "engine/language/lowering/scopes.h"

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <ranges>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/language/analysis/effect_inference.h"
#include "engine/language/lowering/arguments.h"
#include "engine/language/lowering/assignments.h"
#include "engine/language/lowering/builtin_calls.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/statements.h"

namespace manyrun::language {
namespace {

// What follows a `finally` block, if it is not an Exit.
constexpr int kGoOn = -1;
constexpr int kRaiseAgain = -2;

void Release(Context& context, const Scope& with) {
  Values operands = {with.resource, with.amount};
  if (with.request) operands.push_back(*with.request);
  context.code.Emit(with.release, with.stmt->value->span, std::move(operands));
}

// Jumps unless the exception is one that the clause names.
void SkipUnlessCaught(Context& context, const Branch& clause, ValueId kind, Label skip,
                      SourceSpan span) {
  if (clause.catches == kAnyException) return;
  // There are three kinds, so the clause names either one, or all but one.
  const bool names_one = std::has_single_bit(static_cast<uint32_t>(clause.catches));
  const ValueId odd_one =
      context.Number(names_one ? clause.catches : kAnyException ^ clause.catches);
  context.code.JumpIf(Opcode::kJumpIfEqual, !names_one, skip, span, {kind, odd_one});
}

// All of a `try` but its `finally`.
void LowerTryExcept(Context& context, const Stmt& stmt) {
  Builder& code = context.code;
  int32_t catches = 0;
  for (const Branch& clause : stmt.branches) catches |= clause.catches;
  std::optional<Label> handler;
  if (catches != 0 && context.CanRaise(EffectsOf(stmt.body))) handler = code.BeginHandler(catches);
  LowerBlock(context, stmt.body);
  if (handler) code.EndHandler();
  if (CanComplete(stmt.body)) LowerBlock(context, stmt.otherwise);
  if (!handler) return;

  const Label end = code.NewLabel();
  code.Jump(end, stmt.span);
  const Exception exception = context.exceptions.emplace_back(code.BindHandler(*handler));
  for (const Branch& clause : stmt.branches) {
    const Label next = code.NewLabel();
    SkipUnlessCaught(context, clause, exception[0], next, stmt.span);
    for (int i = 1; clause.alias != nullptr && i < kExceptionRegisters; ++i) {
      context.names.Bind({clause.alias->symbol, i}, exception[i]);
    }
    LowerBlock(context, clause.body);
    code.Jump(end, stmt.span);
    code.Bind(next);
  }
  context.exceptions.pop_back();
  Reraise(context, exception, stmt.span);
  code.Bind(end);
}

// The `finally` block is lowered once, and every way out of the `try` passes through it.
void LowerTryFinally(Context& context, const Stmt& stmt) {
  Builder& code = context.code;
  const SourceSpan span = stmt.span;
  // Only some ways out write each of these. The others must not seem to need an earlier value.
  const auto add_variable = [&](ir::Type type) {
    const VariableId variable = code.AddVariable(type);
    code.Store(variable, ir::kUndefinedValue, span);
    return variable;
  };
  Effects effects = EffectsOf(stmt.body) | EffectsOf(stmt.otherwise);
  for (const Branch& clause : stmt.branches) effects |= EffectsOf(clause.body);
  std::optional<Label> handler;
  std::array<VariableId, kExceptionRegisters> pending = {};
  if (context.CanRaise(effects)) {
    const bool can_swallow = (EffectsOf(stmt.finally) & (kReturns | kLeavesLoop)) != 0;
    handler = code.BeginHandler(can_swallow ? kAnyException : 0);
    for (VariableId& part : pending) part = add_variable(ir::kNumber);
  }
  context.scopes.push_back({.stmt = &stmt,
                            .finally = code.NewLabel(),
                            .sequel = code.AddVariable(ir::kNumber),
                            .result = add_variable(ir::kAny)});
  LowerTryExcept(context, stmt);
  const Scope scope = context.scopes.back();
  context.scopes.pop_back();

  code.Store(scope.sequel, context.Number(kGoOn), span);
  if (handler) {
    code.EndHandler();
    code.Jump(scope.finally, span);
    const Exception exception = code.BindHandler(*handler);
    for (int i = 0; i < kExceptionRegisters; ++i) code.Store(pending[i], exception[i], span);
    code.Store(scope.sequel, context.Number(kRaiseAgain), span);
  }
  code.Bind(scope.finally);
  LowerBlock(context, stmt.finally);

  const auto when_sequel_is = [&](int sequel, absl::FunctionRef<void()> then) {
    const Label other = code.NewLabel();
    code.JumpIf(Opcode::kJumpIfEqual, false, other, span,
                {code.Load(scope.sequel, span), context.Number(sequel)});
    then();
    code.Bind(other);
  };
  if (handler) {
    when_sequel_is(kRaiseAgain, [&] {
      Exception exception;
      for (int i = 0; i < kExceptionRegisters; ++i) exception[i] = code.Load(pending[i], span);
      Reraise(context, exception, span);
    });
  }
  for (const Exit exit : {kBreak, kContinue, kReturn}) {
    if (!scope.is_left_by[exit]) continue;
    when_sequel_is(exit, [&] { Leave(context, exit, code.Load(scope.result, span), span); });
  }
}

}  // namespace

void LowerWith(Context& context, const Stmt& stmt) {
  Builder& code = context.code;
  const Expr& call = *stmt.value;
  Scope scope = {.stmt = &stmt, .amount = context.Number(1)};
  ValueId result = 0;
  if (call.builtin != nullptr && call.builtin->opcode == Opcode::kSeize) {
    scope.resource = LowerValue(context, *call.operands[0]->operands[0]);
    const Arguments arguments = LowerArguments(context, call);
    scope.amount = arguments.of_builtin[0];
    result = EmitBuiltin(context, call, scope.resource, arguments.of_builtin);
  } else if (call.builtin != nullptr && call.builtin->opcode == Opcode::kSeizeAll) {
    // The block may change the lists, so it is copies of them that say what to release.
    Values arguments = LowerArguments(context, call).of_builtin;
    const auto copy = [&](ValueId items) {
      return code.Emit(Opcode::kToTuple, call.span, {items}, {.type = ir::kCell});
    };
    scope.resource = arguments[0] = copy(arguments[0]);
    if (BuiltinArgument(call, "amounts") != nullptr) arguments[1] = copy(arguments[1]);
    scope.amount = arguments[1];
    scope.release = Opcode::kLeaveWithAll;
    result = EmitBuiltin(context, call, std::nullopt, arguments);
  } else {
    result = scope.resource = LowerValue(context, call);
  }
  // Once its own units are handed over, it must not release those that an outer `with` took.
  if (scope.release == Opcode::kLeaveWith && context.model.features.hands_over) {
    scope.release = Opcode::kLeaveWithRest;
  }
  if (scope.release != Opcode::kLeaveWith) {
    scope.request = code.Emit(Opcode::kLatestRequest, call.span, {});
  }
  const Effects of_target = stmt.targets.empty() ? 0 : stmt.targets[0]->effects;
  std::optional<Label> handler;
  if (context.CanRaise(EffectsOf(stmt.body) | of_target)) handler = code.BeginHandler(0);
  for (const Expr* target : stmt.targets) Assign(context, *target, result);
  context.scopes.push_back(scope);
  LowerBlock(context, stmt.body);
  context.scopes.pop_back();
  if (handler) code.EndHandler();
  Release(context, scope);
  if (!handler) return;

  const Label end = code.NewLabel();
  code.Jump(end, stmt.span);
  const Exception exception = code.BindHandler(*handler);
  Release(context, scope);
  Reraise(context, exception, call.span);
  code.Bind(end);
}

void LowerTry(Context& context, const Stmt& stmt) {
  stmt.finally.empty() ? LowerTryExcept(context, stmt) : LowerTryFinally(context, stmt);
}

// This goes only as far as the first `finally` block, which carries on from there.
void Leave(Context& context, Exit exit, ValueId result, SourceSpan span) {
  Builder& code = context.code;
  for (Scope& scope : std::views::reverse(context.scopes)) {
    if (scope.stmt->kind == StmtKind::kWith) {
      Release(context, scope);
    } else if (scope.stmt->kind == StmtKind::kTry) {
      if (exit == kReturn) code.Store(scope.result, result, span);
      code.Store(scope.sequel, context.Number(exit), span);
      scope.is_left_by[exit] = true;
      return code.Jump(scope.finally, span);
    } else if (exit != kReturn) {
      return code.Jump(scope.targets[exit], span);
    }
  }
  code.Return(result, span);
}

void Reraise(Context& context, const Exception& exception, SourceSpan span) {
  context.code.Emit(Opcode::kReraise, span, Values(exception.begin(), exception.end()),
                    {.may_raise = true});
}

}  // namespace manyrun::language
