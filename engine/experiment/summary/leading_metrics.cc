#include "engine/experiment/summary/leading_metrics.h"

#include <cmath>
#include <string_view>

namespace manyrun {

bool IsLeadingMetric(const MetricInfo& metric, const Estimate& estimate, bool compares) {
  if (CountsUnserved(metric)) return estimate.max > 0;
  const std::string_view statistic = metric.statistic();
  switch (metric.source) {
    case MetricSource::kTally:
      return statistic == ".mean" || metric.is_quantile() || (statistic == ".count" && !compares);
    case MetricSource::kLevel:
    case MetricSource::kContainer:
    case MetricSource::kStore:
      return statistic == ".mean" || (statistic == ".wait.mean" && estimate.n > 0);
    case MetricSource::kResource:
      return statistic == ".utilization" || statistic == ".wait.mean" || statistic == ".queue.mean";
    case MetricSource::kProcess:
      return (statistic == ".time.mean" && estimate.n > 0) ||
             (statistic == ".finished" && estimate.max > 0);
    default:
      return true;
  }
}

bool CountsUnserved(const MetricInfo& metric) {
  const std::string_view statistic = metric.statistic();
  if (metric.source == MetricSource::kProcess) return statistic == ".unfinished" && !metric.endless;
  return metric.source == MetricSource::kResource &&
         (statistic == ".timed_out" || statistic == ".preempted");
}

bool DiffersMaterially(const Estimate& pooled, const Estimate& metric) {
  constexpr double kMaterialShare = 0.05;
  const double gap = std::abs(pooled.mean - metric.mean);
  // Both come from the same replications, so their gap is known more precisely than either of them.
  return gap > kMaterialShare * std::abs(metric.mean) && !(gap < metric.half_width / 2);
}

}  // namespace manyrun
