#include "server/experiments/live_experiment.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "proto/overridden.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/convert/results_to_proto.h"
#include "server/convert/study_to_proto.h"
#include "server/experiments/external_models.h"

namespace manyrun::server {
namespace {

constexpr size_t kFiguresPerFragment = 1024;
constexpr int64_t kBytesPerMetric = 256;  // A rough figure, for plan and statistics together.

}  // namespace

LiveExperiment::LiveExperiment(const Dependencies& dependencies, Setup setup)
    : counters_(dependencies.counters),
      setup_(std::move(setup)),
      executor_(
          dependencies.executor,
          [crash_log = dependencies.crash_log, id = setup_.id](const WrappedExecutor::Task& task) {
            const CrashLog::Scope scope(crash_log, id);
            task();
          }),
      study_(setup_.planned->plan, setup_.planned->study, executor_, setup_.delivery,
             {.experiment = {.archive = setup_.archive.get(),
                             .archive_only = setup_.archive_only,
                             .warmup = setup_.warmup,
                             .local_work = dependencies.local_work && !spec().has_external(),
                             .spreads = setup_.spreads},
              .journal = setup_.journal ? std::move(*setup_.journal) : std::vector<TrialResult>(),
              .keeps_journal = setup_.journal.has_value()}),
      memory_registration_(
          dependencies.memory.Register({.bytes = [this] { return MemoryBytes(); },
                                        .evict = [this](const absl::Status& why) { Fail(why); }})) {
}

std::optional<int64_t> LiveExperiment::MemoryBytes() const {
  if (released_ || was_failed()) return 0;
  if (!spec().native().empty()) return std::nullopt;
  int64_t bytes = study_.memory_bytes();
  for (const Scenario& scenario : plan().scenarios) {
    bytes += kBytesPerMetric * scenario.model->metrics->size();
  }
  return bytes;
}

absl::StatusOr<ExternalLoan> LiveExperiment::MakeExternal(Loan loan) {
  return ExternalLoan::Make(setup_.planned->plan, setup_.planned->study.get(), std::move(loan),
                            executor_);
}

void LiveExperiment::NoteUnrepeatable(const std::string& metric) {
  const std::lock_guard lock(unrepeatable_mutex_);
  if (plan().scenarios[0].figures->Find(metric)) unrepeatable_.insert(metric);
}

std::vector<OutcomeBlock> LiveExperiment::TakeOutcomes() {
  std::vector<OutcomeBlock> blocks = study_.TakeOutcomes();
  if (counters_ == nullptr) return blocks;
  for (const OutcomeBlock& block : blocks) {
    counters_->replications += block.size();
    counters_->events += std::reduce(block.events.begin(), block.events.end());
  }
  return blocks;
}

StudyResult LiveExperiment::Finish() {
  StudyResult result = study_.Finish();
  if (result.state == ExperimentState::kCancelled && was_failed()) {
    result.state = ExperimentState::kFailed;
    result.failure = {.diagnostic = {.message = failure_.reason().ToString()}};
  }
  return result;
}

void LiveExperiment::Release() {
  study_.Cancel();
  released_ = true;
}

void LiveExperiment::Fail(const absl::Status& reason) {
  failure_.Abandon(reason);
  study_.Cancel();
}

v1::Progress LiveExperiment::progress() const {
  const StudyProgress progress = study_.progress();
  v1::Progress proto;
  proto.set_done(progress.finished);
  proto.set_expected(progress.expected);
  proto.set_stage(progress.stage);
  proto.set_piloting(progress.finding_warmup);
  if (const auto& time = progress.simulated_time) {
    proto.set_simulated_time(time->now);
    if (std::isfinite(time->until)) proto.set_until(time->until);
  }
  return proto;
}

absl::Status LiveExperiment::ConvertResult(const StudyResult& result,
                                           const FragmentSink& sink) const {
  v1::Result fragment;
  ResultToProto(*result.plan, result, spec(), fragment);
  StudyToProto(setup_.planned->study.get(), result, spec(), fragment);
  fragment.set_name(spec().name());
  if (spec().has_external()) {
    const std::lock_guard lock(unrepeatable_mutex_);
    AddSeedNotes(result, unrepeatable_, fragment);
  }
  AddOverriddenNote(spec(), fragment);
  *fragment.mutable_provenance() = setup_.planned->build;
  size_t figures = 0;
  for (size_t i = 0; i < result.scenarios.size(); ++i) {
    if (figures >= kFiguresPerFragment) {
      MANYRUN_RETURN_IF_ERROR(sink(fragment, /*last=*/false));
      fragment = v1::Result();
      figures = 0;
    }
    v1::ScenarioResult& scenario = *fragment.add_scenarios();
    ScenarioToProto(*result.plan, result, i, scenario);
    AddInputIntervals(result, i, scenario);
    figures += 1 + result.scenarios[i].metrics.size() + result.scenarios[i].series.size();
  }
  return sink(fragment, /*last=*/true);
}

int64_t ReplicationsOf(const StudyResult& result) {
  int64_t replications = result.trial_replications;
  for (const ScenarioResult& scenario : result.scenarios) replications += scenario.replications;
  return replications;
}

std::string NewExperimentId() { return RandomHex(8); }

}  // namespace manyrun::server
