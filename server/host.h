#ifndef MANYRUN_SERVER_HOST_H_
#define MANYRUN_SERVER_HOST_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "engine/experiment/executor.h"
#include "server/crash_witness.h"
#include "server/log.h"
#include "server/memory_guard.h"
#include "server/plan_cache.h"
#include "server/planner.h"
#include "server/resources.h"
#include "server/roster.h"
#include "server/server.h"
#include "server/switchboard.h"
#include "server/wrapped_executor.h"

namespace manyrun::server {

class Lifecycle;

// What all the calls and experiments of a server share. Each member is thread-safe.
struct Host {
  // No option still stands for a default.
  Host(const ServerOptions& options, std::vector<PluginModel> native_models,
       std::unique_ptr<Executor> threads)
      : limits(options.limits),
        local_work(options.local_work),
        counts_outcomes(!options.metrics_listen.empty()),
        log(options.log_fd),
        memory(options),
        switchboard(limits),
        pool(std::move(threads)),
        executor(*pool,
                 [this, is_shared = !options.data.empty()](const WrappedExecutor::Task& task) {
                   // Or a call that holds the store would wait for a core, and others for it.
                   if (is_shared) GiveWayToOtherThreads();
                   ++busy_threads;
                   task();
                   --busy_threads;
                 }),
        planner(std::move(native_models), limits, executor, memory) {
    executor.ShareMemory(&memory.for_replications());
  }

  const ServerLimits limits;
  const bool local_work;
  const bool counts_outcomes;  // Even those of which only statistics are wanted.
  std::atomic<int64_t> replications = 0;
  std::atomic<uint64_t> events = 0;
  std::atomic<int64_t> busy_threads = 0;

  Log log;
  MemoryGuard memory;
  Switchboard switchboard;
  const std::unique_ptr<Executor> pool;
  WrappedExecutor executor;
  const Planner planner;
  Roster roster;
  PlanCache lent_plans;

  // Null if nothing is stored. Set before the first call.
  const CrashWitness* witness = nullptr;
  Lifecycle* lifecycle = nullptr;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_H_
