#include "tests/engine/vm/run_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <memory>
#include <utility>

#include "engine/language/compiler.h"
#include "engine/vm/machine.h"
#include "tests/engine/vm/same_results.h"
#include "tests/engine/vm/translated.h"

namespace manyrun {
namespace {

constexpr size_t kLongestTrace = 200'000;

Progress Finish(vm::Machine& machine, std::vector<double>& pauses) {
  const std::atomic<bool> cancelled = false;
  while (true) {
    if (const Progress progress = machine.Advance(cancelled); progress != Progress::kPaused)
      return progress;
    pauses.push_back(machine.now());
  }
}

ModelRun RunWith(const std::shared_ptr<const Program>& program, vm::JitUse jit,
                 const RunSettings& settings, uint64_t replication) {
  ModelRun run;
  const vm::Executable executable(program, jit);
  EXPECT_TRUE(jit == vm::JitUse::kOff || IsTranslatedIfPossible(executable));
  vm::Machine machine(executable);
  vm::Binding binding;
  binding.parameters.resize(program->parameters.size());
  vm::Survey survey = *machine.TakeSurvey(binding, settings, false);
  if (survey.refusal) {
    run.error = survey.refusal;
    return run;
  }
  binding.layout = std::move(survey.layout);
  run.started = true;

  machine.Start(binding, settings, replication, nullptr);
  const Progress progress = Finish(machine, run.pauses);
  if (progress == Progress::kFailed) {
    run.error = machine.error();
    run.error_time = machine.now();
  } else {
    run.outcome = machine.outcome();
    for (const auto& [name, place] : binding.layout->place_of_metric) {
      run.metrics[name] = run.outcome.metrics.at(place);
    }
    for (const MetricInfo& series : binding.layout->series) run.series_names.push_back(series.name);
  }

  const TraceSink sink = {[&run](const TraceEvent& event) {
    if (run.trace.size() >= kLongestTrace) return;
    run.trace.push_back({event.time, event.kind, event.process, std::string(event.object),
                         event.value, std::string(event.text), std::string(event.method),
                         std::string(event.function), event.line});
  }};
  machine.Start(binding, settings, replication, &sink);
  std::vector<double> pauses;
  EXPECT_EQ(Finish(machine, pauses), progress) << "with a trace";
  if (progress == Progress::kFinished) {
    EXPECT_TRUE(SameResults(machine.outcome(), run.outcome)) << "with a trace";
  }
  return run;
}

void ExpectSame(const ModelRun& jit, const ModelRun& interpreted) {
  SCOPED_TRACE("as machine code");
  EXPECT_EQ(jit.Log(), interpreted.Log());
  EXPECT_EQ(jit.error_time, interpreted.error_time);
  EXPECT_EQ(jit.pauses, interpreted.pauses);
  EXPECT_EQ(jit.trace.size(), interpreted.trace.size());
  EXPECT_TRUE(SameResults(jit.outcome, interpreted.outcome));
  EXPECT_EQ(jit.outcome.steps, interpreted.outcome.steps);
}

}  // namespace

double ModelRun::operator[](const std::string& metric) const {
  if (const auto found = metrics.find(metric); found != metrics.end()) return found->second;
  if (error) {
    ADD_FAILURE() << "line " << error->span.line << ": " << error->message;
  } else {
    ADD_FAILURE() << "no metric " << metric;
  }
  return std::nan("");
}

std::vector<std::string> ModelRun::Log() const {
  std::vector<std::string> log;
  for (const KeptEvent& event : trace) {
    if (event.kind != TraceKind::kPrint) continue;
    log.push_back(fmt::format("{} {}", event.time, event.text));
  }
  if (error) log.push_back(fmt::format("error in line {}: {}", error->span.line, error->message));
  return log;
}

const ModelRun& ModelRun::ExpectLog(std::string_view log, Place place) const {
  const testing::ScopedTrace scope(place.file_name(), place.line(), "log");
  EXPECT_EQ(fmt::to_string(fmt::join(Log(), " | ")), log);
  return *this;
}

const ModelRun& ModelRun::ExpectMetrics(std::initializer_list<Metric> expected, Place place) const {
  for (const auto& [name, value] : expected) {
    const testing::ScopedTrace scope(place.file_name(), place.line(), name);
    const double found = (*this)[name];
    if (error) break;
    if (std::isnan(value)) {
      EXPECT_TRUE(std::isnan(found)) << found;
    } else {
      EXPECT_NEAR(found, value, 1e-12 * std::abs(value));
    }
  }
  return *this;
}

const ModelRun& ModelRun::ExpectEnd(StopReason reason, double time, Place place) const {
  const testing::ScopedTrace scope(place.file_name(), place.line(), "end");
  EXPECT_FALSE(error) << error->message;
  EXPECT_EQ(outcome.stop_reason, reason);
  EXPECT_EQ(outcome.end_time, time);
  return *this;
}

const ModelRun& ModelRun::ExpectError(int line, std::string_view part_of_message,
                                      Place place) const {
  const testing::ScopedTrace scope(place.file_name(), place.line(), part_of_message);
  const Diagnostic found = error.value_or(Diagnostic{.message = "no error"});
  EXPECT_EQ(found.span.line, line) << found.message;
  EXPECT_NE(found.message.find(part_of_message), std::string::npos) << found.message;
  return *this;
}

ModelRun RunModel(std::string_view text, const RunSettings& settings, uint64_t replication) {
  if (text.starts_with('\n')) text.remove_prefix(1);
  const Compilation compiled = Compile(text, {.verifies_each_pass = true});
  if (compiled.program == nullptr) return {.error = compiled.errors.front()};
  return RunProgram(compiled.program, settings, replication);
}

ModelRun RunProgram(const std::shared_ptr<const Program>& program, const RunSettings& settings,
                    uint64_t replication) {
  ModelRun run = RunWith(program, vm::JitUse::kOff, settings, replication);
  ExpectSame(RunWith(program, vm::JitUse::kOn, settings, replication), run);
  return run;
}

}  // namespace manyrun
