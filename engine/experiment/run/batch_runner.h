#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_RUNNER_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_RUNNER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "engine/diagnostics/diagnostic.h"
#include "engine/experiment/run/batch.h"
#include "engine/experiment/run/experiment_state.h"
#include "engine/model/model.h"
#include "engine/parallel/shared_memory_budget.h"

namespace manyrun {

// Runs the replications of a batch, one time slice at a time. What it stores depends only on the
// batch's model, settings and replication numbers. Only one thread at a time may use it.
class BatchRunner {
 public:
  // `memory` may be null.
  BatchRunner(const Model& model, SharedMemoryBudget* memory)
      : model_(model), lease_(std::make_unique<MemoryLease>(memory)) {}

  // Works on the rows from `row` up to `end`, for about a millisecond, and returns the first that
  // it has not finished. A replication fails if it leaves `required_metric` undefined.
  int Run(Batch& batch, int row, int end, std::optional<int> required_metric,
          const std::atomic<bool>& cancelled);

  // Whether the row that Run returned is partly run. The next Run must then start with it.
  bool paused() const { return paused_; }
  double now() const { return replicator_->now(); }  // The simulated time in that row.
  void Abandon() { paused_ = false; }

  // The most memory that its current engine has been seen to hold.
  int64_t memory_bytes() const { return memory_bytes_; }

  // Whether the row that Run returned ran short of memory, and must wait for lease().wanted()
  // bytes.
  bool is_short_of_memory() const { return is_short_of_memory_; }
  bool has_engine() const { return replicator_ != nullptr; }
  MemoryLease& lease() const { return *lease_; }
  // Drops the engine and any paused row, and releases the lease.
  void FreeMemory();

  // Set if the row that Run returned has failed.
  const std::optional<ExperimentFailure>& failure() const { return failure_; }

 private:
  bool Advance(Batch& batch, int row, std::optional<int> required_metric,
               const std::atomic<bool>& cancelled);
  void FailWithException(const Batch& batch, int row);
  bool Fail(const Batch& batch, int row, Diagnostic diagnostic);

  const Model& model_;
  std::unique_ptr<MemoryLease> lease_;  // Outlives the engine.
  std::unique_ptr<Replicator> replicator_;
  bool is_short_of_memory_ = false;
  bool paused_ = false;
  int64_t memory_bytes_ = 0;
  std::optional<ExperimentFailure> failure_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_RUNNER_H_
