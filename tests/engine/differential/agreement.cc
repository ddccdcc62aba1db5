#include "tests/engine/differential/agreement.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <memory>
#include <optional>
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
constexpr uint64_t kReplication = 1;  // The survey has run the top level of replication 0.

Compilation CompileUnoptimised(std::string_view source) {
  return Compile(source, {.passes = PassSet::None()});
}

struct Way {
  const char* name;
  vm::JitUse jit = vm::JitUse::kOff;
  bool has_trace = false;
};

struct Observation {
  Ending ending = Ending::kFailed;
  double time = 0;
  Diagnostic error;
  Outcome outcome;
  std::shared_ptr<const vm::Layout> layout;
};

std::string Describe(const SourceSpan& span) {
  return fmt::format("{}:{}+{}", span.line, span.column, span.length);
}

// All that a user is told of a failure.
std::string Describe(const Diagnostic& error) {
  std::string text = fmt::format("{}: {} ({})", Describe(error.span), error.message, error.hint);
  for (const CallSite& call : error.calls) {
    text += fmt::format(" in {}() at {}", call.function, Describe(call.span));
  }
  return text;
}

std::string Describe(const Observation& seen) {
  std::string text = fmt::format("at time {}, ", seen.time);
  if (seen.ending == Ending::kCutShort) return text + "cut short";
  if (seen.ending == Ending::kFailed) return text + Describe(seen.error);
  text += fmt::format("{} events, {} steps", seen.outcome.events, seen.outcome.steps);
  for (size_t i = 0; i < seen.layout->metrics.size(); ++i) {
    const MetricInfo& metric = seen.layout->metrics[i];
    if (metric.source != MetricSource::kOutput) continue;
    text += fmt::format(", {} = {}", metric.name, seen.outcome.metrics[i]);
  }
  return text;
}

bool EndAlike(const Observation& a, const Observation& b) {
  if (a.ending != b.ending || a.time != b.time) return false;
  if (a.ending == Ending::kFailed) return Describe(a.error) == Describe(b.error);
  return a.ending == Ending::kCutShort || SameResults(a.outcome, b.outcome);
}

// Optimising saves memory, objects and steps, and printing costs them, so either can move such an
// ending.
bool RanOutOfRoom(const Observation& seen) {
  const std::string& message = seen.error.message;
  return seen.ending == Ending::kCutShort || message.ends_with("MB of memory") ||
         message.find(" steps ") != std::string::npos || message.ends_with(" objects");
}

class Comparison {
 public:
  explicit Comparison(const RunSettings& settings) : settings_(settings) {}

  Agreement Run(std::string_view source) && {
    may_print_ = source.find("print") != std::string_view::npos;
    const Compilation optimised = Compile(source, {.verifies_each_pass = true});
    CheckCompilation(optimised);
    if (optimised.program == nullptr) {
      if (!optimised.errors.empty()) result_.error = Describe(optimised.errors.front());
      return std::move(result_);
    }
    baseline_ = Observe(optimised.program, {"the baseline"});
    result_.ending = baseline_.ending;
    result_.events = baseline_.outcome.events;
    if (baseline_.ending == Ending::kFailed) result_.error = Describe(baseline_.error);

    CompareMachineCode(optimised.program, "machine code", baseline_);
    CompareTraced(optimised.program);
    CompareUnoptimised(source);
    return std::move(result_);
  }

 private:
  void Require(bool holds, std::string_view fault) {
    if (!holds) result_.faults.emplace_back(fault);
  }

  void ReportDifference(const char* name, const Observation& seen, const Observation& expected) {
    Require(false, fmt::format("{} differs\n  got:      {}\n  expected: {}", name, Describe(seen),
                               Describe(expected)));
  }

  void CheckCompilation(const Compilation& compiled) {
    Require((compiled.program == nullptr) != compiled.errors.empty(),
            "there is not just one of a program and an error");
    for (const Diagnostic& error : compiled.errors) {
      Require(!error.message.starts_with("internal error"), Describe(error));
    }
  }

