#include "server/host/worker_pool.h"

#include <utility>

#include "server/host/system_info.h"

namespace manyrun::server {

WorkerPool::WorkerPool(std::unique_ptr<Executor> threads, SharedMemoryBudget& memory,
                       bool low_priority)
    : threads_(std::move(threads)),
      executor_(*threads_, [this, low_priority](const WrappedExecutor::Task& task) {
        if (low_priority) LowerThreadPriority();
        ++busy_threads_;
        task();
        --busy_threads_;
      }) {
  executor_.ShareMemory(&memory);
}

}  // namespace manyrun::server
