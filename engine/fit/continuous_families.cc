#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/fit/family.h"
#include "engine/fit/special_functions.h"
#include "engine/random/continuous.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

using portable::Exp;
using portable::Log;
using Made = std::optional<Distribution>;
using Guesses = std::vector<Arguments>;

constexpr double kLogRootTwoPi = 0.91893853320467274178;
constexpr double kLargestShape = 1e6;  // Beyond it a log-density loses its precision.

bool IsShape(double shape) { return shape > 1e-3 && shape <= kLargestShape; }
bool IsScale(double scale) { return scale > 1e-200 && scale < 1e200; }

// Completes formulas that hold only above 0.
template <typename LogDensity, typename Cdf>
Distribution OfPositives(LogDensity log_density, Cdf cdf, double mean, bool has_variance = true) {
  return {[=](double x) { return x > 0 ? log_density(x) : -kEndless; },
          [=](double x) { return x > 0 ? cdf(x) : 0; }, mean, has_variance};
}

Made MakeExponential(const Arguments& arguments) {
  const double mean = arguments[0];
  if (!IsScale(mean)) return std::nullopt;
  return Distribution{
      [=, constant = -Log(mean)](double x) { return x < 0 ? -kEndless : constant - x / mean; },
      [=](double x) { return x > 0 ? -portable::Expm1(-x / mean) : 0; }, mean};
}

Made MakeGamma(const Arguments& arguments) {
  const double shape = arguments[0];
  const double scale = arguments[1];
  if (!IsShape(shape) || !IsScale(scale)) return std::nullopt;
  const double constant = -portable::LogGamma(shape) - Log(scale);
  return OfPositives([=](double x) { return constant + (shape - 1) * Log(x / scale) - x / scale; },
                     [=](double x) { return GammaCdf(shape, x / scale); }, shape * scale);
}

// Within 1.5% of the maximum (Minka, 2002).
double GammaShape(const Moments& m) {
  const double s = Log(m.mean) - m.log_mean;
  return std::min((3 - s + std::sqrt((s - 3) * (s - 3) + 24 * s)) / (12 * s), kLargestShape / 2);
}

Made MakeWeibull(const Arguments& arguments) {
  const double shape = arguments[0];
  const double scale = arguments[1];
  if (!IsShape(shape) || !IsScale(scale) || !dist::Weibull::Accepts(shape, scale))
    return std::nullopt;
  return OfPositives(
      [=, constant = Log(shape / scale)](double x) {
        const double log = Log(x / scale);
        return constant + (shape - 1) * log - Exp(shape * log);
      },
      [=](double x) { return -portable::Expm1(-Exp(shape * Log(x / scale))); },
      scale * portable::GammaFunction(1 + 1 / shape));
}

Made MakeLognormal(const Arguments& arguments) {
  const double mu = arguments[0];
  const double sigma = arguments[1];
  if (!(sigma > 0 && std::abs(mu) + 40 * sigma < 700)) return std::nullopt;
  return OfPositives(
      [=, constant = -Log(sigma) - kLogRootTwoPi](double x) {
        const double log = Log(x);
        const double z = (log - mu) / sigma;
        return constant - log - z * z / 2;
      },
      [=](double x) { return portable::NormalCdf((Log(x) - mu) / sigma); },
      Exp(mu + sigma * sigma / 2));
}

Made MakeLogLogistic(const Arguments& arguments) {
  const double shape = arguments[0];
  const double scale = arguments[1];
  if (!IsShape(shape) || !IsScale(scale) || !dist::LogLogistic::Accepts(shape, scale))
    return std::nullopt;
  const double angle = std::numbers::pi / shape;
  return OfPositives(
      [=, constant = Log(shape / scale)](double x) {
        const double log = Log(x / scale);
        const double size = std::abs(shape * log);
        return constant - log - size - 2 * Log(1 + Exp(-size));
      },
      [=](double x) { return 1 / (1 + Exp(-shape * Log(x / scale))); },
      shape > 1 ? scale * angle / portable::Sin(angle) : kEndless, shape > 2);
}

Made MakePareto(const Arguments& arguments) {
  const double shape = arguments[0];
  const double scale = arguments[1];
  if (!IsShape(shape) || !IsScale(scale) || !dist::Pareto::Accepts(shape, scale))
    return std::nullopt;
  return Distribution{
      [=, constant = Log(shape / scale)](double x) {
        return x < scale ? -kEndless : constant - (shape + 1) * Log(x / scale);
      },
      [=](double x) { return x > scale ? -portable::Expm1(-shape * Log(x / scale)) : 0; },
      shape > 1 ? shape * scale / (shape - 1) : kEndless, shape > 2};
}

