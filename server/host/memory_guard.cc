#include "server/host/memory_guard.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/base/server_limits.h"
#include "server/host/system_info.h"

namespace manyrun::server {
namespace {

constexpr auto kMonitorInterval = std::chrono::milliseconds(20);
constexpr auto kTrimInterval = std::chrono::seconds(1);
// One trim is not enough: gRPC frees a call's buffers and ends its thread some time after the call.
constexpr int kTrimsAfterWork = 3;
constexpr auto kEvictionGracePeriod = std::chrono::seconds(2);
// Under `ulimit -v`, this much is left for the threads and buffers of calls.
constexpr int64_t kSpareAddressSpace = 32 * kMegabyte;

bool IsResidentWithin(int64_t bytes) {
  if (ResidentMemory() <= bytes) return true;
  malloc_trim(0);
  return ResidentMemory() <= bytes;
}

// The replications' budget. It leaves 10% of the free memory for calls, and for what replications
// do not count. They also stop growing when the resident size is within 5% of the limit, so that
// their growth never causes an eviction.
SharedMemoryBudget::Options BudgetWithin(int64_t limit_mb) {
  const int64_t limit = limit_mb * kMegabyte;
  const int64_t free = std::min(limit - ResidentMemory(), AddressSpaceLeft().value_or(limit));
  const auto has_room = [limit](int64_t bytes) {
    const std::optional<int64_t> mappable = AddressSpaceLeft();
    return (!mappable || bytes + kSpareAddressSpace <= *mappable) &&
           IsResidentWithin(limit - limit / 20 - bytes);
  };
  return {.capacity = std::max<int64_t>(0, free - free / 10),
          .has_room = has_room,
          .limit = AddressSpaceLeft().value_or(limit) < limit
                       ? "ulimit -v"
                       : absl::StrCat("--max-memory-mb ", limit_mb)};
}

}  // namespace

MemoryGuard::MemoryGuard(const ServerLimits& limits)
    : limits_(limits),
      for_replications_(BudgetWithin(limits_.max_memory_mb)),
      thread_([this](const std::stop_token& stop) { Monitor(stop); }) {}

bool MemoryGuard::IsOverLimit() const {
  return !IsResidentWithin(limits_.max_memory_mb * kMegabyte);
}

absl::Status MemoryGuard::AdmitWork() const {
  if (!IsOverLimit()) return absl::OkStatus();
  return LimitExceeded("there is no memory for more work", limits_, &ServerLimits::max_memory_mb);
}

MemoryGuard::Registration MemoryGuard::Register(Consumer consumer) {
  std::unique_lock lock(mutex_);
  if (consumers_.empty()) changed_.notify_all();
  const auto place = consumers_.insert(consumers_.end(), std::move(consumer));
  lock.unlock();
  return {&*place, [this, place](Consumer* leaving) {
            const std::lock_guard leaving_lock(mutex_);
            if (evicted_ == leaving) evicted_ = nullptr;
            consumers_.erase(place);
            pending_trims_ = kTrimsAfterWork;
          }};
}

MemoryGuard::Registration MemoryGuard::Register(CallContext& call) {
  return Register({.bytes = [] { return std::nullopt; },
                   .evict = [&call](const absl::Status& reason) { call.Abandon(reason); }});
}

void MemoryGuard::TrimSoon() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(pending_trims_, kTrimsAfterWork) == 0) changed_.notify_all();
}

void MemoryGuard::Monitor(const std::stop_token& stop) {
  auto trim_due = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !consumers_.empty() || pending_trims_ > 0; }) &&
         !stop.stop_requested()) {
    changed_.wait_for(lock, stop, kMonitorInterval, [] { return false; });
    const auto now = std::chrono::steady_clock::now();
    const bool trim = now >= trim_due && pending_trims_ > 0;
    if (trim) --pending_trims_;
    lock.unlock();
    if (trim) {
      malloc_trim(0);
      trim_due = now + kTrimInterval;
    }
    const bool is_over = IsOverLimit();
    lock.lock();
    if (!is_over || (evicted_ = FindLargestConsumer()) == nullptr) continue;
    evicted_->evict(LimitExceeded("it was stopped for holding the most memory when that ran out",
                                  limits_, &ServerLimits::max_memory_mb));
    for (const auto end = now + kEvictionGracePeriod;
         evicted_ != nullptr && !stop.stop_requested() && std::chrono::steady_clock::now() < end;) {
      changed_.wait_for(lock, stop, kMonitorInterval, [] { return false; });
    }
  }
}

// Ties go to the newest. Returns null if none holds enough to be the cause of the shortage.
MemoryGuard::Consumer* MemoryGuard::FindLargestConsumer() {
  std::vector<std::optional<int64_t>> holdings;
  int64_t unaccounted = ResidentMemory();
  for (const Consumer& consumer : consumers_) {
    unaccounted -= holdings.emplace_back(consumer.bytes()).value_or(0);
  }
  const int64_t unknown = std::ranges::count(holdings, std::optional<int64_t>());
  int64_t most = limits_.max_memory_mb * kMegabyte / (4 * (std::ssize(consumers_) + 1));
  Consumer* largest = nullptr;
  auto holding = holdings.begin();
  for (Consumer& consumer : consumers_) {
    const int64_t bytes = *holding ? **holding : unaccounted / unknown;
    if (bytes >= most) {
      most = bytes;
      largest = &consumer;
    }
    ++holding;
  }
  return largest;
}

}  // namespace manyrun::server
