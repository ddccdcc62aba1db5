// Which figures a summary leads with. It is decided here, so that every client shows the same.

#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_LEADING_METRICS_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_LEADING_METRICS_H_

#include "engine/replication/outcome.h"
#include "engine/stats/estimate.h"

namespace manyrun {

// Whether the metric is among the few of its object that people look at first. `compares` says
// whether the experiment has several scenarios.
bool IsLeadingMetric(const MetricInfo& metric, const Estimate& estimate, bool compares);

// Whether the metric counts customers that the other metrics leave out or count only in part: those
// that timed out, were preempted or did not finish.
bool CountsUnserved(const MetricInfo& metric);

// Whether the mean of all observations differs noticeably from the mean of the replications' means.
bool DiffersMaterially(const Estimate& pooled, const Estimate& metric);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_LEADING_METRICS_H_
