// The threads that run replications, which all of a server's experiments and calls share.

#ifndef MANYRUN_SERVER_HOST_WORKER_POOL_H_
#define MANYRUN_SERVER_HOST_WORKER_POOL_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "engine/experiment/executor.h"
#include "engine/parallel/shared_memory_budget.h"
#include "server/host/wrapped_executor.h"

namespace manyrun::server {

// Thread-safe.
class WorkerPool {
 public:
  // Replications charge their memory to `memory`, which must outlive the pool.
  //
  // A server with a store sets `low_priority`. Otherwise a thread that holds the database's mutex
  // would have to wait for a core, and every other call would wait for that thread.
  WorkerPool(std::unique_ptr<Executor> threads, SharedMemoryBudget& memory, bool low_priority);

  // Creates the threads now, instead of when they first have work.
  void Start() { StartThreads(*threads_); }

  Executor& executor() { return executor_; }
  int threads() const { return executor_.threads(); }
  int64_t busy_threads() const { return busy_threads_; }

 private:
  std::atomic<int64_t> busy_threads_ = 0;
  const std::unique_ptr<Executor> threads_;
  WrappedExecutor executor_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_WORKER_POOL_H_
