#include <google/protobuf/util/message_differencer.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/calls.h"
#include "server/lifecycle.h"

namespace manyrun::server {
namespace {

// A spec with only the fields that say when to stop.
v1::ExperimentSpec GoalOf(const v1::ExperimentSpec& spec) {
  v1::ExperimentSpec goal;
  if (spec.has_precision()) {
    *goal.mutable_precision() = spec.precision();
  } else if (spec.has_select()) {
    *goal.mutable_select() = spec.select();
  } else if (spec.has_replications()) {
    goal.set_replications(spec.replications());
  }
  return goal;
}

void SetPrecision(const v1::Precision& wanted, v1::Precision& precision) {
  if (!wanted.metrics().empty()) precision.clear_metrics();
  if (wanted.has_relative() || wanted.has_absolute()) {
    precision.clear_relative();
    precision.clear_absolute();
  }
  precision.MergeFrom(wanted);
}

absl::Status SetGoal(const v1::ExtendRequest& request, v1::ExperimentSpec& spec) {
  if (request.has_replications()) {
    spec.clear_precision();
    spec.clear_select();
    spec.set_replications(request.replications());
  } else if (request.has_precision()) {
    spec.clear_replications();
    spec.clear_select();
    SetPrecision(request.precision(), *spec.mutable_precision());
  } else if (!request.has_max_replications()) {
    return absl::OkStatus();
  } else if (spec.has_precision()) {
    spec.mutable_precision()->set_max_replications(request.max_replications());
  } else if (spec.has_select()) {
    spec.mutable_select()->set_max_replications(request.max_replications());
  } else {
    return absl::InvalidArgumentError(
        "max_replications: the experiment has neither precision nor select; give replications");
  }
  return absl::OkStatus();
}

absl::Status CheckKeepsAll(const Plan& plan, const Archive& archive, const Entry& entry) {
  for (size_t i = 0; i < plan.scenarios.size(); ++i) {
    if (archive.size(i) <= plan.max_replications) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(plan.spec.precision || plan.spec.select ? "max_replications" : "replications",
                     ": it counts those that have run, so it cannot be ", plan.max_replications,
                     " when '", plan.scenarios[i].name, "' already has ", archive.size(i),
                     entry.revisions > 0 && entry.revision != 1
                         ? "; 'manyrun results ID --revision N' gives an earlier result"
                         : ""));
  }
  return absl::OkStatus();
}

// It would run to its cap, waiting for a figure that never comes.
absl::Status CheckCanPool(const Plan& plan, const Entry& entry) {
  if (entry.format != 1 || entry.outcomes == 0) return absl::OkStatus();
  for (const Scenario& scenario : plan.scenarios) {
    for (const int target : scenario.targets) {
      const Figures::Pooled* const pooled = scenario.figures->pooled(target);
      if (pooled == nullptr || !pooled->share) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "precision.metrics: '", pooled->info.name,
          "' needs observations, which the version that began this experiment did not store; "
          "'manyrun submit --id ",
          entry.id, "' runs it afresh"));
    }
  }
  return absl::OkStatus();
}

absl::Status TryToExtend(Host& host, const v1::ExtendRequest& request, Call& call) {
  Lifecycle& lifecycle = *host.lifecycle;
  MANYRUN_LET(sighting, lifecycle.Look(request.id()));
  MANYRUN_LET(spec, lifecycle.store().ReadSpecToRun(sighting.entry));
  const v1::ExperimentSpec old_goal = GoalOf(spec);
  MANYRUN_RETURN_IF_ERROR(SetGoal(request, spec));
  if (google::protobuf::util::MessageDifferencer::Equals(GoalOf(spec), old_goal) &&
      (!sighting.is_over() || sighting.state() == v1::Result::DONE)) {
    return absl::OkStatus();
  }
  if (!sighting.is_over()) {
    return absl::FailedPreconditionError(
        "the experiment has not ended; wait for it or cancel it, and then extend it");
  }
  MANYRUN_RETURN_IF_ERROR(host.planner.CheckCanContinue(spec, sighting.entry.build));
  MANYRUN_RETURN_IF_ERROR(host.memory.AdmitWork());
  MANYRUN_LET(planned, host.planner.Prepare(std::move(spec), call));
  MANYRUN_RETURN_IF_ERROR(CheckCanPool(*planned->plan, sighting.entry));
  MANYRUN_LET(archive, lifecycle.store().OpenArchive(sighting.entry));
  MANYRUN_RETURN_IF_ERROR(CheckKeepsAll(*planned->plan, *archive, sighting.entry));
  return lifecycle.Extend(sighting, std::move(planned));
}

}  // namespace

absl::Status Handle(Host& host, const v1::ExtendRequest& request,
                    Reply<v1::ExperimentInfo>& reply) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  absl::Status status;
  do {
    status = TryToExtend(host, request, reply);
  } while (absl::IsAborted(status) && !reply.abandoned());
  MANYRUN_RETURN_IF_ERROR(status);
  return ReplyWithInfo(host, request.id(), reply);
}

}  // namespace manyrun::server