Made MakeNormal(const Arguments& arguments, double low) {
  const double mean = arguments[0];
  const double sd = arguments[1];
  if (!IsScale(sd) || !std::isfinite(mean) || mean < low) return std::nullopt;
  const double edge = std::max((low - mean) / sd, -30.0);
  const double lost = portable::NormalCdf(edge);
  return Distribution{
      [=, constant = -Log(sd * (1 - lost)) - kLogRootTwoPi](double x) {
        const double z = (x - mean) / sd;
        return x < low ? -kEndless : constant - z * z / 2;
      },
      [=](double x) {
        return x > low ? std::max(portable::NormalCdf((x - mean) / sd) - lost, 0.0) / (1 - lost)
                       : 0;
      },
      mean + sd * Exp(-edge * edge / 2 - kLogRootTwoPi) / (1 - lost)};
}

Made MakeUniform(const Arguments& arguments) {
  const double low = arguments[0];
  const double high = arguments[1];
  if (!IsScale(high - low)) return std::nullopt;
  return Distribution{
      [=, level = -Log(high - low)](double x) { return x < low || x > high ? -kEndless : level; },
      [=](double x) { return std::clamp((x - low) / (high - low), 0.0, 1.0); }, (low + high) / 2};
}

Made MakeTriangular(const Arguments& arguments) {
  const double low = arguments[0];
  const double mode = arguments[1];
  const double high = arguments[2];
  const double width = high - low;
  if (!IsScale(width) || !(low <= mode && mode <= high)) return std::nullopt;
  return Distribution{[=](double x) {
                        if (x < low || x > high) return -kEndless;
                        const double height = x < mode   ? (x - low) / (mode - low)
                                              : x > mode ? (high - x) / (high - mode)
                                                         : 1;
                        return Log(2 * height / width);
                      },
                      [=](double x) {
                        if (x <= low || x >= high) return x <= low ? 0.0 : 1.0;
                        return x < mode ? (x - low) / width * (x - low) / (mode - low)
                                        : 1 - (high - x) / width * (high - x) / (high - mode);
                      },
                      (low + mode + high) / 3};
}

// With the ends fixed, the best mode is one of the values (Oliver, 1972).
void FindTriangularMode(std::span<const Point> points, Arguments& arguments) {
  const double low = arguments[0];
  const double high = arguments[2];
  double total = 0;
  for (const Point& point : points) total += point.weight;
  double below = 0;
  double sum = 0;  // The likelihood's terms that do not hold the mode, apart from a constant.
  double best = -kEndless;
  for (const auto& [x, weight] : points) {
    if (x <= low || x >= high) continue;
    const double rise = Log(x - low);
    const double fall = Log(high - x);
    below += weight;
    sum += weight * (rise - fall);
    if (const double value = sum - below * rise - (total - below) * fall; value > best) {
      best = value;
      arguments[1] = x;
    }
  }
}

Made MakeBeta(double a, double b, double low, double width) {
  if (!IsShape(a) || !IsShape(b) || !IsScale(width)) return std::nullopt;
  return Distribution{
      [=, constant = -LogBeta(a, b) - Log(width)](double x) {
        const double u = (x - low) / width;
        return u > 0 && u < 1 ? constant + (a - 1) * Log(u) + (b - 1) * Log(1 - u) : -kEndless;
      },
      [=](double x) { return BetaCdf(a, b, (x - low) / width); }, low + width * a / (a + b)};
}

Made MakePert(const Arguments& arguments) {
  const auto [low, mode, high] = arguments;
  if (!(low <= mode && mode <= high)) return std::nullopt;
  const double peak = (mode - low) / (high - low);
  return MakeBeta(1 + 4 * peak, 5 - 4 * peak, low, high - low);
}

// The likelihood may have a maximum with the mode near each end, and others between.
Guesses GuessThreePoints(const Moments& m) {
  Guesses guesses;
  for (const double peak : {0.0, 0.15, 0.35, 0.65, 0.85, 1.0}) {
    const double margin = 0.2 * m.sd;
    guesses.push_back({m.low - margin * (peak + 0.001), m.low + peak * (m.high - m.low),
                       m.high + margin * (1.001 - peak)});
  }
  return guesses;
}

Family Shifted(Family family) {
  family.name = "shifted " + family.name;
  family.is_shifted = true;
  family.make = [plain = family.make, last = family.arguments.size()](const Arguments& arguments) {
    Made made = plain(arguments);
    if (!made) return made;
    const double shift = arguments[last];
    made->log_density = [=, f = std::move(made->log_density)](double x) { return f(x - shift); };
    made->cdf = [=, f = std::move(made->cdf)](double x) { return f(x - shift); };
    made->mean += shift;
    return made;
  };
  family.arguments.push_back({"shift", Argument::kBelowData});
  // A guess at the shift is exact only if the density is greatest where it starts.
  family.guesses_exactly = family.arguments.size() == 2;
  return family;
}

}  // namespace

