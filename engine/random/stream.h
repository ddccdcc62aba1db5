#ifndef MANYRUN_ENGINE_RANDOM_STREAM_H_
#define MANYRUN_ENGINE_RANDOM_STREAM_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/random/blocks.h"
#include "engine/random/site_key.h"

namespace manyrun {

struct StreamAddress {
  uint64_t seed = 0;
  uint64_t replication = 0;
  uint64_t site = 0;      // From site_key.h, or any number.
  bool mirrored = false;  // The antithetic twin: 1 - u in place of each uniform u.
};

// With site 0. Antithetic replications 2k and 2k + 1 draw as replication k, the second mirrored.
constexpr StreamAddress ReplicationAddress(uint64_t seed, uint64_t replication, bool antithetic) {
  return {.seed = seed,
          .replication = antithetic ? replication / 2 : replication,
          .mirrored = antithetic && replication % 2 == 1};
}

// A sequence of uniforms that depends on its address alone. Each draw, of whatever kind, inverts
// the next uniform, so kinds may be mixed; a stream that keeps to one kind is several times faster.
// A copy repeats the original. Not thread-safe.
class Stream {
 public:
  // No draw is beyond these.
  static constexpr double kMaxExponential = 36.74;
  static constexpr double kMaxNormal = 8.21;

  Stream() : Stream(StreamAddress{}) {}
  explicit Stream(const StreamAddress& address) { Reset(address); }

  // Goes to the start of a sequence. Nothing is generated until the first draw.
  void Reset(const StreamAddress& address) {
    sequence_ = {.key = MixBits(address.seed) ^ address.site,
                 .counter_high = address.replication,
                 .flip = address.mirrored ? ~uint64_t{0} : 0};
    MoveTo(0);
  }

  double Draw(Variate variate) {
    if (position_ >= ready_until(variate)) [[unlikely]] {
      return DrawUnready(variate);
    }
    return TakeFromBlock();
  }
  double Uniform() { return Draw(Variate::kUniform); }          // Never 0 or 1.
  double Exponential() { return Draw(Variate::kExponential); }  // Of mean 1. Never 0.
  double Normal() { return Draw(Variate::kNormal); }            // Of mean 0 and sd 1.

  // As so many draws, but faster. Their count and the position are multiples of kGroupSize.
  void Fill(Variate variate, std::span<double> draws) {
    FillBlock(sequence_, position_ / 2, variate, draws);
    MoveTo(position_ + draws.size());
    held_ = variate;
  }

  uint64_t position() const { return position_; }  // The number of uniforms taken.
  void MoveTo(uint64_t position) {
    position_ = position;
    ready_until_ = {};
  }

  // Further uniforms that belong to the latest draw, for a sampler that has rejected it. Taking
  // them does not move the stream, which so stays in step with its twin in another scenario.
  std::array<double, 2> SidePair(uint64_t attempt) const { return SidePairAt(position_, attempt); }
  std::array<double, 2> SidePairAt(uint64_t position, uint64_t attempt) const;

 private:
  static constexpr size_t kBlockSize = 4 * kGroupSize;

  double TakeFromBlock() { return block_[position_++ % kBlockSize]; }
  uint64_t& ready_until(Variate variate) { return ready_until_[static_cast<size_t>(variate)]; }
  double DrawUnready(Variate variate);
  void Refill();

  uint64_t position_ = 0;
  // Where the block runs out. 0 for the kinds that it does not hold, so one test covers both.
  std::array<uint64_t, 3> ready_until_ = {};
  PhiloxSequence sequence_;
  Variate held_ = Variate::kUniform;
  std::array<double, kBlockSize> block_ = {};
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_RANDOM_STREAM_H_
