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
#include "server/experiments/planner.h"
#include "server/host/crash_log.h"
#include "server/host/heartbeat.h"
#include "server/jobs/experiment_status.h"
#include "server/jobs/job.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Moves stored experiments from state to state. Each that has not ended has a job, and each job
// that runs has a thread. Thread-safe.
class Lifecycle {
 public:
  // The references must outlive it.
  Lifecycle(const Job::Dependencies& dependencies, HeartbeatFile& heartbeat);
  // Leaves what has not ended to the next start.
  ~Lifecycle();

  // Queues what earlier servers left, but for those that crashed them.
  absl::Status Recover(CrashLog& crash_log);

  // What an earlier Submit with that `request_id` made, if any.
  absl::StatusOr<std::optional<CatalogEntry>> FindRequest(const std::string& request_id,
                                                          const std::string& spec_digest) const;
  // Returns the id.
  absl::StatusOr<std::string> Submit(std::shared_ptr<const PlannedSpec> planned,
                                     const std::string& request_id = "",
                                     const std::string& spec_digest = "");
  // Gives ABORTED if the experiment is no longer as it was `seen`, which is over.
  absl::Status Extend(const ExperimentStatus& seen, std::shared_ptr<const PlannedSpec> planned);
  // Returns the job to wait for, which may be null.
  absl::StatusOr<std::shared_ptr<Job>> Cancel(const std::string& id_prefix);
  // All or none. Returns the ids, each once.
  absl::StatusOr<std::vector<std::string>> Delete(std::span<const std::string> id_prefixes);

  // At a revision of the experiment, or with 0 at how it stands now.
  absl::StatusOr<ExperimentStatus> GetStatus(const std::string& id_prefix,
                                             int64_t revision = 0) const;
  absl::StatusOr<std::vector<ExperimentStatus>> List(int64_t below_number, int most) const;
  // Looks again, without reading the store.
  ExperimentStatus Refresh(ExperimentStatus current) const;
  int64_t queued() const;

 private:
  // These need the lock.
  ExperimentStatus StatusOf(CatalogEntry entry) const;
  ExperimentStatus StatusOf(CatalogEntry entry, std::shared_ptr<Job> job) const;
  absl::Status GiveUpOn(const CatalogEntry& entry, const std::string& cause);
  bool HasFreeSlot() const;
  absl::Status CheckRoom(const Plan& plan) const;
  void Enqueue(CatalogEntry entry, std::shared_ptr<const PlannedSpec> planned);
  void Launch(const std::shared_ptr<Job>& job, std::shared_ptr<const PlannedSpec> planned);
  void Isolate(std::shared_ptr<Job> job);
  void OnJobReturned(const std::shared_ptr<Job>& job, const absl::Status& halt);
  void Retire(const std::shared_ptr<Job>& job, const absl::Status& halt);

  void EmptyTrashInBackground(const std::stop_token& stop);

  const Job::Dependencies deps_;
  HeartbeatFile& heartbeat_;

  // Also held while the store gains or loses an experiment that has not ended.
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int64_t, std::shared_ptr<Job>> jobs_;  // By number.
  std::deque<std::shared_ptr<Job>> queue_;
  int64_t running_ = 0;
  std::shared_ptr<Job> isolated_;  // The suspect that is running alone. Others head the queue.
  bool has_trash_ = true;
  std::jthread trash_thread_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_JOBS_LIFECYCLE_H_
