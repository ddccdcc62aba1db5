#include "engine/objects/schedule.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "engine/replication/model_error.h"

namespace manyrun {

Schedule::Schedule(ProcessScheduler& scheduler, Conditions& conditions, std::vector<Step> steps,
                   double period, Scale scale)
    : Observable(scheduler, conditions),
      Actor{State::kScheduleStep},
      steps_(std::move(steps)),
      period_(period),
      scale_(scale) {
  CheckSteps();
  scheduler.budget().Charge(static_cast<int64_t>(steps_.size() * sizeof(Step)));
  const auto integral_to = [](const Step& step, double time) {
    return step.integral + step.value * (time - step.time);
  };
  for (size_t i = 1; i < steps_.size(); ++i) {
    steps_[i].integral = integral_to(steps_[i - 1], steps_[i].time);
  }
  first_repeated_ = steps_[scale_.first_repeated];
  const double lead = first_repeated_.time;
  if (repeats()) {
    integral_of_period_ = integral_to(steps_.back(), lead + period_) - first_repeated_.integral;
  }

  // A schedule may be created after time 0, but its steps still count from 0.
  const double now = scheduler.now();
  if (repeats())
    periods_ = std::max(0.0, std::floor((now * scale_.ticks_per_unit - lead) / period_));
  if (periods_ > 0 && InUnits(StartOf(periods_) + lead) > now) periods_ -= 1;
  if (periods_ > 0) index_ = scale_.first_repeated;
  while (index_ + 1 < steps_.size() && TimeOfNextStep() <= now) ++index_;
  ScheduleNextStep();
}

void Schedule::CheckSteps() const {
  if (steps_.empty()) Fail("a Schedule needs at least one value");
  if (steps_.front().time != 0) {
    FailWithHint("give it a first step such as (0, 0)",
                 "a Schedule must start at time 0, but this starts at {}", steps_.front().time);
  }
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (std::isnan(steps_[i].value)) Fail("a Schedule's value cannot be nan");
    if (i > 0 && !(steps_[i].time > steps_[i - 1].time && steps_[i].time < kInfinity)) {
      Fail("a Schedule's times must rise and be finite, but {} follows {}", steps_[i].time,
           steps_[i - 1].time);
    }
  }
  if (!(period_ + steps_[scale_.first_repeated].time > steps_.back().time)) {
    Fail("a Schedule's period must be longer than the time of its last step, {}, but is {}",
         steps_.back().time, period_);
  }
}

// Times are multiplied, never summed, so that rounding does not build up over the periods.
double Schedule::EndOf(double periods, size_t index) const {
  if (index + 1 < steps_.size()) return InUnits(StartOf(periods) + steps_[index + 1].time);
  return InUnits((periods + 1) * period_ + first_repeated_.time);
}

void Schedule::ScheduleNextStep() {
  if (!has_next_step()) return;
  const double time = std::max(scheduler_.now(), TimeOfNextStep());
  scheduler_.engine().ScheduleValid(time, this, kStepPhase);
}

void Schedule::TakeStep() {
  if (++index_ == steps_.size()) {
    index_ = scale_.first_repeated;
    periods_ += 1;
  }
  ScheduleNextStep();
  Changed();
}

Schedule::IntegralPoint Schedule::IntegralPointNow() const {
  const Step& step = steps_[index_];
  const double into_step =
      std::max(0.0, scheduler_.now() * scale_.ticks_per_unit - StartOf(periods_) - step.time);
  return {periods_, step.integral + step.value * into_step};
}

double Schedule::IntegralTo(double time) const {
  double ticks = time * scale_.ticks_per_unit;
  double whole_periods = 0;
  if (const double repeated = ticks - first_repeated_.time; repeated >= period_) {
    const double rest = std::fmod(repeated, period_);
    whole_periods = std::round((repeated - rest) / period_) * integral_of_period_;
    ticks = first_repeated_.time + rest;
  }
  const Step& step = std::ranges::upper_bound(steps_, ticks, {}, &Step::time)[-1];
  return InUnits(whole_periods + step.integral + step.value * (ticks - step.time));
}

double Schedule::Advance(IntegralPoint& point, double amount) const {
  point.rest += amount * scale_.ticks_per_unit;
  if (const double repeated = point.rest - first_repeated_.integral;
      repeated >= integral_of_period_) {
    if (integral_of_period_ == 0) return kInfinity;
    const double rest = std::fmod(repeated, integral_of_period_);
    point = {point.periods + std::round((repeated - rest) / integral_of_period_),
             first_repeated_.integral + rest, static_cast<std::ptrdiff_t>(scale_.first_repeated)};
  }
  // Steps of value 0 add nothing to the integral, so the search passes over them.
  auto step = steps_.begin() + point.step;
  if (step + 1 != steps_.end() && step[1].integral <= point.rest) {
    ++step;  // It is usually the next.
    if (step + 1 != steps_.end() && step[1].integral <= point.rest) {
      step = std::ranges::upper_bound(step, steps_.end(), point.rest, {}, &Step::integral) - 1;
    }
    point.step = step - steps_.begin();
  }
  if (!(step->value > 0)) return kInfinity;
  const double time =
      InUnits(StartOf(point.periods) + step->time + (point.rest - step->integral) / step->value);
  // Rounding must not carry the time into the next step, whose value may be 0.
  const double end = EndOf(point.periods, point.step);
  return time < end || end == kInfinity ? time : std::nextafter(end, 0.0);
}

}  // namespace manyrun
