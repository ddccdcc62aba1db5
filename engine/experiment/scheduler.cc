#include "engine/experiment/scheduler.h"

#include <algorithm>
#include <new>
#include <utility>

namespace manyrun {

Scheduler::Scheduler(const Plan& plan, Executor& executor, Reducer& reducer, const Options& options)
    : plan_(plan),
      executor_(executor),
      reducer_(reducer),
      options_(options),
      window_(plan, settings_, reducer, options.outbox, options.archive, executor.threads()) {}

void Scheduler::Start(const RunSettings& settings, std::function<void()> on_end) {
  const Lock lock(mutex_);
  settings_ = settings;
  on_end_ = std::move(on_end);
  Wake();
}

void Scheduler::Cancel() {
  const Lock lock(mutex_);
  Stop();
  WakeIfNeeded();
}

void Scheduler::Resume() {
  const Lock lock(mutex_);
  WakeIfNeeded();
}

std::vector<Loan::Span> Scheduler::Lend(int64_t most_rows, size_t most_bytes) {
  const Lock lock(mutex_);
  if (!on_end_ || stopping_ || options_.archive_only) return {};
  std::vector<Loan::Span> spans = window_.Lend(most_rows, most_bytes);
  WakeIfNeeded();
  return spans;
}

bool Scheduler::Renew(const Loan& loan) {
  const Lock lock(mutex_);
  if (!on_end_ || stopping_) return false;
  bool is_wanted = false;
  for (const Loan::Span& span : loan.spans) is_wanted |= window_.Renew(span);
  WakeIfNeeded();
  return is_wanted;
}

void Scheduler::Settle(const Loan& loan, const Repayment& repayment) {
  const Lock lock(mutex_);
  if (!on_end_ || stopping_) return;
  const auto& [blocks, failure] = repayment;
  for (size_t i = 0; i < blocks.size(); ++i) {
    window_.Repay(loan.spans[i], blocks[i],
                  failure && i + 1 == blocks.size() ? &*failure : nullptr);
  }
  for (const Loan::Span& span : loan.spans) window_.Recall(span);
  AdvanceWindow();
  WakeIfNeeded();
}

Scheduler::View Scheduler::Inspect(const std::function<void()>& read_reducer) const {
  const Lock lock(mutex_);
  read_reducer();
  View view{.state = state_,
            .failure = failure_,
            .finished_replications = window_.finished_replications(),
            .simulated_time = TimeOfLongestReplication(),
            .memory_bytes = static_cast<int64_t>(window_.bytes())};
  for (const Worker& worker : workers_) view.memory_bytes += worker.memory_bytes;
  if (const auto slot = window_.front(); slot && slot->ready > 0) {
    view.front = {slot, &slot->batch};
    view.rows = slot->ready;
    if (const auto& baseline = slot->baseline; baseline && !baseline->discarded) {
      view.baseline = {baseline, &baseline->batch};
    }
  }
  return view;
}

std::optional<SimulatedTime> Scheduler::TimeOfLongestReplication() const {
  auto earliest = std::chrono::steady_clock::now() - std::chrono::milliseconds(500);
  std::optional<SimulatedTime> time;
  for (const Worker& worker : workers_) {
    if (!worker.under_way || worker.under_way->first_pause > earliest) continue;
    earliest = worker.under_way->first_pause;
    time = {.now = worker.under_way->now, .until = settings_.until};
  }
  return time;
}

void Scheduler::Work(Worker& worker) {
  const TimeSlice slice(executor_);
  Lock lock(mutex_);
  for (Next next = Step(worker, lock); next != Next::kRest; next = Step(worker, lock)) {
    if (next == Next::kWaitForMemory) return;
    if (!slice.IsOver()) continue;
    lock.unlock();
    return Submit(worker);
  }
  resting_.push_back(&worker);
  if (!(stopping_ || options_.archive_only) || resting_.size() < workers_.size()) return;

  state_ = failure_               ? ExperimentState::kFailed
           : window_.IsComplete() ? ExperimentState::kDone
                                  : ExperimentState::kCancelled;
  const std::function<void()> on_end = std::exchange(on_end_, nullptr);
  resting_.clear();
  std::deque<Worker> workers = std::exchange(workers_, {});
  lock.unlock();
  workers.clear();  // Their engines may be large, and must not outlive the model.
  on_end();
}

// Does one piece of work, if there is any. Later stages go first, as they free memory; they go on
// after a stop too, so that what is finished is kept.
Scheduler::Next Scheduler::Step(Worker& worker, Lock& lock) {
  try {
    if (!to_absorb_.empty()) {
      Absorb(lock);
    } else if (window_.CanReduce()) {
      Reduce(lock);
    } else if (stopping_) {
      return Next::kRest;
    } else if (worker.paused.slot) {
      Replicate(worker, std::exchange(worker.paused, {}), lock);
    } else if (window_.CanLoad()) {
      Load(lock);
    } else if (options_.local_work && window_.CanClaim()) {
      return StartRows(worker, lock);
    } else if (worker.runner.lease().bytes() > 0) {
      FreeMemory(worker, lock);  // It may rest for long, and others may need that.
    } else {
      return Next::kRest;
    }
  } catch (...) {  // Out of memory, in the runner's own work.
    if (!lock.owns_lock()) lock.lock();
    Fail(DescribeCurrentException());
  }
  return Next::kStep;
}

// Runs the next free rows, if it has the memory that their scenario is known to need.
Scheduler::Next Scheduler::StartRows(Worker& worker, Lock& lock) {
  const auto known = memory_to_reserve_.find(window_.ScenarioOfNextClaim());
  const int64_t wanted = known != memory_to_reserve_.end() ? known->second : 0;
  MemoryLease& lease = worker.runner.lease();
  if (lease.Holds(wanted)) {
    Replicate(worker, window_.TakeClaim(), lock);
  } else if (lease.bytes() > 0 || worker.runner.has_engine()) {
    FreeMemory(worker, lock);
  } else if (!lease.Reserve(wanted, [this, &worker] { Submit(worker); })) {
    return Next::kWaitForMemory;
  }
  return Next::kStep;
}

void Scheduler::FreeMemory(Worker& worker, Lock& lock) {
  worker.memory_bytes = 0;
  lock.unlock();
  worker.runner.FreeMemory();
  lock.lock();
}

void Scheduler::Absorb(Lock& lock) {
  std::shared_ptr<Window::Slot> slot = std::move(to_absorb_.back());
  to_absorb_.pop_back();
  WakeIfNeeded();
  lock.unlock();
  reducer_.Absorb(slot->batch, slot->batch.rows());
  slot = nullptr;
  lock.lock();
}

void Scheduler::Reduce(Lock& lock) {
  const std::shared_ptr<Window::Slot> slot = window_.TakeReduction();
  WakeIfNeeded();
  lock.unlock();
  Reducer::Merge merge =
      reducer_.Reduce(slot->batch, slot->baseline ? &slot->baseline->batch : nullptr);
  lock.lock();
  slot->merge = std::move(merge);
  AdvanceWindow();
}

void Scheduler::Load(Lock& lock) {
  const Window::Claim claim = window_.TakeLoad();
  WakeIfNeeded();
  lock.unlock();
  const absl::Status status = options_.archive->Fill(claim.slot->batch);
  lock.lock();
  if (!status.ok()) return Fail({.message = std::string(status.message())});
  if (claim.slot->discarded) return;
  window_.MarkFinished(*claim.slot, claim.begin, claim.end);
  AdvanceWindow();
}

void Scheduler::Replicate(Worker& worker, const Window::Claim& claim, Lock& lock) {
  Window::Slot& slot = *claim.slot;
  BatchRunner& runner = worker.runner;
  WakeIfNeeded();
  lock.unlock();
  const int reached = runner.Run(slot.batch, claim.begin, claim.end,
                                 reducer_.RequiredMetric(slot.batch.scenario()), stopping_);
  lock.lock();
  worker.memory_bytes = runner.memory_bytes();
  if (!runner.paused() || slot.discarded) worker.under_way.reset();
  if (runner.is_short_of_memory()) {
    int64_t& known = memory_to_reserve_[slot.batch.scenario()];
    known = std::max(known, runner.lease().wanted());
  }
  if (slot.discarded) return runner.Abandon();
  if (runner.paused()) {
    if (!worker.under_way) worker.under_way = {.first_pause = std::chrono::steady_clock::now()};
    worker.under_way->now = runner.now();
  }

  window_.MarkFinished(slot, claim.begin, reached);
  if (runner.failure()) {
    window_.MarkFailed(slot, *runner.failure());
  } else {
    const int kept_end = reached + (runner.paused() ? 1 : 0);
    if (runner.paused()) worker.paused = {.slot = claim.slot, .begin = reached, .end = kept_end};
    window_.GiveBack({.slot = claim.slot, .begin = kept_end, .end = claim.end},
                     /*grain=*/std::max(1, reached - claim.begin));
  }
  AdvanceWindow();
}

void Scheduler::AdvanceWindow() {
  window_.Advance(to_absorb_);
  if (!failure_) failure_ = window_.failure();
  if (failure_ || window_.IsComplete()) Stop();
}

void Scheduler::Stop() {
  if (stopping_.exchange(true)) return;
  for (Worker& worker : workers_) worker.runner.lease().StopWaiting();
}

void Scheduler::Fail(Diagnostic diagnostic) {
  if (!failure_) failure_ = {.diagnostic = std::move(diagnostic)};
  Stop();
}

// Wakes at most one worker, which will wake the next once it has taken its own work.
void Scheduler::WakeIfNeeded() {
  if (!on_end_ || (resting_.empty() && std::cmp_equal(workers_.size(), executor_.threads())))
    return;
  try {
    if (to_absorb_.empty() && !window_.CanReduce() && !stopping_ && !window_.CanLoad() &&
        !(options_.local_work && window_.CanClaim())) {
      return;
    }
  } catch (const std::bad_alloc&) {
    Fail(DescribeCurrentException());
  }
  // After a stop, one worker is enough to end the run.
  if (!stopping_ || resting_.size() == workers_.size()) Wake();
}

void Scheduler::Wake() {
  if (resting_.empty()) {
    resting_.push_back(
        &workers_.emplace_back(Worker{.runner = BatchRunner(*plan_.model, executor_.memory())}));
  }
  Submit(*resting_.back());
  resting_.pop_back();
}

void Scheduler::Submit(Worker& worker) {
  executor_.Submit([this, &worker] { Work(worker); });
}

}  // namespace manyrun
