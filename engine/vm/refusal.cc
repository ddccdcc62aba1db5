#include "engine/vm/refusal.h"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "engine/vm/runtime/metric_lookup.h"

namespace manyrun::vm {
namespace {

std::optional<Diagnostic> FindBadMetric(const Layout& layout, const RunLimits& limits) {
  if (std::ssize(layout.metrics) > limits.metrics) {
    return Diagnostic{.message = fmt::format("the model has {} metrics, more than the limit of {}",
                                             layout.metrics.size(), limits.metrics),
                      .hint = "pass report=False to the objects that you need no figures for"};
  }
  for (size_t i = 0; i < layout.metrics.size(); ++i) {
    if (layout.place_of_metric.at(layout.metrics[i].name) != i) {
      return Diagnostic{.message =
                            fmt::format("two metrics are named `{}`", layout.metrics[i].name)};
    }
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
      if (name.specs.empty() && !layout.place_of_metric.contains(name.pieces.front())) {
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
  if (auto refusal = FindBadMetric(layout, settings.limits)) return refusal;
  if (auto refusal = FindUnknownMetric(vm.program(), layout)) return refusal;
  return FindEndlessness(vm, settings);
}

}  // namespace manyrun::vm
