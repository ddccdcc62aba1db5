#include "engine/fit/observation_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/random/portable_math.h"

namespace manyrun::fit {

ObservationModel::ObservationModel(Distribution distribution, const Recording& recording,
                                   const Sample& sample)
    : distribution_(std::move(distribution)),
      recording_(recording),
      zeros_(sample.zeros),
      has_negatives_(sample.min() < 0) {
  if (!recording_.sets_zeros_apart) return;
  const double share = zeros_ / sample.size;
  if (const double drawn = DrawnUpTo(0); drawn < share)
    zero_chance_ = (share - drawn) / (1 - drawn);
}

double ObservationModel::DrawnUpTo(double x) const {
  if (recording_.rounding == Rounding::kNeverZero && x < recording_.grid / 2) return 0;
  const double top = recording_.TopOf(x);
  if (recording_.rounding != Rounding::kBothEnds) return distribution_.cdf(top);
  // The start may be anywhere within a step, so this averages over one, by Gauss's rule.
  const double reach = recording_.grid * std::sqrt(0.15);
  const auto& cdf = distribution_.cdf;
  return (5 * cdf(top - reach) + 8 * cdf(top) + 5 * cdf(top + reach)) / 18;
}

double ObservationModel::ChanceUpTo(double x) const {
  if (x < 0 && !has_negatives_) return 0;
  return zero_chance_ + (1 - zero_chance_) * DrawnUpTo(x);
}

double ObservationModel::ChanceBelow(double x) const {
  return x == 0 && !has_negatives_ ? 0 : ChanceUpTo(x - recording_.grid);
}

double ObservationModel::LogDensity(double x) const {
  if (x >= recording_.exact_from) return distribution_.log_density(x);
  const double grid = recording_.grid;
  const double below = DrawnUpTo(x - grid);
  const double chance = DrawnUpTo(x) - below;
  // Far into the upper tail, the subtraction leaves no digits.
  if (chance > 1e-11 * below) return portable::Log(chance / grid);
  return distribution_.log_density(recording_.TopOf(x) - grid / 2);
}

double ObservationModel::LogLikelihood(std::span<const Point> points) const {
  const double log_drawn = portable::Log1p(-zero_chance_);
  double sum = 0;
  for (const auto& [x, weight] : points) sum += weight * (log_drawn + LogDensity(x));
  if (zeros_ > 0) {
    sum += zeros_ * portable::Log(ChanceUpTo(0) / (recording_.grid > 0 ? recording_.grid : 1));
  }
  return std::isfinite(sum) ? sum : -kEndless;
}

}  // namespace manyrun::fit
