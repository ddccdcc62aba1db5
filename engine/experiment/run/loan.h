// Replications that run in another process, such as a Dask worker.
//
// An experiment lends a range of replications as a Loan. The borrower makes the same plan, calls
// RunLoan, and sends the outcomes back as a Repayment. A replication is a pure function, so a loan
// may be lost, repeated or partly repaid without changing any result. The terms are those of
// cluster.proto.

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

// While an experiment lends, it buffers up to this many bytes of outcomes that are waiting for
// earlier ones.
inline constexpr size_t kLendingWindowBytes = size_t{256} << 20;

// Consecutive replications of a point that a study has chosen (see engine/study/).
struct Trial {
  std::vector<double> point;
  int64_t first_replication = 0;
  int64_t count = 0;      // 0 if the point is a scenario of an experiment.
  int64_t first_row = 0;  // How many replications come before it in its stage.
};

struct Loan {
  // Consecutive replications, within one batch.
  struct Span {
    int scenario = 0;
    int64_t first_replication = 0;
    int rows = 0;
  };

  bool pilots = false;  // Whether these are the pilots of `warmup: auto`.
  double warmup = 0;
  std::vector<Span> spans;
  // If not 0, the spans are of the plan that a study makes for this stage, from these trials.
  uint64_t stage = 0;
  std::vector<Trial> trials;
};

// The outcomes of a loan, or of its first replications.
struct Repayment {
  std::vector<OutcomeBlock> blocks;          // Block i is a prefix of the loan's span i.
  std::optional<ExperimentFailure> failure;  // Of the replication after the last block.
};

// Whether the loan is one that an experiment on `plan` could make.
bool IsPossible(const Plan& plan, const Loan& loan);

// Where a loan's replications get their memory.
struct LoanMemory {
  SharedMemoryBudget* shared = nullptr;
  // Calls a function that blocks until other replications release memory. The caller may override
  // it to let them run meanwhile.
  std::function<void(const std::function<void()>&)> step_aside = [](const auto& wait) { wait(); };
};

// Runs a valid loan on this thread. It calls `should_stop` about every millisecond, and once that
// returns true, it starts no more replications.
Repayment RunLoan(const Plan& plan, const Loan& loan, const std::function<bool()>& should_stop,
                  const std::atomic<bool>& cancelled, const LoanMemory& memory = {});

// Checks everything that can be checked without running the loan again.
absl::Status CheckRepayment(const Plan& plan, const Loan& loan, const Repayment& repayment);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_LOAN_H_
