// Compiles its input, and runs what compiles: plainly, as machine code, and with a trace and
// series.

#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <utility>

#include "engine/language/compiler.h"
#include "engine/vm/machine.h"
#include "tests/engine/vm/same_results.h"
#include "tests/engine/vm/translated.h"

namespace manyrun {
namespace {

constexpr int kMostSlices = 4;
constexpr int kMostPrints = 200;
constexpr int kMostTraceEvents = 10'000;

void Require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "It should hold that %s.\n", what);
  std::abort();
}

// The input's length picks among the ways of ending, so that the input stays a plain model.
RunSettings SettingsFor(size_t size) {
  RunSettings settings = {.warmup = size % 3 == 0 ? 2.0 : 0.0,
                          .max_events = 300,
                          .antithetic = size % 5 == 0,
                          .limits = {.live_processes = 1'000,
                                     .memory_bytes = 4 << 20,
                                     .objects = 200,
                                     .metrics = 1'000,
                                     .steps_per_instant = 100'000}};
  if (size % 2 == 0) settings.until = 60;
  return settings;
}

Progress Run(vm::Machine& machine, const std::atomic<bool>& cancelled) {
  Progress progress = Progress::kPaused;
  for (int slice = 0; slice < kMostSlices && progress == Progress::kPaused && !cancelled; ++slice) {
    progress = machine.Advance(cancelled);
  }
  return progress;
}

void CheckMetrics(const vm::Layout& layout, const Outcome& outcome) {
  Require(outcome.metrics.size() == layout.metrics.size(), "each metric has a value");
  for (size_t i = 0; i < layout.metrics.size(); ++i) {
    const double value = outcome.metrics[i];
    Require(!std::isinf(value), "no metric is infinite");
    if (layout.metrics[i].name.ends_with(".utilization")) {
      Require(!(value < 0 || value > 1), "utilisation is a share");
    }
  }
}

void RunProgram(const std::shared_ptr<const Program>& program, RunSettings settings) {
  vm::Binding binding;
  binding.parameters.resize(program->parameters.size());
  const vm::Executable executable(program, vm::JitUse::kOff);
  vm::Machine machine(executable);
  std::atomic<bool> cancelled = false;
  vm::Survey survey = *machine.TakeSurvey(binding, settings, cancelled);
  if (survey.refusal || survey.failure) return;
  binding.layout = std::move(survey.layout);

  machine.Start(binding, settings, 1, nullptr);
  const Progress progress = Run(machine, cancelled);
  const bool finished = progress == Progress::kFinished;
  const Outcome plain = machine.outcome();
  if (finished) CheckMetrics(*binding.layout, plain);

  const vm::Executable translated(program, vm::JitUse::kOn);
  Require(IsTranslatedIfPossible(translated), "the translator takes every program");
  vm::Machine jit(translated);
  jit.Start(binding, settings, 1, nullptr);
  Require(Run(jit, cancelled) == progress && jit.now() == machine.now() &&
              (!finished || SameResults(jit.outcome(), plain)) &&
              jit.error().message == machine.error().message &&
              jit.error().span.line == machine.error().span.line,
          "machine code changes nothing");

  int events = 0;
  int prints = 0;
  double time = 0;
  const TraceSink sink = [&](const TraceEvent& event) {
    Require(event.time >= std::exchange(time, event.time), "a trace is in order of time");
    if (event.kind == TraceKind::kPrint) ++prints;
    if (++events > kMostTraceEvents || prints > kMostPrints) cancelled = true;
  };
  if (std::isfinite(settings.until)) {
    settings.series_every = 7;
    settings.series_points = static_cast<int>(std::ceil(settings.until / settings.series_every));
  }
  machine.Start(binding, settings, 1, &sink);
  if (Run(machine, cancelled) == Progress::kFinished && finished) {
    Require(SameResults(machine.outcome(), plain), "a trace and series change nothing");
  }
}

}  // namespace
}  // namespace manyrun

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const manyrun::Compilation compiled =
      manyrun::Compile({reinterpret_cast<const char*>(data), size});
  manyrun::Require((compiled.program == nullptr) != compiled.errors.empty(),
                   "there is a program or an error");
  for (const manyrun::Diagnostic& error : compiled.errors) {
    manyrun::Require(!error.message.starts_with("internal error"), "the compiler has no bug");
  }
  if (compiled.program != nullptr) {
    manyrun::RunProgram(compiled.program, manyrun::SettingsFor(size));
  }
  return 0;
}
