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

// Runs a reducer's replications on an executor. Thread-safe.
//
// It has up to one worker for each thread. A worker is an engine instance and a task: when its time
// slice is over it submits itself again, paused replication and all, and when there is nothing to
// do it rests, holding no thread. One that waits for memory holds no thread either.
class BatchDispatcher {
 public:
  struct View {
    ExperimentState state = ExperimentState::kRunning;
    std::optional<ExperimentFailure> failure;
    int64_t finished_replications = 0;
    std::optional<SimulatedTime> simulated_time;  // As in ExperimentProgress.
    int64_t memory_bytes = 0;                     // About what its replications and batches hold.
    // The first batch that is not merged, if its first `rows` are finished, and its baseline.
    std::shared_ptr<const Batch> front;
    std::shared_ptr<const Batch> baseline;
    int rows = 0;
  };

  struct Options {
    OutcomeQueue* outcome_queue = nullptr;
    const Archive* archive = nullptr;
    bool archive_only = false;  // It lends nothing, and stops when its workers have nothing to do.
    bool local_work = true;     // If false, its workers run no replication.
  };

  // What it is given must outlive it.
  BatchDispatcher(const Plan& plan, Executor& executor, Reducer& reducer, const Options& options);

  // Call it once. The last worker calls `on_end`, after which the dispatcher may be destroyed.
  void Start(const RunSettings& settings, std::function<void()> on_end);
  // May come before Start.
  void Cancel();
  // Tells it that the outcome_queue has room again.
  void Resume();

  // Gives nothing before the start or after a stop.
  std::vector<Loan::Span> Lend(int64_t most_rows, size_t most_bytes);
  // Has a loan's replications out again, after a recall. Returns whether any is still wanted.
  bool Renew(const Loan& loan);
  // Takes in a repayment that has been checked, and frees the rest of the loan.
  void Settle(const Loan& loan, const Repayment& repayment);

  // Calls `read_reducer` at the instant of the view, between merges.
  View Inspect(const std::function<void()>& read_reducer = [] {}) const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // A replication that has paused at least once.
  struct UnderWay {
    std::chrono::steady_clock::time_point first_pause;
    double now = 0;
  };

  struct Worker {
    BatchRunner runner;
    int64_t memory_bytes = 0;        // The runner's, for other threads to read.
    ReorderBuffer::RowRange paused;  // Has a slot only while the runner is paused in its one row.
    std::optional<UnderWay> under_way;  // For other threads to read.
  };

  enum class Next { kStep, kRest, kWaitForMemory };

  std::optional<SimulatedTime> TimeOfLongestReplication() const;
  void Work(Worker& worker);
  Next Step(Worker& worker, Lock& lock);
  Next StartRows(Worker& worker, Lock& lock);
  void FreeMemory(Worker& worker, Lock& lock);
  void Absorb(Lock& lock);
  void Reduce(Lock& lock);
  void Load(Lock& lock);
  void Replicate(Worker& worker, const ReorderBuffer::RowRange& range, Lock& lock);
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

  mutable std::mutex mutex_;  // Guards the rest.
  ReorderBuffer buffer_;
  std::vector<std::shared_ptr<ReorderBuffer::Slot>> to_absorb_;
  // By scenario, once one of its replications has found no room: what to reserve for each.
  absl::flat_hash_map<int, int64_t> memory_to_reserve_;
  std::deque<Worker> workers_;
  std::vector<Worker*> resting_;
  std::function<void()> on_end_;  // Set from the start to the end.
  ExperimentState state_ = ExperimentState::kRunning;
  std::optional<ExperimentFailure> failure_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_DISPATCHER_H_
