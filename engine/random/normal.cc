#include "engine/random/normal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/random/blocks.h"
#include "engine/random/portable_math.h"
#include "engine/random/rejection.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace {

// Both are in standard deviations. Inversion needs the probability between the bounds, which
// underflows farther out than the first, and suffers cancellation in an interval narrower than the
// second.
constexpr double kFarthestInverted = 30;
constexpr double kNarrowestInverted = 1e-3;

Lognormal WithMeanOne(double sd) {
  const double variance = portable::Log1p(sd * sd);
  return {-variance / 2, std::sqrt(variance)};
}

}  // namespace

TruncatedNormal::TruncatedNormal(double mean, double sd, double low, double high)
    : mean_(mean), sd_(sd), low_(low), high_(high) {
  if (sd == 0 || low == high) return;
  const double a = (low - mean) / sd;
  const double b = (high - mean) / sd;
  if (std::max(a, -b) > kFarthestInverted || b - a < kNarrowestInverted) {
    method_ = Method::kFromEdge;
    return;
  }
  method_ = Method::kInversion;
  // Only the smaller tail probability at a bound can be computed to full precision.
  const double past_a = portable::NormalCdf(-std::abs(a));
  const double past_b = portable::NormalCdf(-std::abs(b));
  below_ = a < 0 ? past_a : 1 - past_a;
  above_ = b > 0 ? past_b : 1 - past_b;
  between_ = a < 0 && b > 0 ? 1 - past_a - past_b : std::abs(past_a - past_b);
}

double TruncatedNormal::operator()(Stream& stream) const {
  const double u = stream.Uniform();
  double value = mean_;
  if (method_ == Method::kInversion) value = FromTail(u, portable::NormalQuantile(TailOf(u)));
  if (method_ == Method::kFromEdge) value = DrawFromEdge(u, stream);
  return std::clamp(value, low_, high_);  // Rounding can step over a bound.
}

void TruncatedNormal::Fill(Stream& stream, std::span<double> draws) const {
  if (method_ != Method::kInversion) {
    for (double& draw : draws) draw = (*this)(stream);
    return;
  }
  stream.Fill(Variate::kUniform, draws);
  for (; !draws.empty(); draws = draws.subspan(kGroupSize)) {
    std::array<double, kGroupSize> tails;
    for (size_t i = 0; i < kGroupSize; ++i) tails[i] = TailOf(draws[i]);
    InvertBlock(Variate::kNormal, tails);
    for (size_t i = 0; i < kGroupSize; ++i) {
      draws[i] = std::clamp(FromTail(draws[i], tails[i]), low_, high_);
    }
  }
}

double TruncatedNormal::TailOf(double u) const {
  return std::min(below_ + u * between_, above_ + (1 - u) * between_);
}

double TruncatedNormal::FromTail(double u, double quantile) const {
  const double excess = (below_ + u * between_) - (above_ + (1 - u) * between_);
  return mean_ + sd_ * std::copysign(quantile, excess);
}

// At t sds from the bound nearer the mean, the density goes as exp(-rate t) exp(-t²/2). The first
// factor is inverted, and the second, which is close to 1, decides whether to accept.
double TruncatedNormal::DrawFromEdge(double u, const Stream& stream) const {
  const bool from_low = mean_ - low_ < high_ - mean_;
  const double rate = (from_low ? low_ - mean_ : mean_ - high_) / sd_;
  const double decay = rate * ((high_ - low_) / sd_);
  const double drop = portable::Expm1(-decay);
  const auto propose = [&](double share, double v) -> std::optional<double> {
    if (!from_low) share = 1 - share;
    const double offset = std::abs(decay) < 1e-17 ? share * (high_ - low_)
                                                  : -portable::Log1p(share * drop) / rate * sd_;
    const double t = offset / sd_;
    if (v > portable::Exp(-t * t / 2)) return std::nullopt;
    return from_low ? low_ + offset : high_ - offset;
  };
  // Attempts count up from 0, so the last side pair is free for the first test.
  return internal::FirstAccepted({u, stream.SidePair(~uint64_t{0})[0]}, stream, propose);
}

LognormalByMoments::LognormalByMoments(double mean, double sd)
    : mean_(mean), factor_(WithMeanOne(sd == 0 ? 0 : sd / mean)) {}

}  // namespace manyrun::dist
