// A buffer of draws that are generated in advance, so that SIMD instructions can make them.

#ifndef MANYRUN_ENGINE_RANDOM_DRAWS_AHEAD_H_
#define MANYRUN_ENGINE_RANDOM_DRAWS_AHEAD_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "engine/random/blocks.h"
#include "engine/random/stream.h"

namespace manyrun {

// Buffers the draws of one distribution from one stream. They are exactly the draws that would be
// made one by one, whatever the size of a refill. So the size can adapt to how many the last
// replication took, and few are wasted. Not thread-safe.
class DrawsAhead {
 public:
  template <typename D>
  static constexpr bool kSuits = requires(const D& distribution, Stream& stream) {
    distribution.Fill(stream, std::span<double>());
  };

  // Empties the buffer. Call it whenever the stream is reset.
  void Reset() {
    expected_ = taken();
    made_ = next_ = reviewed_ = 0;
  }

  int64_t taken() const { return made_ + next_; }
  bool empty() const { return next_ == 0; }
  const double& Take() { return draws_.data()[kMost + next_++]; }

  // The draws that have been taken since the last Review or Refill.
  std::span<const double> Review() {
    const int64_t first = std::exchange(reviewed_, next_);
    return {draws_.data() + kMost + first, static_cast<size_t>(next_ - first)};
  }

  // The buffer must be empty, and nothing else may have drawn from the stream.
  template <typename D>
  void Refill(const D& distribution, Stream& stream) {
    const int64_t wanted = std::max(expected_ + expected_ / 8 - made_, made_ / 4);
    const int64_t count = std::min(kMost, (wanted / kGroup + 1) * kGroup);
    distribution.Fill(stream, std::span(draws_).last(count));
    made_ += count;
    next_ = reviewed_ = -count;
  }

  // Rewinds the stream to just after the last draw that was taken. The buffer must not be empty.
  // This relies on every draw of a distribution taking the same number of uniforms.
  void GiveBack(Stream& stream) {
    stream.MoveTo(stream.position() / made_ * taken());
    made_ = next_ = reviewed_ = 0;
  }

 private:
  friend struct FieldsForMachineCode;
  static constexpr int64_t kGroup = kGroupSize;
  static constexpr int64_t kMost = 10 * kGroup;

  int64_t next_ = 0;  // Counts up to 0, the end of `draws_`.
  int64_t reviewed_ = 0;
  int64_t made_ = 0;
  int64_t expected_ = 0;
  std::array<double, kMost> draws_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_RANDOM_DRAWS_AHEAD_H_
