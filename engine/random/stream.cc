#include "engine/random/stream.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/random/blocks.h"
#include "engine/random/site_key.h"

namespace manyrun {

std::array<double, 2> Stream::SidePairAt(uint64_t position, uint64_t attempt) const {
  PhiloxSequence side = sequence_;
  // Without MixBits, attempt a of seed s would be attempt s of seed a.
  side.key = SubsiteKey(MixBits(side.key), attempt);
  // No main sequence counts this far, so none overlaps this one, whatever its key.
  return UniformPair(side, position | uint64_t{1} << 63);
}

double Stream::DrawSlowPath(Variate variate) {
  if (position_ == 0) {
    held_ = variate;
  } else if (variate != held_ && held_ != Variate::kUniform) {
    // Variates are being mixed, so later blocks hold uniforms, which are inverted as they are
    // drawn.
    held_ = Variate::kUniform;
    ready_until_ = {};
  }
  if (position_ >= ready_until(held_)) Refill();
  const double value = TakeFromBlock();
  return variate == held_ ? value : FromUniform(variate, value);
}

void Stream::Refill() {
  const uint64_t start = position_ - position_ % kGroupSize;
  const size_t offset = start % kBlockSize;
  // The first refill is small, since many sites draw only once or twice in a replication.
  const size_t count = start == 0 ? kGroupSize : kBlockSize - offset;
  ready_until(held_) = start + count;
  FillBlock(sequence_, start / 2, held_, std::span(block_).subspan(offset, count));
}

}  // namespace manyrun
