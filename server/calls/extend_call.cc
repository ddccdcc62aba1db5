// The Extend RPC. Planning is slow, so it holds no lock meanwhile, and retries if the experiment
// has changed by the time that the plan is ready.

#include <google/protobuf/util/message_differencer.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/calls/handlers.h"
#include "server/jobs/lifecycle.h"

namespace manyrun::server {
namespace {

// A spec with only the fields that say when to stop.
v1::ExperimentSpec GoalOf(const v1::ExperimentSpec& spec) {
  v1::ExperimentSpec goal;
  if (spec.has_optimize()) {
    *goal.mutable_optimize() = spec.optimize();
  } else if (spec.has_sensitivity()) {
    *goal.mutable_sensitivity() = spec.sensitivity();
  } else if (spec.has_precision()) {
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

absl::Status RaiseBudget(const Planner& planner, const v1::ExtendRequest& request,
                         CallContext& call, v1::ExperimentSpec& spec) {
  if (request.goal_case() == v1::ExtendRequest::GOAL_NOT_SET) return absl::OkStatus();
  if (!request.has_budget())
    return absl::InvalidArgumentError("the experiment stops at a budget, so give a higher one");
  // Only a plan knows the default budget.
  MANYRUN_LET(planned, planner.Prepare(spec, call));
  const int64_t budget = planned->study != nullptr ? planned->study->budget : request.budget();
  if (request.budget() == budget) return absl::OkStatus();
  if (request.budget() < budget) {
    return absl::InvalidArgumentError(
        absl::StrCat("budget: it counts what has run, so it must be more than ", budget));
  }
  if (spec.has_sensitivity()) {
    spec.mutable_sensitivity()->set_budget(request.budget());
  } else {
    spec.mutable_optimize()->add_earlier_budgets(budget);
    spec.mutable_optimize()->set_budget(request.budget());
  }
  return absl::OkStatus();
}

absl::Status SetGoal(const v1::ExtendRequest& request, v1::ExperimentSpec& spec) {
  if (request.has_budget()) {
    return absl::InvalidArgumentError(
        "budget: the experiment has neither optimize nor sensitivity; give replications");
  }
  if (request.has_replications()) {
    spec.clear_precision();
    spec.clear_select();
    spec.set_replications(request.replications());
  } else if (request.has_precision()) {
    spec.clear_replications();
    spec.clear_select();
    spec.set_controls(spec.controls());  // So that running the spec afresh gives the same result.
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

// Fails if the new goal allows a scenario fewer replications than it already has.
absl::Status CheckKeepsReplications(const Plan& plan, const Archive& archive,
                                    const CatalogEntry& entry) {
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

// Format 1 stored no observations, so it cannot give pooled quantiles. With one as its target, the
// experiment would run to its cap without ever meeting it.
absl::Status CheckCanPool(const Plan& plan, const CatalogEntry& entry) {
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

absl::Status TryToExtend(const Planner& planner, Lifecycle& lifecycle, const ExperimentStore& store,
                         const MemoryGuard& memory, const v1::ExtendRequest& request,
                         CallContext& call) {
  MANYRUN_LET(current, lifecycle.GetStatus(request.id()));
  MANYRUN_RETURN_IF_ERROR(
      call.caller().CheckControls(current.entry.owner, current.entry.id, "extend"));
  MANYRUN_LET(spec, store.ReadSpecToRun(current.entry));
  const v1::ExperimentSpec old_goal = GoalOf(spec);
  MANYRUN_RETURN_IF_ERROR(spec.has_optimize() || spec.has_sensitivity()
                              ? RaiseBudget(planner, request, call, spec)
                              : SetGoal(request, spec));
  if (google::protobuf::util::MessageDifferencer::Equals(GoalOf(spec), old_goal) &&
      (!current.is_over() || current.state() == v1::Result::DONE)) {
    return absl::OkStatus();
  }
  if (!current.is_over()) {
    return absl::FailedPreconditionError(
        "the experiment has not ended; wait for it or cancel it, and then extend it");
  }
  MANYRUN_RETURN_IF_ERROR(planner.CheckCanContinue(spec, current.entry.build));
  MANYRUN_RETURN_IF_ERROR(memory.AdmitWork());
  MANYRUN_LET(planned, planner.Prepare(std::move(spec), call));
  MANYRUN_RETURN_IF_ERROR(CheckCanPool(*planned->plan, current.entry));
  MANYRUN_LET(archive, store.OpenArchive(current.entry));
  MANYRUN_RETURN_IF_ERROR(CheckKeepsReplications(*planned->plan, *archive, current.entry));
  return lifecycle.Extend(call.caller(), current, std::move(planned));
}

}  // namespace

absl::Status HandleExtend(const Planner& planner, Lifecycle& lifecycle,
                          const ExperimentStore& store, const MemoryGuard& memory,
                          const v1::ExtendRequest& request, UnaryReply<v1::ExperimentInfo>& reply) {
  absl::Status status;
  do {
    status = TryToExtend(planner, lifecycle, store, memory, request, reply);
  } while (absl::IsAborted(status) && !reply.abandoned());
  MANYRUN_RETURN_IF_ERROR(status);
  return ReplyWithInfo(lifecycle, request.id(), reply);
}

}  // namespace manyrun::server
