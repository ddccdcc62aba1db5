#ifndef MANYRUN_ENGINE_STUDY_TRIAL_STAGE_H_
#define MANYRUN_ENGINE_STUDY_TRIAL_STAGE_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/experiment/run/batch_dispatcher.h"
#include "engine/study/trial_plan.h"
#include "engine/study/trial_result.h"

namespace manyrun {

uint64_t KeyOf(const Trial& trial);

// Runs some trials, and turns their rows into results. Thread-safe.
class TrialStage final : private Reducer {
 public:
  struct Options {
    double warmup = 0;
    bool local_work = true;
    OnFailure on_failure = OnFailure::kRecord;
    // Gets each trial's result, in order and one at a time, under the dispatcher's lock.
    std::function<void(TrialResult)> on_result;
    bool lends = true;
  };

  // There must be a trial. Their `first_row` is not read.
  TrialStage(const StudyPlan& study, std::vector<Trial> trials, Executor& executor,
             Options options);

  // Call it once. Returns when the stage has ended.
  void Run();

  // For progress, cancelling and failures.
  BatchDispatcher& dispatcher() { return dispatcher_; }

  // As in Experiment. The last two ignore a loan of another stage.
  Loan Lend(int64_t most_rows, size_t most_bytes);
  bool Renew(const Loan& loan);
  absl::Status Settle(const Loan& loan, const Repayment& repayment);

 private:
  Round NextRound(Round previous) const override;
  Merge Reduce(const Batch& batch, const Batch* baseline) override;
  void AddRow(const Batch& batch, int row);
  TrialResult ResultOfRows() const;

  const StudyPlan& study_;
  const Options options_;
  const std::vector<Trial> trials_;
  const std::vector<const Figures::Pooled*> poolings_;
  const std::shared_ptr<const Plan> plan_;
  uint64_t stage_ = 0;

  // The rows so far of the trial that is being merged.
  size_t next_ = 0;
  std::vector<std::vector<double>> columns_;
  std::vector<std::vector<WeightedSample>> samples_;

  OutcomeQueue end_;
  BatchDispatcher dispatcher_;
};

// Identifies a stage in its loans. Never 0.
uint64_t StageOf(std::span<const Trial> trials);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_TRIAL_STAGE_H_
