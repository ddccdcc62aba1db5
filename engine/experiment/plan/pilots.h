#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_PILOTS_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_PILOTS_H_

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/replication/outcome.h"

namespace manyrun {

// The same for every experiment, so that a larger count has the same warm-up as a smaller one.
inline constexpr int kPilots = 40;
inline constexpr int kFewestPilotPoints = 20;

// Whether the plan asks for `warmup: auto`, and does not plainly fail.
bool NeedsPilots(const Plan& plan);

struct PilotSettings {
  RunSettings run;
  int fine_points;  // Of the pilots, for each of those that a series settles over.
};
PilotSettings PilotSettingsOf(const Plan& plan);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_PILOTS_H_
