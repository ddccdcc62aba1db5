// The settings of the pilot replications that `warmup: auto` runs first. They are here, and not in
// warmup/, because a plan's limits and a remote worker's loans depend on them too.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_PILOTS_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_PILOTS_H_

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/replication/outcome.h"

namespace manyrun {

// The number of pilots is fixed, so that an experiment that is extended keeps its warm-up.
inline constexpr int kPilots = 40;
inline constexpr int kFewestPilotPoints = 20;

// Whether the plan asks for `warmup: auto`, and no scenario fails at start-up.
bool NeedsPilots(const Plan& plan);

struct PilotSettings {
  RunSettings run;
  // How many series points are averaged into each value that the settling test sees.
  int points_per_segment;
};
PilotSettings PilotSettingsOf(const Plan& plan);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_PILOTS_H_
