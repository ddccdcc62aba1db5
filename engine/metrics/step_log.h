// A log of steps that many running sums must all take, so that each sum can take them late and in
// one stride, and still end with the same bits as if it had added them one at a time.
//
// Floating-point addition is not associative, so a block of steps has no single total. But between
// two powers of two the doubles are evenly spaced, and the only thing about a sum that affects how
// an addition rounds is its last bit, which breaks ties. So a block moves all the sums that have
// the same exponent and last bit by the same distance, unless it takes them past a power of two.
// That distance is worked out once and cached, for aligned blocks of each power-of-two size. A sum
// then catches up with n steps in O(log n).

#ifndef MANYRUN_ENGINE_METRICS_STEP_LOG_H_
#define MANYRUN_ENGINE_METRICS_STEP_LOG_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace manyrun {

class StepLog {
 public:
  // How far blocks move sums. It is direct-mapped, and may serve several logs.
  class Cache {
   public:
    static constexpr size_t kBytesPerBlock = 48;  // At most.

    // Makes room for about this many blocks. It must be called before the cache is used.
    void Reserve(size_t blocks);

   private:
    friend class StepLog;
    struct Entry {
      uint64_t tag = 0;  // The block, with the sum's sign, exponent and last bit.
      double base = 0;
      uint64_t distance = 0;  // In units of the last place.
    };

    std::vector<Entry> entries_;
  };

  struct Step {
    double time;  // When it ended.
    double length;
    double height;
  };
  static constexpr size_t kBytesPerStep = sizeof(Step) + sizeof(uint32_t);

  // Empties the log. Its steps will be numbered from `first_id` in a cache, where it needs twice as
  // many numbers as it has steps. No other log, nor this one earlier, may have used them.
  void Clear(uint64_t first_id);

  // Neither the length nor the height may be negative.
  void Append(const Step& step);

  size_t size() const { return steps_.size(); }
  const Step& operator[](size_t index) const { return steps_[index]; }
  double last_time() const { return steps_.empty() ? 0 : steps_.back().time; }

  // The result of `sum += (base + height) * length` for each step from `first` on. `base` must not
  // be negative. Adds to `work` the number of steps that it took one at a time.
  double AddAreas(double sum, double base, size_t first, Cache& cache, int64_t& work) const;

  // The greatest height from `first` on, of the steps that have any length. -1 if there is none.
  double MaxHeight(size_t first) const;

 private:
  double AddBlock(double sum, double base, size_t first, size_t count, Cache& cache,
                  int64_t& work) const;

  uint64_t first_id_ = 0;
  std::vector<Step> steps_;
  std::vector<uint32_t> peaks_;  // The steps with a length that are higher than all later ones.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_STEP_LOG_H_
