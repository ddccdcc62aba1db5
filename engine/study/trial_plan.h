// Presents a list of trials as an experiment of one scenario, whose "replication" i is the ith of
// all their replications, called a row. So a stage of a study is run, lent and put in order just as
// an experiment is, however many points it has. Each point is bound by the worker that reaches it,
// and a failure at one point is an outcome, which stops no other.

#ifndef MANYRUN_ENGINE_STUDY_TRIAL_PLAN_H_
#define MANYRUN_ENGINE_STUDY_TRIAL_PLAN_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/study/study_plan.h"

namespace manyrun {

enum class OnFailure { kRecord, kFail };

// The metrics of a row. For a pooled mean, the value is the replication's own mean. A pooled
// quantile has a sample too.
inline constexpr size_t kFailedColumn = 0;
inline size_t ValueColumn(size_t figure) { return 1 + 2 * figure; }
inline size_t CountColumn(size_t figure) { return 2 + 2 * figure; }

// The trials must fit the study, which must outlive the plan, and be in order of `first_row`.
std::shared_ptr<const Plan> PlanOfTrials(const StudyPlan& study, std::vector<Trial> trials,
                                         OnFailure on_failure);

// For each figure that the study watches: how it is pooled, or null.
std::vector<const Figures::Pooled*> PoolingsOf(const StudyPlan& study);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_TRIAL_PLAN_H_
