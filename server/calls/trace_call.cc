// The Trace RPC, which runs one replication again and streams its events.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/experiment/experiment.h"
#include "engine/parallel/shared_memory_budget.h"
#include "proto/status_macros.h"
#include "server/base/valid_utf8.h"
#include "server/calls/handlers.h"
#include "server/convert/clock.h"
#include "server/convert/diagnostic_text.h"
#include "server/convert/diagnostics.h"
#include "server/convert/results_to_proto.h"
#include "server/host/thread_slot.h"

namespace manyrun::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kBatchBytes = 128 * 1024;
// A filter may let few events through, and they should not wait for a batch to fill.
constexpr auto kFlushInterval = std::chrono::milliseconds(100);

absl::Status CheckNumbers(const v1::TraceRequest& request) {
  if (request.replication() > std::numeric_limits<int64_t>::max()) {
    return absl::InvalidArgumentError(
        absl::StrCat("replication: there is none numbered ", request.replication()));
  }
  if (std::isnan(request.from_time())) return absl::InvalidArgumentError("from_time: it is NaN");
  if (std::isnan(request.to_time())) return absl::InvalidArgumentError("to_time: it is NaN");
  if (request.has_to_time() && request.to_time() < request.from_time()) {
    return absl::InvalidArgumentError(absl::StrCat("to_time: ", request.to_time(),
                                                   " is before the start of the range, ",
                                                   request.from_time()));
  }
  return absl::OkStatus();
}

