#include "engine/random/discrete.h"

#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "engine/random/portable_math.h"
#include "engine/random/rejection.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace {

// Inversion takes time in proportion to the mean. Rejection needs a mean of at least 10.
constexpr double kLargestInvertedMean = 30;

// Inversion by sequential search: returns the count at which the distribution function reaches `u`.
// `ratio(k)` is P(k) / P(k - 1).
template <typename Ratio>
double CountUpTo(double u, double chance_of_zero, Ratio ratio) {
  double count = 0;
  double chance = chance_of_zero;
  for (double total = chance; total < u; total += chance) {
    chance *= ratio(count + 1);
    if (total + chance == total) break;  // Rounding has left the total just short of 1.
    ++count;
  }
  return count;
}

// The logarithm of the Poisson probability of `k`, in a form that stays precise for a huge mean.
double LogPoissonChance(double k, double mean) {
  if (k < 16) {
    double term = 1;
    for (int i = 1; i <= k; ++i) term *= mean / i;
    return portable::Log(term) - mean;
  }
  const double r = 1 / (k * k);
  const double stirling_error = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / k;
  return -internal::Deviance(k, mean) - stirling_error -
         portable::Log(2 * std::numbers::pi * k) / 2;
}

// The logarithm of the binomial probability of `k`, up to a term that does not depend on `k`.
double LogBinomialWeight(double k, double n, double p) {
  return LogPoissonChance(k, n * p) + LogPoissonChance(n - k, n * (1 - p));
}

// Hörmann's PTRS and BTRS, which differ only in their constants and in `log_weight`.
template <typename LogWeight>
double DrawUnderHat(const internal::RejectionHat& hat, double largest, std::array<double, 2> first,
                    const Stream& stream, LogWeight log_weight) {
  // The whole part is added separately, so that a huge mean does not round away the proposal's
  // fraction.
  const double whole = std::floor(hat.c);
  const auto propose = [&](double u, double v) -> std::optional<double> {
    const double centred = u - 0.5;
    const double to_edge = 0.5 - std::abs(centred);
    const double k = whole + std::floor((2 * hat.a / to_edge + hat.b) * centred + (hat.c - whole));
    if (to_edge >= 0.07 && v <= hat.v_r) return k;
    if (k < 0 || k > largest) return std::nullopt;
    const double level = v * hat.height / (hat.a / (to_edge * to_edge) + hat.b);
    if (portable::Log(level) <= log_weight(k)) return k;
    return std::nullopt;
  };
  return internal::FirstAccepted(first, stream, propose);
}

}  // namespace

Poisson::Poisson(double mean) : mean_(mean) {
  if (mean <= kLargestInvertedMean) {
    chance_of_zero_ = portable::Exp(-mean);
    return;
  }
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  hat_ = {.a = -0.059 + 0.02483 * b,
          .b = b,
          .c = mean + 0.445,  // With the 0.43 that is often used, the hat is slightly too low.
          .v_r = 0.9277 - 3.6224 / (b - 2),
          .height = 1.1239 + 1.1328 / (b - 3.4)};
}

double Poisson::operator()(Stream& stream) const {
  const double u = stream.Uniform();
  const double v = stream.Uniform();
  if (mean_ <= kLargestInvertedMean) {
    return CountUpTo(u, chance_of_zero_, [this](double k) { return mean_ / k; });
  }
  return DrawUnderHat(hat_, 0x1p53, {u, v}, stream,
                      [this](double k) { return LogPoissonChance(k, mean_); });
}

Binomial::Binomial(double n, double p)
    : n_(n), failure_is_rarer_(p > 0.5), p_(failure_is_rarer_ ? 1 - p : p) {
  if (n * p_ <= kLargestInvertedMean) {
    chance_of_zero_ = portable::Exp(n * portable::Log1p(-p_));
    return;
  }
  const double sd = std::sqrt(n * p_ * (1 - p_));
  const double b = 1.15 + 2.53 * sd;
  const double mode = std::floor((n + 1) * p_);
  hat_ = {.a = -0.0873 + 0.0248 * b + 0.01 * p_,
          .b = b,
          .c = n * p_ + 0.5,
          .v_r = 0.92 - 4.2 / b,
          .height = (2.83 + 5.1 / b) * sd * portable::Exp(LogBinomialWeight(mode, n, p_))};
}

double Binomial::operator()(Stream& stream) const {
  const double u = stream.Uniform();
  const double v = stream.Uniform();
  return failure_is_rarer_ ? n_ - CountRarer(1 - u, v, stream) : CountRarer(u, v, stream);
}

double Binomial::CountRarer(double u, double v, const Stream& stream) const {
  if (n_ * p_ <= kLargestInvertedMean) {
    const double odds = p_ / (1 - p_);
    return CountUpTo(u, chance_of_zero_, [&](double k) { return (n_ - k + 1) * odds / k; });
  }
  return DrawUnderHat(hat_, n_, {u, v}, stream,
                      [this](double k) { return LogBinomialWeight(k, n_, p_); });
}

}  // namespace manyrun::dist
