#include "engine/vm/refusal.h"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/vm/runtime/metric_lookup.h"

namespace manyrun::vm {
namespace {

Diagnostic Clash(std::string_view what, const MetricInfo& first, const MetricInfo& second) {
  Diagnostic clash = {.message = fmt::format("two {} are named `{}`", what, second.name)};
  if (first.owner != second.owner || first.source != second.source) {
    clash.hint = fmt::format("they come from `{}` and `{}`: rename one, as with `name=`",
                             first.owner, second.owner);
  }
  return clash;
}

std::optional<Diagnostic> FindBadMetric(const Layout& layout, const RunLimits& limits) {
  if (std::ssize(layout.metrics) > limits.metrics) {
    return Diagnostic{.message = fmt::format("the model has {} metrics, more than the limit of {}",
                                             layout.metrics.size(), limits.metrics),
                      .hint = "pass report=False to the objects that you need no figures for"};
  }
  for (size_t i = 0; i < layout.metrics.size(); ++i) {
    const MetricInfo& metric = layout.metrics[i];
    if (const size_t first = layout.place_of_metric.at(metric.name); first != i) {
      return Clash("metrics", layout.metrics[first], metric);
    }
    // An experiment adds figures such as `stay.pooled.mean` beside `stay.mean`.
    constexpr std::string_view kPooled = ".pooled.";
    if (const size_t at = metric.name.rfind(kPooled); at != std::string::npos) {
      const auto found =
          layout.place_of_metric.find(std::string(metric.name).replace(at, kPooled.size(), "."));
      if (found != layout.place_of_metric.end() &&
          layout.metrics[found->second].owner.size() <= at) {
        return Clash("metrics", layout.metrics[found->second], metric);
      }
    }
  }
  absl::flat_hash_map<std::string_view, const MetricInfo*> series_named;
  series_named.reserve(layout.series.size());
  for (const MetricInfo& series : layout.series) {
    const auto [first, is_new] = series_named.emplace(series.name, &series);
    if (!is_new) return Clash("series", *first->second, series);
  }
  return std::nullopt;
}

// Looks at the names that each output is sure to read: those before its first branch.
std::optional<Diagnostic> FindUnknownMetric(const Program& program, const Layout& layout) {
  for (const int32_t output : program.outputs) {
    for (int32_t i = program.functions[output].entry;; ++i) {
      const Instruction& instruction = program.code[i];
      if (!FallsThrough(instruction.opcode) || SignatureOf(instruction.opcode).starts_with('j')) {
        break;
      }
      if (instruction.opcode != Opcode::kMetric) continue;
      const Format& name = program.formats[instruction.a];
      if (name.specs.empty() && !FindMetric(layout, name.pieces.front())) {
        ModelError error = UnknownMetric(layout, name.pieces.front());
        return Diagnostic{program.info[i].span, std::move(error.message), std::move(error.hint)};
      }
    }
  }
  return std::nullopt;
}

std::optional<Diagnostic> FindEndlessness(const Runtime& vm, const RunSettings& settings) {
  if (settings.until != kInfinity || settings.max_events != std::numeric_limits<uint64_t>::max() ||
      vm.image.Uses(Opcode::kStop)) {
    return std::nullopt;
  }
  const std::string hint = "set `until` (--until T) or `max_events`, or call stop()";
  if (const void* const call = vm.world.FindEndlessArrivals()) {
    return Diagnostic{vm.image.InfoOf(static_cast<const Instruction*>(call)).span,
                      "the model would run for ever: these arrivals never stop", hint};
  }
  if (const SourceSpan loop = vm.program().perpetual_loop; loop.line != 0) {
    return Diagnostic{loop, "the model would run for ever: this loop never ends", hint};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> FindRefusal(const Runtime& vm, const Layout& layout,
                                      const RunSettings& settings) {
  if (auto refusal = FindRefusalOfMetrics(vm.program(), layout, settings.limits)) return refusal;
  return FindEndlessness(vm, settings);
}

std::optional<Diagnostic> FindRefusalOfMetrics(const Program& program, const Layout& layout,
                                               const RunLimits& limits) {
  if (auto refusal = FindBadMetric(layout, limits)) return refusal;
  return FindUnknownMetric(program, layout);
}

}  // namespace manyrun::vm
