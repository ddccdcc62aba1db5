#include "engine/stats/jackknife.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "engine/stats/moments.h"

namespace manyrun {
namespace {

SkewMoments MomentsOf(const std::vector<double>& influences) {
  SkewMoments moments;
  for (const double influence : influences) {
    if (!std::isnan(influence)) moments.Add(influence);
  }
  return moments;
}

double StandardErrorOf(const SkewMoments& influences) {
  const auto count = static_cast<double>(influences.count());
  return influences.sd() * (count - 1) / std::sqrt(count);
}

}  // namespace

void Jackknife::AddRatioGroup(double total, double count, double all_counts) {
  if (count == 0) return influences.push_back(kUndefined);
  influences.push_back(count == all_counts ? 0 : (total - value * count) / (all_counts - count));
  ++groups;
}

double Jackknife::StandardError() const { return StandardErrorOf(MomentsOf(influences)); }

void Jackknife::Summarize(Estimate& estimate) const {
  estimate.mean = value;
  estimate.groups = groups;
  const SkewMoments moments = MomentsOf(influences);
  const double error = StandardErrorOf(moments);
  estimate.standard_error = groups >= 2 && std::isfinite(value + error) ? error : kUndefined;
  // A group of k observations has 1 / sqrt(k) of the skewness of one, so the groups' skewness is
  // scaled back up. That would also magnify the skewness that a few groups show by chance, whose
  // variance is 6 / groups, so an allowance for that is subtracted first.
  constexpr double kChanceVariances = 6;
  const double per_group = static_cast<double>(estimate.observations) / static_cast<double>(groups);
  const double by_chance = kChanceVariances * 6 / static_cast<double>(groups) * (1 - 1 / per_group);
  const double seen = moments.skewness();
  const double squared = (seen * seen - by_chance) * per_group;
  estimate.skewness = groups >= 2 && squared > 0 ? std::copysign(std::sqrt(squared), seen) : 0;
}

Jackknife operator-(const Jackknife& a, const Jackknife& b) {
  Jackknife difference{.value = a.value - b.value,
                       .groups = std::min(a.groups, b.groups),
                       .has_few_beyond = a.has_few_beyond || b.has_few_beyond};
  const auto influence = [](const Jackknife& figure, size_t group) {
    return group < figure.influences.size() ? figure.influences[group] : kUndefined;
  };
  bool are_alike = a.value == b.value;
  difference.influences.resize(std::max(a.influences.size(), b.influences.size()));
  for (size_t group = 0; group < difference.influences.size(); ++group) {
    const double of_a = influence(a, group);
    const double of_b = influence(b, group);
    difference.influences[group] = std::isnan(of_a) ? -of_b : std::isnan(of_b) ? of_a : of_a - of_b;
    are_alike &= !(std::abs(difference.influences[group]) > 0);
  }
  difference.step = are_alike ? 0 : a.step + b.step;
  return difference;
}

}  // namespace manyrun
