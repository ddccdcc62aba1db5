#include "engine/experiment/experiment.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/experiment/aggregator.h"
#include "engine/experiment/notes.h"
#include "engine/experiment/outbox.h"
#include "engine/experiment/report.h"
#include "engine/experiment/scheduler.h"
#include "engine/experiment/warmup.h"

namespace manyrun {
namespace {

struct Pilots {
  Pilots(const Plan& plan, Executor& executor, bool local_work = true)
      : finder(plan), scheduler(plan, executor, finder, {.local_work = local_work}) {}

  // Once they have ended. Nothing, unless all of them finished.
  std::optional<WarmupChoice> Choice() const {
    if (scheduler.Inspect().state != ExperimentState::kDone) return std::nullopt;
    return finder.Choice();
  }

  WarmupFinder finder;
  Scheduler scheduler;
};

}  // namespace

// The pilots, if any, and then the replications.
class Experiment::Run {
 public:
  Run(std::shared_ptr<const Plan> plan, Executor& executor, Delivery delivery,
      const ExperimentOptions& options)
      : plan_(std::move(plan)),
        executor_(executor),
        archive_(options.archive),
        aggregator_(*plan_, archive_, options.spreads),
        scheduler_(*plan_, executor, aggregator_,
                   {.outbox = delivery == kWithOutcomes ? &outbox_ : nullptr,
                    .archive = archive_,
                    .archive_only = options.archive_only,
                    .local_work = options.local_work && !options.archive_only}) {
    if (options.warmup) {
      StartReplications(options.warmup);
    } else if (NeedsPilots(*plan_) && options.archive_only) {
      StartReplications(std::nullopt);
    } else if (NeedsPilots(*plan_)) {
      pilots_.emplace(*plan_, executor, options.local_work);
      pilots_->scheduler.Start(pilots_->finder.pilot_settings(),
                               [this] { StartReplications(pilots_->Choice()); });
    } else {
      StartReplications(WarmupChoice{.length = plan_->settings.warmup});
    }
  }

  ~Run() {
    Cancel();
    outbox_.AwaitClosing();
  }

  bool Await(std::chrono::nanoseconds timeout) { return outbox_.Await(timeout); }

  std::vector<OutcomeBlock> TakeOutcomes() {
    std::vector<OutcomeBlock> blocks = outbox_.Take();
    scheduler_.Resume();
    return blocks;
  }

  void Cancel() {
    if (pilots_) pilots_->scheduler.Cancel();
    scheduler_.Cancel();
  }

  ExperimentProgress progress() const {
    if (piloting_) {
      const Scheduler::View view = pilots_->scheduler.Inspect();
      return {.finding_warmup = true,
              .finished = view.finished_replications,
              .expected = kPilots * std::ssize(plan_->scenarios),
              .simulated_time = view.simulated_time};
    }
    int64_t expected = 0;
    const Scheduler::View view =
        scheduler_.Inspect([&] { expected = aggregator_.ExpectedReplications(); });
    return {.finished = view.finished_replications,
            .expected = std::max(expected, view.finished_replications),
            .simulated_time = view.simulated_time};
  }

  std::optional<WarmupChoice> warmup() const { return piloting_ ? std::nullopt : warmup_; }

  int64_t memory_bytes() const {
    return (piloting_ ? pilots_->scheduler : scheduler_).Inspect().memory_bytes;
  }

  Loan Lend(int64_t most_rows, size_t most_bytes) {
    if (piloting_) return {.pilots = true, .spans = pilots_->scheduler.Lend(most_rows, most_bytes)};
    return {.warmup = settings_.warmup, .spans = scheduler_.Lend(most_rows, most_bytes)};
  }

  bool Renew(const Loan& loan) {
    if (!IsPossible(*plan_, loan)) return false;
    if (piloting_) return loan.pilots && pilots_->scheduler.Renew(loan);
    return !loan.pilots && loan.warmup == settings_.warmup && scheduler_.Renew(loan);
  }

  absl::Status Settle(const Loan& loan, const Repayment& repayment) {
    absl::Status status = CheckRepayment(*plan_, loan, repayment);
    const Repayment nothing;
    (loan.pilots ? pilots_->scheduler : scheduler_).Settle(loan, status.ok() ? repayment : nothing);
    return status;
  }

  ExperimentResult Snapshot() const {
    const std::optional<WarmupChoice> choice = warmup();
    const std::vector<Standing> standings = Look().standings;
    ExperimentResult result = ReportSoFar(*plan_, standings);
    result.choosing_warmup = !choice;
    if (choice) {
      result.warmup = choice->length;
      result.notes = WriteNotes(*plan_, result, standings, *choice);
    }
    return result;
  }

