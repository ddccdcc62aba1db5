#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_DISPATCHER_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_DISPATCHER_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/batch.h"
#include "engine/experiment/run/batch_runner.h"
#include "engine/experiment/run/experiment_state.h"
#include "engine/experiment/run/outcome_queue.h"
#include "engine/experiment/run/reducer.h"
#include "engine/experiment/run/reorder_buffer.h"
#include "engine/parallel/executor_interface.h"

namespace manyrun {

// Runs the replications that a Reducer asks for, on an executor. Thread-safe.
//
// There is at most one worker for each thread. A worker is an engine instance and a task that
// drives it. When its time slice is over, it submits itself again and keeps its paused replication.
// A worker that is idle, or waiting for memory, holds no thread.
//
// One mutex guards the reorder buffer. Workers release it for everything slow: running
// replications, reading the archive, and reducing a batch.
class BatchDispatcher {
 public:
  struct View {
    ExperimentState state = ExperimentState::kRunning;
    std::optional<ExperimentFailure> failure;
    int64_t finished_replications = 0;
    std::optional<SimulatedTime> simulated_time;  // As in ExperimentProgress.
    int64_t memory_bytes = 0;                     // Roughly what its replications and batches hold.
    // The first batch that is not merged, if it has finished rows; its baseline; and how many of
    // its first rows are finished.
    std::shared_ptr<const Batch> front;
    std::shared_ptr<const Batch> baseline;
    int rows = 0;
  };

  struct Options {
    OutcomeQueue* outcome_queue = nullptr;
    const Archive* archive = nullptr;
    bool archive_only = false;  // If true, it lends nothing, and stops once its workers are idle.
    bool local_work = true;     // If false, its workers run no replication.
  };

  // The arguments, and what the options point to, must outlive the dispatcher.
  BatchDispatcher(const Plan& plan, Executor& executor, Reducer& reducer, const Options& options);

  // Call it once. The last worker calls `on_end`, after which the dispatcher may be destroyed.
  void Start(const RunSettings& settings, std::function<void()> on_end);
  // May be called before Start.
  void Cancel();
  // Call this when the outcome queue has room again.
  void Resume();

  // Returns nothing before Start or after a stop.
  std::vector<Loan::Span> Lend(int64_t most_rows, size_t most_bytes);
  // Reinstates a loan after a recall. Returns whether any of its replications is still needed.
  bool Renew(const Loan& loan);
  // Accepts a repayment that has passed CheckRepayment, and frees the rest of the loan.
  void Settle(const Loan& loan, const Repayment& repayment);

  // Calls `read_reducer` under the same lock, so that it sees the reducer between merges, in the
  // state that matches the view.
  View Inspect(const std::function<void()>& read_reducer = [] {}) const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // A replication that has paused at least once.
  struct LongReplication {
    std::chrono::steady_clock::time_point first_pause;
    double now = 0;
  };

  struct Worker {
    BatchRunner runner;
    int64_t memory_bytes = 0;  // A copy of the runner's figure, for other threads to read.
    // The one row in which the runner is paused. Otherwise it has no slot.
    ReorderBuffer::RowRange paused;
    std::optional<LongReplication> long_replication;  // For other threads to read.
  };

  enum class Next { kContinue, kIdle, kWaitForMemory };

  std::optional<SimulatedTime> TimeOfLongestReplication() const;
  void Work(Worker& worker);
  Next DoNextWork(Worker& worker, Lock& lock);
  Next StartRows(Worker& worker, Lock& lock);
  void FreeMemory(Worker& worker, Lock& lock);
  void PostMerge(Lock& lock);
  void Reduce(Lock& lock);
  void Load(Lock& lock);
  void RunRows(Worker& worker, const ReorderBuffer::RowRange& range, Lock& lock);
  void AdvanceBuffer();
  void Stop();
  void Fail(Diagnostic diagnostic);
  void WakeIfNeeded();
  void Wake();
  void Submit(Worker& worker);

  const Plan& plan_;
  Executor& executor_;
  Reducer& reducer_;
  const Options options_;
  RunSettings settings_;
  std::atomic<bool> stopping_ = false;

  mutable std::mutex mutex_;  // Guards the members below.
  ReorderBuffer buffer_;
  std::vector<std::shared_ptr<ReorderBuffer::Slot>> merged_;
  // The memory to reserve for each replication, for the scenarios that have run short of it.
  absl::flat_hash_map<int, int64_t> memory_to_reserve_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
  std::function<void()> on_end_;  // Set from Start until the run ends.
  ExperimentState state_ = ExperimentState::kRunning;
  std::optional<ExperimentFailure> failure_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_DISPATCHER_H_