  void CheckMetrics(const vm::Layout& layout, const Outcome& outcome) {
    Require(outcome.metrics.size() == layout.metrics.size(), "a metric has no value");
    for (size_t i = 0; i < layout.metrics.size(); ++i) {
      const double value = outcome.metrics.at(i);
      Require(!std::isinf(value), "a metric is infinite");
      if (layout.metrics[i].name.ends_with(".utilization")) {
        Require(!(value < 0 || value > 1), "a utilisation is not between 0 and 1");
      }
    }
  }

  void CompareMachineCode(const std::shared_ptr<const Program>& program, const char* name,
                          const Observation& interpreted) {
    const Observation seen = Observe(program, {name, vm::JitUse::kOn});
    if (!EndAlike(seen, interpreted) || seen.outcome.steps != interpreted.outcome.steps) {
      ReportDifference(name, seen, interpreted);
    }
  }

  void CompareTraced(const std::shared_ptr<const Program>& program) {
    const Way way = {.name = "a run with a trace and series", .has_trace = true};
    const Observation seen = Observe(program, way);
    if (RanOutOfRoom(seen) || RanOutOfRoom(baseline_)) return;
    // Only a trace evaluates the arguments of `print`, and they may fail.
    if (seen.ending == Ending::kFailed && may_print_) return;
    if (!EndAlike(seen, baseline_)) ReportDifference(way.name, seen, baseline_);
  }

  void CompareUnoptimised(std::string_view source) {
    const Compilation plain = CompileUnoptimised(source);
    CheckCompilation(plain);
    if (plain.program == nullptr) return Require(false, "it compiles only when optimised");
    const Way way = {"the unoptimised program"};
    const Observation seen = Observe(plain.program, way);
    if (!RanOutOfRoom(seen) && !RanOutOfRoom(baseline_) && !EndAlike(seen, baseline_)) {
      ReportDifference(way.name, seen, baseline_);
    }
    CompareMachineCode(plain.program, "unoptimised machine code", seen);
  }

  Observation Observe(const std::shared_ptr<const Program>& program, const Way& way) {
    const vm::Executable executable(program, way.jit);
    Require(way.jit == vm::JitUse::kOff || IsTranslatedIfPossible(executable),
            fmt::format("there is no {}", way.name));
    vm::Machine machine(executable);
    vm::Binding binding;
    binding.parameters.resize(program->parameters.size());
    std::atomic<bool> cancelled = false;
    RunSettings settings = settings_;
    const vm::Survey survey = *machine.TakeSurvey(binding, settings, cancelled);
    if (survey.refusal) return {.error = *survey.refusal};
    if (survey.failure) return {.error = *survey.failure};
    binding.layout = survey.layout;

    int events = 0;
    int prints = 0;
    double time = 0;
    const TraceSink sink = {[&](const TraceEvent& event) {
      Require(event.time >= std::exchange(time, event.time), "a trace is not in order of time");
      if (event.kind == TraceKind::kPrint) ++prints;
      if (++events > kMostTraceEvents || prints > kMostPrints) cancelled = true;
    }};
    if (way.has_trace && std::isfinite(settings.until)) {
      settings.series_every = 7;
      settings.series_points = static_cast<int>(std::ceil(settings.until / settings.series_every));
    }
    machine.Start(binding, settings, kReplication, way.has_trace ? &sink : nullptr);
    Progress progress = Progress::kPaused;
    for (int i = 0; i < kMostSlices && progress == Progress::kPaused && !cancelled; ++i) {
      progress = machine.Advance(cancelled);
    }
    if (progress == Progress::kPaused) return {Ending::kCutShort, machine.now()};
    if (progress == Progress::kFailed) return {Ending::kFailed, machine.now(), machine.error()};
    CheckMetrics(*survey.layout, machine.outcome());
    return {Ending::kFinished, machine.now(), {}, machine.outcome(), survey.layout};
  }

  const RunSettings& settings_;
  bool may_print_ = false;
  Observation baseline_;
  Agreement result_;
};

}  // namespace

Agreement CheckAgreement(std::string_view source, const RunSettings& settings) {
  return Comparison(settings).Run(source);
}

}  // namespace manyrun
