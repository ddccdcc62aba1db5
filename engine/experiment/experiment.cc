#include "engine/experiment/experiment.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/experiment/notes/notes.h"
#include "engine/experiment/plan/pilots.h"
#include "engine/experiment/run/batch_dispatcher.h"
#include "engine/experiment/run/outcome_queue.h"
#include "engine/experiment/summary/aggregator.h"
#include "engine/experiment/summary/summarize.h"
#include "engine/experiment/warmup/warmup_study.h"

namespace manyrun {

// Runs the warm-up pilots, if there are any, and then the replications.
class Experiment::Run {
 public:
  Run(std::shared_ptr<const Plan> plan, Executor& executor, Delivery delivery,
      const ExperimentOptions& options)
      : plan_(std::move(plan)),
        executor_(executor),
        archive_(options.archive),
        aggregator_(*plan_, archive_, options.spreads),
        dispatcher_(*plan_, executor, aggregator_,
                    {.outcome_queue = delivery == kWithOutcomes ? &outcome_queue_ : nullptr,
                     .archive = archive_,
                     .archive_only = options.archive_only,
                     .local_work = options.local_work && !options.archive_only}) {
    if (options.warmup) {
      StartReplications(options.warmup);
    } else if (NeedsPilots(*plan_) && options.archive_only) {
      StartReplications(std::nullopt);
    } else if (NeedsPilots(*plan_)) {
      pilots_.emplace(*plan_, executor, options.local_work);
      pilots_->Start([this] { StartReplications(pilots_->Choice()); });
    } else {
      StartReplications(WarmupChoice{.length = plan_->settings.warmup});
    }
  }

  ~Run() {
    Cancel();
    outcome_queue_.AwaitClosing();
  }

  bool Await(std::chrono::nanoseconds timeout) { return outcome_queue_.Await(timeout); }

  std::vector<OutcomeBlock> TakeOutcomes() {
    std::vector<OutcomeBlock> blocks = outcome_queue_.Take();
    dispatcher_.Resume();
    return blocks;
  }

  void Cancel() {
    if (pilots_) pilots_->dispatcher().Cancel();
    dispatcher_.Cancel();
  }

  ExperimentProgress progress() const {
    if (piloting_) {
      const BatchDispatcher::View view = pilots_->dispatcher().Inspect();
      return {.finding_warmup = true,
              .finished = view.finished_replications,
              .expected = kPilots * std::ssize(plan_->scenarios),
              .simulated_time = view.simulated_time};
    }
    int64_t expected = 0;
    const BatchDispatcher::View view =
        dispatcher_.Inspect([&] { expected = aggregator_.ExpectedReplications(); });
    return {.finished = view.finished_replications,
            .expected = std::max(expected, view.finished_replications),
            .simulated_time = view.simulated_time};
  }

  std::optional<WarmupChoice> warmup() const { return piloting_ ? std::nullopt : warmup_; }

  int64_t memory_bytes() const {
    return (piloting_ ? pilots_->dispatcher() : dispatcher_).Inspect().memory_bytes;
  }

  Loan Lend(int64_t most_rows, size_t most_bytes) {
    if (piloting_)
      return {.pilots = true, .spans = pilots_->dispatcher().Lend(most_rows, most_bytes)};
    return {.warmup = settings_.warmup, .spans = dispatcher_.Lend(most_rows, most_bytes)};
  }

  bool Renew(const Loan& loan) {
    if (!IsPossible(*plan_, loan)) return false;
    if (piloting_) return loan.pilots && pilots_->dispatcher().Renew(loan);
    return !loan.pilots && loan.warmup == settings_.warmup && dispatcher_.Renew(loan);
  }

  absl::Status Settle(const Loan& loan, const Repayment& repayment) {
    absl::Status status = CheckRepayment(*plan_, loan, repayment);
    const Repayment nothing;
    (loan.pilots ? pilots_->dispatcher() : dispatcher_)
        .Settle(loan, status.ok() ? repayment : nothing);
    return status;
  }

  ExperimentResult Snapshot() const {
    const std::optional<WarmupChoice> choice = warmup();
    const std::vector<ScenarioState> states = ReadCurrentState().states;
    ExperimentResult result = SummarizeSoFar(*plan_, states);
    result.choosing_warmup = !choice;
    if (choice) {
      result.warmup = choice->length;
      result.notes = WriteNotes(*plan_, result, states, *choice);
    }
    return result;
  }

  ExperimentResult Finish() {
    outcome_queue_.AwaitClosing();
    auto [view, states] = ReadCurrentState();
    if (view.front) aggregator_.PostMerge(*view.front, view.rows);
    if (const absl::Status status = ReadRestOfArchive(states); !status.ok()) {
      view.failure = {.diagnostic = {.message = std::string(status.message())}};
    }

    ExperimentResult result = SummarizeInFull(*plan_, states, executor_);
    result.warmup = settings_.warmup;
    result.choosing_warmup = !warmup_;
    result.failure = pilots_ ? pilots_->dispatcher().Inspect().failure : std::nullopt;
    if (!result.failure) result.failure = view.failure;
    result.state = result.failure ? ExperimentState::kFailed : view.state;
    for (size_t i = 0; i < states.size(); ++i) {
      result.scenarios[i].spreads = aggregator_.TakeSpreads(i);
    }
    result.notes = WriteNotes(*plan_, result, states, warmup_.value_or(WarmupChoice()));
    return result;
  }

