#include <chrono>
#include <memory>
#include <utility>

#include "engine/experiment/run/loan.h"
#include "proto/status_macros.h"
#include "server/calls.h"
#include "server/digest.h"
#include "server/records.h"
#include "server/results_to_proto.h"
#include "server/turn.h"

namespace manyrun::server {
namespace {

absl::StatusOr<std::shared_ptr<const PlannedSpec>> FindLentPlan(Host& host,
                                                                const internal::Task& task,
                                                                const std::string& spec_bytes,
                                                                Call& call) {
  if (auto cached = host.lent_plans.Find(task.spec_digest())) {
    MANYRUN_RETURN_IF_ERROR(
        CheckWorkerBuild(host.planner.ClusterBuildFor(cached->spec), task.build()));
    return cached;
  }
  if (spec_bytes.empty()) return absl::NotFoundError("spec: the worker does not have it yet");
  v1::ExperimentSpec spec;
  if (Digest(spec_bytes) != task.spec_digest() || !spec.ParseFromString(spec_bytes)) {
    return absl::InvalidArgumentError("spec: it is not the one that the task belongs to");
  }
  MANYRUN_RETURN_IF_ERROR(CheckWorkerBuild(host.planner.ClusterBuildFor(spec), task.build()));
  MANYRUN_LET(planned, host.planner.Prepare(std::move(spec), call));
  host.lent_plans.Add(task.spec_digest(), planned);
  return planned;
}

}  // namespace

absl::Status Handle(Host& host, const v1::WorkRequest& request,
                    ReplyStream<v1::WorkResponse>& replies) {
  internal::Task task;
  if (!Unseal(request.task(), task)) return absl::InvalidArgumentError("task: it is damaged");
  MANYRUN_LET(planned, FindLentPlan(host, task, request.spec(), replies));
  const auto& [spec, plan] = *planned;
  const Loan loan = LoanFromTask(task);
  if (!IsPossible(*plan, loan)) return absl::InvalidArgumentError("task: it does not fit the spec");

  const MemoryGuard::Tenancy tenancy = host.memory.Enter(replies);
  Repayment repayment;
  internal::TaskOutcomes outcomes;
  {
    Turn turn(host.executor);
    const auto start = std::chrono::steady_clock::now();
    const auto enough = [&] {
      turn.YieldIfDue();
      outcomes.set_seconds(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      return outcomes.seconds() > task.most_seconds();
    };
    repayment = RunLoan(*plan, loan, enough, replies.abandoned(),
                        {host.executor.memory(), [&](const auto& wait) { turn.StepAside(wait); }});
  }
  *outcomes.mutable_build() = host.planner.ClusterBuildFor(spec);
  outcomes.set_task_digest(Digest(request.task()));
  for (const OutcomeBlock& block : repayment.blocks) BlockToRecord(block, *outcomes.add_blocks());
  if (repayment.failure) {
    *outcomes.mutable_failure() = FailureToProto(*plan, *repayment.failure, spec.model());
  }
  v1::WorkResponse reply;
  reply.set_outcomes(Seal(outcomes));
  replies.Send(reply);
  return absl::OkStatus();
}

}  // namespace manyrun::server
