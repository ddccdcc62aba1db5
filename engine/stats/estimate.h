// The estimate of a mean, with what is needed to build and judge its confidence interval.

#ifndef MANYRUN_ENGINE_STATS_ESTIMATE_H_
#define MANYRUN_ENGINE_STATS_ESTIMATE_H_

#include <cstdint>
#include <limits>

namespace manyrun {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// No sequential rule decides anything on fewer independent observations than kFewestObservations.
// While they are all equal it needs kFewestEqualObservations, since a rare event may be yet to
// come.
inline constexpr int64_t kFewestObservations = 20;
// ...nor on fewer than this while they are all equal, since a rare event may be yet to come.
inline constexpr int64_t kFewestEqualObservations = 1000;

// Statistics of one quantity across replications. A field is NaN if there are too few for it.
struct Estimate {
  int64_t degrees_of_freedom() const { return (groups > 0 ? groups : observations) - 1; }

  int64_t n = 0;  // The replications in which it was defined.
  double mean = kUndefined;
  double sd = kUndefined;          // The sample standard deviation, with divisor n - 1.
  double half_width = kUndefined;  // Of the confidence interval around the mean.
  double min = kUndefined;
  double max = kUndefined;
  // The number of independent observations (replications, or antithetic pairs) behind the interval,
  // and the standard error and skewness that they give.
  int64_t observations = 0;
  double standard_error = kUndefined;
  double skewness = 0;
  // If not 0, the standard error comes from a jackknife over this many groups of observations.
  int64_t groups = 0;
  // Set if control variates have adjusted `mean` and `standard_error`: what they were before.
  double raw_mean = kUndefined;
  double raw_standard_error = kUndefined;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_ESTIMATE_H_
