#include "engine/random/blocks.h"

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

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

// Runs Philox on one counter per lane, and stores each counter's two uniforms. Each 32-bit word of
// the state is kept in the low half of a 64-bit lane, as the multiplication needs. The high halves
// hold garbage that is never read.
template <class D>
HWY_INLINE void Philox(D d, PhiloxSequence sequence, uint64_t counter, double* first,
                       double* second) {
  const hn::RebindToUnsigned<D> du;
  static constexpr std::array<uint64_t, kGroupCounters> kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};
  auto x0 = hn::Add(hn::Set(du, counter), hn::LoadU(du, kLaneNumbers.data()));
  auto x1 = hn::ShiftRight<32>(x0);
  auto x2 = hn::Set(du, sequence.counter_high);
  auto x3 = hn::ShiftRight<32>(x2);
  auto key0 = hn::Set(du, sequence.key);
  auto key1 = hn::ShiftRight<32>(key0);
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const auto product0 = MultiplyLow(du, x0, 0xd2511f53);
    const auto product2 = MultiplyLow(du, x2, 0xcd9e8d57);
    x0 = hn::Xor(hn::ShiftRight<32>(product2), hn::Xor(x1, key0));
    x2 = hn::Xor(hn::ShiftRight<32>(product0), hn::Xor(x3, key1));
    x1 = product2;
    x3 = product0;
    key0 = hn::Add(key0, hn::Set(du, 0x9e3779b9));
    key1 = hn::Add(key1, hn::Set(du, 0xbb67ae85));
  }
  hn::StoreU(ToUniform(d, x0, x1, sequence.flip), d, first);
  hn::StoreU(ToUniform(d, x2, x3, sequence.flip), d, second);
}

// Turns uniforms into `variate`, in place.
template <class D>
HWY_INLINE void Invert(D d, Variate variate, std::span<double> values) {
  if (variate == Variate::kExponential) {
    for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
      const auto rest = hn::Sub(hn::Set(d, 1), hn::LoadU(d, &values[i]));
      hn::StoreU(hn::Neg(Log(d, rest)), d, &values[i]);
    }
  } else if (variate == Variate::kNormal) {
    for (size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
      hn::StoreU(NormalQuantile(d, hn::LoadU(d, &values[i])), d, &values[i]);
    }
  }
}

template <class D>
HWY_INLINE void Fill(D d, PhiloxSequence sequence, uint64_t counter, Variate variate,
                     std::span<double> block) {
  for (size_t i = 0; i < block.size() / 2; i += hn::Lanes(d)) {
    double* first = &block[i / kGroupCounters * kGroupSize + i % kGroupCounters];
    Philox(d, sequence, counter + i, first, first + kGroupCounters);
  }
  Invert(d, variate, block);
}

void FillWithVectors(const PhiloxSequence& sequence, uint64_t counter, Variate variate,
                     std::span<double> block) {
  Fill(hn::CappedTag<double, kGroupCounters>(), sequence, counter, variate, block);
}

void InvertWithVectors(Variate variate, std::span<double> block) {
  Invert(hn::CappedTag<double, kGroupCounters>(), variate, block);
}

}  // namespace
}  // namespace manyrun::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace manyrun {
namespace {

constexpr HWY_STATIC_DISPATCH(OneLane) kOneLane;

// HWY_ATTR gives a function the target options of the Highway code that is inlined into it.
HWY_ATTR void FillOneAtATime(const PhiloxSequence& sequence, uint64_t counter, Variate variate,
                             std::span<double> block) {
  HWY_STATIC_DISPATCH(Fill)(kOneLane, sequence, counter, variate, block);
}

HWY_ATTR void InvertOneAtATime(Variate variate, std::span<double> block) {
  HWY_STATIC_DISPATCH(Invert)(kOneLane, variate, block);
}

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
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    fillers.push_back(
        {"AVX3", HWY_CHOOSE_AVX3(FillWithVectors), HWY_CHOOSE_AVX3(InvertWithVectors)});
  }
  if (avx2)
    fillers.push_back(
        {"AVX2", HWY_CHOOSE_AVX2(FillWithVectors), HWY_CHOOSE_AVX2(InvertWithVectors)});
  if (__builtin_cpu_supports("sse4.2")) {
    fillers.push_back(
        {"SSE4", HWY_CHOOSE_SSE4(FillWithVectors), HWY_CHOOSE_SSE4(InvertWithVectors)});
  }
  std::erase_if(fillers, [](const BlockFiller& filler) { return filler.fill == nullptr; });
#endif
  fillers.push_back({hwy::TargetName(HWY_STATIC_TARGET), HWY_STATIC_DISPATCH(FillWithVectors),
                     HWY_STATIC_DISPATCH(InvertWithVectors)});
  fillers.push_back({"off", FillOneAtATime, InvertOneAtATime});
  return fillers;
}

void FillBlock(const PhiloxSequence& sequence, uint64_t counter, Variate variate,
               std::span<double> block) {
  assert(block.size() % kGroupSize == 0);
  ChosenFiller().fill(sequence, counter, variate, block);
}

HWY_ATTR std::array<double, 2> UniformPair(const PhiloxSequence& sequence, uint64_t counter) {
  std::array<double, 2> pair;
  HWY_STATIC_DISPATCH(Philox)(kOneLane, sequence, counter, &pair[0], &pair[1]);
  return pair;
}

double FromUniform(Variate variate, double u) {
  InvertOneAtATime(variate, {&u, 1});
  return u;
}

void InvertBlock(Variate variate, std::span<double> block) {
  assert(block.size() % kGroupSize == 0);
  ChosenFiller().invert(variate, block);
}

const char* BlockInstructionSet() { return ChosenFiller().instruction_set; }

}  // namespace manyrun
#endif  // HWY_ONCE
