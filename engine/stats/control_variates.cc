#include "engine/stats/control_variates.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/stats/interval_checks.h"

namespace manyrun {
namespace {

// What controls leave unexplained is often more skewed than the response, and a sample that has
// missed its tail looks less variable than it is. So the variance grows by this much for each unit
// of squared skewness over the count.
constexpr double kAllowanceForSkew = 10;
// A long tail on both sides shows no skew. So it grows as if the sample also had this many more
// values as far out as its farthest.
constexpr double kAllowanceForTail = 2;
// However good the fit, the next observation could be one that it does not explain. So the variance
// is at least this many times the plain one over the count.
constexpr double kAllowanceForUnseen = 40;
// A smaller gain could be luck, and is not worth two different means.
constexpr double kMostVarianceKept = 0.9;

}  // namespace

ControlledSample::ControlledSample(const Shape& shape, std::vector<double> columns, bool antithetic)
    : shape_(shape) {
  const size_t width = shape.controls + shape.responses;
  const size_t replications = columns.size() / width;
  const size_t rows = antithetic ? replications / 2 : replications;
  if (antithetic) {
    for (size_t column = 0; column < width; ++column) {
      for (size_t row = 0; row < rows; ++row) {
        const double* const pair = &columns[column * replications + 2 * row];
        columns[column * rows + row] = pair[0] / 2 + pair[1] / 2;
      }
    }
  }
  observations_ = static_cast<int64_t>(rows);
  if (rows > 0) chunks_.push_back(std::make_shared<Chunk>(Chunk{rows, std::move(columns)}));
}

void ControlledSample::Prepend(const ControlledSample& earlier) {
  if (observations_ == 0) {
    *this = earlier;
    return;
  }
  observations_ += earlier.observations_;
  if (earlier.frozen_ != nullptr) {
    frozen_ = earlier.frozen_;
    adjusted_ = earlier.adjusted_;
    return AdjustChunks();
  }
  chunks_.insert(chunks_.begin(), earlier.chunks_.begin(), earlier.chunks_.end());
  if (observations_ >= shape_.observations_to_keep) Freeze();
}

CrossFit ControlledSample::NewFit() const {
  std::vector<double> controls(observations_ * shape_.controls);
  double* place = controls.data();
  for (const auto& chunk : chunks_) {
    for (size_t row = 0; row < chunk->rows; ++row) {
      for (size_t i = 0; i < shape_.controls; ++i) *place++ = chunk->column(i)[row];
    }
  }
  return {std::move(controls), shape_.controls, shape_.favoured};
}

std::vector<double> ControlledSample::Response(size_t response) const {
  std::vector<double> values;
  values.reserve(observations_);
  for (const auto& chunk : chunks_) {
    const std::span<const double> column = chunk->column(shape_.controls + response);
    values.insert(values.end(), column.begin(), column.end());
  }
  return values;
}

void ControlledSample::Freeze() {
  CrossFit fit = NewFit();
  Coefficients coefficients(shape_.responses);
  adjusted_.resize(shape_.responses);
  for (size_t i = 0; i < shape_.responses; ++i) {
    const std::vector<double> response = Response(i);
    coefficients[i] = fit.FitAll(response);
    if (!coefficients[i].empty()) adjusted_[i] = fit.Adjust(response);
  }
  frozen_ = std::make_shared<Coefficients>(std::move(coefficients));
  chunks_.clear();
}

void ControlledSample::AdjustChunks() {
  std::vector<double> values;
  for (const auto& chunk : std::exchange(chunks_, {})) {
    for (size_t i = 0; i < shape_.responses; ++i) {
      if ((*frozen_)[i].empty()) continue;
      const std::span<const double> response = chunk->column(shape_.controls + i);
      values.assign(response.begin(), response.end());
      for (const auto [control, coefficient] : (*frozen_)[i]) {
        const std::span<const double> column = chunk->column(control);
        for (size_t row = 0; row < values.size(); ++row) values[row] -= coefficient * column[row];
      }
      SkewMoments moments = adjusted_[i].values;  // A local stays in registers.
      for (const double value : values) moments.Add(value);
      adjusted_[i].values = moments;
    }
  }
}

Estimate ControlEstimator::Adjust(size_t response, const Estimate& plain) {
  // Where a response is sometimes undefined, the controls' means over the rest are not known.
  if (plain.observations != sample_.observations_ ||
      static_cast<double>(plain.observations) * kMostVarianceKept <= kAllowanceForUnseen ||
      !(plain.standard_error > 0) || IsTooSkewed(plain)) {
    return plain;
  }
  if (sample_.frozen_ == nullptr && !fit_) fit_ = sample_.NewFit();
  const auto [values, leverage] =
      fit_ ? fit_->Adjust(sample_.Response(response)) : sample_.adjusted_[response];

  const auto count = static_cast<double>(plain.observations);
  const double plain_variance = plain.standard_error * plain.standard_error;
  const double skewness = values.skewness();
  const double farthest = std::max(values.max() - values.mean(), values.mean() - values.min());
  const double spread =
      values.sd() * values.sd() * (count + leverage + kAllowanceForSkew * skewness * skewness) +
      kAllowanceForTail * farthest * farthest;
  const double variance = std::max(spread / count, kAllowanceForUnseen * plain_variance) / count;
  // These tests fail if some value was undefined.
  if (!(variance < kMostVarianceKept * plain_variance && values.mean() > plain.min &&
        values.mean() < plain.max)) {
    return plain;
  }
  Estimate estimate = plain;
  estimate.raw_mean = std::exchange(estimate.mean, values.mean());
  estimate.raw_standard_error = std::exchange(estimate.standard_error, std::sqrt(variance));
  // A stopping rule needs enough observations for the adjusted values too.
  if (std::abs(skewness) > std::abs(plain.skewness)) estimate.skewness = skewness;
  return estimate;
}

}  // namespace manyrun
