#include "engine/fit/special_functions.h"

#include <algorithm>
#include <boost/math/tools/fraction.hpp>
#include <boost/math/tools/series.hpp>
#include <cmath>
#include <cstdint>
#include <utility>

#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

constexpr double kTermPrecision = 1e-15;
constexpr double kLargeShape = 500;
constexpr uintmax_t kMaxTerms = 100'000;  // About ten times the root of the shape are needed.

// Gives Boost.Math the terms `term(0)`, `term(1)` and so on.
template <typename Term>
struct Terms {
  using result_type = decltype(std::declval<Term>()(0.0));
  result_type operator()() { return term(index++); }

  Term term;
  double index = 0;
};

// b0 + a1 / (b1 + a2 / (b2 + ...)), where `term(i)` is {ai, bi}.
template <typename Term>
double ContinuedFraction(Term term) {
  Terms<Term> terms{term};
  uintmax_t most = kMaxTerms;
  return boost::math::tools::continued_fraction_b(terms, kTermPrecision, most);
}

}  // namespace

double GammaCdf(double shape, double x) {
  if (!(x > 0)) return 0;
  if (std::isinf(x)) return 1;
  if (shape > kLargeShape) {
    // The series would be long, and the cube root is all but normal (Wilson and Hilferty, 1931).
    const double root = portable::Expm1(portable::Log(x / shape) / 3);
    return portable::NormalCdf((root + 1 / (9 * shape)) * 3 * std::sqrt(shape));
  }
  const double factor = portable::Exp(shape * portable::Log(x) - x - portable::LogGamma(shape));
  if (x < shape + 1) {
    auto next = [=, term = 1 / x](double i) mutable { return term *= x / (shape + i); };
    Terms<decltype(next)> terms{next};
    uintmax_t most = kMaxTerms;
    if (factor == 0) return 0;
    return std::min(1.0, factor * boost::math::tools::sum_series(terms, kTermPrecision, most));
  }
  return 1 - factor / ContinuedFraction([=](double i) {
               return std::pair(i * (shape - i), x + 2 * i + 1 - shape);
             });
}

double LogBeta(double a, double b) {
  return portable::LogGamma(a) + portable::LogGamma(b) - portable::LogGamma(a + b);
}

double BetaCdf(double a, double b, double x) {
  if (!(x > 0)) return 0;
  if (x >= 1) return 1;
  const double factor =
      portable::Exp(a * portable::Log(x) + b * portable::Log1p(-x) - LogBeta(a, b));
  // The fraction converges quickly only below the mean.
  const bool is_mirrored = x > (a + 1) / (a + b + 2);
  if (is_mirrored) {
    std::swap(a, b);
    x = 1 - x;
  }
  const double tail = factor / a / ContinuedFraction([=](double i) {
                        if (i == 0) return std::pair(0.0, 1.0);
                        const double m = std::floor(i / 2);
                        const double top = i == 2 * m ? m * (b - m) : -(a + m) * (a + b + m);
                        return std::pair(top * x / ((a + i - 1) * (a + i)), 1.0);
                      });
  return is_mirrored ? 1 - tail : tail;
}

double ChiSquaredTail(double degrees_of_freedom, double x) {
  return 1 - GammaCdf(degrees_of_freedom / 2, x / 2);
}

}  // namespace manyrun::fit
