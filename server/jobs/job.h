#ifndef MANYRUN_SERVER_JOBS_JOB_H_
#define MANYRUN_SERVER_JOBS_JOB_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/base/call_context.h"
#include "server/base/log.h"
#include "server/base/server_options.h"
#include "server/experiments/experiment_registry.h"
#include "server/experiments/live_experiment.h"
#include "server/experiments/planner.h"
#include "server/host/crash_log.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Takes a stored experiment from wherever it had got to, to its end, storing all as it goes.
// Thread-safe.
class Job {
 public:
  // What all of a server's jobs use. All of it must outlive their calls of Run.
  struct Dependencies {
    ExperimentStore& store;
    const Planner& planner;
    ExperimentRegistry& registry;
    const CrashLog& crash_log;
    const ServerLimits& limits;
    Log& log;
  };

  enum class Stage { kQueued, kRunning, kOver };

  struct RunState {
    Stage stage = Stage::kQueued;
    int64_t outcomes = 0;                  // Stored.
    std::shared_ptr<LiveExperiment> live;  // While it runs, once it is planned.

    // Why the server could not go on, as when the disk is full. The store still has the experiment
    // as queued, so the next start tries again.
    absl::Status halt;
  };

  Job(const Dependencies& dependencies, CatalogEntry entry);

  // Returns once the experiment's end is stored, it halts, or soon after Abort. Without `planned`,
  // it plans the stored spec. With `isolation`, it also returns on storing an outcome or after that
  // long, which clears a suspect (crash_loop.h).
  absl::Status Run(std::shared_ptr<const PlannedSpec> planned,
                   std::optional<std::chrono::seconds> isolation);
  // These two are for whoever calls Run, before or after.
  bool is_suspect() const;
  bool wants_requeuing() const { return was_cleared_ && !work_.abandoned(); }
  void SetStage(Stage stage, const absl::Status& halt = absl::OkStatus());

  // Ends the experiment, with a partial result.
  void Cancel();
  // Stops work on the experiment, without ending it.
  void Abort();

  // Waits until it has more than `outcomes` stored, has a result or is over, or for `timeout`.
  RunState Await(int64_t outcomes = -1, std::chrono::nanoseconds timeout = {}) const;

  // Waits until it is over. Fails only if `call` is abandoned first.
  absl::Status AwaitEnd(const CallContext& call) const;

  int64_t number() const { return entry_.number; }
  const std::string& id() const { return entry_.id; }
  std::atomic<int>& watchers() { return watchers_; }

 private:
  absl::Status Resume(std::shared_ptr<const PlannedSpec> planned,
                      std::optional<std::chrono::seconds> isolation);
  // Repeats `write` for as long as another program has the store locked.
  absl::Status RetryWhileLocked(const std::function<absl::Status()>& write) const;
  void Attach(std::shared_ptr<LiveExperiment> live);
  absl::Status StoreOutcomes(LiveExperiment& live);
  absl::Status StoreSnapshot(LiveExperiment& live);
  absl::Status StoreStatistics(const LiveExperiment& live, const ExperimentResult& result);
  absl::Status StoreEnd(LiveExperiment& live);

  const Dependencies deps_;
  CatalogEntry entry_;  // But for its number and id, Run's alone.
  bool was_cleared_ = false;
  bool has_warmup_ = false;
  int64_t snapshot_replications_ = 0;
  CallContext work_;  // Abandoned by Abort.
  std::atomic<int> watchers_ = 0;

  mutable std::mutex mutex_;  // Guards the rest.
  mutable std::condition_variable changed_;
  RunState run_;
  bool cancelled_ = false;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_JOBS_JOB_H_
