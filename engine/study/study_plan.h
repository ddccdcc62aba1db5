#ifndef MANYRUN_ENGINE_STUDY_STUDY_PLAN_H_
#define MANYRUN_ENGINE_STUDY_STUDY_PLAN_H_

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/loan.h"
#include "engine/study/search/optimizer.h"
#include "engine/study/space.h"

namespace manyrun {

// What a study needs besides its Plan. Immutable once made.
//
// With `over`, a point is one of the Space. Under `bootstrap` it is the index of a scenario, and
// then the number of a resample of each sample, where 0 is the sample itself.
struct StudyPlan {
  bool Fits(const search::Point& point) const;
  // The parameters at a point that fits, in the form that a Binder takes.
  std::vector<std::optional<ParameterValue>> ValuesAt(const search::Point& point) const;

  std::shared_ptr<const Plan> plan;
  std::optional<Space> space;
  std::vector<int> samples;          // Those of `bootstrap`, as indices in the design.
  std::vector<std::string> figures;  // Those that its trials watch. An objective is the first.
  int64_t budget = 0;
  search::Problem problem;  // Under `optimize`, with the first of its budgets.
};

// Null if the plan's spec is no study. Fails with InvalidArgument for a bad spec.
absl::StatusOr<std::shared_ptr<const StudyPlan>> MakeStudyPlan(
    const std::shared_ptr<const Plan>& plan);

// A plan whose scenarios are the present values, and then some points of the study's space.
absl::StatusOr<std::shared_ptr<const Plan>> PlanOfPoints(const StudyPlan& study,
                                                         std::span<const search::Point> points,
                                                         Executor& executor,
                                                         const std::atomic<bool>& cancelled);

// A plan that has a scenario of this name, if it names a point. Else the study's own plan.
absl::StatusOr<std::shared_ptr<const Plan>> PlanWithScenario(const StudyPlan& study,
                                                             std::string_view name,
                                                             Executor& executor,
                                                             const std::atomic<bool>& cancelled);

// The plan with which to run a loan that has a stage. `study` must outlive it.
absl::StatusOr<std::shared_ptr<const Plan>> PlanOfStage(const StudyPlan& study, const Loan& loan,
                                                        Executor& executor,
                                                        const std::atomic<bool>& cancelled);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_STUDY_PLAN_H_
