// Which of a result's scenarios and metrics a table shows, and how it shows one figure.

#ifndef MANYRUN_CLIENT_TERMINAL_TABLE_VIEW_H_
#define MANYRUN_CLIENT_TERMINAL_TABLE_VIEW_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "client/format/families.h"
#include "client/terminal/grid.h"
#include "client/terminal/result_table.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// Points into the result, which must outlive it, and must have a scenario.
struct TableView {
  struct Scenario {
    // Null if this scenario has no such metric.
    const v1::MetricSummary* Find(std::string_view metric) const;

    const v1::ScenarioResult* result;
    std::string name;  // Printable.
    bool follows_gap;  // Scenarios just before it are left out.
    std::unordered_map<std::string_view, const v1::MetricSummary*> metrics;
  };

  TableView(const v1::Result& result, const TableOptions& options);

  // In the result's order, starting with its first.
  std::vector<Scenario> scenarios;
  // Most important first. Each points into the first scenario that has that metric.
  std::vector<const v1::MetricSummary*> metrics;
  size_t metric_count = 0;  // Including the metrics that are left out.
  // Those that have tables of their own. Their metrics are in neither `metrics` nor its count.
  std::vector<Family> families;
};

// "33.2 ± 1.4". `metric` may be null.
GridCell EstimateCell(const v1::MetricSummary* metric);
// "▲ +18.8 ± 2.2" if the difference from the first scenario is significant. Otherwise it is
// unmarked and faint.
GridCell DifferenceCell(const v1::MetricSummary* metric);

// Whether a blank line should separate two neighbouring rows of metrics.
bool StartsGroup(const v1::MetricSummary& previous, const v1::MetricSummary& metric);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_TABLE_VIEW_H_
