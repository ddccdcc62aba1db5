#include "engine/parallel/shared_memory_budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "engine/replication/model_error.h"

namespace manyrun {
namespace {

// A replication counts as alone if it needs at least this many times what all the others hold
// together. Otherwise one that can never fit would wait for any small one that runs for hours.
constexpr int64_t kAloneRatio = 32;

int64_t WithMargin(int64_t bytes) { return bytes + bytes / 4; }

}  // namespace

bool SharedMemoryBudget::TryToAdmit(MemoryLease& lease) {
  const int64_t free = options_.capacity - leased_;
  // This is stricter than IsAlone, so that a replication that is admitted as alone and then finds
  // no room fails, and does not retry for ever.
  const bool is_alone = leased_ <= lease.wanted_ / kAloneRatio / 2;
  if (!is_alone && (lease.wanted_ > free || !options_.has_room(lease.wanted_))) return false;
  lease.bytes_ = std::min(lease.wanted_, free);
  lease.admitted_for_ = lease.wanted_;
  leased_ += lease.bytes_;
  return true;
}

// A waiter that does not fit does not block those behind it, since it may be waiting for a
// replication that takes hours.
void SharedMemoryBudget::AdmitWaiters() {
  std::erase_if(waiters_, [this](MemoryLease* lease) {
    if (!TryToAdmit(*lease)) return false;
    if (lease->resume_) std::exchange(lease->resume_, nullptr)();
    return true;
  });
  has_waiters_ = !waiters_.empty();
  admitted_.notify_all();
}

bool MemoryLease::IsAlone(int64_t in_use) const {
  return shared_->leased_ - bytes_ <= in_use / kAloneRatio;
}

int64_t MemoryLease::Request(int64_t in_use, int64_t kept) {
  if (shared_ == nullptr) return std::numeric_limits<int64_t>::max();
  const int64_t needed = in_use + kept;
  if (needed <= granted_) return granted_;

  const SharedMemoryBudget::Options& options = shared_->options_;
  const std::lock_guard lock(shared_->mutex_);
  const int64_t most = bytes_ + options.capacity - shared_->leased_;
  // Grant a little more than is needed, so that requests are rare.
  const int64_t granted = std::min(most, needed + std::max(needed / 32, kFreeAllowance));
  if (needed <= granted && options.has_room(granted - granted_)) {
    granted_ = granted;
    shared_->leased_ += std::max(bytes_, granted) - bytes_;
    bytes_ = std::max(bytes_, granted);
    return granted_;
  }
  if (in_use > options.capacity || (kept == 0 && IsAlone(std::max(in_use, admitted_for_)))) {
    throw ModelError{
        fmt::format("the replication needs {} MB of memory or more, which does not fit within {} "
                    "even when it runs alone",
                    in_use >> 20, options.limit),
        "look for a list, store or queue that grows without end, or raise the limit"};
  }
  wanted_ = WithMargin(std::max(in_use, kept == 0 ? admitted_for_ : 0));
  throw MemoryShortage();
}

bool MemoryLease::OnAllocationFailure() {
  if (bytes_ == 0) return false;
  const std::lock_guard lock(shared_->mutex_);
  wanted_ = WithMargin(std::max(bytes_, admitted_for_));
  return !IsAlone(std::max(bytes_, admitted_for_));
}

void MemoryLease::Release() {
  if (!is_still_queued_ && admitted_for_ == 0 && bytes_ == 0) return;
  const std::lock_guard lock(shared_->mutex_);
  Dequeue();
  is_still_queued_ = false;
  granted_ = admitted_for_ = 0;
  shared_->leased_ -= std::exchange(bytes_, 0);
  shared_->AdmitWaiters();
}

// Returns whether the lease has to wait, as opposed to being admitted at once.
bool MemoryLease::Enqueue(int64_t bytes) {
  wanted_ = bytes;
  if (shared_->TryToAdmit(*this)) return false;
  shared_->waiters_.push_back(this);
  shared_->has_waiters_ = true;
  return true;
}

// Returns whether the lease was waiting.
bool MemoryLease::Dequeue() {
  const bool was_waiting = std::erase(shared_->waiters_, this) > 0;
  shared_->has_waiters_ = !shared_->waiters_.empty();
  return was_waiting;
}

bool MemoryLease::Reserve(int64_t bytes, std::function<void()> resume) {
  const std::lock_guard lock(shared_->mutex_);
  if (!Enqueue(bytes)) return true;
  resume_ = std::move(resume);
  return false;
}

void MemoryLease::StopWaiting() {
  if (shared_ == nullptr) return;
  const std::lock_guard lock(shared_->mutex_);
  if (Dequeue()) std::exchange(resume_, nullptr)();
}

bool MemoryLease::ReserveWithin(int64_t bytes, std::chrono::milliseconds timeout) {
  std::unique_lock lock(shared_->mutex_);
  if (!is_still_queued_) Enqueue(bytes);
  is_still_queued_ = !shared_->admitted_.wait_for(
      lock, timeout, [this] { return std::ranges::count(shared_->waiters_, this) == 0; });
  return !is_still_queued_;
}

bool MemoryLease::ReserveUnless(int64_t bytes, const std::atomic<bool>& cancelled) {
  while (!cancelled) {
    if (ReserveWithin(bytes, std::chrono::milliseconds(10))) return true;
  }
  return false;
}

}  // namespace manyrun
