#ifndef MANYRUN_ENGINE_OBJECTS_SCHEDULE_H_
#define MANYRUN_ENGINE_OBJECTS_SCHEDULE_H_

#include <cstddef>
#include <span>
#include <vector>

#include "engine/metrics/meter.h"
#include "engine/process/observable.h"
#include "engine/process/process.h"

namespace manyrun {

class Resource;

// A step function of time, which may repeat.
class Schedule final : public Meter, public Observable, public Actor {
 public:
  struct Step {
    double time;
    double value;
    double integral = 0;  // The integral of the function from 0 to `time`.
  };

  // A value of the function's integral: a number of whole periods, plus the rest. Arrivals at a
  // scheduled rate are made by inverting the integral.
  struct IntegralPoint {
    double periods = 0;
    double rest = 0;
    // Where to start searching: the step that holds the point, or an earlier one.
    std::ptrdiff_t step = 0;
  };

  // A weekly schedule has steps that come only once, for its holidays. Its times are in seconds,
  // and are divided only at the last, so that equal times tie.
  struct Scale {
    size_t first_repeated;  // The step that each period starts with.
    double ticks_per_unit;  // Steps, periods and integrals are in ticks.
  };
  static constexpr Scale kPlain = {0, 1};

  // `period` is infinite if it does not repeat. Fails the model if the steps are not in order.
  Schedule(ProcessScheduler& scheduler, Conditions& conditions, std::vector<Step> steps,
           double period, Scale scale = kPlain);

  double value() const { return steps_[index_].value; }
  std::span<const Step> steps() const { return steps_; }
  double period() const { return InUnits(period_); }
  bool repeats() const { return period_ != kInfinity; }
  bool has_next_step() const { return TimeOfNextStep() != kInfinity; }

  // Makes the resource's capacity follow this schedule.
  void Drive(Resource& resource) {
    driven_.push_back(&resource);
    has_ever_driven_ = true;
  }
  std::span<Resource* const> driven() const { return driven_; }
  // Unlike driven(), this does not depend on when garbage was last collected.
  bool has_ever_driven() const { return has_ever_driven_; }

  // Stops driving the resources that `is_gone` returns true for.
  template <typename Predicate>
  void Forget(Predicate is_gone) {
    std::erase_if(driven_, is_gone);
  }

  // Handles this actor's event: moves to the next step, and schedules the one after.
  void TakeStep();

  // The integral up to the current time. The schedule's values must be finite and not negative.
  IntegralPoint IntegralPointNow() const;

  // The integral from 0 to a finite time, on the same condition.
  double IntegralTo(double time) const;

  // Adds `amount` to `point`. Returns the time at which the integral reaches it, or infinity.
  double Advance(IntegralPoint& point, double amount) const;

  // A schedule has no metrics.
  MetricInfo Identity() const override { return {}; }
  void Restart(double /*now*/) override {}
  void Report(const ReportWindow& /*window*/, MetricWriter& /*writer*/) const override {}

 private:
  void CheckSteps() const;
  double InUnits(double ticks) const {
    return scale_.ticks_per_unit == 1 ? ticks : ticks / scale_.ticks_per_unit;
  }
  double StartOf(double periods) const { return periods == 0 ? 0 : periods * period_; }
  double EndOf(double periods, size_t index) const;
  double TimeOfNextStep() const { return EndOf(periods_, index_); }
  void ScheduleNextStep();

  std::vector<Step> steps_;
  double period_;
  Scale scale_;
  Step first_repeated_ = {};
  double integral_of_period_ = kInfinity;
  double periods_ = 0;  // How many periods have been completed.
  size_t index_ = 0;
  std::vector<Resource*> driven_;
  bool has_ever_driven_ = false;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_SCHEDULE_H_
