#include "engine/experiment/run/batch_dispatcher.h"

#include <algorithm>
#include <new>
#include <utility>

#include "engine/model/current_exception.h"
#include "engine/parallel/time_slice.h"

namespace manyrun {

BatchDispatcher::BatchDispatcher(const Plan& plan, Executor& executor, Reducer& reducer,
                                 const Options& options)
    : plan_(plan),
      executor_(executor),
      reducer_(reducer),
      options_(options),
      buffer_(plan, settings_, reducer, options.outcome_queue, options.archive,
              executor.threads()) {}

void BatchDispatcher::Start(const RunSettings& settings, std::function<void()> on_end) {
  const Lock lock(mutex_);
  settings_ = settings;
  on_end_ = std::move(on_end);
  Wake();
}

void BatchDispatcher::Cancel() {
  const Lock lock(mutex_);
  Stop();
  WakeIfNeeded();
}

void BatchDispatcher::Resume() {
  const Lock lock(mutex_);
  WakeIfNeeded();
}

std::vector<Loan::Span> BatchDispatcher::Lend(int64_t most_rows, size_t most_bytes) {
  const Lock lock(mutex_);
  if (!on_end_ || stopping_ || options_.archive_only) return {};
  std::vector<Loan::Span> spans = buffer_.Lend(most_rows, most_bytes);
  WakeIfNeeded();
  return spans;
}

bool BatchDispatcher::Renew(const Loan& loan) {
  const Lock lock(mutex_);
  if (!on_end_ || stopping_) return false;
  bool is_wanted = false;
  for (const Loan::Span& span : loan.spans) is_wanted |= buffer_.Renew(span);
  WakeIfNeeded();
  return is_wanted;
}

void BatchDispatcher::Settle(const Loan& loan, const Repayment& repayment) {
  const Lock lock(mutex_);
  if (!on_end_ || stopping_) return;
  const auto& [blocks, failure] = repayment;
  for (size_t i = 0; i < blocks.size(); ++i) {
    buffer_.Repay(loan.spans[i], blocks[i],
                  failure && i + 1 == blocks.size() ? &*failure : nullptr);
  }
  for (const Loan::Span& span : loan.spans) buffer_.Recall(span);
  AdvanceBuffer();
  WakeIfNeeded();
}

BatchDispatcher::View BatchDispatcher::Inspect(const std::function<void()>& read_reducer) const {
  const Lock lock(mutex_);
  read_reducer();
  View view{.state = state_,
            .failure = failure_,
            .finished_replications = buffer_.finished_replications(),
            .simulated_time = TimeOfLongestReplication(),
            .memory_bytes = static_cast<int64_t>(buffer_.bytes())};
  for (const Worker& worker : workers_) view.memory_bytes += worker.memory_bytes;
  if (const auto slot = buffer_.front(); slot && slot->ready > 0) {
    view.front = {slot, &slot->batch};
    view.rows = slot->ready;
    if (const auto& baseline = slot->baseline; baseline && !baseline->discarded) {
      view.baseline = {baseline, &baseline->batch};
    }
  }
  return view;
}

std::optional<SimulatedTime> BatchDispatcher::TimeOfLongestReplication() const {
  auto earliest = std::chrono::steady_clock::now() - std::chrono::milliseconds(500);
  std::optional<SimulatedTime> time;
  for (const Worker& worker : workers_) {
    if (!worker.long_replication || worker.long_replication->first_pause > earliest) continue;
    earliest = worker.long_replication->first_pause;
    time = {.now = worker.long_replication->now, .until = settings_.until};
  }
  return time;
}

void BatchDispatcher::Work(Worker& worker) {
  const TimeSlice slice(executor_);
  Lock lock(mutex_);
  for (Next next = DoNextWork(worker, lock); next != Next::kIdle; next = DoNextWork(worker, lock)) {
    if (next == Next::kWaitForMemory) return;
    if (!slice.IsOver()) continue;
    lock.unlock();
    return Submit(worker);
  }
  idle_.push_back(&worker);
  if (!(stopping_ || options_.archive_only) || idle_.size() < workers_.size()) return;

  state_ = failure_               ? ExperimentState::kFailed
           : buffer_.IsComplete() ? ExperimentState::kDone
                                  : ExperimentState::kCancelled;
  const std::function<void()> on_end = std::exchange(on_end_, nullptr);
  idle_.clear();
  std::deque<Worker> workers = std::exchange(workers_, {});
  lock.unlock();
  workers.clear();  // Their engines may be large, and must not outlive the model.
  on_end();
}

// Does one piece of work, if there is any. The later stages of a batch take priority, since they
// free memory. They also continue after a stop, so that finished work is kept.
BatchDispatcher::Next BatchDispatcher::DoNextWork(Worker& worker, Lock& lock) {
  try {
    if (!merged_.empty()) {
      PostMerge(lock);
    } else if (buffer_.CanReduce()) {
      Reduce(lock);
    } else if (stopping_) {
      return Next::kIdle;
    } else if (worker.paused.slot) {
      RunRows(worker, std::exchange(worker.paused, {}), lock);
    } else if (buffer_.HasRowsToLoad()) {
      Load(lock);
    } else if (options_.local_work && buffer_.HasRowsToRun()) {
      return StartRows(worker, lock);
    } else if (worker.runner.lease().bytes() > 0) {
      FreeMemory(worker, lock);  // The worker may be idle for long, and others may need it.
    } else {
      return Next::kIdle;
    }
  } catch (...) {  // The dispatcher's own work ran out of memory.
    if (!lock.owns_lock()) lock.lock();
    Fail(DescribeCurrentException());
  }
  return Next::kContinue;
}

// Runs the next free rows, once the worker has the memory that their scenario is known to need.
BatchDispatcher::Next BatchDispatcher::StartRows(Worker& worker, Lock& lock) {
  const auto known = memory_to_reserve_.find(buffer_.ScenarioOfNextRows());
  const int64_t wanted = known != memory_to_reserve_.end() ? known->second : 0;
  MemoryLease& lease = worker.runner.lease();
  if (lease.Holds(wanted)) {
    RunRows(worker, buffer_.TakeRowsToRun(), lock);
  } else if (lease.bytes() > 0 || worker.runner.has_engine()) {
    FreeMemory(worker, lock);
  } else if (!lease.Reserve(wanted, [this, &worker] { Submit(worker); })) {
    return Next::kWaitForMemory;
  }
  return Next::kContinue;
}

void BatchDispatcher::FreeMemory(Worker& worker, Lock& lock) {
  worker.memory_bytes = 0;
  lock.unlock();
  worker.runner.FreeMemory();
  lock.lock();
}

void BatchDispatcher::PostMerge(Lock& lock) {
  std::shared_ptr<ReorderBuffer::Slot> slot = std::move(merged_.back());
  merged_.pop_back();
  WakeIfNeeded();
  lock.unlock();
  reducer_.PostMerge(slot->batch, slot->batch.rows());
  slot = nullptr;
  lock.lock();
}

void BatchDispatcher::Reduce(Lock& lock) {
  const std::shared_ptr<ReorderBuffer::Slot> slot = buffer_.TakeReduction();
  WakeIfNeeded();
  lock.unlock();
  Reducer::Merge merge =
      reducer_.Reduce(slot->batch, slot->baseline ? &slot->baseline->batch : nullptr);
  lock.lock();
  slot->merge = std::move(merge);
  AdvanceBuffer();
}

void BatchDispatcher::Load(Lock& lock) {
  const ReorderBuffer::RowRange range = buffer_.TakeRowsToLoad();
  WakeIfNeeded();
  lock.unlock();
  const absl::Status status = options_.archive->Fill(range.slot->batch);
  lock.lock();
  if (!status.ok()) return Fail({.message = std::string(status.message())});
  if (range.slot->discarded) return;
  buffer_.MarkFinished(*range.slot, range.begin, range.end);
  AdvanceBuffer();
}

void BatchDispatcher::RunRows(Worker& worker, const ReorderBuffer::RowRange& range, Lock& lock) {
  ReorderBuffer::Slot& slot = *range.slot;
  BatchRunner& runner = worker.runner;
  WakeIfNeeded();
  lock.unlock();
  const int reached = runner.Run(slot.batch, range.begin, range.end,
                                 reducer_.RequiredMetric(slot.batch.scenario()), stopping_);
  lock.lock();
  worker.memory_bytes = runner.memory_bytes();
  if (!runner.paused() || slot.discarded) worker.long_replication.reset();
  if (runner.is_short_of_memory()) {
    int64_t& known = memory_to_reserve_[slot.batch.scenario()];
    known = std::max(known, runner.lease().wanted());
  }
  if (slot.discarded) return runner.Abandon();
  if (runner.paused()) {
    if (!worker.long_replication)
      worker.long_replication = {.first_pause = std::chrono::steady_clock::now()};
    worker.long_replication->now = runner.now();
  }

  buffer_.MarkFinished(slot, range.begin, reached);
  if (runner.failure()) {
    buffer_.MarkFailed(slot, *runner.failure());
  } else {
    const int kept_end = reached + (runner.paused() ? 1 : 0);
    if (runner.paused()) worker.paused = {.slot = range.slot, .begin = reached, .end = kept_end};
    buffer_.ReturnRows({.slot = range.slot, .begin = kept_end, .end = range.end},
                       /*chunk_rows=*/std::max(1, reached - range.begin));
  }
  AdvanceBuffer();
}

void BatchDispatcher::AdvanceBuffer() {
  buffer_.Advance(merged_);
  if (!failure_) failure_ = buffer_.failure();
  if (failure_ || buffer_.IsComplete()) Stop();
}

void BatchDispatcher::Stop() {
  if (stopping_.exchange(true)) return;
  for (Worker& worker : workers_) worker.runner.lease().StopWaiting();
}

void BatchDispatcher::Fail(Diagnostic diagnostic) {
  if (!failure_) failure_ = {.diagnostic = std::move(diagnostic)};
  Stop();
}

// Wakes at most one worker, which will wake the next once it has taken its own work.
void BatchDispatcher::WakeIfNeeded() {
  if (!on_end_ || (idle_.empty() && std::cmp_equal(workers_.size(), executor_.threads()))) return;
  try {
    if (merged_.empty() && !buffer_.CanReduce() && !stopping_ && !buffer_.HasRowsToLoad() &&
        !(options_.local_work && buffer_.HasRowsToRun())) {
      return;
    }
  } catch (const std::bad_alloc&) {
    Fail(DescribeCurrentException());
  }
  // After a stop, one worker is enough to end the run.
  if (!stopping_ || idle_.size() == workers_.size()) Wake();
}

void BatchDispatcher::Wake() {
  if (idle_.empty()) {
    idle_.push_back(
        &workers_.emplace_back(Worker{.runner = BatchRunner(*plan_.model, executor_.memory())}));
  }
  Submit(*idle_.back());
  idle_.pop_back();
}

void BatchDispatcher::Submit(Worker& worker) {
  executor_.Submit([this, &worker] { Work(worker); });
}

}  // namespace manyrun
