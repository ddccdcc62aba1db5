// Runs a spec of any kind. It has the methods of Experiment, and for a spec that is no study it
// only passes them on.
//
// A study's procedure (procedure.h) has a thread of its own, which waits while each stage runs on
// the executor or as loans. A trial is a pure function, so a later run of the study need not run
// those in the journal of an earlier one: it asks for them again, and so reaches the same result.

#ifndef MANYRUN_ENGINE_STUDY_STUDY_H_
#define MANYRUN_ENGINE_STUDY_STUDY_H_

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/experiment.h"
#include "engine/study/study_plan.h"
#include "engine/study/study_result.h"
#include "engine/study/trial_result.h"

namespace manyrun {

struct StudyOptions {
  // `archive` and `spreads` are for the plan's own experiment, which `optimize` does not run.
  ExperimentOptions experiment;
  std::vector<TrialResult> journal;  // What TakeJournal gave in earlier runs.
  bool keeps_journal = false;
};

struct StudyProgress : ExperimentProgress {
  std::string stage;  // Such as "searching". Empty while the plan's own experiment runs.
};

// Thread-safe.
class Study {
 public:
  // Starts at once. `study` is what MakeStudyPlan gave for `plan`, and may be null.
  Study(std::shared_ptr<const Plan> plan, std::shared_ptr<const StudyPlan> study,
        Executor& executor, Experiment::Delivery delivery, StudyOptions options = {});
  ~Study();

  bool Await(std::chrono::nanoseconds timeout);
  // Those of the plan's own experiment. Trials and the finalists of a search deliver none.
  std::vector<OutcomeBlock> TakeOutcomes();
  // The results of the trials that have ended since the last call.
  std::vector<TrialResult> TakeJournal();

  StudyProgress progress() const;
  std::optional<WarmupChoice> warmup() const;
  int64_t memory_bytes() const;

  Loan Lend(int64_t most_rows, size_t most_bytes);
  bool Renew(const Loan& loan);
  // Ignores a loan whose stage has ended.
  absl::Status Settle(const Loan& loan, const Repayment& repayment);

  StudyResult Snapshot() const;
  void Cancel();
  StudyResult Finish();

 private:
  class Driver;

  const std::shared_ptr<const Plan> plan_;
  std::optional<Experiment> own_;   // The plan's own experiment.
  std::unique_ptr<Driver> driver_;  // Null if the spec is no study.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_STUDY_H_
