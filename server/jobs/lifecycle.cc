#include "server/jobs/lifecycle.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/base/valid_utf8.h"
#include "server/convert/results_to_proto.h"
#include "server/jobs/crash_loop.h"

namespace manyrun::server {
namespace {

constexpr size_t kMaxNameBytes = 200;

std::string TitleOf(const v1::ExperimentSpec& spec) {
  const std::string& model = spec.model_name().empty() ? spec.native() : spec.model_name();
  return Abridge(spec.name().empty() ? model : spec.name(), kMaxNameBytes);
}

// Returns 0 unless the spec fixes the number of replications.
int64_t OutcomesExpectedOf(const Plan& plan) {
  if (!plan.spec.replications) return 0;
  return plan.max_replications * std::ssize(plan.scenarios);
}

}  // namespace

Lifecycle::Lifecycle(const Job::Dependencies& dependencies, HeartbeatFile& heartbeat)
    : deps_(dependencies),
      heartbeat_(heartbeat),
      trash_thread_([this](const std::stop_token& stop) { EmptyTrashInBackground(stop); }) {}

Lifecycle::~Lifecycle() {
  std::unique_lock lock(mutex_);
  queue_.clear();
  for (const auto& [number, job] : jobs_) job->Abort();
  changed_.wait(lock, [this] { return running_ == 0; });
}

absl::Status Lifecycle::Recover(CrashLog& crash_log) {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entries, deps_.store.ListUnfinished());
  const std::vector<std::string>& crashed_ids = crash_log.crashed_ids();
  std::vector<CatalogEntry> resumed;
  for (int64_t position = 0; CatalogEntry & entry : entries) {
    const bool was_running = position++ < deps_.limits.max_running;
    // If the crash log names an experiment, the crash does not count against the others.
    const int64_t crashes = crashed_ids.empty()
                                ? UpdatedCrashCount(entry, was_running, heartbeat_.last_crash())
                                : entry.crash_count;
    if (std::ranges::count(crashed_ids, entry.id) > 0) {
      MANYRUN_RETURN_IF_ERROR(GiveUpOn(entry, "the server crashed while running this experiment"));
    } else if (crashes >= kCrashesToGiveUp) {
      MANYRUN_RETURN_IF_ERROR(GiveUpOn(
          entry, absl::StrCat(
                     "the server crashed or was killed ", crashes,
                     " times in a row while running this experiment, perhaps for lack of memory")));
    } else {
      if (std::exchange(entry.crash_count, crashes) != crashes) {
        MANYRUN_RETURN_IF_ERROR(deps_.store.SetCrashCount(entry.number, crashes));
      }
      resumed.push_back(std::move(entry));
    }
  }
  crash_log.Clear();
  heartbeat_.Start();
  std::ranges::stable_partition(
      resumed, [](const CatalogEntry& entry) { return entry.crash_count >= kCrashesToSuspect; });
  for (CatalogEntry& entry : resumed) {
    deps_.log.Info("resumed", {{"id", entry.id}, {"outcomes", entry.outcomes}});
    Enqueue(std::move(entry), nullptr);
  }
  return absl::OkStatus();
}

absl::Status Lifecycle::GiveUpOn(const CatalogEntry& entry, const std::string& cause) {
  deps_.log.Error("crashed", {{"id", entry.id}});
  return deps_.store.End(
      entry.number, v1::Result::FAILED,
      absl::StrCat(cause, ", so it is not resumed; to try again, run 'manyrun extend ", entry.id,
                   "'"));
}

absl::StatusOr<std::optional<CatalogEntry>> Lifecycle::FindRequest(
    const Caller& caller, const std::string& request_id, const std::string& spec_digest) const {
  MANYRUN_LET(entry, deps_.store.FindRequest(caller.name, request_id));
  if (!entry || entry->spec_digest == spec_digest) return entry;
  return absl::AlreadyExistsError(
      absl::StrCat("request_id: the experiment ", entry->id, " has it, and another spec"));
}

absl::StatusOr<std::string> Lifecycle::Submit(const Caller& caller,
                                              std::shared_ptr<const PlannedSpec> planned,
                                              const std::string& request_id,
                                              const std::string& spec_digest) {
  const auto& [spec, plan, build, study] = *planned;
  CatalogEntry entry{.id = NewExperimentId(),
                     .owner = caller.name,
                     .request_id = request_id,
                     .spec_digest = spec_digest,
                     .name = TitleOf(spec),
                     .build = build,
                     .submit_micros = absl::ToUnixMicros(absl::Now()),
                     .expected = OutcomesExpectedOf(*plan)};
  v1::Header header;
  HeaderToProto(*plan, header);
  header.set_id(entry.id);

  const std::lock_guard lock(mutex_);
  MANYRUN_LET(earlier, FindRequest(caller, request_id, spec_digest));
  if (earlier) return earlier->id;
  MANYRUN_RETURN_IF_ERROR(CheckCapacity(*plan));
  MANYRUN_RETURN_IF_ERROR(MarkBusy(deps_.store.Add(entry, spec, header)));
  deps_.log.Info("submitted", {{"id", entry.id},
                               {"name", entry.name},
                               {"scenarios", header.scenarios_size()},
                               {"by", caller.name}});
  Enqueue(std::move(entry), std::move(planned));
  return header.id();
}

