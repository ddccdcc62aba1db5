#include "engine/vm/runtime/output_metrics.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "engine/replication/model_error.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm {
namespace {

constexpr char kHintOfKeys[] =
    "return the same keys in every replication, with the value None where one is undefined";

const std::string& NameOfOutput(const Program& program, size_t output) {
  return program.functions[program.outputs[output]].name;
}

double MetricOf(Value value) {
  return value.is_number() && std::isfinite(value.number()) ? value.number() : kUndefined;
}

// Calls `visit` with the metric's name and the value, for each item of the output's dict.
template <typename Visit>
void ForEachMetricOf(Runtime& vm, size_t output, const Visit& visit) {
  const Cell& dict = *vm.script_result.pointer<Cell>();
  const std::string& function = NameOfOutput(vm.program(), output);
  std::string name;
  for (const DictEntry& entry : EntriesOf(dict)) {
    if (!AppendKey(vm.program(), dict, entry.key, name = function)) {
      FailWithHint("use numbers, strings, enum members or tuples of those",
                   "a key that `{}` returns is an object, which cannot name a metric",
                   std::string_view(function));
    }
    vm.work().SpendWithoutPause(32 + std::ssize(name));
    CheckName(name);
    visit(name, entry.value);
  }
}

}  // namespace

bool LacksKeys(const Layout& layout) {
  return std::ranges::any_of(layout.outputs, &Layout::Output::lacks_keys);
}

void LearnKeys(Runtime& vm, size_t output, const RunLimits& limits, Layout& layout) {
  Layout::Output& range = layout.outputs[output];
  if (!range.lacks_keys || !vm.script_result.Is(Value::Kind::kCell)) return;
  std::vector<MetricInfo> keyed;
  ForEachMetricOf(vm, output, [&](const std::string& name, Value /*value*/) {
    if (std::ssize(layout.metrics) + std::ssize(keyed) > limits.metrics) {
      Fail("the keys that `{}` returns take the model past the limit of {} metrics",
           std::string_view(NameOfOutput(vm.program(), output)),
           static_cast<double>(limits.metrics));
    }
    vm.scheduler().budget().Charge(2 * static_cast<int64_t>(sizeof(MetricInfo) + 2 * name.size()));
    MetricInfo& metric = keyed.emplace_back(layout.metrics[range.first]);
    metric.name = metric.owner = name;
  });

  const auto first = layout.metrics.begin() + static_cast<ptrdiff_t>(range.first);
  std::for_each(first, layout.metrics.end(),
                [&](const MetricInfo& metric) { layout.place_of_metric.erase(metric.name); });
  layout.metrics.insert(layout.metrics.erase(first), keyed.begin(), keyed.end());
  range = {range.first, keyed.size(), /*lacks_keys=*/false};
  for (size_t i = output + 1; i < layout.outputs.size(); ++i) {
    layout.outputs[i].first = layout.outputs[i - 1].first + layout.outputs[i - 1].count;
  }
  for (size_t i = range.first; i < layout.metrics.size(); ++i) {
    layout.place_of_metric.emplace(layout.metrics[i].name, i);
  }
}

void RecordOutput(Runtime& vm, size_t output) {
  const Layout& layout = *vm.binding->layout;
  const Layout::Output& range = layout.outputs[output];
  std::vector<double>& metrics = vm.world.recorder().outcome().metrics;
  const size_t first = metrics.size();
  metrics.resize(first + range.count, MetricOf(vm.script_result));
  if (!vm.script_result.Is(Value::Kind::kCell)) return;

  const std::string_view function = NameOfOutput(vm.program(), output);
  if (range.lacks_keys) {
    FailWithHint(kHintOfKeys,
                 "`{}` returns a dict here, but its keys are unknown: it was undefined in the "
                 "first {} replications",
                 function, static_cast<double>(kReplicationsToLearnKeys));
  }
  std::vector<bool> is_given(range.count);
  ForEachMetricOf(vm, output, [&](const std::string& name, Value value) {
    const auto found = layout.place_of_metric.find(name);
    if (found == layout.place_of_metric.end()) {
      FailWithHint(kHintOfKeys,
                   "the keys of `{}` differ between replications: `{}` is new in this one",
                   function, std::string_view(name));
    }
    const size_t place = found->second - range.first;
    if (place >= range.count || is_given[place]) {
      FailWithHint("two keys are written alike, or an object has this name",
                   "two metrics are named `{}`", std::string_view(name));
    }
    if (!value.is_number() && !value.Is(Value::Kind::kNone)) {
      Fail("`{}` must be a number or None", std::string_view(name));
    }
    is_given[place] = true;
    metrics[first + place] = MetricOf(value);
  });
  if (const auto missing = std::ranges::find(is_given, false); missing != is_given.end()) {
    FailWithHint(kHintOfKeys, "the keys of `{}` differ between replications: this one lacks `{}`",
                 function,
                 std::string_view(layout.metrics[range.first + (missing - is_given.begin())].name));
  }
}

}  // namespace manyrun::vm
