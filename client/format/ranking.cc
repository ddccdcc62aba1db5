#include "client/format/ranking.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace manyrun::client {
namespace {

using Metric = v1::MetricSummary;

int Precedence(Metric::Prominence prominence) {
  constexpr std::array kOrder = {Metric::NAMED, Metric::LEADING, Metric::PROMINENCE_UNSPECIFIED};
  return std::ranges::find(kOrder, prominence) - kOrder.begin();
}

// "took.p99" for "took.pooled.p99".
std::string NameOfPooled(const Metric& pooled) {
  constexpr std::string_view kMark = ".pooled";
  std::string name = pooled.name();
  const size_t mark = name.rfind(kMark);
  return mark == std::string::npos ? name : name.erase(mark, kMark.size());
}

}  // namespace

std::vector<RankedMetric> RankMetrics(std::span<const v1::ScenarioResult* const> scenarios,
                                      const v1::ExperimentSpec& spec) {
  std::vector<RankedMetric> ranked;
  std::unordered_map<std::string_view, size_t> places;
  for (const v1::ScenarioResult* scenario : scenarios) {
    for (const Metric& metric : scenario->metrics()) {
      const auto [place, is_new] = places.try_emplace(metric.name(), ranked.size());
      if (is_new) ranked.push_back({&metric, metric.prominence()});
      Metric::Prominence& prominence = ranked[place->second].prominence;
      prominence = std::ranges::min(prominence, metric.prominence(), {}, Precedence);
    }
  }
  for (int i = 0; i < spec.leading_metrics_size(); ++i) {
    const auto place = places.find(spec.leading_metrics(i));
    if (place == places.end()) continue;
    ranked[place->second].prominence = Metric::NAMED;
    ranked[place->second].lead = spec.leading_metrics_size() - i;
  }
  std::vector<std::tuple<int, size_t, size_t>> order;
  for (size_t i = 0; i < ranked.size(); ++i) {
    const auto pooled =
        ranked[i].first->pooled() ? places.find(NameOfPooled(*ranked[i].first)) : places.end();
    order.emplace_back(ranked[i].rank(), pooled != places.end() ? pooled->second : i, i);
  }
  std::ranges::sort(order);
  std::vector<RankedMetric> sorted;
  for (const auto& [rank, neighbour, place] : order) sorted.push_back(ranked[place]);
  return sorted;
}

std::vector<RankedScenario> RankScenarios(const v1::Result& result) {
  const v1::Selection& selection = result.selection();
  std::unordered_map<std::string_view, const v1::Selection::Dropped*> drops;
  for (const v1::Selection::Dropped& drop : selection.dropped()) drops[drop.scenario()] = &drop;
  std::vector<RankedScenario> placings;
  for (const v1::ScenarioResult& scenario : result.scenarios()) {
    const auto objective = std::ranges::find(scenario.metrics(), selection.metric(), &Metric::name);
    placings.push_back({&scenario, objective != scenario.metrics().end() ? &*objective : nullptr,
                        drops[scenario.name()]});
  }
  // If the objective is missing, the scenarios that were dropped latest come first.
  std::ranges::stable_sort(placings, {}, [&](const RankedScenario& placing) {
    const double mean = placing.objective != nullptr ? placing.objective->mean() : 0;
    const bool is_start = result.has_search() && placing.scenario == &result.scenarios(0);
    return std::tuple(placing.scenario->name() != selection.winner(),
                      placing.dropped != nullptr || is_start, selection.maximize() ? -mean : mean,
                      -int64_t{placing.scenario->replications()});
  });
  return placings;
}

}  // namespace manyrun::client
