// When an interval is tight enough to stop. docs/statistics.md gives the reasons.

#ifndef MANYRUN_ENGINE_STATS_PRECISION_H_
#define MANYRUN_ENGINE_STATS_PRECISION_H_

#include "engine/stats/estimate.h"
#include "engine/stats/student_t.h"

namespace manyrun {

// Decides whether to stop sampling. Not thread-safe.
class PrecisionRule {
 public:
  // The half-width to reach is `absolute` plus `relative` times the size of the mean.
  PrecisionRule(double relative, double absolute, double confidence);

  double Target(const Estimate& estimate) const;

  // Whether the interval is tight enough, and has observations enough to be believed.
  bool IsMet(const Estimate& estimate);

  // About how many observations that will take, in all. May be infinite.
  double ExpectedObservations(const Estimate& estimate) const;

 private:
  double relative_;
  double absolute_;
  StudentT t_;
  double z_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_PRECISION_H_
