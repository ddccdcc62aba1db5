// Runs a plan.
//
//   Experiment experiment(plan, *pool, Experiment::kWithOutcomes);
//   for (bool ended = false; !ended;) {
//     ended = experiment.Await(std::chrono::milliseconds(200));
//     Send(experiment.TakeOutcomes());
//     Send(experiment.Snapshot());  // Now and then.
//   }
//   Send(experiment.Finish());

#ifndef MANYRUN_ENGINE_EXPERIMENT_EXPERIMENT_H_
#define MANYRUN_ENGINE_EXPERIMENT_EXPERIMENT_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/executor.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/plan/spec.h"
#include "engine/experiment/run/archive.h"
#include "engine/experiment/run/experiment_state.h"
#include "engine/experiment/run/loan.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/warmup/warmup_choice.h"
#include "engine/model/model.h"

namespace manyrun {

struct ExperimentOptions {
  // The outcomes that earlier runs delivered, or null. It must outlive the experiment. Their plans
  // may differ from this one only in when they stop, and must not have given any scenario more
  // replications than this one allows.
  const Archive* archive = nullptr;
  // If true, the experiment runs and lends nothing, and ends once it has read the archive.
  bool archive_only = false;
  // The warm-up that an earlier run chose, so that the pilots need not run again.
  std::optional<WarmupChoice> warmup;
  // If false, replications run only as loans (see run/loan.h), never on the executor.
  bool local_work = true;
  // If false, the result has no spreads. In a large design they cost more than all its other
  // statistics.
  bool spreads = true;
};

// A running experiment, which shares the executor's threads with the others in time slices.
// Thread-safe.
class Experiment {
 public:
  // With kWithOutcomes, the experiment pauses whenever a few megabytes of them are waiting to be
  // taken.
  enum Delivery { kStatisticsOnly, kWithOutcomes };

  // Starts at once.
  Experiment(std::shared_ptr<const Plan> plan, Executor& executor, Delivery delivery,
             const ExperimentOptions& options = {});
  // Cancels the experiment, and waits for its workers to stop.
  ~Experiment();

  // Waits until many outcomes are ready, the experiment has ended, or `timeout` has passed.
  // Returns whether it has ended; one more TakeOutcomes then gets the last of them.
  bool Await(std::chrono::nanoseconds timeout);

  // Returns the next outcomes in order, which may be none. Does not block.
  std::vector<OutcomeBlock> TakeOutcomes();

  ExperimentProgress progress() const;
  // Known before the first outcome. Stays empty if the pilots fail or are cancelled.
  std::optional<WarmupChoice> warmup() const;
  // Roughly how much memory its replications and batches hold.
  int64_t memory_bytes() const;

  // Lends the next unassigned replications, up to roughly the given amounts. The loan has no spans
  // if there are none at the moment. They are not run locally until the loan is settled.
  Loan Lend(int64_t most_rows, size_t most_bytes);
  // Reinstates a loan that was recalled, or that an earlier run of the plan made. Returns false if
  // none of its replications is still needed; the loan must not then be settled.
  bool Renew(const Loan& loan);
  // Accepts the outcomes that are still needed, and frees the loan's other replications to be run
  // or lent again. So an empty repayment recalls a loan, which may still be settled later. A
  // malformed repayment returns an error, and counts as empty.
  absl::Status Settle(const Loan& loan, const Repayment& repayment);

  // The statistics so far, in state kRunning. Takes time in proportion to scenarios times metrics,
  // but blocks no worker meanwhile.
  ExperimentResult Snapshot() const;

  // Asks the experiment to stop. Does not block.
  void Cancel();

  // Waits for the experiment to end, which needs someone to take its outcomes or cancel it. Call it
  // once. The result covers every outcome that was delivered, by this run or earlier ones.
  ExperimentResult Finish();

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

// The warm-up that an experiment on `plan` would use, for replaying one of its replications. Under
// `warmup: auto` it runs the pilots, and returns 0 if one fails or `cancelled` is set.
double FindWarmup(const Plan& plan, Executor& executor, const std::atomic<bool>& cancelled);

struct CompletedExperiment {
  std::shared_ptr<const Plan> plan;
  ExperimentResult result;
};

// Plans and runs an experiment, and waits for its result.
absl::StatusOr<CompletedExperiment> RunExperiment(ExperimentSpec spec,
                                                  std::shared_ptr<const Model> model,
                                                  Executor& executor);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_EXPERIMENT_H_
