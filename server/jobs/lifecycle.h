// The state machine of stored experiments: submission, the queue, cancellation, extension,
// deletion, and recovery after a restart. docs/architecture.md has the diagram.

#ifndef MANYRUN_SERVER_JOBS_LIFECYCLE_H_
#define MANYRUN_SERVER_JOBS_LIFECYCLE_H_

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/caller.h"
#include "server/experiments/planner.h"
#include "server/host/crash_log.h"
#include "server/host/heartbeat.h"
#include "server/jobs/experiment_status.h"
#include "server/jobs/job.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Each experiment that has not ended has a Job, and each running job has a thread. Thread-safe.
class Lifecycle {
 public:
  // The dependencies and `heartbeat` must outlive it.
  Lifecycle(const Job::Dependencies& dependencies, HeartbeatFile& heartbeat);
  // Aborts the jobs and waits for their threads. Unfinished experiments resume at the next start.
  ~Lifecycle();

  // Queues the experiments that earlier servers left unfinished, except those that crashed them.
  absl::Status Recover(CrashLog& crash_log);

  // The experiment that an earlier Submit by this caller with this `request_id` created, if any.
  // Gives ALREADY_EXISTS if its spec was different.
  absl::StatusOr<std::optional<CatalogEntry>> FindRequest(const Caller& caller,
                                                          const std::string& request_id,
                                                          const std::string& spec_digest) const;
  // Stores and queues a new experiment, and returns its id. A repeated `request_id` returns the
  // earlier experiment's id instead.
  absl::StatusOr<std::string> Submit(const Caller& caller,
                                     std::shared_ptr<const PlannedSpec> planned,
                                     const std::string& request_id = "",
                                     const std::string& spec_digest = "");
  // Queues an ended experiment again, with a new plan. Gives ABORTED if the experiment has changed
  // since `observed` was read, in which case the caller should retry. It must already have been
  // checked that `caller` controls the experiment, which Cancel and Delete check for themselves.
  absl::Status Extend(const Caller& caller, const ExperimentStatus& observed,
                      std::shared_ptr<const PlannedSpec> planned);
  // Returns the job to wait for, or null if the experiment had already ended.
  absl::StatusOr<std::shared_ptr<Job>> Cancel(const Caller& caller, const std::string& id_prefix);
  // Deletes all the experiments or none. Returns their full ids, without duplicates.
  absl::StatusOr<std::vector<std::string>> Delete(const Caller& caller,
                                                  std::span<const std::string> id_prefixes);

  // The status at a revision of the experiment, or the current one if `revision` is 0.
  absl::StatusOr<ExperimentStatus> GetStatus(const std::string& id_prefix,
                                             int64_t revision = 0) const;
  absl::StatusOr<std::vector<ExperimentStatus>> List(int64_t below_number, int limit,
                                                     const std::string& search) const;
  // Updates the job's part of a status, without reading the store.
  ExperimentStatus Refresh(ExperimentStatus current) const;
  int64_t queued() const;

 private:
  // The caller of these must hold `mutex_`.
  ExperimentStatus StatusOf(CatalogEntry entry) const;
  ExperimentStatus StatusOf(CatalogEntry entry, std::shared_ptr<Job> job) const;
  absl::Status GiveUpOn(const CatalogEntry& entry, const std::string& cause);
  bool HasFreeSlot() const;
  absl::Status CheckCapacity(const Plan& plan) const;
  void Enqueue(CatalogEntry entry, std::shared_ptr<const PlannedSpec> planned);
  void Launch(const std::shared_ptr<Job>& job, std::shared_ptr<const PlannedSpec> planned);
  void Isolate(std::shared_ptr<Job> job);
  void OnJobReturned(const std::shared_ptr<Job>& job, const absl::Status& halt);
  void Retire(const std::shared_ptr<Job>& job, const absl::Status& halt);

  void EmptyTrashInBackground(const std::stop_token& stop);

  const Job::Dependencies deps_;
  HeartbeatFile& heartbeat_;

  // Guards the rest. It is also held while the store gains or loses an unfinished experiment, so
  // that `jobs_` always agrees with the store.
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int64_t, std::shared_ptr<Job>> jobs_;  // By number.
  std::deque<std::shared_ptr<Job>> queue_;
  int64_t running_ = 0;
  std::shared_ptr<Job> isolated_;  // The suspect that is running alone, if any.
  bool has_trash_ = true;
  std::jthread trash_thread_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_JOBS_LIFECYCLE_H_
