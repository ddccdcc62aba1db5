#ifndef MANYRUN_SERVER_LIFECYCLE_H_
#define MANYRUN_SERVER_LIFECYCLE_H_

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
#include "manyrun/v1/service.pb.h"
#include "server/host.h"
#include "server/job.h"
#include "server/store.h"
#include "server/vitals.h"

namespace manyrun::server {

// A stored experiment at one instant.
struct Sighting {
  v1::ExperimentInfo Info() const;
  v1::Result::State state() const;
  bool is_over() const { return state() != v1::Result::QUEUED && state() != v1::Result::RUNNING; }
  // Of a failure.
  std::string error() const { return view.halt.ok() ? entry.error : view.halt.ToString(); }

  Entry entry;
  std::shared_ptr<Job> job;  // Null if the entry has ended.
  Job::View view;
  int64_t queue_position = 0;  // From 1, while it is queued.
};

// Moves stored experiments from state to state. Each that has not ended has a job, and each job
// that runs has a thread. Thread-safe.
class Lifecycle {
 public:
  // The references must outlive it.
  Lifecycle(Host& host, Store& store, VitalsRecorder& vitals);
  // Leaves what has not ended to the next start.
  ~Lifecycle();

  // Queues what earlier servers left, but for those that crashed them.
  absl::Status Recover(CrashWitness& witness);

  // What an earlier Submit with that `request_id` made, if any.
  absl::StatusOr<std::optional<Entry>> FindRequest(const std::string& request_id,
                                                   const std::string& spec_digest) const;
  // Returns the id.
  absl::StatusOr<std::string> Submit(std::shared_ptr<const PlannedSpec> planned,
                                     const std::string& request_id = "",
                                     const std::string& spec_digest = "");
  // Gives ABORTED if the experiment is no longer as it was `seen`, which is over.
  absl::Status Extend(const Sighting& seen, std::shared_ptr<const PlannedSpec> planned);
  // Returns the job to wait for, which may be null.
  absl::StatusOr<std::shared_ptr<Job>> Cancel(const std::string& id_prefix);
  // All or none. Returns the ids, each once.
  absl::StatusOr<std::vector<std::string>> Delete(std::span<const std::string> id_prefixes);

  // At a revision of the experiment, or with 0 at how it stands now.
  absl::StatusOr<Sighting> Look(const std::string& id_prefix, int64_t revision = 0) const;
  absl::StatusOr<std::vector<Sighting>> List(int64_t below_number, int most) const;
  // Looks again, without reading the store.
  Sighting Refresh(Sighting sighting) const;
  int64_t queued() const;
  Store& store() const { return store_; }

 private:
  // These need the lock.
  Sighting SightingOf(Entry entry) const;
  Sighting SightingOf(Entry entry, std::shared_ptr<Job> job) const;
  absl::Status SetAside(const Entry& entry, const std::string& cause);
  bool HasFreeSlot() const;
  absl::Status CheckRoom(const Plan& plan) const;
  void Enqueue(Entry entry, std::shared_ptr<const PlannedSpec> planned);
  void Launch(const std::shared_ptr<Job>& job, std::shared_ptr<const PlannedSpec> planned);
  void Isolate(std::shared_ptr<Job> job);
  void OnJobReturned(const std::shared_ptr<Job>& job, const absl::Status& halt);
  void Retire(const std::shared_ptr<Job>& job, const absl::Status& halt);

  void Sweep(const std::stop_token& stop);

  Host& host_;
  Store& store_;
  VitalsRecorder& vitals_;

  // Also held while the store gains or loses an experiment that has not ended.
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int64_t, std::shared_ptr<Job>> jobs_;  // By number.
  std::deque<std::shared_ptr<Job>> queue_;
  int64_t running_ = 0;
  std::shared_ptr<Job> isolated_;  // The suspect that is running alone. Others head the queue.
  bool has_trash_ = true;
  std::jthread sweeper_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_LIFECYCLE_H_
