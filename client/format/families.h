// Finds many objects of one shape, such as `wards[*]`, to show as a table with a row for each.

#ifndef MANYRUN_CLIENT_FORMAT_FAMILIES_H_
#define MANYRUN_CLIENT_FORMAT_FAMILIES_H_

#include <span>
#include <string>
#include <vector>

#include "client/format/ranking.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// A metric's name is its row's followed by its column's suffix. A row may lack a column.
struct Family {
  struct Column {
    std::string Title() const;  // "beds.utilization", or "mean" if there is no suffix.

    std::string suffix;  // ".beds.utilization"
    bool leads = false;  // Whether a short summary shows it. The first always does.
  };

  std::string shape;  // "wards[*]"
  // "wards[North]". Busiest first: by the first column, at its highest in any scenario.
  std::vector<std::string> rows;
  std::vector<Column> columns;  // A utilisation comes first, if there is one.
};

// Finds the families that are large enough for a table, and sets their metrics' `place`. Within
// each rank it then brings a family's metrics together, column by column, busiest first.
std::vector<Family> GroupFamilies(std::vector<RankedMetric>& metrics,
                                  std::span<const v1::ScenarioResult* const> scenarios);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_FAMILIES_H_
