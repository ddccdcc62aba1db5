#include "engine/fit/charts.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace manyrun::fit {
namespace {

constexpr size_t kChartedFits = 3;
constexpr size_t kChartedQuantiles = 200;

// With a grid, each bin has the same number of its steps, and each edge is between two.
std::vector<double> HistogramEdges(const Sample& sample) {
  const double reach = 2 * (sample.Quantile(0.9) - sample.Quantile(0.1));
  const double low = std::max(sample.min(), sample.Quantile(0.01) - reach / 2);
  const double high = std::min(sample.max(), sample.Quantile(0.9) + reach);
  const double grid = sample.grid;
  const double bins = std::clamp(std::ceil(std::sqrt(sample.size)), 5.0, 50.0);
  double width = high > low ? (high - low) / bins : std::max(std::abs(low), 1.0);
  if (grid > 0) width = high > low ? std::ceil(width / grid) * grid : grid;
  std::vector<double> edges = {grid > 0 ? std::round(low / grid) * grid - grid / 2 : low};
  for (int i = 1; i <= bins + 1 && edges.back() <= high; ++i) edges.push_back(edges[0] + i * width);
  return edges;
}

// The least value that may be recorded with this chance of it or less, found by bisection.
double ModelQuantile(const ObservationModel& model, double chance, const Sample& sample) {
  const double grid = sample.grid;
  const auto on_grid = [&](double x) { return grid > 0 ? std::floor(x / grid) * grid : x; };
  const double range = sample.max() - sample.min();
  double low = sample.min() - 10 * range;
  double high = sample.max() + 100 * range;
  for (int i = 0; i < 60; ++i) {
    const double middle = (low + high) / 2;
    (model.ChanceUpTo(on_grid(middle)) < chance ? low : high) = middle;
  }
  return on_grid(high);
}

}  // namespace

void AddCharts(const Sample& sample, std::span<Ranked> ranking, ValueFit& result) {
  ranking = ranking.first(std::min(ranking.size(), kChartedFits));
  const std::vector<double>& edges = result.bin_edges = HistogramEdges(sample);
  for (size_t i = 1; i < edges.size(); ++i) {
    result.bin_shares.push_back((sample.CountBelow(edges[i]) - sample.CountBelow(edges[i - 1])) /
                                sample.size);
    for (Ranked& ranked : ranking) {
      const auto below = [&](double edge) {
        const double x = edge + sample.grid / 2;
        return ranked.model.ChanceBelow(std::abs(x) < sample.grid / 2 ? 0 : x);
      };
      ranked.fitted.bin_shares.push_back(below(edges[i]) - below(edges[i - 1]));
    }
  }
  const size_t count = std::min(sample.sorted.size(), kChartedQuantiles);
  for (size_t i = 0; i < count; ++i) {
    const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    result.quantiles.push_back(sample.Quantile(share));
    for (Ranked& ranked : ranking)
      ranked.fitted.quantiles.push_back(ModelQuantile(ranked.model, share, sample));
  }
}

}  // namespace manyrun::fit
