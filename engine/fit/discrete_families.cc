#include <algorithm>
#include <cmath>

#include "engine/fit/family.h"
#include "engine/fit/special_functions.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

constexpr double kLargestCount = 1e6;

// Completes formulas that hold only from `low` to `high`.
template <typename LogChance, typename Cdf>
std::optional<Distribution> OfCounts(double low, double high, LogChance log_chance, Cdf cdf,
                                     double mean) {
  return Distribution{[=](double k) { return k < low || k > high ? -kEndless : log_chance(k); },
                      [=](double x) {
                        return x < low ? 0.0 : x >= high ? 1.0 : cdf(std::floor(x));
                      },
                      mean};
}

std::optional<Distribution> MakePoisson(const Arguments& arguments) {
  const double mean = arguments[0];
  if (!(mean > 0 && mean < kLargestCount)) return std::nullopt;
  return OfCounts(
      0, kEndless,
      [=, log = portable::Log(mean)](double k) {
        return k * log - mean - portable::LogGamma(k + 1);
      },
      [=](double k) { return 1 - GammaCdf(k + 1, mean); }, mean);
}

std::optional<Distribution> MakeBinomial(double n, double p) {
  if (!(n >= 1 && n < kLargestCount && p > 0 && p < 1)) return std::nullopt;
  const double constant = n * portable::Log1p(-p) - portable::Log(n + 1);
  const double log_odds = portable::Log(p / (1 - p));
  return OfCounts(
      0, n, [=](double k) { return constant + k * log_odds - LogBeta(k + 1, n - k + 1); },
      [=](double k) { return BetaCdf(n - k, k + 1, 1 - p); }, n * p);
}

// The likelihood is flat in n, so a ladder of values about the moments' estimate is enough.
std::vector<Arguments> GuessBinomial(const Moments& m) {
  const double variance = m.sd * m.sd;
  if (variance >= m.mean) return {};
  const double middle = std::max(std::round(m.mean * m.mean / (m.mean - variance)), m.high);
  std::vector<Arguments> guesses = {{m.high, m.mean / m.high}};
  for (int i = -20; i <= 20; ++i) {
    const double n = middle + i * std::ceil(middle / 100);
    guesses.push_back({n, m.mean / n});
  }
  return guesses;
}

std::optional<Distribution> MakeGeometric(double p, double least) {
  if (!(p > 0 && p < 1)) return std::nullopt;
  const double log_failure = portable::Log1p(-p);
  return OfCounts(
      least, kEndless,
      [=, log = portable::Log(p)](double k) { return log + (k - least) * log_failure; },
      [=](double k) { return -portable::Expm1((k - least + 1) * log_failure); }, least - 1 + 1 / p);
}

std::optional<Distribution> MakeNegativeBinomial(const Arguments& arguments) {
  const double shape = arguments[0];
  const double scale = arguments[1];
  if (!(shape > 1e-3 && shape < kLargestCount && scale > 0 && scale < kLargestCount))
    return std::nullopt;
  const double constant = -shape * portable::Log1p(scale) - portable::LogGamma(shape);
  const double log_failure = -portable::Log1p(1 / scale);
  return OfCounts(
      0, kEndless,
      [=](double k) {
        return constant + k * log_failure + portable::LogGamma(k + shape) -
               portable::LogGamma(k + 1);
      },
      [=](double k) { return BetaCdf(shape, k + 1, 1 / (1 + scale)); }, shape * scale);
}

std::optional<Distribution> MakeRandint(const Arguments& arguments) {
  const double low = arguments[0];
  const double high = arguments[1];
  const double count = high - low + 1;
  return OfCounts(
      low, high, [level = -portable::Log(count)](double) { return level; },
      [=](double k) { return (k - low + 1) / count; }, (low + high) / 2);
}

}  // namespace

std::vector<Family> DiscreteFamilies(double least, double greatest) {
  using Starts = std::vector<Arguments>;
  const double first = least == 0 ? 0 : 1;
  const Family bernoulli = {.name = "bernoulli",
                            .call = "bernoulli({})",
                            .arguments = {{"p"}},
                            .make = [](const Arguments& a) { return MakeBinomial(1, a[0]); },
                            .guess = [](const Moments& m) { return Starts{{m.mean}}; },
                            .guesses_exactly = true};
  const Family randint = {.name = "randint",
                          .call = "randint({}, {})",
                          .arguments = {{"low", Argument::kWhole}, {"high", Argument::kWhole}},
                          .make = MakeRandint,
                          .guess = [](const Moments& m) { return Starts{{m.low, m.high}}; },
                          .guesses_exactly = true};
  const Family poisson = {.name = "poisson",
                          .call = "poisson({})",
                          .arguments = {{"mean"}},
                          .make = MakePoisson,
                          .guess = [](const Moments& m) { return Starts{{m.mean}}; },
                          .guesses_exactly = true};
  const Family geometric = {
      .name = "geometric",
      .call = first == 0 ? "(geometric({}) - 1)" : "geometric({})",
      .arguments = {{"p"}},
      .make = [=](const Arguments& a) { return MakeGeometric(a[0], first); },
      .guess = [=](const Moments& m) { return Starts{{1 / (m.mean + 1 - first)}}; },
      .guesses_exactly = true};
  const Family binomial = {.name = "binomial",
                           .call = "binomial({}, {})",
                           .arguments = {{"n", Argument::kWhole}, {"p"}},
                           .make = [](const Arguments& a) { return MakeBinomial(a[0], a[1]); },
                           .guess = GuessBinomial,
                           .guesses_exactly = true};
  const Family negative_binomial = {.name = "negative binomial",
                                    .call = "poisson(gamma(shape={}, scale={}))",
                                    .arguments = {{"shape"}, {"scale"}},
                                    .make = MakeNegativeBinomial,
                                    .guess = [](const Moments& m) {
                                      const double scale = m.sd * m.sd / m.mean - 1;
                                      return Starts{{m.mean / scale, scale}};
                                    }};
  std::vector<Family> families = {randint, poisson, geometric, binomial, negative_binomial};
  if (least < 0 || greatest >= kLargestCount) families = {randint};
  if (least == 0 && greatest == 1) families = {bernoulli};
  for (Family& family : families) family.is_discrete = true;
  return families;
}

}  // namespace manyrun::fit