  ExperimentResult Finish() {
    outbox_.AwaitClosing();
    auto [view, standings] = Look();
    if (view.front) aggregator_.Absorb(*view.front, view.rows);
    if (const absl::Status status = CatchUp(standings); !status.ok()) {
      view.failure = {.diagnostic = {.message = std::string(status.message())}};
    }

    ExperimentResult result = ReportInFull(*plan_, standings, executor_);
    result.warmup = settings_.warmup;
    result.choosing_warmup = !warmup_;
    result.failure = pilots_ ? pilots_->scheduler.Inspect().failure : std::nullopt;
    if (!result.failure) result.failure = view.failure;
    result.state = result.failure ? ExperimentState::kFailed : view.state;
    for (size_t i = 0; i < standings.size(); ++i) {
      result.scenarios[i].spreads = aggregator_.TakeSpreads(i);
    }
    result.notes = WriteNotes(*plan_, result, standings, warmup_.value_or(WarmupChoice()));
    return result;
  }

 private:
  struct Sight {
    Scheduler::View view;
    std::vector<Standing> standings;
  };

  // Without a warm-up, the run ends at once.
  void StartReplications(std::optional<WarmupChoice> warmup) {
    warmup_ = std::move(warmup);
    if (warmup_) {
      settings_.warmup = warmup_->length;
    } else {
      scheduler_.Cancel();
    }
    piloting_ = false;
    scheduler_.Start(settings_, [this] { outbox_.Close(); });
  }

  // A run that stops early may not have reached all of the archive. This takes in the rest.
  absl::Status CatchUp(std::vector<Standing>& standings) {
    int64_t end = 0;
    for (size_t i = 0; archive_ != nullptr && i < standings.size(); ++i) {
      const int64_t size = archive_->size(i);
      if (standings[i].totals->replications < size) end = std::max(end, size);
    }
    for (Reducer::Round round = aggregator_.NextRound({});
         round.size > 0 && round.first_replication < end; round = aggregator_.NextRound(round)) {
      if (absl::Status status = CatchUp(round, standings); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::Status CatchUp(Reducer::Round round, std::vector<Standing>& standings) {
    const auto is_behind = [&](const Standing& standing) {
      return standing.totals->replications == round.first_replication;
    };
    if (std::ranges::none_of(standings, is_behind)) return absl::OkStatus();
    std::optional<Batch> baseline;
    for (size_t i = 0; i < standings.size(); ++i) {
      Batch batch(i, *plan_->scenarios[i].model, settings_, round.first_replication, round.size);
      const int rows = archive_->RowsOf(batch);
      if (rows == 0 || (i > 0 && !is_behind(standings[i]))) continue;
      batch.Allocate();
      if (absl::Status status = archive_->Fill(batch); !status.ok()) return status;
      if (is_behind(standings[i])) {
        aggregator_.Include(batch, rows, baseline ? &*baseline : nullptr, standings[i]);
        aggregator_.Absorb(batch, rows);
      }
      if (i == 0) baseline.emplace(std::move(batch)).Blank(rows);
    }
    return absl::OkStatus();
  }

  // The standings take in every outcome that is published, merged or not.
  Sight Look() const {
    Sight sight;
    sight.view = scheduler_.Inspect([&] { sight.standings = aggregator_.Standings(); });
    if (const Scheduler::View& view = sight.view; view.front) {
      aggregator_.Include(*view.front, view.rows, view.baseline.get(),
                          sight.standings[view.front->scenario()]);
    }
    return sight;
  }

  std::shared_ptr<const Plan> plan_;
  Executor& executor_;
  const Archive* archive_;
  Outbox outbox_;
  Aggregator aggregator_;
  Scheduler scheduler_;
  std::optional<Pilots> pilots_;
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
  Outbox end;
  Pilots pilots(plan, executor);
  pilots.scheduler.Start(pilots.finder.pilot_settings(), [&end] { end.Close(); });
  while (!end.Await(std::chrono::milliseconds(10))) {
    if (cancelled) pilots.scheduler.Cancel();
  }
  return pilots.Choice().value_or(WarmupChoice()).length;
}

absl::StatusOr<CompletedExperiment> RunExperiment(ExperimentSpec spec,
                                                  std::shared_ptr<const Model> model,
                                                  Executor& executor) {
  const std::atomic<bool> never = false;
  const auto plan = MakePlan(std::move(spec), std::move(model), executor, never);
  if (!plan.ok()) return plan.status();
  return CompletedExperiment{*plan,
                             Experiment(*plan, executor, Experiment::kStatisticsOnly).Finish()};
}

}  // namespace manyrun
