// Turns a request's spec into a plan, by compiling or looking up its model and expanding its
// scenarios. It also decides whether two builds give the same outcomes.

#ifndef MANYRUN_SERVER_EXPERIMENTS_PLANNER_H_
#define MANYRUN_SERVER_EXPERIMENTS_PLANNER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/executor.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/study/study_plan.h"
#include "manyrun/v1/service.pb.h"
#include "server/base/call_context.h"
#include "server/base/reply_stream.h"
#include "server/base/server_options.h"
#include "server/experiments/plugin.h"
#include "server/host/memory_guard.h"

namespace manyrun::server {

struct PlannedSpec {
  v1::ExperimentSpec spec;
  std::shared_ptr<const Plan> plan;
  // Everything besides the spec that determines its outcomes on this server.
  v1::Provenance build;
  std::shared_ptr<const StudyPlan> study;  // Null if the spec is no study.
};

// Thread-safe.
class Planner {
 public:
  enum class Purpose { kRun, kProfile };  // The second gives a model from NewProfiledModel.

  // The models must have distinct names. The references must outlive the planner.
  Planner(std::vector<PluginModel> native_models, const ServerLimits& limits, Executor& executor,
          MemoryGuard& memory)
      : native_models_(std::move(native_models)),
        limits_(limits),
        executor_(executor),
        memory_(memory) {}

  // If it fails because of errors in the model, it also puts them in `rejection`, unless that is
  // null.
  absl::StatusOr<std::shared_ptr<const PlannedSpec>> Prepare(v1::ExperimentSpec spec,
                                                             CallContext& call,
                                                             v1::Rejection* rejection = nullptr,
                                                             Purpose purpose = Purpose::kRun) const;

  // Writes into a new experiment's spec that `precision` uses controls. A spec that is read from
  // the store must not pass through this: if it says nothing, it was run without them.
  static v1::ExperimentSpec AsNew(v1::ExperimentSpec spec) {
    if (spec.has_precision() && !spec.has_controls() && !spec.has_external())
      spec.set_controls(true);
    return spec;
  }

  // Like Prepare, but for a new experiment, and sends any rejection to the caller as a reply.
  template <typename Response>
  absl::StatusOr<std::shared_ptr<const PlannedSpec>> PrepareOrReject(
      v1::ExperimentSpec spec, ReplyStream<Response>& replies,
      Purpose purpose = Purpose::kRun) const {
    Response reply;
    auto planned = Prepare(AsNew(std::move(spec)), replies, reply.mutable_rejection(), purpose);
    if (!reply.rejection().diagnostics().empty()) replies.Send(reply);
    return planned;
  }

  // For a replay. If `scenario` names a point of a study, returns a plan that has that point.
  absl::StatusOr<std::shared_ptr<const PlannedSpec>> WithScenario(
      std::shared_ptr<const PlannedSpec> planned, const std::string& scenario,
      CallContext& call) const;

  // Identifies what a lending server and its workers must agree on: the outcomes of every model,
  // the spec's plugin, and the format of tasks and their outcomes.
  v1::Provenance ClusterBuildFor(const v1::ExperimentSpec& spec) const;

  // Fails if this server would give other outcomes than `build`, which began the stored experiment.
  absl::Status CheckCanContinue(const v1::ExperimentSpec& spec, const v1::Provenance& build) const;

 private:
  v1::Provenance Build(const v1::ExperimentSpec& spec, uint64_t fingerprint) const;
  const PluginModel* FindNativeModel(const std::string& name) const;
  absl::StatusOr<std::shared_ptr<const Model>> LoadModel(const v1::ExperimentSpec& spec,
                                                         v1::Rejection* rejection,
                                                         Purpose purpose) const;

  const std::vector<PluginModel> native_models_;
  const ServerLimits& limits_;
  Executor& executor_;
  MemoryGuard& memory_;
};

// Fails if the worker would give other outcomes than the lender, or use another format. Both builds
// come from ClusterBuildFor.
absl::Status CheckWorkerBuild(const v1::Provenance& worker, const v1::Provenance& lender);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_PLANNER_H_
