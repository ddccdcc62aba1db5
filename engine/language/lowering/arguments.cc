#include "engine/language/lowering/arguments.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "engine/language/analysis/effect_inference.h"
#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/reductions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// A generator runs only once the call has all its arguments. Where nothing could tell, it is run
// sooner, in its place.
bool MustRunLast(const Expr& call, size_t index) {
  const Expr& argument = *call.operands[index];
  return IsLazy(argument) &&
         std::ranges::any_of(std::span(call.operands).subspan(index + 1),
                             [&](const Expr* next) { return OrderMatters(argument, *next); });
}

bool HasForm(const Expr& expr, Form form) {
  return expr.builtin != nullptr && expr.builtin->form == form;
}

// The range that the argument is, or lists, if the call only picks items from it. Else null.
const Expr* RangeToDrawFrom(const Expr& call, const Expr& argument) {
  const Definition* const function = call.targets.size() == 1 ? call.targets[0].function : nullptr;
  const bool only_picks =
      call.builtin != nullptr
          ? call.builtin->opcode == Opcode::kChoice && argument.slot == 0
          : function != nullptr && function->is_hidden && function->name == "sample";
  const Expr& values = HasForm(argument, Form::kList) ? *argument.operands[1] : argument;
  return only_picks && HasForm(values, Form::kRange) ? &values : nullptr;
}

ValueId LowerTimeLimit(Context& context, const Expr& argument) {
  const ValueId value = LowerValue(context, argument);
  if (!context.model.types.may_be_none(argument.type)) return value;
  Builder& code = context.code;
  const VariableId limit = code.AddVariable(ir::kAny);
  const Label end = code.NewLabel();
  code.Store(limit, value, argument.span);
  code.JumpIf(Opcode::kJumpIfSame, false, end, argument.span, {value, context.none()});
  code.Store(limit, context.Number(std::numeric_limits<double>::infinity()), argument.span);
  code.Bind(end);
  return code.Load(limit, argument.span);
}

int32_t LowerBuiltinArgument(Context& context, const Expr& argument, Accepts accepts) {
  if (accepts == Accepts::kTimeLimit) return LowerTimeLimit(context, argument);
  if (accepts < Accepts::kIterable) return LowerValue(context, argument);
  if (accepts < Accepts::kKey) return LowerSequence(context, argument);
  if (argument.helper != nullptr) LowerValue(context, *argument.helper);
  return 0;
}

// The VM takes the items of these for numbers, or for pairs of numbers.
void CheckItems(Context& context, const Expr& argument, Accepts accepts, ValueId sequence) {
  if (accepts == Accepts::kNumbers || accepts == Accepts::kStrings || accepts == Accepts::kPairs) {
    CheckItemsNotNone(context, argument, sequence, argument.item_type, /*depth=*/2);
  }
}

Values BuiltinDefaults(Context& context, const Builtin& builtin) {
  Values defaults;
  for (const BuiltinParameter& parameter : builtin.parameters) {
    const bool has_value = parameter.accepts < Accepts::kKey && parameter.default_value;
    defaults.push_back(has_value ? context.module().Constant(*parameter.default_value) : 0);
  }
  return defaults;
}

}  // namespace

Arguments LowerArguments(Context& context, const Expr& call) {
  Arguments arguments;
  if (call.builtin != nullptr) arguments.of_builtin = BuiltinDefaults(context, *call.builtin);
  const bool has_targets = call.builtin == nullptr || IsProcessStart(call);
  std::vector<Iterable> deferred;
  for (size_t i = call.operands.size() - ArgumentsOf(call).size(); i < call.operands.size(); ++i) {
    const Expr& argument = *call.operands[i];
    if (const Expr* const range = RangeToDrawFrom(call, argument)) {
      if (!has_targets && MustRunLast(call, i)) context.Note(kArgumentsInOrder);
      (has_targets ? arguments.given[&argument] : arguments.of_builtin[argument.slot]) =
          LowerRangeView(context, *range);
      continue;
    }
    if (argument.slot < 0) {
      if (has_targets) arguments.given[&argument] = LowerValue(context, argument);
      continue;
    }
    const Accepts accepts = call.builtin->parameters[argument.slot].accepts;
    if (accepts >= Accepts::kIterable &&
        (MustRunLast(call, i) || (IsLazy(argument) && !deferred.empty()))) {
      context.Note(kArgumentsInOrder);
      deferred.push_back(OpenIterable(context, argument));
    } else {
      const ValueId value = arguments.of_builtin[argument.slot] =
          LowerBuiltinArgument(context, argument, accepts);
      if (has_targets) arguments.given[&argument] = value;
    }
  }
  for (const Iterable& lazy : deferred) {
    arguments.of_builtin[lazy.expr->slot] = Collect(context, lazy.expr->span, [&] { return lazy; });
  }
  for (const Expr* argument : call.operands) {
    if (argument->slot < 0) continue;
    CheckItems(context, *argument, call.builtin->parameters[argument->slot].accepts,
               arguments.of_builtin[argument->slot]);
  }
  return arguments;
}

}  // namespace manyrun::language
