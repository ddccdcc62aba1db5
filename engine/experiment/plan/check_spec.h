#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_CHECK_SPEC_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_CHECK_SPEC_H_

#include <cstdint>

#include "absl/status/status.h"
#include "engine/experiment/plan/spec.h"

namespace manyrun {

// No scenario has more, so the pilots of `warmup: auto` take the numbers from here up.
inline constexpr int64_t kMaxReplications = 1'000'000'000'000;

// Checks all that does not depend on the model.
absl::Status CheckSpec(const ExperimentSpec& spec);

// These two take a spec that has passed.
RunSettings SettingsOf(const ExperimentSpec& spec);
int64_t MaxReplicationsOf(const ExperimentSpec& spec);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_CHECK_SPEC_H_
