#include "engine/random/gamma.h"

#include <cmath>
#include <cstddef>

#include "engine/random/portable_math.h"
#include "engine/random/rejection.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace {

double PertShape(double part, double whole) { return whole > 0 ? 1 + 4 * (part / whole) : 1; }

double TimesExp(double factor, double exponent) {
  return exponent == 0 ? factor : factor * portable::Exp(exponent);
}

}  // namespace

namespace internal {

// A gamma with a shape below 1 is drawn as a gamma of shape + 1, times a uniform to the power 1 /
// shape.
StandardGamma::StandardGamma(double shape)
    : shape_(shape),
      centre_((shape < 1 ? shape + 1 : shape) - 1.0 / 3),
      spread_(1 / std::sqrt(9 * centre_)) {}

StandardGamma::Input StandardGamma::InputFrom(Stream& stream) {
  return {portable::NormalQuantile(stream.Uniform()), stream.Uniform(), stream.position(),
          stream.Uniform()};
}

std::array<StandardGamma::Input, kGroupSize> StandardGamma::InputsFrom(Stream& stream) {
  const uint64_t start = stream.position();
  std::array<double, 3 * kGroupSize> uniforms;
  stream.Fill(Variate::kUniform, uniforms);
  std::array<double, kGroupSize> normals;
  for (size_t i = 0; i < kGroupSize; ++i) normals[i] = uniforms[3 * i];
  InvertBlock(Variate::kNormal, normals);
  std::array<Input, kGroupSize> inputs;
  for (size_t i = 0; i < kGroupSize; ++i) {
    inputs[i] = {normals[i], uniforms[3 * i + 1], start + 3 * i + 2, uniforms[3 * i + 2]};
  }
  return inputs;
}

inline double StandardGamma::Propose(double normal, double test) const {
  const double root = 1 + spread_ * normal;
  if (root <= 0) return 0;
  const double value = centre_ * (root * root * root);
  const double square = normal * normal;
  if (test < 1 - 0.0331 * (square * square)) return value;
  return portable::Log(test) < square / 2 - Deviance(centre_, value) ? value : 0;
}

inline StandardGamma::Parts StandardGamma::Of(const Input& input, const Stream& stream) const {
  double base = Propose(input.normal, input.test);
  for (uint64_t attempt = 0; base == 0; ++attempt) {
    const auto [uniform, test] = stream.SidePairAt(input.position, attempt);
    base = Propose(portable::NormalQuantile(uniform), test);
  }
  return {base, shape_ < 1 ? portable::Log(input.power) / shape_ : 0};
}

}  // namespace internal

using internal::StandardGamma;

inline double Gamma::Of(const StandardGamma::Input& input, const Stream& stream) const {
  const auto [base, exponent] = standard_.Of(input, stream);
  return TimesExp(scale_ * base, exponent);
}

double Gamma::operator()(Stream& stream) const {
  return Of(StandardGamma::InputFrom(stream), stream);
}

[[gnu::flatten]] void Gamma::Fill(Stream& stream, std::span<double> draws) const {
  for (auto draw = draws.begin(); draw != draws.end();) {
    for (const auto& input : StandardGamma::InputsFrom(stream)) *draw++ = Of(input, stream);
  }
}

// Computes x / (x + y) from the ratio of the two gammas, since both may underflow.
inline double Beta::Of(const StandardGamma::Input* pair, const Stream& stream) const {
  const auto x = a_.Of(pair[0], stream);
  const auto y = b_.Of(pair[1], stream);
  return x.base / (x.base + TimesExp(y.base, y.exponent - x.exponent));
}

double Beta::operator()(Stream& stream) const {
  const std::array pair = {StandardGamma::InputFrom(stream), StandardGamma::InputFrom(stream)};
  return Of(pair.data(), stream);
}

[[gnu::flatten]] void Beta::Fill(Stream& stream, std::span<double> draws) const {
  for (auto draw = draws.begin(); draw != draws.end();) {
    const auto inputs = StandardGamma::InputsFrom(stream);
    for (size_t i = 0; i < inputs.size(); i += 2) *draw++ = Of(&inputs[i], stream);
  }
}

Pert::Pert(double low, double mode, double high)
    : low_(low),
      high_(high),
      share_(PertShape(mode - low, high - low), PertShape(high - mode, high - low)) {}

}  // namespace manyrun::dist
