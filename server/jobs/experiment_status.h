// The status of a stored experiment: its row in the store, combined with the state of its job.

#ifndef MANYRUN_SERVER_JOBS_EXPERIMENT_STATUS_H_
#define MANYRUN_SERVER_JOBS_EXPERIMENT_STATUS_H_

#include <cstdint>
#include <memory>
#include <string>

#include "manyrun/v1/service.pb.h"
#include "server/jobs/job.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// A snapshot, and a plain value.
struct ExperimentStatus {
  v1::ExperimentInfo Info() const;
  v1::Result::State state() const;
  bool is_over() const { return state() != v1::Result::QUEUED && state() != v1::Result::RUNNING; }
  // Why it failed, if it did.
  std::string error() const { return run.halt.ok() ? entry.error : run.halt.ToString(); }

  CatalogEntry entry;
  std::shared_ptr<Job> job;  // Null if the entry has ended.
  Job::RunState run;
  int64_t queue_position = 0;  // 1 if it is next to start. 0 unless it is queued.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_JOBS_EXPERIMENT_STATUS_H_
