#include "engine/stats/replication_moments.h"

#include <cmath>

namespace manyrun {
namespace {

void PrependMoments(SkewMoments earlier, SkewMoments& later) {
  earlier.Merge(later);
  later = earlier;
}

}  // namespace

ReplicationMoments::ReplicationMoments(size_t quantities, bool antithetic)
    : antithetic_(antithetic) {
  all_.reserve(quantities);
  if (antithetic) pairs_.reserve(quantities);
}

void ReplicationMoments::Append(std::span<const double> values) {
  SkewMoments all;
  for (const double x : values) {
    if (!std::isnan(x)) all.Add(x);
  }
  all_.emplace_back() = all;  // push_back would take its address, and keep it out of registers.
  if (!antithetic_) return;

  Pairs& pairs = pairs_.emplace_back();
  for (size_t i = 0; i < values.size(); i += 2) {
    const double first = values[i];
    const double second = i + 1 < values.size() ? values[i + 1] : kUndefined;
    if (!std::isnan(first) && !std::isnan(second)) {
      pairs.whole.Add(first / 2 + second / 2);
    } else if (!std::isnan(first) || !std::isnan(second)) {
      pairs.broken.Add(std::isnan(first) ? second : first);
    }
  }
}

void ReplicationMoments::Prepend(const ReplicationMoments& earlier) {
  for (size_t i = 0; i < earlier.all_.size(); ++i) PrependMoments(earlier.all_[i], all_[i]);
  for (size_t i = 0; i < earlier.pairs_.size(); ++i) {
    PrependMoments(earlier.pairs_[i].whole, pairs_[i].whole);
    PrependMoments(earlier.pairs_[i].broken, pairs_[i].broken);
  }
}

Estimate ReplicationMoments::Get(size_t quantity) const {
  const SkewMoments& all = all_[quantity];
  Estimate estimate{
      .n = all.count(), .mean = all.mean(), .sd = all.sd(), .min = all.min(), .max = all.max()};
  if (!antithetic_) {
    estimate.observations = estimate.n;
    estimate.standard_error = estimate.sd / std::sqrt(estimate.n);
    estimate.skewness = all.skewness();
    return estimate;
  }

  // The mean is a ratio of totals over independent clusters of one or two values. With no broken
  // pair, its standard error comes to that of the pairs' means.
  const auto& [whole, broken] = pairs_[quantity];
  const int64_t clusters = whole.count() + broken.count();
  estimate.observations = clusters;
  estimate.skewness = (whole.count() >= broken.count() ? whole : broken).skewness();
  if (clusters >= 2) {
    const double squares = 4 * whole.SquaresAbout(all.mean()) + broken.SquaresAbout(all.mean());
    estimate.standard_error = std::sqrt(squares * clusters / (clusters - 1)) / estimate.n;
  }
  return estimate;
}

}  // namespace manyrun
