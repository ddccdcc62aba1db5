#ifndef MANYRUN_ENGINE_STUDY_SAMPLE_EFFECTS_H_
#define MANYRUN_ENGINE_STUDY_SAMPLE_EFFECTS_H_

#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/study/study_result.h"

namespace manyrun {

// The first-order indices of a sample's variables, for its first few leading metrics. Empty if the
// design has more than the sample, or has constraints, or has too few points for its variables.
std::vector<SensitivityRow> EffectsInSample(const Plan& plan, const ExperimentResult& result);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_SAMPLE_EFFECTS_H_
