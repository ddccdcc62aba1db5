#include "server/jobs/experiment_status.h"

#include <algorithm>

#include "server/base/valid_utf8.h"

namespace manyrun::server {
namespace {

void SetTime(int64_t micros, google::protobuf::Timestamp& time) {
  time.set_seconds(micros / 1'000'000);
  time.set_nanos(micros % 1'000'000 * 1000);
}

}  // namespace

v1::Result::State ExperimentStatus::state() const {
  if (job == nullptr) return entry.state;
  if (!run.halt.ok()) return v1::Result::FAILED;
  return run.stage == Job::Stage::kQueued ? v1::Result::QUEUED : v1::Result::RUNNING;
}

v1::ExperimentInfo ExperimentStatus::Info() const {
  v1::ExperimentInfo info;
  info.set_id(entry.id);
  info.set_name(entry.name);
  info.set_owner(entry.owner);
  info.set_state(state());
  info.set_outcomes(entry.outcomes);
  info.set_revisions(entry.revisions);
  info.set_error(Abridge(error(), CatalogEntry::kMaxErrorBytes));
  SetTime(entry.submit_micros, *info.mutable_submit_time());
  if (entry.ended()) SetTime(entry.end_micros, *info.mutable_end_time());

  v1::Progress& progress = *info.mutable_progress();
  if (run.live != nullptr) {
    progress = run.live->progress();
  } else {
    progress.set_expected(entry.expected);
    progress.set_queue_position(queue_position);
  }
  progress.set_done(std::max<int64_t>(progress.done(), entry.outcomes));
  progress.set_expected(std::max(progress.expected(), progress.done()));
  return info;
}

}  // namespace manyrun::server
