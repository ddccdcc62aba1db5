// Random streams. The generator is counter-based, so a draw is a pure function of the seed, the
// replication, the call site and the position in the stream. That is why outcomes do not depend on
// threads or machines, and why scenarios get common random numbers.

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
  bool mirrored = false;  // Antithetic: gives 1 - u in place of each uniform u.
};

// The address of a replication's site 0. Antithetic replications 2k and 2k + 1 both draw as
// replication k, and the second is mirrored.
constexpr StreamAddress ReplicationAddress(uint64_t seed, uint64_t replication, bool antithetic) {
  return {.seed = seed,
          .replication = antithetic ? replication / 2 : replication,
          .mirrored = antithetic && replication % 2 == 1};
}

// A sequence of uniforms that depends on its address alone. Each draw, of whatever variate, inverts
// the next uniform, so variates may be mixed, though a stream that keeps to one is several times
// faster. A copy repeats the original. Not thread-safe.
class Stream {
 public:
  // Bounds on the magnitude of Exponential() and Normal().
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
      return DrawSlowPath(variate);
    }
    return TakeFromBlock();
  }
  double Uniform() { return Draw(Variate::kUniform); }          // Never 0 or 1.
  double Exponential() { return Draw(Variate::kExponential); }  // Of mean 1. Never 0.
  double Normal() { return Draw(Variate::kNormal); }            // Of mean 0 and sd 1.

  // Equivalent to draws.size() calls of Draw, but faster. That size and position() must be
  // multiples of kGroupSize.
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

  // Extra uniforms for a rejection sampler to retry the latest draw with. Taking them does not move
  // the stream, so it stays in step with the same stream in other scenarios.
  std::array<double, 2> SidePair(uint64_t attempt) const { return SidePairAt(position_, attempt); }
  std::array<double, 2> SidePairAt(uint64_t position, uint64_t attempt) const;

 private:
  static constexpr size_t kBlockSize = 4 * kGroupSize;

  double TakeFromBlock() { return block_[position_++ % kBlockSize]; }
  uint64_t& ready_until(Variate variate) { return ready_until_[static_cast<size_t>(variate)]; }
  double DrawSlowPath(Variate variate);
  void Refill();

  uint64_t position_ = 0;
  // For each variate, the position at which the block runs out. It is 0 for variates that the block
  // does not hold, so one comparison checks both that the block has values and that they are of
  // that variate.
  std::array<uint64_t, 3> ready_until_ = {};
  PhiloxSequence sequence_;
  Variate held_ = Variate::kUniform;
  std::array<double, kBlockSize> block_ = {};
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_RANDOM_STREAM_H_
