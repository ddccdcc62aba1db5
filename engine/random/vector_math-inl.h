// Functions of vectors of doubles, compiled once for each of Highway's targets. They use only
// operations that IEEE 754 rounds exactly, and no fused multiply-add, so that every lane of every
// target gives the same bits.

// Highway's toggling include guard, which admits the file once for each target.
#if defined(MANYRUN_ENGINE_RANDOM_VECTOR_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef MANYRUN_ENGINE_RANDOM_VECTOR_MATH_INL_H_
#undef MANYRUN_ENGINE_RANDOM_VECTOR_MATH_INL_H_
#else
#define MANYRUN_ENGINE_RANDOM_VECTOR_MATH_INL_H_
#endif

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "engine/random/scaled_exp.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace manyrun::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using OneLane = hn::CappedTag<double, 1>;

template <size_t kPower, class V>
HWY_INLINE V PowerBySquaring(V x) {
  if constexpr (kPower == 1) {
    return x;
  } else {
    return PowerBySquaring<kPower / 2>(hn::Mul(x, x));
  }
}

// Evaluates c[0] + c[1] x + ... by Estrin's scheme, whose two halves can execute in parallel.
template <size_t kTerms, class D, class V>
HWY_INLINE V Polynomial(D d, V x, const double* c) {
  if constexpr (kTerms == 1) {
    return hn::Set(d, c[0]);
  } else {
    constexpr size_t kLow = std::bit_floor(kTerms - 1);
    const V high = Polynomial<kTerms - kLow>(d, x, c + kLow);
    return hn::Add(Polynomial<kLow>(d, x, c), hn::Mul(PowerBySquaring<kLow>(x), high));
  }
}

// The first half of Log: x = 2^k (1 + f), with 1 + f from sqrt(1/2) to sqrt(2), and s = f/(2 + f).
template <class D, class V>
HWY_INLINE void ReduceForLog(D d, V x, V& k, V& f, V& s) {
  const hn::RebindToUnsigned<D> du;
  constexpr uint64_t kRootHalf = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  constexpr uint64_t kOne = std::bit_cast<uint64_t>(1.0);
  const auto bits = hn::Add(hn::BitCast(du, x), hn::Set(du, kOne - kRootHalf));
  const auto fraction = hn::And(bits, hn::Set(du, (uint64_t{1} << 52) - 1));
  f = hn::Sub(hn::BitCast(d, hn::Add(fraction, hn::Set(du, kRootHalf))), hn::Set(d, 1));
  // Few targets can convert 64-bit integers, so the exponent is set into the low bits of 2^52.
  k = hn::Sub(hn::Or(hn::BitCast(d, hn::ShiftRight<52>(bits)), hn::Set(d, 0x1p52)),
              hn::Set(d, 0x1p52 + 1023));
  s = hn::Div(f, hn::Add(f, hn::Set(d, 2)));
}

template <class D, class V>
HWY_INLINE V LogOfReduced(D d, V k, V f, V s) {
  // log(1 + f) = 2 atanh(s) = f - f²/2 + s (f²/2 + s² P(s²)), with the minimax P of fdlibm.
  static constexpr double kP[] = {
      0.6666666666666735130, 0.3999999999940941908, 0.2857142874366239149, 0.2222219843214978396,
      0.1818357216161805012, 0.1531383769920937332, 0.1479819860511658591};
  const V s2 = hn::Mul(s, s);
  const V half_f2 = hn::Mul(hn::Mul(f, f), hn::Set(d, 0.5));
  const V series = hn::Mul(s, hn::Add(half_f2, hn::Mul(s2, Polynomial<7>(d, s2, kP))));
  const V small = hn::Sub(hn::Add(series, hn::Mul(k, hn::Set(d, portable::kLn2Low))), half_f2);
  return hn::Add(hn::Mul(k, hn::Set(d, portable::kLn2High)), hn::Add(f, small));
}

// The logarithm of a positive normal number, within one unit in the last place.
template <class D, class V>
HWY_INLINE V Log(D d, V x) {
  V k, f, s;  // NOLINT(readability-isolate-declaration)
  ReduceForLog(d, x, k, f, s);
  return LogOfReduced(d, k, f, s);
}

struct Rational {
  std::array<double, 8> numerator;
  std::array<double, 8> denominator;

  template <class D, class V>
  HWY_INLINE V At(D d, V x) const {
    return hn::Div(Polynomial<8>(d, x, numerator.data()), Polynomial<8>(d, x, denominator.data()));
  }
};

// The three pieces of Wichura's algorithm AS 241 (1988).
inline constexpr Rational kQuantileCentre = {
    {3.3871328727963666080, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
     45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727},
    {1, 42.313330701600911252, 687.18700749205790830, 5394.1960214247511077, 21213.794301586595867,
     39307.895800092710610, 28729.085735721942674, 5226.4952788528545610}};
inline constexpr Rational kQuantileTail = {
    {1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550, 3.64784832476320460504,
     1.27045825245236838258, 2.41780725177450611770e-1, 2.27238449892691845833e-2,
     7.74545014278341407640e-4},
    {1, 2.05319162663775882187, 1.67638483018380384940, 6.89767334985100004550e-1,
     1.48103976427480074590e-1, 1.51986665636164571966e-2, 5.47593808499534494600e-4,
     1.05075007164441684324e-9}};
inline constexpr Rational kQuantileFarTail = {
    {6.65790464350110377720, 5.46378491116411436990, 1.78482653991729133580,
     2.96560571828504891230e-1, 2.65321895265761230930e-2, 1.24266094738807843860e-3,
     2.71155556874348757815e-5, 2.01033439929228813265e-7},
    {1, 5.99832206555887937690e-1, 1.36929880922735805310e-1, 1.48753612908506148525e-2,
     7.86869131145613259100e-4, 1.84631831751005468180e-5, 1.42151175831644588870e-7,
     2.04426310338993978564e-15}};

// The standard normal's quantile at `p`, which lies between 0 and 1 and is not subnormal, is
// TailQuantile where IsInTail, and CentralQuantile elsewhere.
HWY_INLINE bool IsInTail(double p) { return std::abs(p - 0.5) > 0.425; }

template <class D, class V>
HWY_INLINE V CentralQuantile(D d, V p) {
  const V q = hn::Sub(p, hn::Set(d, 0.5));
  return hn::Mul(q, kQuantileCentre.At(d, hn::Sub(hn::Set(d, 0.180625), hn::Mul(q, q))));
}

template <class D, class V>
HWY_INLINE V TailQuantile(D d, V p) {
  const V r = hn::Sqrt(hn::Neg(Log(d, hn::Min(p, hn::Sub(hn::Set(d, 1), p)))));
  V tail = kQuantileTail.At(d, hn::Sub(r, hn::Set(d, 1.6)));
  const auto far = hn::Gt(r, hn::Set(d, 5));
  if (HWY_UNLIKELY(!hn::AllFalse(d, far))) {
    tail = hn::IfThenElse(far, kQuantileFarTail.At(d, hn::Sub(r, hn::Set(d, 5))), tail);
  }
  return hn::CopySign(tail, hn::Sub(p, hn::Set(d, 0.5)));
}

}  // namespace manyrun::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // MANYRUN_ENGINE_RANDOM_VECTOR_MATH_INL_H_
