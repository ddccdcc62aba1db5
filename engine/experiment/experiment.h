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
  // What earlier runs delivered, if there were any. It must outlive the experiment. Their plans
  // differ from this one at most in when they stop, and none gave a scenario more than it allows.
  const Archive* archive = nullptr;
  // If true, it runs and lends nothing, and ends once it has taken in the archive.
  bool archive_only = false;
  // What an earlier run chose.
  std::optional<WarmupChoice> warmup;
  // If false, only replications that are lent are run.
  bool local_work = true;
  // If false, the result has none. In a large design they cost more than all its other statistics.
  bool spreads = true;
};

// A running experiment, which shares the executor's threads with the others in time slices.
// Thread-safe.
class Experiment {
 public:
  // With outcomes, the experiment rests whenever a few megabytes of them have not been taken.
  enum Delivery { kStatisticsOnly, kWithOutcomes };

  // Starts at once.
  Experiment(std::shared_ptr<const Plan> plan, Executor& executor, Delivery delivery,
             const ExperimentOptions& options = {});
  // Cancels, and waits for the threads to leave.
  ~Experiment();

  // Waits until many outcomes are ready, the experiment has ended, or `timeout` has passed.
  // Returns whether it has ended; one more TakeOutcomes then gets the last of them.
  bool Await(std::chrono::nanoseconds timeout);

  // The next outcomes in order, perhaps none. Does not wait.
  std::vector<OutcomeBlock> TakeOutcomes();

  ExperimentProgress progress() const;
  // Known before the first outcome. Never, if the pilots fail or are cancelled.
  std::optional<WarmupChoice> warmup() const;
  // About how much its replications and batches hold.
  int64_t memory_bytes() const;

  // The next replications that nobody has, up to about the given amounts. It has no spans if there
  // are none just now. They are not run here until the loan is settled.
  Loan Lend(int64_t most_rows, size_t most_bytes);
  // Has a loan out again that was recalled, or that an earlier run of the plan made. Returns false,
  // and the loan must not be settled, if none of its replications is wanted.
  bool Renew(const Loan& loan);
  // Takes in the outcomes that are still wanted, and frees the loan's other replications to be run
  // or lent again. So an empty repayment recalls a loan, which may still be settled later. A
  // malformed one gives an error, and counts as empty.
  absl::Status Settle(const Loan& loan, const Repayment& repayment);

  // The statistics so far, in state kRunning. Takes time in proportion to scenarios times metrics,
  // but holds up no worker meanwhile.
  ExperimentResult Snapshot() const;

  // Does not wait.
  void Cancel();

  // Waits for the end, which needs the outcomes to be taken or a Cancel. Call it once. The result
  // covers every outcome that was delivered, by this run or earlier ones.
  ExperimentResult Finish();

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

// The warm-up that an experiment on `plan` would use, for replaying one of its replications: that
// of plan.settings, or under `warmup: auto` what the pilots find (0 if one fails or on
// `cancelled`).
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
