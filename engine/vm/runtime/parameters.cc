#include "engine/vm/runtime/parameters.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "engine/bytecode/datum.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/parameter_pool.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm {
namespace {

constexpr size_t kMostChoicesListed = 12;

// Null if the survey has yet to reach it.
const BoundParameter* FindSettled(const Runtime& vm, int32_t parameter) {
  // They are settled in order.
  const auto found = std::ranges::lower_bound(vm.defaults, parameter, {},
                                              &std::pair<int32_t, BoundParameter>::first);
  return found != vm.defaults.end() && found->first == parameter ? &found->second : nullptr;
}

// An error in the scope of one of these refuses the experiment, as a bad spec does.
template <typename Action>
void BlameExperiment(Runtime& vm, Action action) {
  vm.refuses_parameter = true;
  action();
  vm.refuses_parameter = false;
}

void CheckChoices(Runtime& vm, const ParameterInfo& info, Value value, const Cell& choices) {
  const ParameterValue given = Thaw(vm, value, *info.type);
  std::vector<std::string> listed;
  for (const Value choice : choices.span()) {
    const ParameterValue allowed = Thaw(vm, choice, *info.type);
    if (AreEqual(given, allowed)) return;
    if (listed.size() < kMostChoicesListed) listed.push_back(ValueText(allowed));
  }
  if (choices.size > listed.size()) listed.emplace_back("...");
  Fail("the parameter `{}` is {}, but must be one of {}", info.name, ValueText(given),
       absl::StrJoin(listed, ", "));
}

void CheckNumber(const std::string& name, double number, const ParameterLimits& limits) {
  const auto fail = [&](const std::string& rule) {
    Fail("the parameter `{}` cannot take {}: {}", name, ValueText(number), rule);
  };
  const double low = limits.low.is_number() ? limits.low.number() : 0;
  if (limits.low.is_number() && number < low) fail("the lowest is " + ValueText(low));
  if (limits.high.is_number() && number > limits.high.number())
    fail("the highest is " + ValueText(limits.high.number()));
  if (!limits.step.is_number()) return;
  const double steps = (number - low) / limits.step.number();
  // The first term allows for the rounding of a large `low`.
  const double slack = 1e-15 * std::abs(number / limits.step.number()) + 1e-9;
  if (!(std::abs(steps - std::round(steps)) <= slack))
    fail("it goes in steps of " + ValueText(limits.step.number()) + " from " + ValueText(low));
}

// The limits apply to each number in a list, and each value of a dict.
void CheckNumbers(Runtime& vm, const std::string& name, Value value,
                  const ParameterLimits& limits) {
  if (value.is_number()) return CheckNumber(name, value.number(), limits);
  if (!value.Is(Value::Kind::kCell)) return;
  const Cell& cell = *value.pointer<Cell>();
  if (cell.shape == kDictShape) {
    for (const DictEntry& entry : EntriesOf(cell)) CheckNumbers(vm, name, entry.value, limits);
  } else {
    for (const Value item : cell.span()) CheckNumbers(vm, name, item, limits);
  }
}

}  // namespace

Value SettleParameter(Runtime& vm, int32_t parameter, Value by_default, Value field_defaults) {
  if (const BoundParameter* const settled = FindSettled(vm, parameter)) return settled->value;
  const ParameterInfo& info = vm.program().parameters[parameter];
  std::optional<ParameterValue> whole;
  if (!vm.binding->settings.empty()) whole = vm.binding->settings[parameter];
  const Datum* const patch = whole ? AsDatum(*whole, Datum::kPatched) : nullptr;
  if (patch != nullptr) {
    whole = patch->items.empty() ? std::nullopt : std::optional(patch->items[0]);
  }
  const bool is_given = whole.has_value();
  if (!is_given && info.type->kind == ParameterType::kTable && by_default.Is(Value::Kind::kNone)) {
    vm.refuses_parameter = true;
    Fail("the table `{0}` has no rows; give it some, as in --set '{0}={{csv: FILE}}'", info.name);
  }
  if (!is_given) whole = Thaw(vm, by_default, *info.type);

  BoundParameter bound;
  BlameExperiment(vm, [&] {
    bound =
        vm.image.parameter_pool().Bind(vm, {parameter, *whole, is_given, field_defaults}, patch);
  });
  const BoundParameter& settled = vm.defaults.emplace_back(parameter, std::move(bound)).second;
  for (const StringSet* strings : StringsOf(settled)) {
    if (!vm.heap.ShareStrings(*strings)) throw StringsClash();
  }
  return settled.value;
}

void CheckParameterLimits(Runtime& vm, int32_t parameter, const ParameterLimits& limits) {
  if (vm.binding->layout != nullptr) return;
  const std::optional<BoundParameter>& given = vm.binding->parameters[parameter];
  const Value value = given ? given->value : FindSettled(vm, parameter)->value;
  const ParameterInfo& info = vm.program().parameters[parameter];
  if (limits.step.is_number() && !(limits.step.number() > 0))
    Fail("`step` must be above 0, but it is {}", limits.step.number());
  BlameExperiment(vm, [&] {
    if (limits.choices.Is(Value::Kind::kCell))
      CheckChoices(vm, info, value, *limits.choices.pointer<Cell>());
    if (limits.low.is_number() || limits.high.is_number() || limits.step.is_number())
      CheckNumbers(vm, info.name, value, limits);
  });

  const auto number = [](Value v) {
    return v.is_number() ? std::optional(v.number()) : std::nullopt;
  };
  DeclaredLimits declared{parameter, number(limits.low), number(limits.high), number(limits.step)};
  if (limits.choices.Is(Value::Kind::kCell)) {
    for (const Value choice : limits.choices.pointer<Cell>()->span())
      declared.choices.push_back(Thaw(vm, choice, *info.type));
  }
  // The top level may run more than once in a survey.
  std::erase_if(vm.declared_limits, [&](const auto& old) { return old.parameter == parameter; });
  vm.declared_limits.push_back(std::move(declared));
}

std::vector<const StringSet*> StringsOf(const BoundParameter& parameter) {
  std::vector<const StringSet*> sets;
  for (const auto& cells : parameter.frozen) {
    if (!cells->strings.empty()) sets.push_back(&cells->strings);
  }
  return sets;
}

}  // namespace manyrun::vm
