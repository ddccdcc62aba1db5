#include "engine/random/draw_moments.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "engine/random/portable_math.h"

namespace manyrun::dist {
namespace {

// A power tail has only the moments below its shape.
constexpr double kShapeOfNoFourthMoment = 4;
// Past these, cancellation leaves the formulas too few digits.
constexpr double kSharpestShape = 1e4;
constexpr double kLeastTruncatedShare = 1e-6;
constexpr double kNarrowestTruncation = 0.01;

double Squared(double x) { return x * x; }

DrawMoments Scaled(double scale, double mean, double mean_square) {
  return {scale * mean, Squared(scale) * (mean_square - Squared(mean))};
}

}  // namespace

DrawMoments MomentsOf(Tag<Random>) { return MomentsOf(Tag<Uniform>(), 0, 1); }

DrawMoments MomentsOf(Tag<Uniform>, double low, double high) {
  return {(low + high) / 2, Squared(high - low) / 12};
}

DrawMoments MomentsOf(Tag<RandInt>, double low, double high) {
  return {(low + high) / 2, (Squared(high - low + 1) - 1) / 12};
}

DrawMoments MomentsOf(Tag<Bernoulli>, double p) { return {p, p * (1 - p)}; }

DrawMoments MomentsOf(Tag<Exponential>, double mean) { return {mean, Squared(mean)}; }

DrawMoments MomentsOf(Tag<ExponentialByRate>, double rate) {
  return MomentsOf(Tag<Exponential>(), 1 / rate);
}

DrawMoments MomentsOf(Tag<Normal>, double mean, double sd) { return {mean, Squared(sd)}; }

DrawMoments MomentsOf(Tag<TruncatedNormal>, double mean, double sd, double low, double high) {
  constexpr double kNoDensityBeyond = 37;
  if (sd == 0) return {};
  const double a = std::clamp((low - mean) / sd, -kNoDensityBeyond, kNoDensityBeyond);
  const double b = std::clamp((high - mean) / sd, -kNoDensityBeyond, kNoDensityBeyond);
  // Only the lower tail is known to full precision.
  const double share = a > 0 ? portable::NormalCdf(-a) - portable::NormalCdf(-b)
                             : portable::NormalCdf(b) - portable::NormalCdf(a);
  if (share < kLeastTruncatedShare || b - a < kNarrowestTruncation) return {};
  const auto density = [share](double z) {
    return portable::Exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2 / share;
  };
  const double at_a = density(a);
  const double at_b = density(b);
  const DrawMoments centred = Scaled(sd, at_a - at_b, 1 + a * at_a - b * at_b);
  return {mean + centred.mean, centred.variance};
}

DrawMoments MomentsOf(Tag<Lognormal>, double mu, double sigma) {
  const double mean = portable::Exp(mu + Squared(sigma) / 2);
  return {mean, Squared(mean) * portable::Expm1(Squared(sigma))};
}

DrawMoments MomentsOf(Tag<LognormalByMoments>, double mean, double sd) {
  return {mean, Squared(sd)};
}

DrawMoments MomentsOf(Tag<Triangular>, double low, double mode, double high) {
  return {(low + mode + high) / 3, (Squared(high - low) - (mode - low) * (high - mode)) / 18};
}

DrawMoments MomentsOf(Tag<Pert>, double low, double mode, double high) {
  const double mean = (low + 4 * mode + high) / 6;
  return {mean, (mean - low) * (high - mean) / 7};
}

DrawMoments MomentsOf(Tag<Beta>, double a, double b) {
  return {a / (a + b), a / (a + b) * (b / (a + b)) / (a + b + 1)};
}

DrawMoments MomentsOf(Tag<Gamma>, double shape, double scale) {
  return {shape * scale, shape * Squared(scale)};
}

DrawMoments MomentsOf(Tag<Erlang>, double k, double mean) { return {mean, Squared(mean) / k}; }

DrawMoments MomentsOf(Tag<Weibull>, double shape, double scale) {
  if (shape > kSharpestShape) return {};
  return Scaled(scale, portable::GammaFunction(1 + 1 / shape),
                portable::GammaFunction(1 + 2 / shape));
}

DrawMoments MomentsOf(Tag<Pareto>, double shape, double scale) {
  if (shape <= kShapeOfNoFourthMoment || shape > kSharpestShape) return {};
  return Scaled(scale, shape / (shape - 1), shape / (shape - 2));
}

DrawMoments MomentsOf(Tag<LogLogistic>, double shape, double scale) {
  if (shape <= kShapeOfNoFourthMoment || shape > kSharpestShape) return {};
  const double angle = std::numbers::pi / shape;
  return Scaled(scale, angle / portable::Sin(angle), 2 * angle / portable::Sin(2 * angle));
}

DrawMoments MomentsOf(Tag<Poisson>, double mean) { return {mean, mean}; }

DrawMoments MomentsOf(Tag<Binomial>, double n, double p) { return {n * p, n * p * (1 - p)}; }

DrawMoments MomentsOf(Tag<Geometric>, double p) { return {1 / p, (1 - p) / Squared(p)}; }

DrawMoments MomentsOfChoice(std::span<const double> scores, std::span<const double> cumulative) {
  const size_t count = std::max(scores.size(), cumulative.size());
  const auto average = [&](const auto& function) {
    double sum = 0;
    double before = 0;
    for (size_t i = 0; i < count; ++i) {
      const double through = cumulative.empty() ? before + 1 : cumulative[i];
      sum += (through - before) * function(scores.empty() ? static_cast<double>(i) : scores[i]);
      before = through;
    }
    return sum / before;
  };
  const double mean = average([](double x) { return x; });
  return {mean, average([mean](double x) { return Squared(x - mean); })};
}

// It is an equal mixture of uniform distributions, one between each two neighbours.
DrawMoments MomentsOfEmpirical(std::span<const double> sorted) {
  if (sorted.front() == sorted.back()) return {};
  const auto parts = static_cast<double>(sorted.size() - 1);
  double sum = 0;
  for (size_t i = 1; i < sorted.size(); ++i) sum += (sorted[i - 1] + sorted[i]) / 2;
  const double mean = sum / parts;
  double squares = 0;
  for (size_t i = 1; i < sorted.size(); ++i) {
    const DrawMoments part = MomentsOf(Tag<Uniform>(), sorted[i - 1], sorted[i]);
    squares += part.variance + Squared(part.mean - mean);
  }
  return {mean, squares / parts};
}

}  // namespace manyrun::dist
