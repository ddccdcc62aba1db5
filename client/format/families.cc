#include "client/format/families.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "client/text/names.h"

namespace manyrun::client {
namespace {

// A family gets a table if it has many rows, or several and more metrics than a screen holds.
constexpr size_t kManyRows = 8;
constexpr size_t kSeveralRows = 4;
constexpr size_t kScreenOfMetrics = 40;
// A column must be filled in one row of this many, so that no table is mostly blank.
constexpr size_t kMaxRowsPerCell = 8;

// A metric whose name has a key, split after the last one.
struct Member {
  RankedMetric* metric;
  std::string_view row;
  std::string_view suffix;
};

// The members of each shape, in the order of the shapes' first metrics.
std::vector<std::pair<std::string, std::vector<Member>>> SplitByShape(
    std::vector<RankedMetric>& metrics) {
  std::vector<std::pair<std::string, std::vector<Member>>> shapes;
  std::unordered_map<std::string, size_t> indices;
  for (RankedMetric& metric : metrics) {
    const std::string_view name = metric.first->name();
    std::string shape;
    size_t row_end = 0;
    for (size_t i = 0; i < name.size(); ++i) {
      const size_t close = EndOfKey(name, i);
      if (close == i) continue;
      shape.append(name.substr(row_end, i - row_end)).append("[*]");
      i = close;
      row_end = close + 1;
    }
    if (shape.empty()) continue;
    const auto [index, is_new] = indices.try_emplace(shape, shapes.size());
    if (is_new) shapes.emplace_back(shape, std::vector<Member>());
    shapes[index->second].second.push_back(
        {&metric, name.substr(0, row_end), name.substr(row_end)});
  }
  return shapes;
}

// Each row once, in order.
std::vector<std::string> RowsOf(std::span<const Member> members) {
  std::vector<std::string> rows;
  std::unordered_set<std::string_view> seen;
  for (const Member& member : members) {
    if (seen.insert(member.row).second) rows.emplace_back(member.row);
  }
  return rows;
}

void DropRareColumns(std::vector<Member>& members) {
  const size_t rows = RowsOf(members).size();
  std::unordered_map<std::string_view, size_t> counts;
  for (const Member& member : members) ++counts[member.suffix];
  std::erase_if(members, [&](const Member& member) {
    const size_t count = counts[member.suffix];
    return count < 2 || count * kMaxRowsPerCell < rows;
  });
}

std::vector<Family::Column> ColumnsOfMembers(std::span<const Member> members) {
  std::vector<Family::Column> columns;
  std::unordered_map<std::string_view, size_t> indices;
  for (const Member& member : members) {
    const auto [index, is_new] = indices.try_emplace(member.suffix, columns.size());
    if (is_new) columns.push_back({std::string(member.suffix)});
    columns[index->second].leads |= member.metric->leads();
  }
  std::ranges::stable_partition(columns, &Family::Column::leads);
  const auto load = std::ranges::find_if(columns, [](const Family::Column& column) {
    return column.suffix.ends_with(".utilization");
  });
  if (load != columns.end()) std::rotate(columns.begin(), load, load + 1);
  columns.front().leads = true;
  return columns;
}

void SortBusiestFirst(std::vector<Family>& families,
                      std::span<const v1::ScenarioResult* const> scenarios) {
  std::unordered_map<std::string, double> highest;
  for (const Family& family : families) {
    for (const std::string& row : family.rows) {
      highest[row + family.columns.front().suffix] = -std::numeric_limits<double>::infinity();
    }
  }
  for (const v1::ScenarioResult* scenario : scenarios) {
    for (const v1::MetricSummary& metric : scenario->metrics()) {
      const auto entry = metric.has_mean() ? highest.find(metric.name()) : highest.end();
      if (entry != highest.end()) entry->second = std::max(entry->second, metric.mean());
    }
  }
  for (Family& family : families) {
    std::ranges::stable_sort(family.rows, std::greater(), [&](const std::string& row) {
      return highest.at(row + family.columns.front().suffix);
    });
  }
}

void SetPlaces(const Family& family, size_t index, std::span<const Member> members) {
  std::unordered_map<std::string_view, size_t> rows;
  std::unordered_map<std::string_view, size_t> columns;
  for (const std::string& row : family.rows) rows.emplace(row, rows.size());
  for (const Family::Column& column : family.columns)
    columns.emplace(column.suffix, columns.size());
  for (const Member& member : members) {
    member.metric->place = {index, columns.at(member.suffix), rows.at(member.row)};
  }
}

// In each rank the families come last, so that they cannot crowd single objects out of a summary.
void BringTogether(std::vector<RankedMetric>& metrics) {
  std::vector<std::tuple<int, size_t, size_t, size_t, size_t>> order;
  for (size_t i = 0; i < metrics.size(); ++i) {
    if (const std::optional<RankedMetric::Place>& place = metrics[i].place) {
      order.emplace_back(metrics[i].rank(), 1 + place->family, place->column, place->row, i);
    } else {
      order.emplace_back(metrics[i].rank(), 0, 0, 0, i);
    }
  }
  std::ranges::sort(order);
  std::vector<RankedMetric> sorted;
  for (const auto& [rank, family, column, row, i] : order) sorted.push_back(metrics[i]);
  metrics = std::move(sorted);
}

}  // namespace

std::string Family::Column::Title() const {
  return suffix.empty() ? "mean" : suffix.substr(suffix.starts_with('.') ? 1 : 0);
}

std::vector<Family> GroupFamilies(std::vector<RankedMetric>& metrics,
                                  std::span<const v1::ScenarioResult* const> scenarios) {
  std::vector<Family> families;
  std::vector<std::vector<Member>> members_by_family;
  for (auto& [shape, members] : SplitByShape(metrics)) {
    DropRareColumns(members);
    std::vector<std::string> rows = RowsOf(members);
    if (rows.size() < (members.size() > kScreenOfMetrics ? kSeveralRows : kManyRows)) continue;
    families.push_back({shape, std::move(rows), ColumnsOfMembers(members)});
    members_by_family.push_back(std::move(members));
  }
  if (families.empty()) return families;
  SortBusiestFirst(families, scenarios);
  for (size_t i = 0; i < families.size(); ++i) SetPlaces(families[i], i, members_by_family[i]);
  BringTogether(metrics);
  return families;
}

}  // namespace manyrun::client
