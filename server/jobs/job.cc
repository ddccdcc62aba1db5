#include "server/jobs/job.h"

#include <algorithm>
#include <new>
#include <utility>

#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/convert/results_to_proto.h"
#include "server/jobs/crash_loop.h"

namespace manyrun::server {
namespace {

// How long outcomes may wait to be stored, `age` into a run. The interval grows because each commit
// writes several pages, which would add up over a long run.
std::chrono::nanoseconds CommitInterval(std::chrono::nanoseconds age) {
  using std::chrono::milliseconds;
  return std::clamp<std::chrono::nanoseconds>(age / 20, milliseconds(50), milliseconds(250));
}

// If an experiment cannot be resumed, its last stored snapshot is what there is to show.
constexpr auto kStoredSnapshotInterval = std::chrono::seconds(5);

}  // namespace

Job::Job(const Dependencies& dependencies, CatalogEntry entry)
    : deps_(dependencies), entry_(std::move(entry)), run_{.outcomes = entry_.outcomes} {}

absl::Status Job::Run(std::shared_ptr<const PlannedSpec> planned,
                      std::optional<std::chrono::seconds> isolation) {
  was_cleared_ = false;
  const CrashLog::Scope scope(&deps_.crash_log, entry_.id);
  absl::Status status;
  try {
    status = Resume(std::move(planned), isolation);
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("the server ran out of memory");
  }
  Attach(nullptr);
  if (std::exchange(entry_.crash_count, 0) > 0)
    deps_.store.SetCrashCount(entry_.number, 0).IgnoreError();
  return absl::IsAborted(work_.reason()) ? absl::OkStatus() : status;
}

bool Job::is_suspect() const { return entry_.crash_count >= kCrashesToSuspect; }

absl::Status Job::Resume(std::shared_ptr<const PlannedSpec> planned,
                         std::optional<std::chrono::seconds> isolation) {
  if (planned == nullptr) {
    MANYRUN_LET(spec, deps_.store.ReadSpecToRun(entry_));
    MANYRUN_RETURN_IF_ERROR(deps_.planner.CheckCanContinue(spec, entry_.build));
    MANYRUN_LET(replanned, deps_.planner.Prepare(std::move(spec), work_));
    planned = std::move(replanned);
  }
  MANYRUN_LET(archive, deps_.store.OpenArchive(entry_));
  MANYRUN_LET(warmup, deps_.store.ReadWarmup(entry_.number));
  MANYRUN_LET(journal, deps_.store.ReadJournal(entry_.number));
  has_warmup_ = warmup || !planned->plan->spec.auto_warmup;
  const bool spreads = planned->plan->max_replications > ExperimentStore::kFewReplications;
  const ExperimentRegistry::Owner live = deps_.registry.Start({.id = entry_.id,
                                                               .submitter = entry_.owner,
                                                               .planned = std::move(planned),
                                                               .spreads = spreads,
                                                               .archive = std::move(archive),
                                                               .warmup = std::move(warmup),
                                                               .journal = std::move(journal)});
  Attach(live.share());

  using Clock = std::chrono::steady_clock;
  const Clock::time_point began = Clock::now();
  Clock::time_point snapshot_due = began + kStoredSnapshotInterval;
  const int64_t stored_before = entry_.outcomes + trials_stored_;
  for (bool ended = false; !ended;) {
    ended = live->study().Await(CommitInterval(Clock::now() - began));
    MANYRUN_RETURN_IF_ERROR(StoreOutcomes(*live));
    was_cleared_ =
        isolation && !ended &&
        (entry_.outcomes + trials_stored_ > stored_before || Clock::now() - began > *isolation);
    if (was_cleared_) return absl::OkStatus();
    if (const Clock::time_point start = Clock::now(); !ended && start >= snapshot_due) {
      MANYRUN_RETURN_IF_ERROR(StoreSnapshot(*live));
      snapshot_due = start + kStoredSnapshotInterval + 100 * (Clock::now() - start);
    }
  }
  return work_.abandoned() ? StoreSnapshot(*live) : StoreEnd(*live);
}

absl::Status Job::RetryWhileLocked(const std::function<absl::Status()>& write) const {
  while (true) {
    absl::Status status = write();
    if (!absl::IsUnavailable(status) || work_.abandoned()) return status;
    deps_.log.Error("waiting", {{"id", entry_.id}, {"error", status.ToString()}});
  }
}

void Job::Attach(std::shared_ptr<LiveExperiment> live) {
  const std::lock_guard lock(mutex_);
  if (live != nullptr && (cancelled_ || work_.abandoned())) live->study().Cancel();
  run_.live.swap(live);  // The old one is destroyed after the mutex is released.
}

absl::Status Job::StoreOutcomes(LiveExperiment& live) {
  const std::vector<OutcomeBlock> blocks = live.TakeOutcomes();
  const std::vector<TrialResult> trials = live.study().TakeJournal();
  if (const auto warmup = has_warmup_ ? std::nullopt : live.study().warmup()) {
    MANYRUN_RETURN_IF_ERROR(
        RetryWhileLocked([&] { return deps_.store.WriteWarmup(entry_.number, *warmup); }));
    has_warmup_ = true;
  }
  if (!trials.empty()) {
    MANYRUN_RETURN_IF_ERROR(
        RetryWhileLocked([&] { return deps_.store.AppendJournal(entry_.number, trials); }));
    trials_stored_ += std::ssize(trials);
  }
  if (blocks.empty()) return absl::OkStatus();
  MANYRUN_RETURN_IF_ERROR(
      RetryWhileLocked([&] { return deps_.store.Append(entry_.number, entry_.outcomes, blocks); }));
  for (const OutcomeBlock& block : blocks) entry_.outcomes += block.size();
  if (entry_.outcomes > deps_.limits.max_stored_outcomes) {
    live.Fail(LimitExceeded("the experiment has too many outcomes", deps_.limits,
                            &ServerLimits::max_stored_outcomes));
  }
  const std::lock_guard lock(mutex_);
  run_.outcomes = entry_.outcomes;
  changed_.notify_all();
  return absl::OkStatus();
}

absl::Status Job::StoreSnapshot(LiveExperiment& live) {
  const StudyResult snapshot = live.study().Snapshot();
  const int64_t replications = ReplicationsOf(snapshot);
  // While a resumed experiment is still reading its stored outcomes, its snapshot covers fewer than
  // the stored statistics do.
  if (replications < entry_.outcomes || replications == snapshot_replications_) {
    return absl::OkStatus();
  }
  snapshot_replications_ = replications;
  return StoreStatistics(live, snapshot);
}

absl::Status Job::StoreStatistics(const LiveExperiment& live, const StudyResult& result) {
  const int64_t edition = entry_.edition + 1;
  int parts = 0;
  MANYRUN_RETURN_IF_ERROR(live.ConvertResult(result, [&](v1::Result& fragment, bool /*last*/) {
    // Writing huge statistics must not delay a shutdown.
    if (parts > 0) MANYRUN_RETURN_IF_ERROR(work_.reason());
    const int index = parts++;
    return RetryWhileLocked(
        [&] { return deps_.store.WritePart(entry_.number, edition, index, fragment); });
  }));
  MANYRUN_RETURN_IF_ERROR(
      RetryWhileLocked([&] { return deps_.store.Publish(entry_.number, edition); }));
  entry_.edition = edition;
  return absl::OkStatus();
}

absl::Status Job::StoreEnd(LiveExperiment& live) {
  const StudyResult result = live.Finish();
  const std::string error = result.failure ? result.failure->diagnostic.message : "";
  if (result.failure && !result.failure->replication && !live.was_failed()) {
    return absl::InternalError(error);
  }
  MANYRUN_RETURN_IF_ERROR(StoreStatistics(live, result));
  const v1::Result::State state = StateToProto(result.state);
  MANYRUN_RETURN_IF_ERROR(
      RetryWhileLocked([&] { return deps_.store.End(entry_.number, state, error); }));
  deps_.log.Info("ended", {{"id", entry_.id},
                           {"state", v1::Result::State_Name(state)},
                           {"outcomes", entry_.outcomes},
                           {"error", error}});
  return absl::OkStatus();
}

void Job::SetStage(Stage stage, const absl::Status& halt) {
  const std::lock_guard lock(mutex_);
  run_.stage = stage;
  run_.halt = halt;
  changed_.notify_all();
}

void Job::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  if (run_.live != nullptr) run_.live->study().Cancel();
}

void Job::Abort() {
  work_.Abandon(absl::AbortedError("the work was called off"));
  Cancel();
}

Job::RunState Job::Await(int64_t outcomes, std::chrono::nanoseconds timeout) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout,
                    [&] { return run_.outcomes > outcomes || run_.stage == Stage::kOver; });
  return run_;
}

absl::Status Job::AwaitEnd(const CallContext& call) const {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, std::chrono::milliseconds(100),
                            [&] { return run_.stage == Stage::kOver; })) {
    MANYRUN_RETURN_IF_ERROR(call.reason());
  }
  return absl::OkStatus();
}

}  // namespace manyrun::server
