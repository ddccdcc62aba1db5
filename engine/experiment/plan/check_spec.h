#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_CHECK_SPEC_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_CHECK_SPEC_H_

#include <cstdint>

#include "absl/status/status.h"
#include "engine/experiment/plan/spec.h"

namespace manyrun {

// The most replications that a scenario may have. The pilots of `warmup: auto` are numbered from
// here up, so they share no random numbers with any other replication.
inline constexpr int64_t kMaxReplications = 1'000'000'000'000;

// Checks everything that does not depend on the model.
absl::Status CheckSpec(const ExperimentSpec& spec);

// These two require a spec that has passed CheckSpec.
RunSettings SettingsOf(const ExperimentSpec& spec);
int64_t MaxReplicationsOf(const ExperimentSpec& spec);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_CHECK_SPEC_H_
