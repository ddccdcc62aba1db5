#ifndef MANYRUN_ENGINE_PARALLEL_EXECUTOR_INTERFACE_H_
#define MANYRUN_ENGINE_PARALLEL_EXECUTOR_INTERFACE_H_

#include <functional>

namespace manyrun {

class SharedMemoryBudget;

// The threads and the memory that experiments share. Thread-safe. Must outlive the experiments that
// use it.
class Executor {
 public:
  virtual ~Executor() = default;

  // How many tasks run at once.
  virtual int threads() const = 0;

  // Runs `task`, which must not throw, on another thread, in roughly the order of submission.
  virtual void Submit(std::function<void()> task) = 0;

  // Whether some task is waiting for a thread. A long task should then submit the rest of its work
  // as a new task, and return.
  virtual bool contended() const = 0;

  // Null if replications have no shared memory limit.
  SharedMemoryBudget* memory() const { return memory_; }
  // Call this before any experiment starts. `memory` may be null, and must outlive them all.
  void ShareMemory(SharedMemoryBudget* memory) { memory_ = memory; }

 private:
  SharedMemoryBudget* memory_ = nullptr;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PARALLEL_EXECUTOR_INTERFACE_H_
