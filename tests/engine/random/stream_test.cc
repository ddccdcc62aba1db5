#include "engine/random/stream.h"

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "engine/random/blocks.h"
#include "engine/random/portable_math.h"
#include "engine/random/site_key.h"
#include "hwy/targets.h"

namespace manyrun {
namespace {

constexpr std::array kVariates = {Variate::kUniform, Variate::kExponential, Variate::kNormal};
constexpr StreamAddress kAddress = {.seed = 42, .replication = 0x123456789, .site = 7};

double UniformOf(uint32_t low, uint32_t high) {
  return (static_cast<double>((uint64_t{high} << 32 | low) >> 12) + 0.5) * 0x1p-52;
}

// The uniform at a position of a stream, from the authors' own Philox.
double ReferenceUniform(const StreamAddress& address, uint64_t position) {
  const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
  const uint64_t key = MixBits(address.seed) ^ address.site;
  const uint64_t counter = position / 16 * 8 + position % 8;
  const auto words =
      r123::Philox4x32()({{low(counter), low(counter >> 32), low(address.replication),
                           low(address.replication >> 32)}},
                         {{low(key), low(key >> 32)}});
  return position % 16 < 8 ? UniformOf(words[0], words[1]) : UniformOf(words[2], words[3]);
}

double Draw(Stream& stream, Variate variate) {
  if (variate == Variate::kUniform) return stream.Uniform();
  return variate == Variate::kExponential ? stream.Exponential() : stream.Normal();
}

template <typename Check>
void OnEveryInstructionSet(Check check) {
  for (const BlockFiller& filler : BlockFillers()) {
    SCOPED_TRACE(filler.instruction_set);
    check(filler.fill);
  }
}

TEST(Blocks, AreInvertedAsSingleUniformsAre) {
  for (const BlockFiller& filler : BlockFillers()) {
    std::array<double, 23 * kGroupSize> uniforms = {};
    // The first 200 are all in the tails, and the rest mostly in the centre.
    for (size_t i = 0; i < uniforms.size(); ++i) {
      uniforms[i] = i < 200 ? std::pow(0.85, 20 + i) : std::fmod(i * 0.618034, 1);
    }
    for (const Variate variate : kVariates) {
      std::array inverted = uniforms;
      filler.invert(variate, inverted);
      for (size_t i = 0; i < uniforms.size(); ++i) {
        EXPECT_EQ(inverted[i], FromUniform(variate, uniforms[i])) << filler.instruction_set;
      }
    }
  }
}

TEST(Blocks, AreExponentiatedAsSingleNumbersAre) {
  for (const BlockFiller& filler : BlockFillers()) {
    std::array<double, 10 * kGroupSize> exponents = {};
    for (size_t i = 0; i < exponents.size(); ++i) exponents[i] = 10.01 * i - 800;
    std::array powers = exponents;
    filler.exponentiate(powers);
    for (size_t i = 0; i < exponents.size(); ++i) {
      EXPECT_EQ(powers[i], portable::Exp(exponents[i])) << filler.instruction_set;
    }
  }
}

TEST(Blocks, GiveTheKnownAnswersOfRandom123) {
  struct Known {
    PhiloxSequence sequence;
    uint64_t counter;
    std::array<uint32_t, 4> words;
  };
  const Known known_answers[] = {
      {{0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {{~0ULL, ~0ULL}, ~0ULL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {{0x299f31d0a4093822, 0x0370734413198a2e},
       0x85a308d3243f6a88,
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
  };
  OnEveryInstructionSet([&](auto fill) {
    for (const auto& [sequence, counter, words] : known_answers) {
      const std::array expected = {UniformOf(words[0], words[1]), UniformOf(words[2], words[3])};
      EXPECT_EQ(UniformPair(sequence, counter), expected);
      for (size_t lane = 0; lane < kGroupCounters; ++lane) {
        std::array<double, kGroupSize> group;
        fill(sequence, counter - lane, Variate::kUniform, group);
        EXPECT_EQ((std::array{group[lane], group[kGroupCounters + lane]}), expected);
      }
    }
  });
}

TEST(Blocks, AreBitIdenticalOnEveryInstructionSet) {
  for (const Variate variate : kVariates) {
    std::vector<double> expected;
    for (int i = 0; i < 20'000; ++i) {
      expected.push_back(FromUniform(variate, ReferenceUniform(kAddress, i)));
    }
    Stream stream(kAddress);
    for (const double value : expected) ASSERT_EQ(Draw(stream, variate), value);
    const PhiloxSequence sequence = {MixBits(kAddress.seed) ^ kAddress.site, kAddress.replication};
    OnEveryInstructionSet([&](auto fill) {
      std::vector<double> block(expected.size());
      fill(sequence, 0, variate, block);
      EXPECT_TRUE(block == expected);
    });
  }
}

TEST(Blocks, ReachTheFarTailOfTheNormalOnEveryInstructionSet) {
  // Flipping a word by its own bits makes it 0, which gives the smallest uniform.
  const PhiloxSequence sequence = {.flip = 0xe169c58d6627e8d5};
  OnEveryInstructionSet([&](auto fill) {
    std::array<double, kGroupSize> uniforms;
    std::array<double, kGroupSize> normals;
    fill(sequence, 0, Variate::kUniform, uniforms);
    fill(sequence, 0, Variate::kNormal, normals);
    EXPECT_EQ(uniforms[0], 0x1p-53);
    for (size_t i = 0; i < kGroupSize; ++i) {
      EXPECT_EQ(normals[i], FromUniform(Variate::kNormal, uniforms[i]));
    }
  });
}

TEST(Blocks, UseVectorsUnlessSwitchedOff) {
  const char* setting = std::getenv("MANYRUN_SIMD");
  EXPECT_EQ(BlockInstructionSet() == std::string("off"), setting && setting == std::string("off"));
}

TEST(Blocks, UseTheInstructionSetsThatHighwayFinds) {
  std::set<std::string> found;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    found.insert(hwy::TargetName(target));
  }
  std::set<std::string> used;
  for (const BlockFiller& filler : BlockFillers()) used.insert(filler.instruction_set);
  for (const char* name : {"AVX3", "AVX2", "SSE4"}) {
    EXPECT_EQ(used.contains(name), found.contains(name)) << name;
  }
}

TEST(Stream, StaysWithinItsStatedBounds) {
  EXPECT_GT(FromUniform(Variate::kExponential, 0x1p-53), 0);
  EXPECT_LE(FromUniform(Variate::kExponential, 1 - 0x1p-53), Stream::kMaxExponential);
  EXPECT_GE(FromUniform(Variate::kNormal, 0x1p-53), -Stream::kMaxNormal);
  EXPECT_LE(FromUniform(Variate::kNormal, 1 - 0x1p-53), Stream::kMaxNormal);
  static_assert(sizeof(Stream) <= 600);
}

TEST(Stream, MixedKindsEachInvertTheNextUniform) {
  std::mt19937 random(1);
  Stream stream;
  for (int trial = 0; trial < 300; ++trial) {
    stream.Reset(kAddress);
    const int length = static_cast<int>(random() % 300);
    const unsigned run = 1 + random() % 100;
    Variate variate = kVariates[random() % 3];
    for (int i = 0; i < length; ++i) {
      if (random() % run == 0) variate = kVariates[random() % 3];
      ASSERT_EQ(Draw(stream, variate), FromUniform(variate, ReferenceUniform(kAddress, i)));
    }
  }
}

TEST(Stream, ACopyRepeatsTheOriginal) {
  Stream stream(kAddress);
  for (int i = 0; i < 21; ++i) stream.Normal();
  Stream copy = stream;
  for (int i = 0; i < 200; ++i) ASSERT_EQ(copy.Normal(), stream.Normal());
}

TEST(Stream, MirroringTurnsEachUniformIntoItsComplement) {
  StreamAddress mirrored = kAddress;
  mirrored.mirrored = true;
  Stream stream(kAddress);
  Stream twin(mirrored);
  for (int i = 0; i < 200; ++i) {
    ASSERT_EQ(twin.Uniform(), 1 - stream.Uniform());
    ASSERT_EQ(twin.SidePair(i)[1], 1 - stream.SidePair(i)[1]);
  }
}

TEST(Stream, NoNumberIsSharedBetweenAddressesOrSidePairs) {
  std::set<double> seen;
  for (uint64_t i = 0; i < 64; ++i) {
    for (const uint64_t site : {i / 16, SubsiteKey(i / 16, 0)}) {
      Stream stream({.seed = i % 4, .replication = i / 4 % 4, .site = site});
      for (int draw = 0; draw < 20; ++draw) {
        for (const double u : {stream.Uniform(), stream.SidePair(0)[0], stream.SidePair(0)[1],
                               stream.SidePair(1)[0]}) {
          ASSERT_TRUE(seen.insert(u).second);
        }
      }
    }
  }
}

TEST(Stream, NeighbouringAddressesAreUncorrelated) {
  constexpr int kPairs = 20'000;
  for (const auto field :
       {&StreamAddress::seed, &StreamAddress::replication, &StreamAddress::site}) {
    StreamAddress address;
    double previous = Stream(address).Normal();
    double sum = 0;
    for (int i = 0; i < kPairs; ++i) {
      ++(address.*field);
      const double z = Stream(address).Normal();
      sum += previous * z;
      previous = z;
    }
    EXPECT_LT(std::abs(sum), 4 * std::sqrt(kPairs));
  }
}

// The values come from a separate implementation in Python.
TEST(SiteKey, IsPinned) {
  EXPECT_EQ(SiteKey("customer", "exponential", 0), 0xc540782bbe44ba0c);
  EXPECT_EQ(NamedSiteKey("größe", "normal"), 0x546d8f222302ad49);
  EXPECT_EQ(SubsiteKey(5, 6), 0x5765c9fd02a11332);
}

TEST(SiteKey, DependsOnEveryPart) {
  std::set<uint64_t> keys;
  for (const char* owner : {"", "a", "b", "ab", "ba"}) {
    for (const char* distribution : {"", "a", "b", "ab"}) {
      EXPECT_TRUE(keys.insert(NamedSiteKey(owner, distribution)).second);
      for (uint64_t rank = 0; rank < 20; ++rank) {
        const uint64_t key = SiteKey(owner, distribution, rank);
        EXPECT_TRUE(keys.insert(key).second);
        for (uint64_t i = 0; i < 20; ++i) EXPECT_TRUE(keys.insert(SubsiteKey(key, i)).second);
      }
    }
  }
}

}  // namespace
}  // namespace manyrun
