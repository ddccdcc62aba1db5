// The stopping rule of `precision`: sampling ends when an interval is narrow enough, and has enough
// observations to be reliable. docs/statistics.md gives the reasons.

#ifndef MANYRUN_ENGINE_STATS_PRECISION_H_
#define MANYRUN_ENGINE_STATS_PRECISION_H_

#include "engine/stats/estimate.h"
#include "engine/stats/student_t.h"

namespace manyrun {

// Not thread-safe.
class PrecisionRule {
 public:
  // The half-width to reach is `absolute` plus `relative` times the size of the mean.
  PrecisionRule(double relative, double absolute, double confidence);

  double Target(const Estimate& estimate) const;

  // Whether the half-width is within the target, and there are enough observations to rely on it.
  bool IsMet(const Estimate& estimate);

  // An estimate of the total number of observations at which IsMet will hold. May be infinite.
  double ExpectedObservations(const Estimate& estimate) const;

 private:
  double relative_;
  double absolute_;
  StudentT t_;
  double z_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_PRECISION_H_
