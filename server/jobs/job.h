// Runs one stored experiment from wherever it had got to until its end, storing outcomes and
// statistics as it goes. Lifecycle decides when, and provides the thread.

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

// Thread-safe, except where noted.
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
    int64_t outcomes = 0;                  // How many are stored.
    std::shared_ptr<LiveExperiment> live;  // Set while it runs, once it is planned.

    // Why the job halted: an error of the server's and not the model's, such as a full disk. The
    // store still has the experiment as queued, so the next start tries again.
    absl::Status halt;
  };

  Job(const Dependencies& dependencies, CatalogEntry entry);

  // Returns once the experiment's end is stored, or soon after Abort. An error means that the job
  // has halted. If `planned` is null, it plans the stored spec. With `isolation`, it also returns
  // on storing an outcome or after that long, either of which clears a suspect (crash_loop.h).
  absl::Status Run(std::shared_ptr<const PlannedSpec> planned,
                   std::optional<std::chrono::seconds> isolation);
  // These two must not be called while Run is in progress.
  bool is_suspect() const;
  bool wants_requeuing() const { return was_cleared_ && !work_.abandoned(); }
  void SetStage(Stage stage, const absl::Status& halt = absl::OkStatus());

  // Ends the experiment, with a partial result.
  void Cancel();
  // Stops work but leaves the experiment unfinished in the store, as for a shutdown.
  void Abort();

  // Waits until more than `outcomes` are stored, the job is over, or `timeout` has passed. With the
  // defaults, it returns the current state at once.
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
  absl::Status StoreStatistics(const LiveExperiment& live, const StudyResult& result);
  absl::Status StoreEnd(LiveExperiment& live);

  const Dependencies deps_;
  CatalogEntry entry_;  // Only Run uses it, except for its number and id.
  bool was_cleared_ = false;
  bool has_warmup_ = false;
  int64_t trials_stored_ = 0;  // By this job.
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
