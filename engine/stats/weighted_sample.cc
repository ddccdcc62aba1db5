#include "engine/stats/weighted_sample.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace manyrun {
namespace {

constexpr size_t kLargestUnthinned = 128;
constexpr double kStrataPerRootOfWeight = 4;

// The indices of the values, nearly in ascending order: a stable counting sort by the logarithm of
// the distance from the least. A full sort would cost more than the simulation that made them, and
// disorder within a bin only adds a little noise.
std::vector<uint32_t> RoughOrder(const WeightedSample& sample) {
  constexpr int kOctaves = 10;
  constexpr int kBitsPerOctave = 6;
  constexpr size_t kBins = (kOctaves + 1) << kBitsPerOctave;

  double low = sample[0].value;
  double high = low;
  for (const WeightedValue& x : sample) {
    low = std::min(low, x.value);
    high = std::max(high, x.value);
  }
  const double margin = (high - low) / (1 << kOctaves);
  const bool is_spread = std::isnormal(margin);
  const auto bin_of = [&](double value) -> size_t {
    if (!is_spread) return 0;
    return (std::bit_cast<uint64_t>(value - low + margin) - std::bit_cast<uint64_t>(margin)) >>
           (52 - kBitsPerOctave);
  };

  std::array<uint32_t, kBins> starts = {};
  for (const WeightedValue& x : sample) ++starts[bin_of(x.value)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
  std::vector<uint32_t> order(sample.size());
  for (size_t i = 0; i < sample.size(); ++i) order[starts[bin_of(sample[i].value)]++] = i;
  return order;
}

}  // namespace

int64_t TotalWeight(const WeightedSample& sample) {
  int64_t total = 0;
  for (const WeightedValue& x : sample) total += x.weight;
  return total;
}

WeightedSample Thin(const WeightedSample& sample, double offset) {
  if (sample.size() <= kLargestUnthinned) return sample;
  const int64_t total = TotalWeight(sample);
  const auto strata = static_cast<size_t>(kStrataPerRootOfWeight * std::sqrt(total));
  if (sample.size() <= strata) return sample;

  const std::vector<uint32_t> order = RoughOrder(sample);
  auto next = order.begin();
  int64_t weight_before_next = 0;
  WeightedSample thinned;
  thinned.reserve(strata);
  int64_t begin = 0;
  for (size_t stratum = 1; stratum <= strata; ++stratum) {
    // The width of a stratum at the share p is then in proportion to sqrt(p (1 - p)), roughly, as
    // is the sampling error of that share.
    const double u = static_cast<double>(stratum) / static_cast<double>(strata);
    const auto end = static_cast<int64_t>(u * u * (3 - 2 * u) * static_cast<double>(total));
    if (end <= begin) continue;
    const int64_t rank = begin + static_cast<int64_t>(offset * static_cast<double>(end - begin));
    while (weight_before_next + sample[*next].weight <= rank) {
      weight_before_next += sample[*next++].weight;
    }
    const double value = sample[*next].value;
    if (thinned.empty() || thinned.back().value != value) thinned.push_back({value, 0});
    thinned.back().weight += end - begin;
    begin = end;
  }
  return thinned;
}

}  // namespace manyrun
