#ifndef MANYRUN_ENGINE_OBJECTS_ARRIVALS_H_
#define MANYRUN_ENGINE_OBJECTS_ARRIVALS_H_

#include <algorithm>
#include <span>
#include <vector>

#include "engine/kernel/ordinal.h"
#include "engine/objects/schedule.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/process_type.h"
#include "engine/random/draws_ahead.h"
#include "engine/random/stream.h"

namespace manyrun {

class DrawSum;

// A Poisson arrival process. Each arrival takes one event, in which the new process also starts.
class ArrivalSource : public Actor {
 public:
  struct Request {
    ProcessType* type;
    std::span<const Value> arguments;
    double rate;               // Ignored if there is a schedule.
    const Schedule* schedule;  // May be null.
    double until;
    StreamAddress stream;
    const void* origin;  // For the VM: the `arrivals` instruction.
    int site = 0;        // For controls: the call's index among the sites that draw.
  };

  ArrivalSource() : Actor{State::kArrivalSource} {}

  // Fails the model if a rate is out of range. Call ScheduleNext after it.
  void Start(const Request& request);

  // Returns false if there are no more arrivals.
  [[gnu::always_inline]] bool ScheduleNext(ProcessScheduler& scheduler) {
    if (gaps_.empty()) [[unlikely]] {
      DrawGaps();
    }
    const double draw = gaps_.Take();
    double time = scheduler.now() + draw * mean_gap_;
    if (schedule_ != nullptr) [[unlikely]] {
      time = std::max(scheduler.now(), schedule_->Advance(latest_arrival_, draw));
    }
    if (!(time < until_)) [[unlikely]] {
      return false;
    }
    if (!IsFiniteFromZero(time)) __builtin_unreachable();  // Spares the queue a test.
    scheduler.engine().ScheduleRecurring(time, this, kOrdinaryPhase);
    return true;
  }

  [[gnu::always_inline]] Process& Spawn(ProcessScheduler& scheduler) const {
    return scheduler.NewProcess(*type_, arguments_.data());
  }

  bool endless() const;
  std::span<const Value> arguments() const { return arguments_; }
  const void* origin() const { return origin_; }

  // For the ControlRecorder. `sum` may be null.
  DrawsAhead& gaps() { return gaps_; }
  DrawSum* sum() const { return sum_; }
  void set_sum(DrawSum* sum) { sum_ = sum; }

 private:
  void DrawGaps();

  ProcessType* type_ = nullptr;
  const Schedule* schedule_ = nullptr;
  double mean_gap_ = 0;
  double until_ = 0;
  std::vector<Value> arguments_;
  Schedule::IntegralPoint latest_arrival_;
  const void* origin_ = nullptr;
  DrawsAhead gaps_;  // Exponential draws with mean 1.
  Stream stream_;
  DrawSum* sum_ = nullptr;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_ARRIVALS_H_
