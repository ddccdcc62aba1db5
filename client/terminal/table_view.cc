#include "client/terminal/table_view.h"

#include <algorithm>
#include <set>
#include <utility>

#include "client/format/estimate_text.h"
#include "client/format/ranking.h"
#include "client/text/display_text.h"

namespace manyrun::client {
namespace {

using Metric = v1::MetricSummary;

constexpr int kMaxScenarios = 30;
constexpr int kFirstScenarios = 12;  // How many to keep when there are over kMaxScenarios.
constexpr size_t kExtremeScenarios = 4;
constexpr size_t kMaxMetrics = 40;
constexpr size_t kListedRows = 8;  // Of a family that has no table of its own.

// Keeps up to kMaxMetrics leading metrics. Each rank gets an equal share, so that a long list of
// objects cannot crowd out the rest.
void KeepHeadlines(std::vector<RankedMetric>& metrics) {
  if (std::ranges::any_of(metrics, &RankedMetric::leads)) {
    std::erase_if(metrics, [](const RankedMetric& metric) { return !metric.leads(); });
  }
  std::unordered_map<int, size_t> counts;
  for (const RankedMetric& metric : metrics) ++counts[metric.rank()];
  const auto total_with = [&](size_t share) {
    size_t total = 0;
    for (const auto& [rank, count] : counts) total += std::min(count, share);
    return total;
  };
  size_t share = kMaxMetrics;
  while (share > 1 && total_with(share) > kMaxMetrics) --share;
  counts.clear();
  std::erase_if(metrics,
                [&](const RankedMetric& metric) { return ++counts[metric.rank()] > share; });
}

// The first few, the winner, and those with the least and most of the leading metric.
std::set<int> ChooseScenarios(const v1::Result& result, bool all) {
  std::set<int> chosen;
  const int count = result.scenarios_size();
  const bool fits = all || count <= kMaxScenarios;
  for (int i = 0; i < (fits ? count : kFirstScenarios); ++i) chosen.insert(chosen.end(), i);
  const v1::ScenarioResult* const first = &result.scenarios(0);
  if (fits || first->metrics().empty()) return chosen;

  std::vector<RankedMetric> metrics = RankMetrics({&first, 1}, result.provenance().spec());
  KeepHeadlines(metrics);
  std::vector<std::pair<double, int>> means;
  for (int i = 0; i < count; ++i) {
    const v1::ScenarioResult& scenario = result.scenarios(i);
    if (scenario.name() == result.selection().winner()) chosen.insert(i);
    const auto lead =
        std::ranges::find(scenario.metrics(), metrics.front().first->name(), &Metric::name);
    if (lead != scenario.metrics().end() && lead->has_mean()) means.emplace_back(lead->mean(), i);
  }
  std::ranges::sort(means);
  for (size_t i = 0; i < std::min(kExtremeScenarios, means.size()); ++i) {
    chosen.insert({means[i].second, means[means.size() - 1 - i].second});
  }
  return chosen;
}

bool IsNamed(const RankedMetric& metric) { return metric.prominence == Metric::NAMED; }

bool IsDeepInFamily(const RankedMetric& metric) {
  return metric.place && metric.place->row >= kListedRows && !IsNamed(metric);
}

bool IsUserDefined(const Metric& metric) { return metric.source() <= v1::METRIC_SOURCE_COUNTER; }

}  // namespace

const Metric* TableView::Scenario::Find(std::string_view metric) const {
  const auto entry = metrics.find(metric);
  return entry == metrics.end() ? nullptr : entry->second;
}

TableView::TableView(const v1::Result& result, const TableOptions& options) {
  std::vector<const v1::ScenarioResult*> shown;
  int next = 0;
  for (const int index : ChooseScenarios(result, options.all_scenarios)) {
    const v1::ScenarioResult& scenario = result.scenarios(index);
    scenarios.push_back({&scenario, Printable(scenario.name()), index != next});
    next = index + 1;
    shown.push_back(&scenario);
    for (const Metric& metric : scenario.metrics()) {
      scenarios.back().metrics.emplace(metric.name(), &metric);
    }
  }
  std::vector<RankedMetric> ranked = RankMetrics(shown, result.provenance().spec());
  std::vector<Family> found = GroupFamilies(ranked, shown);
  // A comparison needs its columns for scenarios, and --spread draws metric by metric, so those
  // list a family among the other metrics.
  if (scenarios.size() == 1 && !options.spread) {
    families = std::move(found);
    std::erase_if(ranked,
                  [](const RankedMetric& metric) { return metric.place && !IsNamed(metric); });
  }
  metric_count = ranked.size();
  if (!options.all_metrics) {
    const bool has_abridged_family = std::erase_if(ranked, IsDeepInFamily) > 0;
    for (RankedMetric& metric : ranked) {
      // --spread needs the per-replication quantile, since the pooled one that replaces it has no
      // spread.
      const bool is_replaced = metric.prominence == Metric::REDUNDANT && !metric.first->pooled();
      if (is_replaced && options.spread) metric.prominence = Metric::LEADING;
    }
    std::erase_if(ranked,
                  [](const auto& metric) { return metric.prominence == Metric::REDUNDANT; });
    if (scenarios.size() > 1 || ranked.size() > kMaxMetrics || has_abridged_family) {
      KeepHeadlines(ranked);
    } else {
      metric_count = ranked.size();  // Redundant metrics do not count as left out.
    }
  }
  for (const RankedMetric& metric : ranked) metrics.push_back(metric.first);
}

GridCell EstimateCell(const Metric* metric) {
  if (metric == nullptr) return {"–", "", Style::kFaint};
  if (!metric->has_mean()) return {"unde", "fined", Style::kFaint};
  const auto [mean, margin] = EstimateText(*metric);
  return {mean, margin};
}

GridCell DifferenceCell(const Metric* metric) {
  if (metric == nullptr || !metric->difference().has_mean()) return {"–", "", Style::kFaint};
  const v1::Difference& difference = metric->difference();
  const auto [mean, margin] = EstimateText(difference);
  if (!IsSignificant(difference)) return {mean, margin, Style::kFaint};
  return difference.mean() > 0 ? GridCell{"▲ " + mean, margin, Style::kHigher}
                               : GridCell{"▼ " + mean, margin, Style::kLower};
}

bool StartsGroup(const Metric& previous, const Metric& metric) {
  return previous.source() != metric.source() &&
         !(IsUserDefined(previous) && IsUserDefined(metric));
}

}  // namespace manyrun::client
