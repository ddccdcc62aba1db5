// The normal, truncated normal and lognormal distributions. distributions.h describes the members
// that they all have.

#ifndef MANYRUN_ENGINE_RANDOM_NORMAL_H_
#define MANYRUN_ENGINE_RANDOM_NORMAL_H_

#include <array>
#include <cmath>
#include <span>

#include "engine/random/formula.h"
#include "engine/random/portable_math.h"
#include "engine/random/ranges.h"
#include "engine/random/stream.h"

namespace manyrun::dist {

class Normal : public Formula<Normal, Variate::kNormal> {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "normal";
  static constexpr std::array<const char*, kArity> kArguments = {"mean", "sd"};
  static constexpr const char* kRule = "an sd of 0 or more, and neither it nor the mean past 1e300";
  static bool Accepts(double mean, double sd) {
    return std::abs(mean) <= internal::kHuge && internal::Within(sd, 0, internal::kHuge);
  }

  Normal(double mean, double sd) : mean_(mean), sd_(sd) {}
  double Of(double z) const { return mean_ + sd_ * z; }

 private:
  double mean_;
  double sd_;
};

// A normal conditioned to lie from `low` to `high`, however improbable that interval is.
class TruncatedNormal {
 public:
  static constexpr int kArity = 4;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "normal";
  static constexpr std::array<const char*, kArity> kArguments = {"mean", "sd", "low", "high"};
  static constexpr const char* kRule =
      "low <= high, an sd above 0 (or of 0, with the mean between low and high), and no draws "
      "past 1e300";
  static bool Accepts(double mean, double sd, double low, double high) {
    return Normal::Accepts(mean, sd) && low <= high && low <= internal::kHuge &&
           high >= -internal::kHuge && (sd > 0 || internal::Within(mean, low, high));
  }

  TruncatedNormal(double mean, double sd, double low, double high);
  double operator()(Stream& stream) const;
  void Fill(Stream& stream, std::span<double> draws) const;

 private:
  enum class Method { kConstant, kInversion, kFromEdge };

  // TailOf gives the normal's probability on the smaller side of the draw for `u`. FromTail turns
  // the quantile of that probability into the draw.
  double TailOf(double u) const;
  double FromTail(double u, double quantile) const;
  double DrawFromEdge(double u, const Stream& stream) const;

  double mean_;
  double sd_;
  double low_;
  double high_;
  Method method_ = Method::kConstant;
  // For kInversion, the normal's probability below, between and above the bounds.
  double below_ = 0;
  double between_ = 0;
  double above_ = 0;
};

class Lognormal {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "lognormal";
  static constexpr std::array<const char*, kArity> kArguments = {"mu", "sigma"};
  static constexpr const char* kRule =
      "a sigma of 0 or more, and a finite mu + 8.21 * sigma of at most 709, or a draw could be "
      "infinite (mu and sigma describe the logarithm; mean= and sd= describe the draws)";
  static bool Accepts(double mu, double sigma) {
    return Normal::Accepts(mu, sigma) && mu + Stream::kMaxNormal * sigma <= 709;
  }

  Lognormal(double mu, double sigma) : logarithm_(mu, sigma) {}
  double operator()(Stream& stream) const { return portable::Exp(logarithm_(stream)); }
  void Fill(Stream& stream, std::span<double> draws) const {
    logarithm_.Fill(stream, draws);
    ExponentiateBlock(draws);
  }

 private:
  Normal logarithm_;
};

class LognormalByMoments {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "lognormal";
  static constexpr std::array<const char*, kArity> kArguments = {"mean", "sd"};
  static constexpr const char* kRule =
      "a mean above 0, up to 1e150, and an sd of 0 or more, up to 1e150 times the mean";
  static bool Accepts(double mean, double sd) {
    return internal::Within(mean, 0, 1e150) && internal::Within(sd, 0, 1e150 * mean);
  }

  LognormalByMoments(double mean, double sd);
  double operator()(Stream& stream) const { return mean_ * factor_(stream); }
  void Fill(Stream& stream, std::span<double> draws) const {
    factor_.Fill(stream, draws);
    for (double& draw : draws) draw *= mean_;
  }

 private:
  double mean_;
  Lognormal factor_;  // Has mean 1, so that an sd of 0 gives exactly `mean_`.
};

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_NORMAL_H_
