#ifndef MANYRUN_ENGINE_EXPERIMENT_EXECUTOR_H_
#define MANYRUN_ENGINE_EXPERIMENT_EXECUTOR_H_

#include <memory>

#include "engine/parallel/executor_interface.h"  // IWYU pragma: export

namespace manyrun {

inline constexpr int kMaxThreads = 1024;

// How many cores the process may be scheduled on.
int Cores();

// A oneTBB arena of `threads` threads (at most kMaxThreads), even if there are fewer cores. 0 means
// Cores().
std::unique_ptr<Executor> NewThreadPool(int threads = 0);

// Makes a pool start all its threads now. Otherwise each would start when there is first work for
// it, and oneTBB aborts the process if the system refuses a thread.
void StartThreads(Executor& executor);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_EXECUTOR_H_
