#include "client/format/estimate_text.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace manyrun::client {
namespace {

template <typename Estimate>
IntervalText IntervalTextOf(const Estimate& estimate) {
  IntervalText text =
      Interval(estimate.mean(),
               estimate.has_half_width() ? std::optional(estimate.half_width()) : std::nullopt);
  if (estimate.doubt() != v1::DOUBT_UNSPECIFIED) text.margin += " ?";
  return text;
}

}  // namespace

IntervalText EstimateText(const v1::MetricSummary& metric) {
  if (metric.has_chance_bound()) {
    return {"0", " (<" + Significant(100 * metric.chance_bound(), 2) + "%)"};
  }
  IntervalText text = IntervalTextOf(metric);
  // With antithetic pairs the interval can be zero although the values vary, so the standard
  // deviation decides the digits.
  if (metric.has_half_width() && text.margin.empty() && metric.sd() > 0) {
    text.mean = Rounded(metric.mean(), std::max(DecimalsFor(metric.mean(), 0),
                                                DecimalsFor(metric.mean(), metric.sd())));
  }
  return text;
}

IntervalText EstimateText(const v1::Difference& difference) {
  IntervalText text = IntervalTextOf(difference);
  if (difference.mean() > 0 && text.mean.find_first_not_of("0.") != std::string::npos) {
    text.mean.insert(0, "+");
  }
  return text;
}

bool IsSignificant(const v1::Difference& difference) {
  return difference.has_half_width() && std::abs(difference.mean()) > difference.half_width() &&
         difference.doubt() == v1::DOUBT_UNSPECIFIED;
}

void Legend::Include(const v1::MetricSummary& metric) {
  has_pooled_ |= metric.pooled();
  has_bound_ |= metric.has_chance_bound();
  has_doubt_ |= (metric.doubt() != v1::DOUBT_UNSPECIFIED && !metric.has_chance_bound()) ||
                metric.difference().doubt() != v1::DOUBT_UNSPECIFIED;
}

std::vector<std::string> Legend::Sentences() const {
  std::vector<std::string> sentences;
  if (has_pooled_) {
    sentences.emplace_back("A pooled figure is over all the observations of all replications.");
  }
  if (has_doubt_) {
    sentences.emplace_back(
        "? marks an interval that cannot be trusted: it needs more replications, as its values are "
        "too skewed or could hide a rare event.");
  }
  if (has_bound_) {
    sentences.emplace_back(
        "A 0 with a percentage was never seen, but could happen in up to that share of "
        "replications.");
  }
  return sentences;
}

}  // namespace manyrun::client
