#include "engine/vm/runtime/metric_lookup.h"

#include <fmt/format.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "engine/diagnostics/suggest.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/formatting.h"

namespace manyrun::vm {

std::optional<size_t> FindMetric(const Layout& layout, const std::string& name) {
  const auto found = layout.place_of_metric.find(name);
  if (found != layout.place_of_metric.end()) return found->second;
  for (const Layout::Output& output : layout.outputs) {
    if (output.lacks_keys && name.starts_with(layout.metrics[output.first].name + "[")) {
      return output.first;
    }
  }
  return std::nullopt;
}

ModelError UnknownMetric(const Layout& layout, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(layout.metrics.size());
  for (const MetricInfo& metric : layout.metrics) names.push_back(metric.name);
  std::string message = "there is no metric " + QuotedName(name);
  const size_t dot = name.rfind(".p");
  if (double percent = 0; dot != std::string::npos &&
                          layout.place_of_metric.contains(name.substr(0, dot) + ".sd") &&
                          absl::SimpleAtod(name.substr(dot + 2), &percent)) {
    return {std::move(message),
            fmt::format("ask for it: `Tally(quantiles=[{:g}])`", percent / 100)};
  }
  const auto nearest = NearestName(name, names);
  return {std::move(message), nearest ? fmt::format("did you mean `{}`?", *nearest)
                                      : "`manyrun check` lists the model's metrics"};
}

double ReadMetric(Runtime& vm, const Format& format, const Value* values) {
  if (!vm.in_output) Fail("metrics can be read only in an @output");
  vm.work().Spend(32);
  const Layout& layout = *vm.binding->layout;
  const std::string name = FormatValues(vm.values, format, values);
  const std::optional<size_t> place = FindMetric(layout, name);
  if (!place) throw UnknownMetric(layout, name);
  const std::vector<double>& metrics = vm.world.recorder().outcome().metrics;
  if (*place >= metrics.size()) {
    FailWithHint("move its `def` above this one", "the output `{}` has not been worked out yet",
                 std::string_view(name));
  }
  return metrics[*place];
}

}  // namespace manyrun::vm
