// Each draw is a long chain of dependent operations, too long for a processor to overlap it with
// the next. So the generator works on several vectors side by side, and the inversions are split
// into passes with shorter chains.

#include "engine/random/blocks.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "engine/random/portable_math.h"
#include "engine/random/scaled_exp.h"

// Vectors whose size is not known when compiling cannot be kept in arrays.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
// Highway compiles this file once for each target, by including it again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/random/blocks.cc"
#include "hwy/foreach_target.h"
// These must be included after foreach_target.h.
#include "engine/random/vector_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace manyrun::HWY_NAMESPACE {
namespace {

// The 64-bit product of `factor` and the low half of each lane.
template <class DU, class VU>
HWY_INLINE VU MultiplyLow([[maybe_unused]] DU du, VU x, uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR  // Its single lane cannot be reinterpreted as two.
  return hn::Set(du, (hn::GetLane(x) & 0xffffffff) * factor);
#else
  const hn::Repartition<uint32_t, DU> halves;
  return hn::MulEven(hn::BitCast(halves, x), hn::BitCast(halves, hn::Set(du, factor)));
#endif
}

// Joins the low halves of `low` and `high` into a 64-bit word, and converts that to a uniform.
template <class D, class VU>
HWY_INLINE hn::Vec<D> ToUniform(D d, VU low, VU high, uint64_t flip) {
  const hn::RebindToUnsigned<D> du;
  const VU word = hn::Or(hn::ShiftLeft<32>(high), hn::And(low, hn::Set(du, 0xffffffff)));
  const VU fraction = hn::ShiftRight<12>(hn::Xor(word, hn::Set(du, flip)));
  return hn::Sub(hn::Or(hn::BitCast(d, fraction), hn::Set(d, 1)), hn::Set(d, 1 - 0x1p-53));
}

// Runs Philox on the counters of kVectors vectors, from `counter` on. Gives `store` each vector's
// distance from `counter`, and its counters' first and second uniforms.
//
// Each 32-bit word of the state is kept in the low half of a 64-bit lane, as the multiplication
// needs. The high halves hold garbage that is never read.
template <size_t kVectors, class D, class Store>
HWY_INLINE void Philox(D d, const PhiloxSequence& sequence, uint64_t counter, Store store) {
  const hn::RebindToUnsigned<D> du;
  static constexpr std::array<uint64_t, kGroupCounters> kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};
  // A class's own constructor would lack the target's options, which on Arm a vector needs.
  hn::Vec<decltype(du)> states[kVectors][4];
#pragma GCC unroll 8
  for (size_t i = 0; i < kVectors; ++i) {
    auto& [x0, x1, x2, x3] = states[i];
    x0 = hn::Add(hn::Set(du, counter + i * hn::Lanes(d)), hn::LoadU(du, kLaneNumbers.data()));
    x1 = hn::ShiftRight<32>(x0);
    x2 = hn::Set(du, sequence.counter_high);
    x3 = hn::ShiftRight<32>(x2);
  }
  auto key0 = hn::Set(du, sequence.key);
  auto key1 = hn::ShiftRight<32>(key0);
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
#pragma GCC unroll 8
    for (auto& [x0, x1, x2, x3] : states) {
      const auto product0 = MultiplyLow(du, x0, 0xd2511f53);
      const auto product2 = MultiplyLow(du, x2, 0xcd9e8d57);
      x0 = hn::Xor(hn::ShiftRight<32>(product2), hn::Xor(x1, key0));
      x2 = hn::Xor(hn::ShiftRight<32>(product0), hn::Xor(x3, key1));
      x1 = product2;
      x3 = product0;
    }
    key0 = hn::Add(key0, hn::Set(du, 0x9e3779b9));
    key1 = hn::Add(key1, hn::Set(du, 0xbb67ae85));
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < kVectors; ++i) {
    const auto& [x0, x1, x2, x3] = states[i];
    store(i * hn::Lanes(d), ToUniform(d, x0, x1, sequence.flip),
          ToUniform(d, x2, x3, sequence.flip));
  }
}

// Fills the block with uniforms, kVectors at a time for as long as that many fit, and then fewer.
template <size_t kVectors, class D>
HWY_INLINE void FillUniforms(D d, const PhiloxSequence sequence, uint64_t counter,
                             std::span<double> block) {
  constexpr size_t kCounters = kVectors * hn::MaxLanes(D());
  size_t done = 0;
  for (; 2 * (done + kCounters) <= block.size(); done += kCounters) {
    Philox<kVectors>(d, sequence, counter + done,
                     [&](size_t offset, auto first, auto second) HWY_ATTR {
                       const size_t i = done + offset;
                       double* const group = &block[i / kGroupCounters * kGroupSize];
                       hn::StoreU(first, d, group + i % kGroupCounters);
                       hn::StoreU(second, d, group + i % kGroupCounters + kGroupCounters);
                     });
  }
  if constexpr (kCounters > kGroupCounters) {
    FillUniforms<kVectors / 2>(d, sequence, counter + done, block.subspan(2 * done));
  }
}

// The inversions keep what passes between their passes on the stack, for this many values at most.
constexpr size_t kChunk = 10 * kGroupSize;
using Chunk = std::array<double, kChunk + kGroupCounters>;

