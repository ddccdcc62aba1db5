#include "server/cluster/work_call.h"

#include <chrono>
#include <memory>
#include <utility>

#include "engine/experiment/run/loan.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/convert/records.h"
#include "server/convert/results_to_proto.h"
#include "server/host/thread_slot.h"

namespace manyrun::server {

absl::StatusOr<std::shared_ptr<const PlannedSpec>> WorkHandler::FindPlan(
    const internal::Task& task, const std::string& spec_bytes, CallContext& call) {
  if (auto cached = plans_.Find(task.spec_digest())) {
    MANYRUN_RETURN_IF_ERROR(CheckWorkerBuild(planner_.ClusterBuildFor(cached->spec), task.build()));
    return cached;
  }
  if (spec_bytes.empty()) return absl::NotFoundError("spec: the worker does not have it yet");
  v1::ExperimentSpec spec;
  if (Digest(spec_bytes) != task.spec_digest() || !spec.ParseFromString(spec_bytes)) {
    return absl::InvalidArgumentError("spec: it is not the one that the task belongs to");
  }
  MANYRUN_RETURN_IF_ERROR(CheckWorkerBuild(planner_.ClusterBuildFor(spec), task.build()));
  MANYRUN_LET(planned, planner_.Prepare(std::move(spec), call));
  plans_.Add(task.spec_digest(), planned);
  return planned;
}

absl::Status WorkHandler::Handle(const v1::WorkRequest& request,
                                 ReplyStream<v1::WorkResponse>& replies) {
  internal::Task task;
  if (!Unseal(request.task(), task)) return absl::InvalidArgumentError("task: it is damaged");
  MANYRUN_LET(planned, FindPlan(task, request.spec(), replies));
  const v1::ExperimentSpec& spec = planned->spec;
  const Loan loan = LoanFromTask(task);
  MANYRUN_LET(plan, loan.stage != 0 && planned->study != nullptr
                        ? PlanOfStage(*planned->study, loan, executor_, replies.abandoned())
                        : planned->plan);
  if (!IsPossible(*plan, loan)) return absl::InvalidArgumentError("task: it does not fit the spec");

  const MemoryGuard::Registration memory_registration = memory_.Register(replies);
  Repayment repayment;
  internal::TaskOutcomes outcomes;
  {
    ThreadSlot slot(executor_);
    const auto start = std::chrono::steady_clock::now();
    const auto enough = [&] {
      slot.YieldIfDue();
      outcomes.set_seconds(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      return outcomes.seconds() > task.most_seconds();
    };
    repayment = RunLoan(*plan, loan, enough, replies.abandoned(),
                        {executor_.memory(), [&](const auto& wait) { slot.ReleaseWhile(wait); }});
  }
  *outcomes.mutable_build() = planner_.ClusterBuildFor(spec);
  outcomes.set_task_digest(Digest(request.task()));
  for (const OutcomeBlock& block : repayment.blocks) BlockToRecord(block, *outcomes.add_blocks());
  if (repayment.failure) {
    *outcomes.mutable_failure() = FailureToProto(*plan, *repayment.failure, spec);
  }
  v1::WorkResponse reply;
  reply.set_outcomes(Seal(outcomes));
  replies.Send(reply);
  return absl::OkStatus();
}

}  // namespace manyrun::server
