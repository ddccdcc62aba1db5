#include "server/lifecycle.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/in_arena.h"
#include "proto/status_macros.h"
#include "server/crash_loop.h"
#include "server/limits.h"
#include "server/results_to_proto.h"
#include "server/text.h"

namespace manyrun::server {
namespace {

constexpr size_t kMaxNameBytes = 200;

std::string TitleOf(const v1::ExperimentSpec& spec) {
  const std::string& model = spec.model_name().empty() ? spec.native() : spec.model_name();
  return Abridge(spec.name().empty() ? model : spec.name(), kMaxNameBytes);
}

// 0 unless the count is fixed.
int64_t OutcomesExpectedOf(const Plan& plan) {
  if (!plan.spec.replications) return 0;
  return plan.max_replications * std::ssize(plan.scenarios);
}

void SetTime(int64_t micros, google::protobuf::Timestamp& time) {
  time.set_seconds(micros / 1'000'000);
  time.set_nanos(micros % 1'000'000 * 1000);
}

}  // namespace

v1::Result::State Sighting::state() const {
  if (job == nullptr) return entry.state;
  if (!view.halt.ok()) return v1::Result::FAILED;
  return view.phase == Job::Phase::kQueued ? v1::Result::QUEUED : v1::Result::RUNNING;
}

v1::ExperimentInfo Sighting::Info() const {
  v1::ExperimentInfo info;
  info.set_id(entry.id);
  info.set_name(entry.name);
  info.set_state(state());
  info.set_outcomes(entry.outcomes);
  info.set_revisions(entry.revisions);
  info.set_error(Abridge(error(), Entry::kMaxErrorBytes));
  SetTime(entry.submit_micros, *info.mutable_submit_time());
  if (entry.ended()) SetTime(entry.end_micros, *info.mutable_end_time());

  v1::Progress& progress = *info.mutable_progress();
  if (view.live != nullptr) {
    progress = view.live->progress();
  } else {
    progress.set_expected(entry.expected);
    progress.set_queue_position(queue_position);
  }
  progress.set_done(std::max<int64_t>(progress.done(), entry.outcomes));
  progress.set_expected(std::max(progress.expected(), progress.done()));
  return info;
}

Lifecycle::Lifecycle(Host& host, Store& store, VitalsRecorder& vitals)
    : host_(host),
      store_(store),
      vitals_(vitals),
      sweeper_([this](const std::stop_token& stop) { Sweep(stop); }) {}

Lifecycle::~Lifecycle() {
  std::unique_lock lock(mutex_);
  queue_.clear();
  for (const auto& [number, job] : jobs_) job->Abort();
  changed_.wait(lock, [this] { return running_ == 0; });
}

absl::Status Lifecycle::Recover(CrashWitness& witness) {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entries, store_.ListUnended());
  const std::vector<std::string>& culprits = witness.culprits();
  std::vector<Entry> resumed;
  for (int64_t place = 0; Entry & entry : entries) {
    const bool was_running = place++ < host_.limits.max_running;
    // A death that has a witness casts no suspicion on the rest.
    const int64_t starts = culprits.empty()
                               ? CountFruitlessStarts(entry, was_running, vitals_.last_death())
                               : entry.fruitless_starts;
    if (std::ranges::count(culprits, entry.id) > 0) {
      MANYRUN_RETURN_IF_ERROR(SetAside(entry, "the server crashed while running this experiment"));
    } else if (starts >= kDeathsToSetAside) {
      MANYRUN_RETURN_IF_ERROR(SetAside(
          entry, absl::StrCat(
                     "the server crashed or was killed ", starts,
                     " times in a row while running this experiment, perhaps for lack of memory")));
    } else {
      if (std::exchange(entry.fruitless_starts, starts) != starts) {
        MANYRUN_RETURN_IF_ERROR(store_.SetFruitlessStarts(entry.number, starts));
      }
      resumed.push_back(std::move(entry));
    }
  }
  witness.Forget();
  vitals_.Start();
  std::ranges::stable_partition(
      resumed, [](const Entry& entry) { return entry.fruitless_starts >= kDeathsToSuspect; });
  for (Entry& entry : resumed) {
    host_.log.Info("resumed", {{"id", entry.id}, {"outcomes", entry.outcomes}});
    Enqueue(std::move(entry), nullptr);
  }
  return absl::OkStatus();
}

absl::Status Lifecycle::SetAside(const Entry& entry, const std::string& cause) {
  host_.log.Error("crashed", {{"id", entry.id}});
  return store_.End(
      entry.number, v1::Result::FAILED,
      absl::StrCat(cause, ", so it is not resumed; to try again, run 'manyrun extend ", entry.id,
                   "'"));
}