absl::Status Lifecycle::Extend(const Caller& caller, const ExperimentStatus& observed,
                               std::shared_ptr<const PlannedSpec> planned) {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entry, deps_.store.Find(observed.entry.id));
  if (entry.end_micros != observed.entry.end_micros || StatusOf(entry).job != observed.job) {
    return absl::AbortedError("the experiment changed meanwhile");
  }
  MANYRUN_RETURN_IF_ERROR(CheckCapacity(*planned->plan));
  MANYRUN_RETURN_IF_ERROR(MarkBusy(
      deps_.store.Reopen(entry.number, planned->spec, OutcomesExpectedOf(*planned->plan))));
  deps_.log.Info("extended", {{"id", entry.id}, {"outcomes", entry.outcomes}, {"by", caller.name}});
  entry.crash_count = 0;
  Enqueue(std::move(entry), std::move(planned));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Job>> Lifecycle::Cancel(const Caller& caller,
                                                       const std::string& id_prefix) {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entry, deps_.store.Find(id_prefix));
  MANYRUN_RETURN_IF_ERROR(caller.CheckControls(entry.owner, entry.id, "cancel"));
  const ExperimentStatus current = StatusOf(entry);
  const std::shared_ptr<Job>& job = current.job;
  if (job == nullptr) return job;
  deps_.log.Info("cancelled", {{"id", entry.id}, {"by", caller.name}});
  const bool is_queued = current.run.stage == Job::Stage::kQueued;
  if (current.is_over() || (is_queued && entry.outcomes == 0)) {
    MANYRUN_RETURN_IF_ERROR(deps_.store.End(entry.number, v1::Result::CANCELLED, ""));
    Retire(job, absl::OkStatus());
    return job;
  }
  job->Cancel();
  // It skips the queue, since all that it has left to do is summarise its outcomes.
  if (std::erase(queue_, job) > 0) Launch(job, nullptr);
  return job;
}

absl::StatusOr<std::vector<std::string>> Lifecycle::Delete(
    const Caller& caller, std::span<const std::string> id_prefixes) {
  const std::lock_guard lock(mutex_);
  std::vector<CatalogEntry> entries;
  std::set<int64_t> numbers;
  for (const std::string& prefix : id_prefixes) {
    MANYRUN_LET(entry, deps_.store.Find(prefix));
    MANYRUN_RETURN_IF_ERROR(caller.CheckControls(entry.owner, entry.id, "delete"));
    if (numbers.insert(entry.number).second) entries.push_back(std::move(entry));
  }
  MANYRUN_RETURN_IF_ERROR(deps_.store.Remove(entries));
  has_trash_ = true;
  changed_.notify_all();
  std::vector<std::string> ids;
  for (const CatalogEntry& entry : entries) {
    deps_.log.Info("deleted", {{"id", entry.id}, {"by", caller.name}});
    ids.push_back(entry.id);
    if (const std::shared_ptr<Job> job = StatusOf(entry).job) {
      job->Abort();
      Retire(job, absl::OkStatus());
    }
  }
  return ids;
}

absl::StatusOr<ExperimentStatus> Lifecycle::GetStatus(const std::string& id_prefix,
                                                      int64_t revision) const {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entry, revision == 0 ? deps_.store.Find(id_prefix)
                                   : deps_.store.FindRevision(id_prefix, revision));
  return StatusOf(std::move(entry));
}

absl::StatusOr<std::vector<ExperimentStatus>> Lifecycle::List(int64_t below_number, int limit,
                                                              const std::string& search) const {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entries, deps_.store.List(below_number, limit, search));
  std::vector<ExperimentStatus> statuses;
  for (CatalogEntry& entry : entries) statuses.push_back(StatusOf(std::move(entry)));
  return statuses;
}

ExperimentStatus Lifecycle::Refresh(ExperimentStatus current) const {
  if (current.job != nullptr) current.run = current.job->Await();
  // Only the queue position needs the mutex, which may be held during a write to the disk.
  if (current.state() != v1::Result::QUEUED || current.job == nullptr) return current;
  const std::lock_guard lock(mutex_);
  return StatusOf(std::move(current.entry), std::move(current.job));
}

