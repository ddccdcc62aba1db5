// The order in which the table and the report show metrics, and the scenarios of a selection.

#ifndef MANYRUN_CLIENT_FORMAT_RANKING_H_
#define MANYRUN_CLIENT_FORMAT_RANKING_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// A metric of any scenario, and how a summary treats it.
struct RankedMetric {
  // Indices of a Family, and within it.
  struct Place {
    size_t family;
    size_t column;
    size_t row;
  };

  bool leads() const {
    return prominence == v1::MetricSummary::NAMED || prominence == v1::MetricSummary::LEADING;
  }
  // Lower ranks come first: the spec's `leading_metrics` (below -1), other metrics that it names
  // (-1), then the model's own, then those of its objects, then those of its processes.
  int rank() const { return prominence == v1::MetricSummary::NAMED ? -1 - lead : first->source(); }

  const v1::MetricSummary* first;            // As the first scenario that has it reports it.
  v1::MetricSummary::Prominence prominence;  // Its highest prominence in any scenario.
  std::optional<Place> place;                // Set by GroupFamilies.
  int lead = 0;  // Its place from the end of `leading_metrics`, counting from 1, or else 0.
};

// Sorts the metrics by rank, with each pooled figure after the metric that it pools. The result
// points into `scenarios`.
std::vector<RankedMetric> RankMetrics(std::span<const v1::ScenarioResult* const> scenarios,
                                      const v1::ExperimentSpec& spec);

// The scenarios of a selection: the winner, the contenders, and then those that were dropped or a
// search's start. Each group goes by its means, best first. Points into the result.
struct RankedScenario {
  const v1::ScenarioResult* scenario;
  const v1::MetricSummary* objective;     // Null if it has been left out of the result.
  const v1::Selection::Dropped* dropped;  // Null unless the selection dropped it.
};
std::vector<RankedScenario> RankScenarios(const v1::Result& result);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_RANKING_H_
