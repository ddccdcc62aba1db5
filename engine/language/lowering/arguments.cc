#include "engine/language/lowering/arguments.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/language/analysis/effect_inference.h"
#include "engine/language/check/builtins.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/reductions.h"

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

int32_t LowerBuiltinArgument(Context& context, const Expr& argument, Accepts accepts) {
  if (accepts < Accepts::kIterable) return LowerValue(context, argument);
  if (accepts < Accepts::kKey) return LowerSequence(context, argument);
  if (accepts != Accepts::kPreempt) return 0;
  return static_cast<int32_t>(PreemptNamed(argument.format->pieces[0]).value_or(Preempt::kNever));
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
  const std::span<const Field> fields =
      call.definition != nullptr ? call.definition->fields : std::span<const Field>();
  Arguments arguments = {.of_definition = Values(fields.size())};
  if (call.builtin != nullptr) arguments.of_builtin = BuiltinDefaults(context, *call.builtin);

  std::vector<bool> is_given(fields.size());
  std::vector<Iterable> deferred;
  for (size_t i = 1; i < call.operands.size(); ++i) {
    const Expr& argument = *call.operands[i];
    if (argument.slot < 0) continue;
    if (MustRunLast(call, i) || (IsLazy(argument) && !deferred.empty())) {
      context.Note(kArgumentsInOrder);
      deferred.push_back(OpenIterable(context, argument));
    } else if (argument.is_for_builtin) {
      arguments.of_builtin[argument.slot] =
          LowerBuiltinArgument(context, argument, call.builtin->parameters[argument.slot].accepts);
    } else {
      arguments.of_definition[argument.slot] = LowerValue(context, argument);
      is_given[argument.slot] = true;
    }
  }
  for (const Iterable& lazy : deferred) {
    arguments.of_builtin[lazy.expr->slot] = Collect(context, lazy.expr->span, [&] { return lazy; });
  }
  for (size_t slot = 0; slot < fields.size(); ++slot) {
    if (is_given[slot]) continue;
    arguments.of_definition[slot] = LowerValue(context, *fields[slot].default_value);
  }
  return arguments;
}

}  // namespace manyrun::language