int64_t Lifecycle::queued() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

ExperimentStatus Lifecycle::StatusOf(CatalogEntry entry) const {
  const auto found = jobs_.find(entry.number);
  if (entry.ended() || found == jobs_.end()) return {.entry = std::move(entry)};
  return StatusOf(std::move(entry), found->second);
}

ExperimentStatus Lifecycle::StatusOf(CatalogEntry entry, std::shared_ptr<Job> job) const {
  ExperimentStatus current{.entry = std::move(entry), .job = std::move(job)};
  current.run = current.job->Await();
  if (current.run.stage == Job::Stage::kQueued) {
    current.queue_position = std::ranges::find(queue_, current.job) - queue_.begin() + 1;
  }
  return current;
}

bool Lifecycle::HasFreeSlot() const {
  return running_ < deps_.limits.max_running && isolated_ == nullptr;
}

absl::Status Lifecycle::CheckCapacity(const Plan& plan) const {
  const ServerLimits& limits = deps_.limits;
  if (const int64_t outcomes = OutcomesExpectedOf(plan); outcomes > limits.max_stored_outcomes) {
    return LimitExceeded(absl::StrCat("the experiment would have ", outcomes, " outcomes"), limits,
                         &ServerLimits::max_stored_outcomes);
  }
  if (!HasFreeSlot() && std::ssize(queue_) >= limits.max_queued) {
    return MarkBusy(
        LimitExceeded("too many experiments are waiting", limits, &ServerLimits::max_queued));
  }
  return absl::OkStatus();
}

// A job that has to wait drops its plan, which may be large, and plans again when it starts.
void Lifecycle::Enqueue(CatalogEntry entry, std::shared_ptr<const PlannedSpec> planned) {
  const auto job = std::make_shared<Job>(deps_, std::move(entry));
  jobs_[job->number()] = job;
  if (HasFreeSlot()) return Launch(job, std::move(planned));
  queue_.push_back(job);
}

void Lifecycle::Launch(const std::shared_ptr<Job>& job,
                       std::shared_ptr<const PlannedSpec> planned) try {
  std::optional<std::chrono::seconds> isolation;
  if (job->is_suspect() && isolated_ == nullptr) {
    isolation = IsolationTime(heartbeat_.last_crash().value_or(Heartbeat()));
    deps_.log.Info("isolated", {{"id", job->id()}, {"most_seconds", isolation->count()}});
    Isolate(job);
  }
  job->SetStage(Job::Stage::kRunning);
  std::thread([this, job, isolation, planned = std::move(planned)]() mutable {
    const absl::Status halt = job->Run(std::move(planned), isolation);
    const std::lock_guard lock(mutex_);
    OnJobReturned(job, halt);
  }).detach();
  ++running_;
} catch (const std::system_error&) {
  if (job == isolated_) Isolate(nullptr);
  Retire(job, absl::ResourceExhaustedError("the server could not start a thread"));
}

void Lifecycle::Isolate(std::shared_ptr<Job> job) {
  heartbeat_.SetIsolated(job == nullptr ? "" : job->id());
  isolated_ = std::move(job);
}

void Lifecycle::OnJobReturned(const std::shared_ptr<Job>& job, const absl::Status& halt) {
  --running_;
  if (job == isolated_) Isolate(nullptr);
  if (job->wants_requeuing()) {
    job->SetStage(Job::Stage::kQueued);
    queue_.insert(std::ranges::find_if_not(queue_, &Job::is_suspect), job);
  } else {
    Retire(job, halt);
  }
  while (HasFreeSlot() && !queue_.empty()) {
    const std::shared_ptr<Job> next = std::move(queue_.front());
    queue_.pop_front();
    Launch(next, nullptr);
  }
  changed_.notify_all();
}

void Lifecycle::EmptyTrashInBackground(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return std::exchange(has_trash_, false); })) {
    lock.unlock();
    const absl::Status status = deps_.store.EmptyTrash(stop);
    if (!status.ok()) deps_.log.Error("trash kept", {{"error", status.ToString()}});
    lock.lock();
    has_trash_ |= absl::IsUnavailable(status);
  }
}

// A job that halted stays in `jobs_`, so that its error can be reported.
void Lifecycle::Retire(const std::shared_ptr<Job>& job, const absl::Status& halt) {
  std::erase(queue_, job);
  job->SetStage(Job::Stage::kOver, halt);
  if (!halt.ok()) return deps_.log.Error("halted", {{"id", job->id()}, {"error", halt.ToString()}});
  const auto found = jobs_.find(job->number());
  if (found != jobs_.end() && found->second == job) jobs_.erase(found);
}

}  // namespace manyrun::server
