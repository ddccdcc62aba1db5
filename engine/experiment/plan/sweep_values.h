// The values that `sweep` and `sample` give a parameter, as a person would write them.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_SWEEP_VALUES_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_SWEEP_VALUES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/plan/spec.h"

namespace manyrun {

double RoundToDecimals(double x, int decimals);
// The fewest decimal places with which `x` can be written.
int Decimals(double x);

// The values are rounded, so that 0.1 to 0.3 by 0.1 is exactly 0.1, 0.2 and 0.3. `place` is the
// field's path, for errors.
absl::StatusOr<std::vector<double>> SweepValues(const SweepRange& range, const std::string& place,
                                                int64_t most);

// One value in each of `points` equal strata, with no more digits than that takes, in an order
// that depends on the seed and the parameter's name alone. Steps and choices share the strata
// equally.
absl::StatusOr<std::vector<ParameterValue>> SampleValues(const SampleRange& range,
                                                         const std::string& place, int64_t points,
                                                         uint64_t seed);

// "4.5" or "[1, 2]". A long list is "#3" if `index` is 2.
std::string ValueName(const ParameterValue& value, size_t index);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_SWEEP_VALUES_H_