absl::StatusOr<std::optional<Entry>> Lifecycle::FindRequest(const std::string& request_id,
                                                            const std::string& spec_digest) const {
  MANYRUN_LET(entry, store_.FindRequest(request_id));
  if (!entry || entry->spec_digest == spec_digest) return entry;
  return absl::AlreadyExistsError(
      absl::StrCat("request_id: the experiment ", entry->id, " has it, and another spec"));
}

absl::StatusOr<std::string> Lifecycle::Submit(std::shared_ptr<const PlannedSpec> planned,
                                              const std::string& request_id,
                                              const std::string& spec_digest) {
  const auto& [spec, plan] = *planned;
  Entry entry{.id = NewExperimentId(),
              .request_id = request_id,
              .spec_digest = spec_digest,
              .name = TitleOf(spec),
              .build = host_.planner.BuildFor(*planned),
              .submit_micros = absl::ToUnixMicros(absl::Now()),
              .expected = OutcomesExpectedOf(*plan)};
  const auto header = NewInArena<v1::Header>();
  HeaderToProto(*plan, *header);
  header->set_id(entry.id);

  const std::lock_guard lock(mutex_);
  MANYRUN_LET(earlier, FindRequest(request_id, spec_digest));
  if (earlier) return earlier->id;
  MANYRUN_RETURN_IF_ERROR(CheckRoom(*plan));
  MANYRUN_RETURN_IF_ERROR(MarkBusy(store_.Add(entry, spec, *header)));
  host_.log.Info("submitted",
                 {{"id", entry.id}, {"name", entry.name}, {"scenarios", header->scenarios_size()}});
  Enqueue(std::move(entry), std::move(planned));
  return header->id();
}

absl::Status Lifecycle::Extend(const Sighting& seen, std::shared_ptr<const PlannedSpec> planned) {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entry, store_.Find(seen.entry.id));
  if (entry.end_micros != seen.entry.end_micros || SightingOf(entry).job != seen.job) {
    return absl::AbortedError("the experiment changed meanwhile");
  }
  MANYRUN_RETURN_IF_ERROR(CheckRoom(*planned->plan));
  MANYRUN_RETURN_IF_ERROR(
      MarkBusy(store_.Reopen(entry.number, planned->spec, OutcomesExpectedOf(*planned->plan))));
  host_.log.Info("extended", {{"id", entry.id}, {"outcomes", entry.outcomes}});
  entry.fruitless_starts = 0;
  Enqueue(std::move(entry), std::move(planned));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Job>> Lifecycle::Cancel(const std::string& id_prefix) {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entry, store_.Find(id_prefix));
  const Sighting sighting = SightingOf(entry);
  const std::shared_ptr<Job>& job = sighting.job;
  if (job == nullptr) return job;
  host_.log.Info("cancelled", {{"id", entry.id}});
  const bool is_queued = sighting.view.phase == Job::Phase::kQueued;
  if (sighting.is_over() || (is_queued && entry.outcomes == 0)) {
    MANYRUN_RETURN_IF_ERROR(store_.End(entry.number, v1::Result::CANCELLED, ""));
    Retire(job, absl::OkStatus());
    return job;
  }
  job->Cancel();
  // It jumps the queue, as it has only to sum up its outcomes.
  if (std::erase(queue_, job) > 0) Launch(job, nullptr);
  return job;
}

absl::StatusOr<std::vector<std::string>> Lifecycle::Delete(
    std::span<const std::string> id_prefixes) {
  const std::lock_guard lock(mutex_);
  std::vector<Entry> entries;
  std::set<int64_t> numbers;
  for (const std::string& prefix : id_prefixes) {
    MANYRUN_LET(entry, store_.Find(prefix));
    if (numbers.insert(entry.number).second) entries.push_back(std::move(entry));
  }
  MANYRUN_RETURN_IF_ERROR(store_.Remove(entries));
  has_trash_ = true;
  changed_.notify_all();
  std::vector<std::string> ids;
  for (const Entry& entry : entries) {
    host_.log.Info("deleted", {{"id", entry.id}});
    ids.push_back(entry.id);
    if (const std::shared_ptr<Job> job = SightingOf(entry).job) {
      job->Abort();
      Retire(job, absl::OkStatus());
    }
  }
  return ids;
}

absl::StatusOr<Sighting> Lifecycle::Look(const std::string& id_prefix, int64_t revision) const {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entry,
              revision == 0 ? store_.Find(id_prefix) : store_.FindRevision(id_prefix, revision));
  return SightingOf(std::move(entry));
}