 private:
  struct CurrentState {
    BatchDispatcher::View view;
    std::vector<ScenarioState> states;
  };

  // `warmup` is empty if none could be chosen, and the run then ends at once.
  void StartReplications(std::optional<WarmupChoice> warmup) {
    warmup_ = std::move(warmup);
    if (warmup_) {
      settings_.warmup = warmup_->length;
    } else {
      dispatcher_.Cancel();
    }
    piloting_ = false;
    dispatcher_.Start(settings_, [this] { outcome_queue_.Close(); });
  }

  // A run that stops early may not have read all of the archive. This adds the rest to `states`.
  absl::Status ReadRestOfArchive(std::vector<ScenarioState>& states) {
    int64_t end = 0;
    for (size_t i = 0; archive_ != nullptr && i < states.size(); ++i) {
      const int64_t size = archive_->size(i);
      if (states[i].totals->replications < size) end = std::max(end, size);
    }
    for (Reducer::Round round = aggregator_.NextRound({});
         round.size > 0 && round.first_replication < end; round = aggregator_.NextRound(round)) {
      if (absl::Status status = ReadArchivedRound(round, states); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::Status ReadArchivedRound(Reducer::Round round, std::vector<ScenarioState>& states) {
    const auto is_behind = [&](const ScenarioState& state) {
      return state.totals->replications == round.first_replication;
    };
    if (std::ranges::none_of(states, is_behind)) return absl::OkStatus();
    std::optional<Batch> baseline;
    for (size_t i = 0; i < states.size(); ++i) {
      Batch batch(i, *plan_->scenarios[i].model, settings_, round.first_replication, round.size);
      const int rows = archive_->RowsOf(batch);
      if (rows == 0 || (i > 0 && !is_behind(states[i]))) continue;
      batch.Allocate();
      if (absl::Status status = archive_->Fill(batch); !status.ok()) return status;
      if (is_behind(states[i])) {
        aggregator_.AddRows(batch, rows, baseline ? &*baseline : nullptr, states[i]);
        aggregator_.PostMerge(batch, rows);
      }
      if (i == 0) baseline.emplace(std::move(batch)).MarkUndefinedFrom(rows);
    }
    return absl::OkStatus();
  }

  // The states include every outcome that has been published, even from a batch that is not yet
  // merged.
  CurrentState ReadCurrentState() const {
    CurrentState current;
    current.view = dispatcher_.Inspect([&] { current.states = aggregator_.States(); });
    if (const BatchDispatcher::View& view = current.view; view.front) {
      aggregator_.AddRows(*view.front, view.rows, view.baseline.get(),
                          current.states[view.front->scenario()]);
    }
    return current;
  }

  std::shared_ptr<const Plan> plan_;
  Executor& executor_;
  const Archive* archive_;
  OutcomeQueue outcome_queue_;
  Aggregator aggregator_;
  BatchDispatcher dispatcher_;
  std::optional<WarmupStudy> pilots_;
  // These two are written once, before `piloting_` is cleared.
  std::optional<WarmupChoice> warmup_;
  RunSettings settings_ = plan_->settings;
  std::atomic<bool> piloting_ = true;
};

Experiment::Experiment(std::shared_ptr<const Plan> plan, Executor& executor, Delivery delivery,
                       const ExperimentOptions& options)
    : run_(std::make_unique<Run>(std::move(plan), executor, delivery, options)) {}

Experiment::~Experiment() = default;

bool Experiment::Await(std::chrono::nanoseconds timeout) { return run_->Await(timeout); }
std::vector<OutcomeBlock> Experiment::TakeOutcomes() { return run_->TakeOutcomes(); }
ExperimentProgress Experiment::progress() const { return run_->progress(); }
std::optional<WarmupChoice> Experiment::warmup() const { return run_->warmup(); }
int64_t Experiment::memory_bytes() const { return run_->memory_bytes(); }
Loan Experiment::Lend(int64_t most_rows, size_t most_bytes) {
  return run_->Lend(most_rows, most_bytes);
}
bool Experiment::Renew(const Loan& loan) { return run_->Renew(loan); }
absl::Status Experiment::Settle(const Loan& loan, const Repayment& repayment) {
  return run_->Settle(loan, repayment);
}
ExperimentResult Experiment::Snapshot() const { return run_->Snapshot(); }
void Experiment::Cancel() { run_->Cancel(); }
ExperimentResult Experiment::Finish() { return run_->Finish(); }

double FindWarmup(const Plan& plan, Executor& executor, const std::atomic<bool>& cancelled) {
  if (!NeedsPilots(plan)) return plan.settings.warmup;
  OutcomeQueue end;
  WarmupStudy pilots(plan, executor);
  pilots.Start([&end] { end.Close(); });
  while (!end.Await(std::chrono::milliseconds(10))) {
    if (cancelled) pilots.dispatcher().Cancel();
  }
  return pilots.Choice().value_or(WarmupChoice()).length;
}

absl::StatusOr<CompletedExperiment> RunExperiment(ExperimentSpec spec,
                                                  std::shared_ptr<const Model> model,
                                                  Executor& executor) {
  if (spec.is_study())
    return absl::InvalidArgumentError("this spec needs a Study, not an Experiment");
  const std::atomic<bool> never = false;
  const auto plan = MakePlan(std::move(spec), std::move(model), executor, never);
  if (!plan.ok()) return plan.status();
  return CompletedExperiment{*plan,
                             Experiment(*plan, executor, Experiment::kStatisticsOnly).Finish()};
}

}  // namespace manyrun
