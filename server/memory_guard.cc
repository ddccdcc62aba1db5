#include "server/memory_guard.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/limits.h"
#include "server/resources.h"

namespace manyrun::server {
namespace {

constexpr auto kPatrolInterval = std::chrono::milliseconds(20);
constexpr auto kTrimInterval = std::chrono::seconds(1);
// gRPC frees what a call held, and ends its thread, some time after the call.
constexpr int kTrimsAfterWork = 3;
constexpr int kArenaSlackBytes = 2 << 20;
constexpr int kArenaStepBytes = 32 << 20;
constexpr auto kTimeToLeave = std::chrono::seconds(2);
// With this much for each thread, what the arenas keep in hand does not matter.
constexpr int64_t kPlentyPerThread = int64_t{16} * kArenaStepBytes;
// Left unmapped under `ulimit -v`, for the threads and buffers of calls.
constexpr int64_t kSpareAddressSpace = 32 * kMegabyte;

bool IsResidentWithin(int64_t bytes) {
  if (ResidentMemory() <= bytes) return true;
  malloc_trim(0);
  return ResidentMemory() <= bytes;
}

// A tenth is left for what replications do not count, and for calls. Growth also stops a little
// short of the limit as it is measured, so that it never has anything stopped.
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

MemoryGuard::MemoryGuard(const ServerOptions& options)
    : limits_(options.limits), for_replications_(BudgetWithin(limits_.max_memory_mb)) {
  if (options.listen.empty() && !AddressSpaceLeft() &&
      limits_.max_memory_mb * kMegabyte >= options.threads * kPlentyPerThread) {
    // Or glibc would grow each thread's arena by a system call for every page.
    mallopt(M_TOP_PAD, kArenaStepBytes);
  } else {
    // malloc_trim leaves alone the free end of each thread's arena, and after one large request
    // glibc would let that reach 64 MB.
    mallopt(M_TRIM_THRESHOLD, kArenaSlackBytes);
    mallopt(M_MMAP_THRESHOLD, kArenaSlackBytes);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Patrol(stop); });
}

bool MemoryGuard::IsOverLimit() const {
  return !IsResidentWithin(limits_.max_memory_mb * kMegabyte);
}

absl::Status MemoryGuard::AdmitWork() const {
  if (!IsOverLimit()) return absl::OkStatus();
  return PastLimit("there is no memory for more work", limits_, &ServerLimits::max_memory_mb);
}

MemoryGuard::Tenancy MemoryGuard::Enter(Tenant tenant) {
  std::unique_lock lock(mutex_);
  if (tenants_.empty()) changed_.notify_all();
  const auto place = tenants_.insert(tenants_.end(), std::move(tenant));
  lock.unlock();
  return {&*place, [this, place](Tenant* leaving) {
            const std::lock_guard leaving_lock(mutex_);
            if (evicted_ == leaving) evicted_ = nullptr;
            tenants_.erase(place);
            trims_owed_ = kTrimsAfterWork;
          }};
}

MemoryGuard::Tenancy MemoryGuard::Enter(Call& call) {
  return Enter({.bytes = [] { return std::nullopt; },
                .evict = [&call](const absl::Status& reason) { call.Abandon(reason); }});
}

void MemoryGuard::TrimSoon() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(trims_owed_, kTrimsAfterWork) == 0) changed_.notify_all();
}

void MemoryGuard::Patrol(const std::stop_token& stop) {
  auto trim_due = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !tenants_.empty() || trims_owed_ > 0; }) &&
         !stop.stop_requested()) {
    changed_.wait_for(lock, stop, kPatrolInterval, [] { return false; });
    const auto now = std::chrono::steady_clock::now();
    const bool trim = now >= trim_due && trims_owed_ > 0;
    if (trim) --trims_owed_;
    lock.unlock();
    if (trim) {
      malloc_trim(0);
      trim_due = now + kTrimInterval;
    }
    const bool is_over = IsOverLimit();
    lock.lock();
    if (!is_over || (evicted_ = FindHeaviest()) == nullptr) continue;
    evicted_->evict(PastLimit("it was stopped for holding the most memory when that ran out",
                              limits_, &ServerLimits::max_memory_mb));
    for (const auto end = now + kTimeToLeave;
         evicted_ != nullptr && !stop.stop_requested() && std::chrono::steady_clock::now() < end;) {
      changed_.wait_for(lock, stop, kPatrolInterval, [] { return false; });
    }
  }
}

// The newest, among equals. Null if none holds enough to be at fault.
MemoryGuard::Tenant* MemoryGuard::FindHeaviest() {
  std::vector<std::optional<int64_t>> holdings;
  int64_t unaccounted = ResidentMemory();
  for (const Tenant& tenant : tenants_) {
    unaccounted -= holdings.emplace_back(tenant.bytes()).value_or(0);
  }
  const int64_t unknown = std::ranges::count(holdings, std::optional<int64_t>());
  int64_t most = limits_.max_memory_mb * kMegabyte / (4 * (std::ssize(tenants_) + 1));
  Tenant* heaviest = nullptr;
  auto holding = holdings.begin();
  for (Tenant& tenant : tenants_) {
    const int64_t bytes = *holding ? **holding : unaccounted / unknown;
    if (bytes >= most) {
      most = bytes;
      heaviest = &tenant;
    }
    ++holding;
  }
  return heaviest;
}

}  // namespace manyrun::server