// Some process functions have no metrics, so an unknown name may be valid. It is refused only if it
// looks like a misspelling of a known one.
absl::Status CheckFunctions(const v1::TraceRequest& request, const BoundModel& model) {
  std::vector<std::string> spawned;
  for (const MetricInfo& metric : *model.metrics) {
    if (metric.source != MetricSource::kProcess) continue;
    if (spawned.empty() || spawned.back() != metric.owner) spawned.push_back(metric.owner);
  }
  std::unordered_set<std::string> checked(spawned.begin(), spawned.end());
  for (const std::string& function : request.functions()) {
    if (!checked.insert(function).second) continue;
    if (const std::string hint = DidYouMean(function, spawned); !hint.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("functions: no process is spawned with '", function, "'", hint));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<double> ChooseWarmup(Executor& executor, MemoryGuard& memory,
                                    const v1::TraceRequest& request, const Plan& plan,
                                    CallContext& call) {
  if (!request.has_warmup()) {
    const MemoryGuard::Registration memory_registration = memory.Register(call);
    return FindWarmup(plan, executor, call.abandoned());
  }
  const double warmup = request.warmup();
  if (plan.AllowsWarmup(warmup)) return warmup;
  return absl::InvalidArgumentError(
      absl::StrCat("warmup: ", warmup, " cannot be the one that this spec's experiment used"));
}

class TraceFilter {
 public:
  explicit TraceFilter(const v1::TraceRequest& request)
      : request_(request),
        processes_(request.processes().begin(), request.processes().end()),
        functions_(request.functions().begin(), request.functions().end()) {}

  bool Passes(const TraceEvent& event) const {
    if (event.time < request_.from_time()) return false;
    if (request_.has_to_time() && event.time > request_.to_time()) return false;
    if (event.kind == TraceKind::kGauge) return request_.gauges();
    if (processes_.empty() && functions_.empty()) return true;
    return processes_.contains(event.process) || functions_.contains(event.function);
  }

 private:
  const v1::TraceRequest& request_;
  const std::unordered_set<uint64_t> processes_;
  const std::unordered_set<std::string> functions_;
};

// Sends events in batches. A full batch is sent at once, so a slow reader slows the replication.
class EventBatcher {
 public:
  EventBatcher(const PlannedSpec& planned, ReplyStream<v1::TraceResponse>& replies,
               ThreadSlot& slot)
      : spec_(planned.spec), replies_(replies), slot_(slot) {
    if (const auto clock = planned.plan->model->clock()) {
      *reply_.mutable_batch()->mutable_clock() = ClockToProto(*clock);
    }
  }

  void Add(const TraceEvent& event) {
    // The protocol lists the engine's kinds in the engine's order, after UNSPECIFIED.
    static_assert(static_cast<int>(TraceKind::kGauge) + 1 == v1::TraceEvent::GAUGE);
    v1::TraceEvent& proto = *reply_.mutable_batch()->add_events();
    proto.set_time(event.time);
    proto.set_kind(static_cast<v1::TraceEvent::Kind>(static_cast<int>(event.kind) + 1));
    proto.set_process(event.process);
    proto.set_function(ValidUtf8(event.function));
    proto.set_line(event.line);
    if (event.file != 0) proto.set_file(ModuleFileName(spec_, event.file));
    proto.set_object(ValidUtf8(event.object));
    proto.set_value(event.value);
    proto.set_text(ValidUtf8(event.text));
    bytes_ += proto.ByteSizeLong();
    if (bytes_ >= kBatchBytes) Flush();
  }

  void FlushIfDue() {
    if (Clock::now() - last_flush_ >= kFlushInterval) Flush();
  }

  void Flush() {
    if (reply_.batch().events().empty()) return;
    slot_.ReleaseWhile([&] { replies_.Send(reply_); });
    reply_.mutable_batch()->clear_events();
    bytes_ = 0;
    last_flush_ = Clock::now();
  }

 private:
  const v1::ExperimentSpec& spec_;
  ReplyStream<v1::TraceResponse>& replies_;
  ThreadSlot& slot_;
  v1::TraceResponse reply_;
  size_t bytes_ = 0;
  Clock::time_point last_flush_ = Clock::now();
};

void SetOutcome(const BoundModel& model, const Outcome& outcome, v1::TraceEnd& end) {
  end.set_stop_reason(StopReasonToProto(outcome.stop_reason));
  end.set_end_time(outcome.end_time);
  end.set_events(outcome.events);
  for (const MetricInfo& metric : *model.metrics) end.add_metric_names(ValidUtf8(metric.name));
  end.mutable_values()->Add(outcome.metrics.begin(), outcome.metrics.end());
}

// Puts the spec and the warm-up of the stored experiment in the request.
absl::Status LoadStored(const Planner& planner, const ExperimentStore* store,
                        v1::TraceRequest& request) {
  if (request.has_spec() || request.has_warmup()) {
    return absl::InvalidArgumentError("id: it takes the place of spec and warmup");
  }
  if (store == nullptr) return NoStoreError();
  MANYRUN_LET(entry, store->Find(request.id()));
  MANYRUN_LET(spec, store->ReadSpec(entry.number));
  MANYRUN_LET(warmup, store->ReadWarmup(entry.number));
  MANYRUN_RETURN_IF_ERROR(planner.CheckCanContinue(spec, entry.build));
  *request.mutable_spec() = std::move(spec);
  if (warmup) request.set_warmup(warmup->length);
  return absl::OkStatus();
}

// Runs the replication on the call's own thread, so that waiting for the reader does not block a
// worker. Returns the last reply, which is empty if the call is abandoned.
v1::TraceResponse Replay(Executor& executor, MemoryGuard& memory, const v1::TraceRequest& request,
                         const PlannedSpec& planned, int scenario, double warmup,
                         ReplyStream<v1::TraceResponse>& replies) {
  const Plan& plan = *planned.plan;
  const TraceFilter filter(request);
  const MemoryGuard::Registration memory_registration = memory.Register(replies);
  ThreadSlot slot(executor);
  EventBatcher batcher(planned, replies, slot);
  // A replication that runs short of memory restarts, and must not send its events twice.
  uint64_t events = 0;
  uint64_t already_sent = 0;
  // Tracing makes each call of Advance far longer than a time slice, so the sink yields too.
  const TraceSink sink = [&](const TraceEvent& event) {
    if (++events > already_sent && filter.Passes(event) && !replies.abandoned()) batcher.Add(event);
    slot.YieldIfDue();
  };
  const BoundModel& model = *plan.scenarios[scenario].model;
  RunSettings settings = plan.settings;
  settings.warmup = warmup;
  MemoryLease lease(executor.memory());
  settings.memory = &lease;

  std::unique_ptr<Replicator> replicator;
  Progress progress = Progress::kPaused;
  while (progress == Progress::kPaused) {
    try {
      if (replicator == nullptr) {
        replicator = plan.model->NewReplicator();
        replicator->Start(model, settings, request.replication(), &sink);
      }
      progress = replicator->Advance(replies.abandoned());
    } catch (const MemoryShortage&) {
      replicator.reset();
      lease.Release();
      already_sent = std::max(already_sent, std::exchange(events, 0));
      slot.ReleaseWhile([&] { lease.ReserveUnless(lease.wanted(), replies.abandoned()); });
    }
    if (replies.abandoned()) return {};
    batcher.FlushIfDue();
    slot.YieldIfDue();
  }
  batcher.Flush();

  v1::TraceResponse reply;
  v1::TraceEnd& end = *reply.mutable_end();
  end.set_scenario(ValidUtf8(plan.scenarios[scenario].name));
  end.set_warmup(warmup);
  if (progress == Progress::kFailed) {
    const ExperimentFailure failure{scenario, static_cast<int64_t>(request.replication()),
                                    replicator->now(), replicator->error()};
    *end.mutable_failure() = FailureToProto(plan, failure, planned.spec);
  } else {
    SetOutcome(model, replicator->outcome(), end);
  }
  return reply;
}

}  // namespace

absl::Status HandleTrace(const Planner& planner, const ExperimentStore* store, Executor& executor,
                         MemoryGuard& memory, v1::TraceRequest request,
                         ReplyStream<v1::TraceResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(CheckNumbers(request));
  if (!request.id().empty()) MANYRUN_RETURN_IF_ERROR(LoadStored(planner, store, request));
  MANYRUN_LET(planned, planner.PrepareOrReject(std::move(*request.mutable_spec()), replies));
  const Plan& plan = *planned->plan;
  MANYRUN_LET(scenario, request.scenario().empty() ? 0 : plan.FindScenario(request.scenario()));
  MANYRUN_RETURN_IF_ERROR(CheckFunctions(request, *plan.scenarios[scenario].model));
  MANYRUN_LET(warmup, ChooseWarmup(executor, memory, request, plan, replies));
  replies.Send(Replay(executor, memory, request, *planned, scenario, warmup, replies));
  return absl::OkStatus();
}

}  // namespace manyrun::server
