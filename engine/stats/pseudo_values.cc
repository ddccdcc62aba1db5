#include "engine/stats/pseudo_values.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "engine/stats/estimate.h"

namespace manyrun {

std::vector<double> PseudoValuesOfMean(std::span<const double> means,
                                       std::span<const double> counts) {
  const auto is_observed = [&](size_t i) { return counts[i] > 0 && !std::isnan(means[i]); };
  double total = 0;
  double count = 0;
  for (size_t i = 0; i < means.size(); ++i) {
    if (!is_observed(i)) continue;
    total += means[i] * counts[i];
    count += counts[i];
  }
  const double pooled = count > 0 ? total / count : kUndefined;
  std::vector<double> values(means.size(), pooled);
  for (size_t i = 0; i < means.size(); ++i) {
    if (is_observed(i)) values[i] += (means[i] - pooled) * counts[i] * means.size() / count;
  }
  return values;
}

// Woodruff's method: a replication moves the share below the quantile, and the slope of the
// quantile function turns that into a move of the quantile.
std::vector<double> PseudoValuesOfQuantile(std::span<const WeightedSample> samples, double share) {
  WeightedSample all;
  for (const WeightedSample& sample : samples) all.insert(all.end(), sample.begin(), sample.end());
  std::vector<double> values(samples.size(), kUndefined);
  if (all.empty()) return values;
  std::ranges::sort(all, {}, &WeightedValue::value);
  const auto total = static_cast<double>(TotalWeight(all));
  const auto quantile_at = [&](double wanted) {
    double below = 0;
    for (const auto [value, weight] : all) {
      if ((below += weight) >= wanted * total) return value;
    }
    return all.back().value;
  };
  const double quantile = quantile_at(share);
  const double reach = std::min(share, 1 - share) / 2;
  const double slope = (quantile_at(share + reach) - quantile_at(share - reach)) / (2 * reach);

  for (size_t i = 0; i < samples.size(); ++i) {
    values[i] = 0;
    for (const auto [value, weight] : samples[i])
      values[i] += weight * (value <= quantile ? share - 1 : share);
  }
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value = quantile + slope * (value * values.size() - sum) / total;
  return values;
}

}  // namespace manyrun
