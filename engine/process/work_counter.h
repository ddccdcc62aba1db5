#ifndef MANYRUN_ENGINE_PROCESS_WORK_COUNTER_H_
#define MANYRUN_ENGINE_PROCESS_WORK_COUNTER_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "engine/kernel/engine.h"
#include "engine/process/process.h"
#include "engine/replication/outcome.h"

namespace manyrun {

// Thrown from work that cannot pause, once its experiment is cancelled.
struct Cancelled {};

// Counts a replication's work, in steps of about one instruction. The work is done in slices, and
// between slices the replication can pause, be cancelled, or be stopped because it will never end.
// A slice is a number of steps, not a time, so a limit is reached at the same point on every
// machine.
class WorkCounter {
 public:
  static constexpr int64_t kStepsPerEvent = 16;

  // While this lives, work that cannot pause fails once it has taken more than a slice. It is for
  // code that is run ahead of need, which may be endless though the model would never have run it.
  class Speculation {
   public:
    explicit Speculation(WorkCounter& work) : work_(work) {
      work.give_up_at_ = work.spent() + kSlice;
    }
    Speculation(const Speculation&) = delete;
    Speculation& operator=(const Speculation&) = delete;
    ~Speculation() { work_.give_up_at_.reset(); }

   private:
    WorkCounter& work_;
  };

  explicit WorkCounter(const Engine<Actor*>& engine) : engine_(engine) {}

  void Reset(const RunSettings& settings);
  void WatchForCancel(const std::atomic<bool>& cancelled) { cancelled_ = &cancelled; }

  // Returns true once the slice is used up. The caller should then pause, and call NextSlice.
  bool Spend(int64_t steps) { return (left_ -= steps) < 0; }

  // For work that cannot pause. May fail the model, or throw Cancelled.
  void SpendWithoutPause(int64_t steps) {
    if ((left_ -= steps) < -kSlice) [[unlikely]] {
      Overrun();
    }
  }

  // Starts the next slice. Fails the model if it is past a limit.
  void NextSlice() { CheckLimitsAndGrant(kSlice); }

  // The steps spent since Reset.
  int64_t spent() const { return spent_before_grant_ + granted_ - left_; }

  // Undoes the spending since `earlier` was copied from this counter. May throw Cancelled.
  void Rewind(const WorkCounter& earlier);

 private:
  friend struct FieldsForMachineCode;  // Machine code has an inline copy of Spend.
  static constexpr int64_t kSlice = int64_t{1} << 20;

  void CheckLimitsAndGrant(int64_t grant);
  void Overrun();
  void CheckCancelled() const;

  int64_t left_ = 0;
  int64_t granted_ = 0;
  int64_t spent_before_grant_ = 0;
  double instant_ = 0;
  int64_t spent_in_instant_ = 0;
  int64_t instant_limit_ = 0;
  uint64_t event_limit_ = 0;
  const Engine<Actor*>& engine_;
  const std::atomic<bool>* cancelled_ = nullptr;
  std::optional<int64_t> give_up_at_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_WORK_COUNTER_H_
