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
    double integral = 0;  // Of the function, from 0 to `time`.
  };

  // A point on the integral, for following it: so many whole periods, and then so much.
  struct IntegralPoint {
    double periods = 0;
    double rest = 0;
    std::ptrdiff_t step = 0;  // Its own, or an earlier one.
  };

  // `period` is infinite if it does not repeat. Fails the model if the steps are not in order.
  Schedule(ProcessScheduler& scheduler, Conditions& conditions, std::vector<Step> steps,
           double period);

  double value() const { return steps_[index_].value; }
  std::span<const Step> steps() const { return steps_; }
  double period() const { return period_; }
  bool repeats() const { return period_ != kInfinity; }
  bool has_next_step() const { return TimeOfNextStep() != kInfinity; }

  // The resource's capacity follows this schedule.
  void Drive(Resource& resource) { driven_.push_back(&resource); }
  std::span<Resource* const> driven() const { return driven_; }

  // At this actor's event: takes the next step, and schedules the one after.
  void TakeStep();

  // The point on the integral at the present time. No value may be negative or infinite.
  IntegralPoint IntegralPointNow() const;

  // Moves `mass` on by `amount`, and returns the time at which it is reached, or infinity.
  double Advance(IntegralPoint& point, double amount) const;

  // A schedule has no metrics.
  MetricInfo Identity() const override { return {}; }
  void Restart(double /*now*/) override {}
  void Report(const ReportWindow& /*window*/, MetricWriter& /*writer*/) const override {}

 private:
  void CheckSteps() const;
  double StartOf(double periods) const { return periods == 0 ? 0 : periods * period_; }
  double EndOf(double periods, size_t index) const;
  double TimeOfNextStep() const { return EndOf(periods_, index_); }
  void ScheduleNextStep();

  std::vector<Step> steps_;
  double period_;
  double integral_of_period_ = kInfinity;
  double periods_ = 0;  // Completed.
  size_t index_ = 0;
  std::vector<Resource*> driven_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_SCHEDULE_H_
