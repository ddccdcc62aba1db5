#include "engine/stats/precision.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/stats/interval_checks.h"

namespace manyrun {

PrecisionRule::PrecisionRule(double relative, double absolute, double confidence)
    : relative_(relative), absolute_(absolute), t_(1 - confidence), z_(t_.NormalCriticalValue()) {}

double PrecisionRule::Target(const Estimate& estimate) const {
  return absolute_ + relative_ * std::abs(estimate.mean);
}

bool PrecisionRule::IsMet(const Estimate& estimate) {
  // The first test spares most checkpoints the cost of a t quantile.
  return estimate.observations >= ExpectedObservations(estimate) &&
         t_.HalfWidth(estimate) <= Target(estimate);
}

double PrecisionRule::ExpectedObservations(const Estimate& estimate) const {
  if (estimate.observations < 2) return std::numeric_limits<double>::infinity();
  if (estimate.standard_error == 0) return AmpleObservations(estimate);
  const double excess = z_ * estimate.standard_error / Target(estimate);
  return std::max(AmpleObservations(estimate), estimate.observations * excess * excess);
}

}  // namespace manyrun
