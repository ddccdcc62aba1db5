#ifndef MANYRUN_ENGINE_EXPERIMENT_EXECUTOR_H_
#define MANYRUN_ENGINE_EXPERIMENT_EXECUTOR_H_

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace manyrun {

class SharedMemory;

// The threads and the memory that experiments share. Thread-safe. Must outlive the experiments that
// use it.
class Executor {
 public:
  virtual ~Executor() = default;

  // How many tasks run at once.
  virtual int threads() const = 0;

  // Runs `task`, which must not throw, on another thread, in roughly the order of submission.
  virtual void Submit(std::function<void()> task) = 0;

  // Whether a task waits for a thread. A long task should then submit its remainder and return.
  virtual bool contended() const = 0;

  // Null if replications may take what they like.
  SharedMemory* memory() const { return memory_; }
  // To be called before any experiment starts. `memory` may be null, and must outlive them all.
  void ShareMemory(SharedMemory* memory) { memory_ = memory; }

 private:
  SharedMemory* memory_ = nullptr;
};

// A task's turn on a thread, from when this is made.
class TimeSlice {
 public:
  explicit TimeSlice(const Executor& executor) : executor_(executor) {}

  // Never, while no other task waits.
  bool IsOver() const { return executor_.contended() && IsUsedUp(); }
  bool IsUsedUp() const { return Clock::now() >= end_; }

 private:
  using Clock = std::chrono::steady_clock;

  const Executor& executor_;
  Clock::time_point end_ = Clock::now() + std::chrono::milliseconds(2);
};

inline constexpr int kMaxThreads = 1024;

// How many cores the process may be scheduled on.
int Cores();

// A oneTBB arena of `threads` threads (at most kMaxThreads), even if there are fewer cores. 0 means
// Cores().
std::unique_ptr<Executor> NewThreadPool(int threads = 0);

// Has a pool start all its threads now. It would otherwise start each when there is first work for
// it, and oneTBB ends the process if the system refuses one.
void StartThreads(Executor& executor);

// Does a brief piece of some work, and returns whether there is more. Must not throw.
using WorkStep = std::function<bool()>;

// Has `workers` share some work, and returns once it is done. The first has one time slice on the
// calling thread, so that brief work needs no other worker, and never waits for the executor.
// After that they all take turns with its other tasks, until each has returned false.
void WorkInTurns(Executor& executor, std::vector<WorkStep> workers);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_EXECUTOR_H_