template <class D>
HWY_INLINE void InvertToExponentials(D d, std::span<double> values) {
  HWY_ALIGN Chunk exponents;
  HWY_ALIGN Chunk ratios;
  for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    hn::Vec<D> k, f, s;  // NOLINT(readability-isolate-declaration)
    ReduceForLog(d, hn::Sub(hn::Set(d, 1), hn::LoadU(d, &values[i])), k, f, s);
    hn::Store(k, d, &exponents[i]);
    hn::StoreU(f, d, &values[i]);
    hn::Store(s, d, &ratios[i]);
  }
  for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    const auto logarithm = LogOfReduced(d, hn::Load(d, &exponents[i]), hn::LoadU(d, &values[i]),
                                        hn::Load(d, &ratios[i]));
    hn::StoreU(hn::Neg(logarithm), d, &values[i]);
  }
}

// Only 15% of values are in a tail, which costs three times as much as the centre. So those are
// gathered into vectors of their own.
template <class D>
HWY_INLINE void InvertToNormals(D d, std::span<double> values) {
  Chunk tails;
  std::array<uint32_t, kChunk> places;
  size_t count = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    places[count] = i;
    count += IsInTail(values[i]) ? 1 : 0;
  }
  for (size_t i = 0; i < count; ++i) tails[i] = values[places[i]];
  hn::StoreU(hn::Set(d, 0.01), d, &tails[count]);  // Pads the last vector.
  for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    hn::StoreU(CentralQuantile(d, hn::LoadU(d, &values[i])), d, &values[i]);
  }
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::StoreU(TailQuantile(d, hn::LoadU(d, &tails[i])), d, &tails[i]);
  }
  for (size_t i = 0; i < count; ++i) values[places[i]] = tails[i];
}

// Turns uniforms into `variate`, in place.
template <class D>
void Invert(Variate variate, std::span<double> block) {
  for (size_t i = 0; i < block.size() && variate != Variate::kUniform; i += kChunk) {
    const std::span<double> chunk = block.subspan(i, std::min(kChunk, block.size() - i));
    variate == Variate::kExponential ? InvertToExponentials(D(), chunk)
                                     : InvertToNormals(D(), chunk);
  }
}

template <class D>
void Fill(const PhiloxSequence& sequence, uint64_t counter, Variate variate,
          std::span<double> block) {
  FillUniforms</*kVectors=*/4>(D(), sequence, counter, block);
  Invert<D>(variate, block);
}

// The compiler vectorises these loops.
void Exponentiate(std::span<double> block) {
  int64_t extremes = 0;
  for (const double x : block) extremes += std::abs(x) < portable::kModerateExponent ? 0 : 1;
  if (extremes > 0) {
    for (double& x : block) x = portable::Exp(x);
    return;
  }
  for (double& x : block) x = portable::ScaledExp(x).Normal();
}

template <class D>
constexpr BlockFiller FillerWith(const char* name) {
  return {name, Fill<D>, Invert<D>, Exponentiate};
}

BlockFiller VectorFiller() {
  return FillerWith<hn::CappedTag<double, kGroupCounters>>(hwy::TargetName(HWY_TARGET));
}

}  // namespace
}  // namespace manyrun::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace manyrun {
namespace {

constexpr HWY_STATIC_DISPATCH(OneLane) kOneLane;

const BlockFiller& ChosenFiller() {
  static const BlockFiller filler = [] {
    const char* setting = std::getenv("MANYRUN_SIMD");
    const bool is_off = setting != nullptr && std::string_view(setting) == "off";
    return is_off ? BlockFillers().back() : BlockFillers().front();
  }();
  return filler;
}

}  // namespace

// Dispatches by hand, because Highway's dynamic dispatch needs its shared library, which spends 3
// ms calibrating a timer whenever the program starts.
std::vector<BlockFiller> BlockFillers() {
  std::vector<BlockFiller> fillers;
  // Highway gives null for a target that it has not compiled.
  const auto add = [&fillers](BlockFiller (*filler)()) {
    if (filler != nullptr) fillers.push_back(filler());
  };
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    add(HWY_CHOOSE_AVX3(VectorFiller));
  }
  if (avx2) add(HWY_CHOOSE_AVX2(VectorFiller));
  if (__builtin_cpu_supports("sse4.2")) add(HWY_CHOOSE_SSE4(VectorFiller));
#endif
  add(HWY_STATIC_DISPATCH(VectorFiller));
  fillers.push_back(HWY_STATIC_DISPATCH(FillerWith) < HWY_STATIC_DISPATCH(OneLane) > ("off"));
  return fillers;
}

void FillBlock(const PhiloxSequence& sequence, uint64_t counter, Variate variate,
               std::span<double> block) {
  assert(block.size() % kGroupSize == 0);
  ChosenFiller().fill(sequence, counter, variate, block);
}

// HWY_ATTR gives a function the target options of the Highway code that is inlined into it.
HWY_ATTR std::array<double, 2> UniformPair(const PhiloxSequence& sequence, uint64_t counter) {
  std::array<double, 2> pair;
  HWY_STATIC_DISPATCH(Philox)<1>(
      kOneLane, sequence, counter, [&pair](size_t /*offset*/, auto first, auto second) HWY_ATTR {
        pair = {hwy::HWY_NAMESPACE::GetLane(first), hwy::HWY_NAMESPACE::GetLane(second)};
      });
  return pair;
}

double FromUniform(Variate variate, double u) {
  if (variate == Variate::kUniform) return u;
  return variate == Variate::kNormal ? portable::NormalQuantile(u) : -portable::Log(1 - u);
}

void InvertBlock(Variate variate, std::span<double> block) {
  assert(block.size() % kGroupSize == 0);
  ChosenFiller().invert(variate, block);
}

void ExponentiateBlock(std::span<double> block) {
  assert(block.size() % kGroupSize == 0);
  ChosenFiller().exponentiate(block);
}

const char* BlockInstructionSet() { return ChosenFiller().instruction_set; }

}  // namespace manyrun
#endif  // HWY_ONCE
