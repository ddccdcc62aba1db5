#ifndef MANYRUN_SERVER_HOST_MEMORY_GUARD_H_
#define MANYRUN_SERVER_HOST_MEMORY_GUARD_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "absl/status/status.h"
#include "engine/parallel/shared_memory_budget.h"
#include "server/base/call_context.h"
#include "server/base/server_options.h"

namespace manyrun::server {

// Keeps the process within ServerLimits::max_memory_mb. Replications share a budget, and ask before
// they grow. What cannot ask, such as a C++ model or a large design's statistics, is watched: past
// the limit, new work is refused and whatever holds the most is stopped. Thread-safe.
class MemoryGuard {
 public:
  // Something that holds memory. Its functions are called on the guard's thread, and must not wait.
  struct Consumer {
    // If it gives nothing, the tenant counts for a share of what nobody accounts for.
    std::function<std::optional<int64_t>()> bytes;
    std::function<void(const absl::Status&)> evict;
  };
  // The tenant leaves when this is destroyed.
  using Registration = std::shared_ptr<void>;

  // `limits.max_memory_mb` must be the actual limit, and not the 0 that asks for the default.
  explicit MemoryGuard(const ServerLimits& limits);

  SharedMemoryBudget& for_replications() { return for_replications_; }

  absl::Status AdmitWork() const;
  Registration Register(Consumer consumer);
  // For a call that runs a model on its own thread. Eviction abandons it.
  Registration Register(CallContext& call);
  // Gives free memory back to the system over the next few seconds, as after a tenant leaves.
  void TrimSoon();

 private:
  bool IsOverLimit() const;
  void Monitor(const std::stop_token& stop);
  Consumer* FindLargestConsumer();

  const ServerLimits limits_;
  SharedMemoryBudget for_replications_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Consumer> consumers_;
  Consumer* evicted_ = nullptr;  // Until it leaves.
  int pending_trims_ = 0;
  std::jthread thread_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_MEMORY_GUARD_H_
