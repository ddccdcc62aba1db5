// The gamma distribution and those built on it. distributions.h describes the members that they all
// have.

#ifndef MANYRUN_ENGINE_RANDOM_GAMMA_H_
#define MANYRUN_ENGINE_RANDOM_GAMMA_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "engine/random/blocks.h"
#include "engine/random/continuous.h"
#include "engine/random/ranges.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace internal {

// A gamma of scale 1, by Marsaglia and Tsang (2000). Takes three uniforms whatever the shape.
class StandardGamma {
 public:
  // The variate is base * exp(exponent), which for a small shape can be too small for a double.
  struct Parts {
    double base;
    double exponent;
  };

  // The random input to one variate.
  struct Input {
    double normal;
    double test;        // A uniform that decides whether to accept the proposal.
    uint64_t position;  // The stream's position after those two, for retries.
    double power;       // A uniform that is used only if the shape is below 1.
  };

  static Input InputFrom(Stream& stream);
  // Has the preconditions of Stream::Fill.
  static std::array<Input, kGroupSize> InputsFrom(Stream& stream);

  explicit StandardGamma(double shape);
  Parts Of(const Input& input, const Stream& stream) const;

 private:
  double Propose(double normal, double test) const;  // 0 if it is rejected.

  double shape_;
  double centre_;  // The paper's d.
  double spread_;  // The paper's c.
};

}  // namespace internal

class Gamma {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "gamma";
  static constexpr std::array<const char*, kArity> kArguments = {"shape", "scale"};
  static constexpr const char* kRule =
      "a shape above 0 and a scale of 0 or more, with neither they nor their product past 1e300";
  static bool Accepts(double shape, double scale) {
    return shape > 0 && shape <= internal::kHuge && scale >= 0 &&
           std::max(shape, 1.0) * scale <= internal::kHuge;
  }

  Gamma(double shape, double scale) : standard_(shape), scale_(scale) {}
  double operator()(Stream& stream) const;
  void Fill(Stream& stream, std::span<double> draws) const;

 private:
  double Of(const internal::StandardGamma::Input& input, const Stream& stream) const;

  internal::StandardGamma standard_;
  double scale_;
};

// The sum of k exponentials. `mean` is that of the sum.
class Erlang : public Gamma {
 public:
  static constexpr const char* kName = "erlang";
  static constexpr std::array<const char*, kArity> kArguments = {"k", "mean"};
  static constexpr const char* kRule = "a whole k from 1 to 1e15, and a mean from 0 to 1e300";
  static bool Accepts(double k, double mean) {
    return internal::IsWholeWithin(k, 1, internal::kMaxCount) && Exponential::Accepts(mean);
  }

  Erlang(double k, double mean) : Gamma(k, mean / k) {}
};

class Beta {
 public:
  static constexpr int kArity = 2;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "beta";
  static constexpr std::array<const char*, kArity> kArguments = {"a", "b"};
  static constexpr const char* kRule = "a and b above 0, from 1e-150 to 1e150";
  static bool Accepts(double a, double b) {
    return internal::Within(a, 1e-150, 1e150) && internal::Within(b, 1e-150, 1e150);
  }

  Beta(double a, double b) : a_(a), b_(b) {}
  double operator()(Stream& stream) const;
  void Fill(Stream& stream, std::span<double> draws) const;

 private:
  double Of(const internal::StandardGamma::Input* pair, const Stream& stream) const;

  internal::StandardGamma a_;
  internal::StandardGamma b_;
};

// A beta from `low` to `high` with the mean (low + 4 mode + high) / 6.
class Pert {
 public:
  static constexpr int kArity = 3;
  static constexpr bool kCostlySetup = true;
  static constexpr const char* kName = "pert";
  static constexpr std::array<const char*, kArity> kArguments = Triangular::kArguments;
  static constexpr const char* kRule = Triangular::kRule;
  static bool Accepts(double low, double mode, double high) {
    return Triangular::Accepts(low, mode, high);
  }

  Pert(double low, double mode, double high);
  double operator()(Stream& stream) const { return Of(share_(stream)); }
  void Fill(Stream& stream, std::span<double> draws) const {
    share_.Fill(stream, draws);
    for (double& draw : draws) draw = Of(draw);
  }

 private:
  double Of(double share) const { return std::min(low_ + (high_ - low_) * share, high_); }

  double low_;
  double high_;
  Beta share_;
};

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_GAMMA_H_
