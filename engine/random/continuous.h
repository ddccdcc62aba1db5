// Continuous distributions whose draws are a closed-form function of one standard variate.
// distributions.h describes the members that they all have.

#ifndef MANYRUN_ENGINE_RANDOM_CONTINUOUS_H_
#define MANYRUN_ENGINE_RANDOM_CONTINUOUS_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "engine/random/formula.h"
#include "engine/random/portable_math.h"
#include "engine/random/ranges.h"
#include "engine/random/stream.h"

namespace manyrun::dist {

class Random {
 public:
  static constexpr int kArity = 0;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "random";
  static constexpr std::array<const char*, kArity> kArguments = {};
  static constexpr const char* kRule = "no arguments";
  static bool Accepts() { return true; }

  double operator()(Stream& stream) const { return stream.Uniform(); }
  void Fill(Stream& stream, std::span<double> draws) const {
    stream.Fill(Variate::kUniform, draws);
  }
};

class Uniform : public Formula<Uniform, Variate::kUniform> {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "uniform";
  static constexpr std::array<const char*, kArity> kArguments = {"low", "high"};
  static constexpr const char* kRule = "low <= high, both between -1e300 and 1e300";
  static bool Accepts(double low, double high) { return internal::IsInterval(low, high); }

  Uniform(double low, double high) : low_(low), width_(high - low) {}
  double Of(double u) const { return low_ + width_ * u; }

 private:
  double low_;
  double width_;
};

class Exponential : public Formula<Exponential, Variate::kExponential> {
 public:
  static constexpr int kArity = 1;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "exponential";
  static constexpr std::array<const char*, kArity> kArguments = {"mean"};
  static constexpr const char* kRule = "a mean of 0 or more, up to 1e300";
  static bool Accepts(double mean) { return internal::Within(mean, 0, internal::kHuge); }

  explicit Exponential(double mean) : mean_(mean) {}
  double Of(double e) const { return mean_ * e; }

 private:
  double mean_;
};

class ExponentialByRate : public Exponential {
 public:
  static constexpr std::array<const char*, kArity> kArguments = {"rate"};
  static constexpr const char* kRule = "a rate above 0, from 1e-300 to 1e300";
  static bool Accepts(double rate) {
    return internal::Within(rate, internal::kTiny, internal::kHuge);
  }

  explicit ExponentialByRate(double rate) : Exponential(1 / rate) {}
};

class Triangular : public Formula<Triangular, Variate::kUniform> {
 public:
  static constexpr int kArity = 3;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "triangular";
  static constexpr std::array<const char*, kArity> kArguments = {"low", "mode", "high"};
  static constexpr const char* kRule = "low <= mode <= high, all between -1e300 and 1e300";
  static bool Accepts(double low, double mode, double high) {
    return internal::IsInterval(low, high) && internal::Within(mode, low, high);
  }

  Triangular(double low, double mode, double high)
      : low_(low), high_(high), peak_(low < high ? (mode - low) / (high - low) : 0) {}

  double Of(double u) const {
    // Both sides are computed, because a branch on the side of the peak would often be
    // mispredicted.
    const std::array<double, 2> sides = {std::sqrt(u * peak_),
                                         1 - std::sqrt((1 - u) * (1 - peak_))};
    return std::min(low_ + (high_ - low_) * sides[u > peak_], high_);
  }

 private:
  double low_;
  double high_;
  double peak_;  // The share of draws below the mode.
};

class Weibull : public Formula<Weibull, Variate::kExponential> {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "weibull";
  static constexpr std::array<const char*, kArity> kArguments = {"shape", "scale"};
  static constexpr const char* kRule =
      "a shape above 0 and a scale of 0 or more, not so extreme that a draw could be infinite";
  static bool Accepts(double shape, double scale) {
    return shape > 0 && scale >= 0 &&
           std::isfinite(Weibull(shape, scale).Of(Stream::kMaxExponential));
  }

  Weibull(double shape, double scale) : power_(1 / shape), scale_(scale) {}
  double Of(double e) const { return scale_ * portable::Exp(power_ * portable::Log(e)); }

 private:
  double power_;
  double scale_;
};

class Pareto : public Formula<Pareto, Variate::kExponential> {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "pareto";
  static constexpr std::array<const char*, kArity> kArguments = {"shape", "scale"};
  static constexpr const char* kRule = Weibull::kRule;
  static bool Accepts(double shape, double scale) {
    return shape > 0 && scale >= 0 &&
           std::isfinite(Pareto(shape, scale).Of(Stream::kMaxExponential));
  }

  Pareto(double shape, double scale) : power_(1 / shape), scale_(scale) {}
  double Of(double e) const { return scale_ * portable::Exp(power_ * e); }

 private:
  double power_;
  double scale_;
};

class LogLogistic : public Formula<LogLogistic, Variate::kExponential> {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "loglogistic";
  static constexpr std::array<const char*, kArity> kArguments = {"shape", "scale"};
  static constexpr const char* kRule = Weibull::kRule;
  static bool Accepts(double shape, double scale) {
    return shape > 0 && scale >= 0 &&
           std::isfinite(LogLogistic(shape, scale).Of(Stream::kMaxExponential));
  }

  LogLogistic(double shape, double scale) : power_(1 / shape), scale_(scale) {}
  // The odds of a smaller draw are exp(e) - 1.
  double Of(double e) const {
    return scale_ * portable::Exp(power_ * portable::Log(portable::Expm1(e)));
  }

 private:
  double power_;
  double scale_;
};

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_CONTINUOUS_H_
