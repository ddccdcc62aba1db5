#ifndef MANYRUN_ENGINE_STATS_ESTIMATE_H_
#define MANYRUN_ENGINE_STATS_ESTIMATE_H_

#include <cstdint>
#include <limits>

namespace manyrun {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// No sequential rule decides anything on fewer independent observations than this...
inline constexpr int64_t kFewestObservations = 20;
// ...nor on fewer than this while they are all equal, since a rare event may be yet to come.
inline constexpr int64_t kFewestEqualObservations = 1000;

// What the replications say about one quantity. A figure that needs more of them is NaN.
struct Estimate {
  int64_t degrees_of_freedom() const { return (groups > 0 ? groups : observations) - 1; }

  int64_t n = 0;  // The replications in which it was defined.
  double mean = kUndefined;
  double sd = kUndefined;          // Of one replication, over n - 1.
  double half_width = kUndefined;  // Of the confidence interval around the mean.
  double min = kUndefined;
  double max = kUndefined;
  // Of the independent observations behind the interval: replications, or antithetic pairs.
  int64_t observations = 0;
  double standard_error = kUndefined;
  double skewness = 0;
  // If not 0, the observations were pooled into this many groups, whose spread gave the error.
  int64_t groups = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_ESTIMATE_H_
