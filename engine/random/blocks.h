// Generates standard variates in blocks, with the widest SIMD instructions that the processor has.
// Every instruction set gives the same bits. MANYRUN_SIMD=off in the environment generates them one
// at a time instead. Everything here is thread-safe. Models draw through Stream, not from here.

#ifndef MANYRUN_ENGINE_RANDOM_BLOCKS_H_
#define MANYRUN_ENGINE_RANDOM_BLOCKS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace manyrun {

// The standard distributions that are made in blocks. Each is an increasing function of a uniform.
enum class Variate : uint8_t { kUniform, kExponential, kNormal };

// A sequence of outputs of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Each 128-bit
// counter gives two 64-bit words, and the top 52 bits k of a word give the uniform (k + 1/2) /
// 2^52.
struct PhiloxSequence {
  uint64_t key = 0;
  uint64_t counter_high = 0;
  uint64_t flip = 0;  // XORed into each word. All ones turns every u into 1 - u.
};

// The order of uniforms in a sequence does not depend on the vector width: a group holds the first
// words of eight consecutive counters, and then their second words.
inline constexpr size_t kGroupCounters = 8;
inline constexpr size_t kGroupSize = 2 * kGroupCounters;

// Fills `block`, a whole number of groups, starting where the counter's low half is `counter`.
void FillBlock(const PhiloxSequence& sequence, uint64_t counter, Variate variate,
               std::span<double> block);

// The two uniforms of one counter.
std::array<double, 2> UniformPair(const PhiloxSequence& sequence, uint64_t counter);

// The variate that FillBlock would produce from the uniform `u`.
double FromUniform(Variate variate, double u);

// Applies FromUniform in place to `block`, which is a whole number of groups.
void InvertBlock(Variate variate, std::span<double> block);

// Applies portable::Exp in place to `block`, which is a whole number of groups.
void ExponentiateBlock(std::span<double> block);

// The instruction set that FillBlock uses, such as "AVX2", or "off".
const char* BlockInstructionSet();

// The functions on blocks, in one instruction set.
struct BlockFiller {
  const char* instruction_set;
  decltype(&FillBlock) fill;
  decltype(&InvertBlock) invert;
  decltype(&ExponentiateBlock) exponentiate;
};
// The implementations that this processor can run, from the widest down to "off".
std::vector<BlockFiller> BlockFillers();

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_RANDOM_BLOCKS_H_
