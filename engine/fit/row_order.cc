#include "engine/fit/row_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace manyrun::fit {
namespace {

constexpr size_t kFewestInOrder = 12;
constexpr double kLeastCorrelation = 0.05;
constexpr double kStandardErrors = 3.3;  // A false alarm in 1,000 samples.

// Less their mean. Ranks keep a long tail from deciding a correlation.
std::vector<double> CentredRanks(std::span<const double> values) {
  std::vector<std::pair<double, size_t>> order;
  order.reserve(values.size());
  for (const double value : values) order.emplace_back(value, order.size());
  std::ranges::sort(order);
  std::vector<double> ranks(values.size());
  for (size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && order[end].first == order[first].first) ++end;
    const double rank = (static_cast<double>(first + end) - static_cast<double>(order.size())) / 2;
    for (size_t i = first; i < end; ++i) ranks[order[i].second] = rank;
  }
  return ranks;
}

double DotProduct(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double MeanOfRows(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

void NoteRowOrder(std::span<const double> values, std::vector<Note>& notes) {
  if (values.size() < kFewestInOrder) return;
  if (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater())) {
    notes.push_back({"sorted",
                     "The rows are in order of size, so they cannot show whether the "
                     "values change over time or depend on each other."});
    return;
  }
  const auto size = static_cast<double>(values.size());
  std::vector<double> ranks = CentredRanks(values);
  std::vector<double> places(values.size());
  std::iota(places.begin(), places.end(), (1 - size) / 2);
  const double slope = DotProduct(ranks, places) / DotProduct(places, places);
  const double trend = slope * std::sqrt(DotProduct(places, places) / DotProduct(ranks, ranks));
  // Each of the two would pass for the other, so each is measured apart from it.
  for (size_t i = 0; i < ranks.size(); ++i) ranks[i] -= slope * places[i];
  const double lag = DotProduct(std::span(ranks).subspan(1), ranks) / DotProduct(ranks, ranks);
  const double error = kStandardErrors / std::sqrt(size);
  const double inflation = lag > 0 ? std::sqrt((1 + lag) / (1 - lag)) : 1;
  if (std::abs(trend) >
      std::max(kLeastCorrelation, error * inflation * std::sqrt(1 - trend * trend))) {
    const size_t quarter = values.size() / 4;
    notes.push_back(
        {"trend", fmt::format("There is a trend: the first quarter of the values have a mean of "
                              "{}, and the last quarter {}. Fit only the rows that are like the "
                              "time that you model.",
                              NumberWords(MeanOfRows(values.first(quarter))),
                              NumberWords(MeanOfRows(values.last(quarter))))});
  }
  if (std::abs(lag + 2 / size) > std::max(kLeastCorrelation, error)) {
    notes.push_back(
        {"dependence",
         fmt::format("Each value depends on the one before: their correlation is {:.2f}. A model's "
                     "draws are independent, so it may {} queues.",
                     lag, lag > 0 ? "understate" : "overstate")});
  }
}

}  // namespace manyrun::fit
