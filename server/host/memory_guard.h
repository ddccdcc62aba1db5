// Keeps the process within ServerLimits::max_memory_mb, in two ways.
//
// Replications share a budget, and reserve from it before they grow. Memory that is not reserved,
// such as that of a C++ model or of a large design's statistics, is covered by a thread that polls
// the resident size. Over the limit, new work is refused and the largest consumer is evicted.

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

// Thread-safe.
class MemoryGuard {
 public:
  // An experiment or call that can be evicted. Its functions are called on the guard's thread, with
  // the guard's mutex held, and must not block.
  struct Consumer {
    // How much it holds. Consumers that cannot tell are each assigned an equal share of the memory
    // that no other consumer accounts for.
    std::function<std::optional<int64_t>()> bytes;
    std::function<void(const absl::Status&)> evict;
  };
  // The consumer is unregistered when this is destroyed, which must be before the guard is.
  using Registration = std::shared_ptr<void>;

  // `limits.max_memory_mb` must be the actual limit, and not the 0 that asks for the default.
  explicit MemoryGuard(const ServerLimits& limits);

  SharedMemoryBudget& for_replications() { return for_replications_; }

  // Fails if the process is over its limit.
  absl::Status AdmitWork() const;
  Registration Register(Consumer consumer);
  // Registers a call that runs a model on its own thread. Eviction abandons the call.
  Registration Register(CallContext& call);
  // Returns free memory to the system over the next few seconds. Unregistering a consumer does this
  // too.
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
  Consumer* evicted_ = nullptr;  // The last one evicted, until it is unregistered.
  int pending_trims_ = 0;
  std::jthread thread_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_MEMORY_GUARD_H_
