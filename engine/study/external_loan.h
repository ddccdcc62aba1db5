// Translates the loans of an ExternalModel into calls, and what those return into a repayment.
//
// The borrower knows nothing of plans, stages or trials. So the lender itself runs the loan, as a
// worker would, on a model that plays back the borrower's numbers.

#ifndef MANYRUN_ENGINE_STUDY_EXTERNAL_LOAN_H_
#define MANYRUN_ENGINE_STUDY_EXTERNAL_LOAN_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/run/loan.h"
#include "engine/study/study_plan.h"

namespace manyrun {

// Consecutive replications that have the same parameters.
struct ExternalCalls {
  std::string scenario;
  std::shared_ptr<const BoundModel> bound;
  int64_t first_replication = 0;
  int64_t count = 0;
};

// Differs between any two replications of an experiment and its trials.
uint32_t ExternalSeed(uint64_t seed, int64_t replication);

class ExternalLoan {
 public:
  // `plan` must be of an ExternalModel, and have made the loan. `study` may be null, and must
  // outlive the result.
  static absl::StatusOr<ExternalLoan> Make(std::shared_ptr<const Plan> plan, const StudyPlan* study,
                                           Loan loan, Executor& executor);

  const Loan& loan() const { return loan_; }
  // In the order of the loan's replications.
  std::vector<ExternalCalls> Calls() const;

  // `values` has the metrics of the first replications, row by row. Unless `failure` is empty, the
  // next one failed. Unlike another model's, that failure ends a study.
  absl::StatusOr<Repayment> Repay(std::span<const double> values, const std::string& failure) const;

 private:
  ExternalLoan(std::shared_ptr<const Plan> plan, const StudyPlan* trials_of, Loan loan)
      : plan_(std::move(plan)), trials_of_(trials_of), loan_(std::move(loan)) {}

  std::shared_ptr<const Plan> plan_;  // That of its scenarios, unless it has trials.
  const StudyPlan* trials_of_;        // Null if it has none.
  Loan loan_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_EXTERNAL_LOAN_H_
