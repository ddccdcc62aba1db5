// Distributions of whole numbers. distributions.h describes the members that they all have.

#ifndef MANYRUN_ENGINE_RANDOM_DISCRETE_H_
#define MANYRUN_ENGINE_RANDOM_DISCRETE_H_

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/random/choice.h"
#include "engine/random/formula.h"
#include "engine/random/portable_math.h"
#include "engine/random/ranges.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace internal {

// The constants of Hörmann's transformed rejection with squeeze (1993), named as in his paper.
struct RejectionHat {
  double a = 0;
  double b = 0;
  double c = 0;
  double v_r = 0;
  double height = 0;  // Scales the hat to lie just above the probabilities.
};

}  // namespace internal

// A whole number from `low` to `high`, both included.
class RandInt {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "randint";
  static constexpr std::array<const char*, kArity> kArguments = {"low", "high"};
  static constexpr const char* kRule = "whole numbers with low <= high, between -2**53 and 2**53";
  static bool Accepts(double low, double high) {
    return internal::IsWholeWithin(low, -0x1p53, 0x1p53) &&
           internal::IsWholeWithin(high, low, 0x1p53);
  }

  RandInt(double low, double high)
      : low_(static_cast<int64_t>(low)), count_(static_cast<int64_t>(high) - low_ + 1) {}
  double operator()(Stream& stream) const {
    return static_cast<double>(low_ + static_cast<int64_t>(UniformIndex(stream, count_)));
  }
  void Fill(Stream& stream, std::span<double> draws) const {
    if (count_ > kMaxNarrowIndex) {
      for (double& draw : draws) draw = (*this)(stream);
      return;
    }
    stream.Fill(Variate::kUniform, draws);
    const auto low = static_cast<double>(low_);
    for (double& draw : draws) draw = low + NarrowIndex(draw, count_);
  }

 private:
  int64_t low_;
  size_t count_;
};

class Bernoulli : public Formula<Bernoulli, Variate::kUniform> {
 public:
  static constexpr int kArity = 1;
  static constexpr bool kCostlySetup = false;
  static constexpr const char* kName = "bernoulli";
  static constexpr std::array<const char*, kArity> kArguments = {"p"};
  static constexpr const char* kRule = "a probability p from 0 to 1";
  static bool Accepts(double p) { return internal::Within(p, 0, 1); }

  explicit Bernoulli(double p) : p_(p) {}
  double Of(double u) const { return 1 - u < p_ ? 1.0 : 0.0; }

 private:
  double p_;
};

// The number of trials up to and including the first success.
class Geometric : public Formula<Geometric, Variate::kExponential> {
 public:
  static constexpr int kArity = 1;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "geometric";
  static constexpr std::array<const char*, kArity> kArguments = {"p"};
  static constexpr const char* kRule = "a probability p above 0, from 1e-300 to 1";
  static bool Accepts(double p) { return internal::Within(p, internal::kTiny, 1); }

  explicit Geometric(double p) : scale_(-1 / portable::Log1p(-p)) {}
  double Of(double e) const { return 1 + std::floor(scale_ * e); }

 private:
  double scale_;
};

// Takes two uniforms whatever the mean.
class Poisson {
 public:
  static constexpr int kArity = 1;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "poisson";
  static constexpr std::array<const char*, kArity> kArguments = {"mean"};
  static constexpr const char* kRule = "a mean of 0 or more, up to 1e15";
  static bool Accepts(double mean) { return internal::Within(mean, 0, internal::kMaxCount); }

  explicit Poisson(double mean);
  double operator()(Stream& stream) const;

 private:
  double mean_;
  double chance_of_zero_ = 0;   // For inversion, when the mean is small.
  internal::RejectionHat hat_;  // For rejection, when the mean is large.
};

// Takes two uniforms whatever n and p.
class Binomial {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "binomial";
  static constexpr std::array<const char*, kArity> kArguments = {"n", "p"};
  static constexpr const char* kRule = "a whole n from 0 to 1e15, and a probability p from 0 to 1";
  static bool Accepts(double n, double p) {
    return internal::IsWholeWithin(n, 0, internal::kMaxCount) && Bernoulli::Accepts(p);
  }

  Binomial(double n, double p);
  double operator()(Stream& stream) const;

 private:
  double CountRarer(double u, double v, const Stream& stream) const;

  double n_;
  bool failure_is_rarer_;
  double p_;                    // The probability of the rarer result.
  double chance_of_zero_ = 0;   // For inversion, when the mean is small.
  internal::RejectionHat hat_;  // For rejection, when the mean is large.
};

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_DISCRETE_H_