absl::StatusOr<std::vector<Sighting>> Lifecycle::List(int64_t below_number, int most) const {
  const std::lock_guard lock(mutex_);
  MANYRUN_LET(entries, store_.List(below_number, most));
  std::vector<Sighting> sightings;
  for (Entry& entry : entries) sightings.push_back(SightingOf(std::move(entry)));
  return sightings;
}

Sighting Lifecycle::Refresh(Sighting sighting) const {
  if (sighting.job != nullptr) sighting.view = sighting.job->Await();
  // The lock may be held for a write to the disk, which a running experiment need not wait for.
  if (sighting.state() != v1::Result::QUEUED || sighting.job == nullptr) return sighting;
  const std::lock_guard lock(mutex_);
  return SightingOf(std::move(sighting.entry), std::move(sighting.job));
}

int64_t Lifecycle::queued() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

Sighting Lifecycle::SightingOf(Entry entry) const {
  const auto found = jobs_.find(entry.number);
  if (entry.ended() || found == jobs_.end()) return {.entry = std::move(entry)};
  return SightingOf(std::move(entry), found->second);
}

Sighting Lifecycle::SightingOf(Entry entry, std::shared_ptr<Job> job) const {
  Sighting sighting{.entry = std::move(entry), .job = std::move(job)};
  sighting.view = sighting.job->Await();
  if (sighting.view.phase == Job::Phase::kQueued) {
    sighting.queue_position = std::ranges::find(queue_, sighting.job) - queue_.begin() + 1;
  }
  return sighting;
}

bool Lifecycle::HasFreeSlot() const {
  return running_ < host_.limits.max_running && isolated_ == nullptr;
}

absl::Status Lifecycle::CheckRoom(const Plan& plan) const {
  const ServerLimits& limits = host_.limits;
  if (const int64_t outcomes = OutcomesExpectedOf(plan); outcomes > limits.max_stored_outcomes) {
    return PastLimit(absl::StrCat("the experiment would have ", outcomes, " outcomes"), limits,
                     &ServerLimits::max_stored_outcomes);
  }
  if (!HasFreeSlot() && std::ssize(queue_) >= limits.max_queued) {
    return MarkBusy(
        PastLimit("too many experiments are waiting", limits, &ServerLimits::max_queued));
  }
  return absl::OkStatus();
}

// One that has to wait lets go of its plan, which may be large.
void Lifecycle::Enqueue(Entry entry, std::shared_ptr<const PlannedSpec> planned) {
  const auto job = std::make_shared<Job>(host_, store_, std::move(entry));
  jobs_[job->number()] = job;
  if (HasFreeSlot()) return Launch(job, std::move(planned));
  queue_.push_back(job);
}

void Lifecycle::Launch(const std::shared_ptr<Job>& job,
                       std::shared_ptr<const PlannedSpec> planned) try {
  std::optional<std::chrono::seconds> isolation;
  if (job->is_suspect() && isolated_ == nullptr) {
    isolation = IsolationTime(vitals_.last_death().value_or(Vitals()));
    host_.log.Info("isolated", {{"id", job->id()}, {"most_seconds", isolation->count()}});
    Isolate(job);
  }
  job->SetPhase(Job::Phase::kRunning);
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
  vitals_.SetIsolated(job == nullptr ? "" : job->id());
  isolated_ = std::move(job);
}

void Lifecycle::OnJobReturned(const std::shared_ptr<Job>& job, const absl::Status& halt) {
  --running_;
  if (job == isolated_) Isolate(nullptr);
  if (job->wants_requeuing()) {
    job->SetPhase(Job::Phase::kQueued);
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

void Lifecycle::Sweep(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return std::exchange(has_trash_, false); })) {
    lock.unlock();
    const absl::Status status = store_.EmptyTrash(stop);
    if (!status.ok()) host_.log.Error("trash kept", {{"error", status.ToString()}});
    lock.lock();
    has_trash_ |= absl::IsUnavailable(status);
  }
}

// A halted job stays, to say why.
void Lifecycle::Retire(const std::shared_ptr<Job>& job, const absl::Status& halt) {
  std::erase(queue_, job);
  job->SetPhase(Job::Phase::kOver, halt);
  if (!halt.ok()) return host_.log.Error("halted", {{"id", job->id()}, {"error", halt.ToString()}});
  const auto found = jobs_.find(job->number());
  if (found != jobs_.end() && found->second == job) jobs_.erase(found);
}

}  // namespace manyrun::server
