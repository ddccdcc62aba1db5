// The Trace RPC, which runs one replication again and streams its events.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/experiment/experiment.h"
#include "proto/status_macros.h"
#include "proto/trace_words.h"
#include "server/base/valid_utf8.h"
#include "server/calls/handlers.h"
#include "server/calls/replayer.h"
#include "server/convert/clock.h"
#include "server/convert/diagnostic_text.h"
#include "server/convert/diagnostics.h"
#include "server/convert/results_to_proto.h"
#include "server/experiments/external_models.h"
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
  const std::unordered_set<std::string_view> functions_;
};

// Sends events in batches. A full batch is sent at once, so a slow reader slows the replication.
class EventBatcher {
 public:
  EventBatcher(const PlannedSpec& planned, bool adds_words, ReplyStream<v1::TraceResponse>& replies,
               ThreadSlot& slot)
      : spec_(planned.spec), adds_words_(adds_words), replies_(replies), slot_(slot) {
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
    proto.set_method(std::string(event.method));
    proto.set_has_argument(event.has_argument);
    if (adds_words_) AddWords(proto);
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
  const bool adds_words_;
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

// Returns the last reply, which is empty if the call is abandoned.
v1::TraceResponse Replay(Executor& executor, MemoryGuard& memory, const v1::TraceRequest& request,
                         const PlannedSpec& planned, int scenario, double warmup,
                         ReplyStream<v1::TraceResponse>& replies) {
  const Plan& plan = *planned.plan;
  const TraceFilter filter(request);
  const MemoryGuard::Registration memory_registration = memory.Register(replies);
  Replayer replayer(executor, plan, warmup, replies.abandoned());
  EventBatcher batcher(planned, !request.without_words(), replies, replayer.slot());
  uint64_t events = 0;
  uint64_t already_sent = 0;
  // Tracing makes each slice of work far longer than a time slice, so the sink yields too.
  const TraceSink sink = {[&](const TraceEvent& event) {
    if (++events > already_sent && filter.Passes(event) && !replies.abandoned()) batcher.Add(event);
    replayer.slot().YieldIfDue();
  }};
  const Progress progress = replayer.Run(
      scenario, request.replication(), &sink,
      {.on_start = [&] { already_sent = std::max(already_sent, std::exchange(events, 0)); },
       .on_pause = [&] { batcher.FlushIfDue(); }});
  if (progress == Progress::kPaused) return {};
  batcher.Flush();

  v1::TraceResponse reply;
  v1::TraceEnd& end = *reply.mutable_end();
  end.set_scenario(ValidUtf8(plan.scenarios[scenario].name));
  end.set_warmup(warmup);
  if (progress == Progress::kFailed) {
    *end.mutable_failure() = FailureToProto(plan, replayer.failure(), planned.spec);
  } else {
    SetOutcome(*plan.scenarios[scenario].model, replayer.outcome(), end);
  }
  return reply;
}

}  // namespace

absl::Status HandleTrace(const Planner& planner, const ExperimentStore* store, Executor& executor,
                         MemoryGuard& memory, v1::TraceRequest request,
                         ReplyStream<v1::TraceResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(CheckNumbers(request));
  MANYRUN_RETURN_IF_ERROR(LoadStored(planner, store, request));
  MANYRUN_RETURN_IF_ERROR(CheckCanReplay(request.spec()));
  MANYRUN_LET(prepared, planner.PrepareOrReject(std::move(*request.mutable_spec()), replies));
  MANYRUN_LET(planned, planner.WithScenario(prepared, request.scenario(), replies));
  const Plan& plan = *planned->plan;
  MANYRUN_LET(scenario, request.scenario().empty() ? 0 : plan.FindScenario(request.scenario()));
  MANYRUN_RETURN_IF_ERROR(CheckFunctions(request, *plan.scenarios[scenario].model));
  const auto given = request.has_warmup() ? std::optional(request.warmup()) : std::nullopt;
  MANYRUN_LET(warmup, ChooseWarmup(executor, memory, *prepared->plan, given, replies));
  replies.Send(Replay(executor, memory, request, *planned, scenario, warmup, replies));
  return absl::OkStatus();
}

}  // namespace manyrun::server
