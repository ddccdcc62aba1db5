// Sequential tests of a mean against a bound.

#ifndef MANYRUN_ENGINE_STATS_FEASIBILITY_H_
#define MANYRUN_ENGINE_STATS_FEASIBILITY_H_

#include <cstdint>

#include "engine/stats/estimate.h"

namespace manyrun {

enum class Feasibility : uint8_t { kUntested, kFeasible, kUndecided, kInfeasible };

// Whether Lai's sequential t test (1976) rejects a mean of 0. Its mixture likelihood ratio passes
// 1 / risk with probability at most `risk`, however often it is looked at.
bool PassesSequentialTest(double mean, double variance, int64_t observations, double risk);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_FEASIBILITY_H_
