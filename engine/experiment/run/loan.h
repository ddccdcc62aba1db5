// Replications that run somewhere else.

#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_LOAN_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_LOAN_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/experiment_state.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/parallel/shared_memory_budget.h"

namespace manyrun {

// While an experiment lends, it holds up to this much of outcomes that wait for earlier ones.
inline constexpr size_t kLendingWindowBytes = size_t{256} << 20;

struct Loan {
  // Consecutive replications, within one batch.
  struct Span {
    int scenario = 0;
    int64_t first_replication = 0;
    int rows = 0;
  };

  bool pilots = false;  // Of `warmup: auto`.
  double warmup = 0;
  std::vector<Span> spans;
};

// What came of a loan, or of its first replications.
struct Repayment {
  std::vector<OutcomeBlock> blocks;          // Each starts the span of the same index.
  std::optional<ExperimentFailure> failure;  // Of the replication after the last block's.
};

// Whether the loan is one that an experiment on `plan` could make.
bool IsPossible(const Plan& plan, const Loan& loan);

// Where a loan's replications get their memory.
struct LoanMemory {
  SharedMemoryBudget* shared = nullptr;
  // Calls a function that waits for others to give memory back, and lets them run meanwhile.
  std::function<void(const std::function<void()>&)> step_aside = [](const auto& wait) { wait(); };
};

// Runs a possible loan on this thread. About every millisecond it calls `enough`, and once that
// says so, it starts no more replications.
Repayment RunLoan(const Plan& plan, const Loan& loan, const std::function<bool()>& enough,
                  const std::atomic<bool>& cancelled, const LoanMemory& memory = {});

// Checks all that can be checked without running the loan again.
absl::Status CheckRepayment(const Plan& plan, const Loan& loan, const Repayment& repayment);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_LOAN_H_