std::vector<Family> ContinuousFamilies(bool has_negatives) {
  const Family exponential = {.name = "exponential",
                              .call = "exponential({})",
                              .arguments = {{"mean"}},
                              .make = MakeExponential,
                              .guess = [](const Moments& m) { return Guesses{{m.mean}}; },
                              .guesses_exactly = true};
  const Family gamma = {
      .name = "gamma",
      .call = "gamma(shape={}, scale={})",
      .arguments = {{"shape"}, {"scale"}},
      .make = MakeGamma,
      .guess = [](const Moments& m) { return Guesses{{GammaShape(m), m.mean / GammaShape(m)}}; }};
  const Family erlang = {
      .name = "erlang",
      .call = "erlang(k={}, mean={})",
      .arguments = {{"k", Argument::kWhole}, {"mean"}},
      .make = [](const Arguments& a) { return a[0] < 2 ? Made() : MakeGamma({a[0], a[1] / a[0]}); },
      .guess =
          [](const Moments& m) {
            const double k = std::round(GammaShape(m));
            if (k < 2) return Guesses();
            return Guesses{{k - 1, m.mean}, {k, m.mean}, {k + 1, m.mean}};
          },
      .guesses_exactly = true};
  const Family weibull = {.name = "weibull",
                          .call = "weibull(shape={}, scale={})",
                          .arguments = {{"shape"}, {"scale"}},
                          .make = MakeWeibull,
                          .guess = [](const Moments& m) {
                            const double shape = std::numbers::pi / std::sqrt(6.0) / m.log_sd;
                            // The second is for an outlier, which the first may all but rule out.
                            return Guesses{{shape, Exp(m.log_mean + std::numbers::egamma / shape)},
                                           {1, m.mean}};
                          }};
  const Family lognormal = {
      .name = "lognormal",
      .call = "lognormal(mu={}, sigma={})",
      .arguments = {{"mu", Argument::kLogLocation}, {"sigma"}},
      .make = MakeLognormal,
      .guess = [](const Moments& m) { return Guesses{{m.log_mean, m.log_sd}}; },
      .guesses_exactly = true};
  const Family loglogistic = {
      .name = "loglogistic",
      .call = "loglogistic(shape={}, scale={})",
      .arguments = {{"shape"}, {"scale"}},
      .make = MakeLogLogistic,
      .guess = [](const Moments& m) {
        return Guesses{{std::numbers::pi / std::numbers::sqrt3 / m.log_sd, Exp(m.log_mean)}};
      }};
  const Family pareto = {
      .name = "pareto",
      .call = "pareto(shape={}, scale={})",
      .arguments = {{"shape"}, {"scale", Argument::kBelowData}},
      .make = MakePareto,
      .guess = [](const Moments& m) { return Guesses{{1 / (m.log_mean - Log(m.low)), m.low}}; },
      .guesses_exactly = true};
  const Family normal = {
      .name = "normal",
      .call = has_negatives ? "normal({}, {})" : "normal({}, {}, low=0)",
      .arguments = {{"mean", Argument::kLocation}, {"sd"}},
      .make = [=](const Arguments& a) { return MakeNormal(a, has_negatives ? -kEndless : 0); },
      .guess =
          [](const Moments& m) {
            return Guesses{{m.mean, m.sd}, {0, portable::Hypot(m.mean, m.sd)}};
          },
      .guesses_exactly = has_negatives};
  const Family uniform = {
      .name = "uniform",
      .call = "uniform({}, {})",
      .arguments = {{"low", Argument::kBelowData}, {"high", Argument::kAboveData}},
      .make = MakeUniform,
      .guess = [](const Moments& m) { return Guesses{{m.low, m.high}}; },
      .guesses_exactly = true};
  const std::vector<Argument> three_points = {
      {"low", Argument::kBelowData}, {"mode", Argument::kBetween}, {"high", Argument::kAboveData}};
  const Family triangular = {.name = "triangular",
                             .call = "triangular({}, {}, {})",
                             .arguments = three_points,
                             .make = MakeTriangular,
                             .guess = GuessThreePoints,
                             .find_peak = FindTriangularMode};
  const Family pert = {.name = "pert",
                       .call = "pert({}, {}, {})",
                       .arguments = three_points,
                       .make = MakePert,
                       .guess = GuessThreePoints};
  const Family beta = {.name = "beta",
                       .call = "beta({}, {})",
                       .arguments = {{"a"}, {"b"}},
                       .make = [](const Arguments& a) { return MakeBeta(a[0], a[1], 0, 1); },
                       .guess =
                           [](const Moments& m) {
                             const double sum = m.mean * (1 - m.mean) / (m.sd * m.sd) - 1;
                             return Guesses{{m.mean * sum, (1 - m.mean) * sum}, {1, 1}};
                           }};
  return {exponential,
          Shifted(exponential),
          gamma,
          Shifted(gamma),
          erlang,
          weibull,
          Shifted(weibull),
          lognormal,
          Shifted(lognormal),
          loglogistic,
          pareto,
          normal,
          uniform,
          triangular,
          pert,
          beta};
}

}  // namespace manyrun::fit
