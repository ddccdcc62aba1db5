// The Profile RPC, which runs replications again and counts their work by line.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/model/script/script_model.h"
#include "proto/status_macros.h"
#include "server/base/valid_utf8.h"
#include "server/calls/handlers.h"
#include "server/calls/replayer.h"
#include "server/convert/diagnostic_text.h"
#include "server/convert/diagnostics.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

constexpr auto kProfileSnapshotInterval = std::chrono::milliseconds(250);
constexpr size_t kMaxProfiledLineBytes = 1000;

void AddWork(const WorkByLine& more, WorkByLine& sum) {
  for (const auto& [line, work] : more) {
    sum[line].steps += work.steps;
    sum[line].times += work.times;
  }
}

void SetLines(const WorkByLine& work, const v1::ExperimentSpec& spec, v1::WorkProfile& profile) {
  std::vector<std::pair<SourceLine, LineWork>> ranked(work.begin(), work.end());
  std::ranges::stable_sort(ranked, std::greater(), [](auto& each) { return each.second.steps; });
  std::map<int, std::vector<std::string_view>> texts;
  for (const auto& [place, cost] : ranked) {
    profile.set_steps(profile.steps() + cost.steps);
    v1::WorkProfile::Line& line = *profile.add_lines();
    line.set_file(ModuleFileName(spec, place.file));
    line.set_line(place.line);
    line.set_steps(cost.steps);
    line.set_times(cost.times);
    std::vector<std::string_view>& text = texts[place.file];
    if (text.empty()) text = LinesOf(TextOfFile(spec, place.file));
    if (place.line > 0 && place.line <= std::ssize(text)) {
      line.set_text(ValidUtf8(text[place.line - 1].substr(0, kMaxProfiledLineBytes)));
    }
  }
}

void StreamProfile(Replayer& replayer, const PlannedSpec& planned, int scenario,
                   const v1::LogRequest::Range& range, ReplyStream<v1::ProfileResponse>& replies) {
  using std::chrono::steady_clock;
  WorkByLine finished;
  v1::WorkProfile heading;
  heading.set_scenario(ValidUtf8(planned.plan->scenarios[scenario].name));
  heading.set_first_replication(range.first());
  const auto send = [&](const WorkByLine& work, bool is_last) {
    v1::ProfileResponse reply;
    v1::WorkProfile& profile = is_last ? *reply.mutable_profile() : *reply.mutable_snapshot();
    profile = heading;
    SetLines(work, planned.spec, profile);
    replayer.slot().ReleaseWhile([&] { replies.Send(reply); });
  };
  steady_clock::time_point last_snapshot = steady_clock::now();
  const auto send_snapshot_if_due = [&] {
    if (steady_clock::now() - last_snapshot < kProfileSnapshotInterval) return;
    if (replayer.replicator() == nullptr) return;
    WorkByLine work = ProfileOf(*replayer.replicator());
    AddWork(finished, work);
    send(work, /*is_last=*/false);
    last_snapshot = steady_clock::now();
  };
  for (uint64_t replication = range.first(); replication <= range.last(); ++replication) {
    heading.set_last_replication(replication);
    const Progress progress = replayer.Run(scenario, replication, /*sink=*/nullptr,
                                           {.on_start = [] {}, .on_pause = send_snapshot_if_due});
    if (progress == Progress::kPaused) return;
    if (replication < range.last()) send_snapshot_if_due();
    AddWork(ProfileOf(*replayer.replicator()), finished);
    if (progress == Progress::kFailed) {
      *heading.mutable_failure() = FailureToProto(*planned.plan, replayer.failure(), planned.spec);
      break;
    }
    if (replayer.blocks_others()) replayer.ReleaseMemory();
  }
  send(finished, /*is_last=*/true);
}

}  // namespace

absl::Status HandleProfile(const Planner& planner, const ExperimentStore* store, Executor& executor,
                           MemoryGuard& memory, v1::ProfileRequest request,
                           ReplyStream<v1::ProfileResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(CheckRange(request.replications()));
  MANYRUN_RETURN_IF_ERROR(LoadStored(planner, store, request));
  if (request.spec().has_external() || !request.spec().native().empty()) {
    return absl::InvalidArgumentError(
        "only a model in manyrun's language has a profile, as manyrun sees no lines of C++ or of a "
        "Python function");
  }
  MANYRUN_LET(prepared, planner.PrepareOrReject(std::move(*request.mutable_spec()), replies,
                                                Planner::Purpose::kProfile));
  MANYRUN_LET(planned, planner.WithScenario(prepared, request.scenario(), replies));
  const Plan& plan = *planned->plan;
  MANYRUN_LET(scenario, request.scenario().empty() ? 0 : plan.FindScenario(request.scenario()));
  const auto given = request.has_warmup() ? std::optional(request.warmup()) : std::nullopt;
  MANYRUN_LET(warmup, ChooseWarmup(executor, memory, *prepared->plan, given, replies));
  const MemoryGuard::Registration memory_registration = memory.Register(replies);
  Replayer replayer(executor, plan, warmup, replies.abandoned());
  StreamProfile(replayer, *planned, scenario, request.replications(), replies);
  return absl::OkStatus();
}

}  // namespace manyrun::server
