#ifndef MANYRUN_ENGINE_OBJECTS_STATE_H_
#define MANYRUN_ENGINE_OBJECTS_STATE_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/metrics/meter.h"
#include "engine/process/observable.h"
#include "engine/process/value.h"

namespace manyrun {

// A model's `State`. It is in one of a fixed list of states, and measures each one's share of time.
class StateVariable final : public Meter, public Observable {
 public:
  struct Option {
    Value value;
    std::string label;
    double time = 0;  // Spent in it since warm-up ended, apart from the current spell.
    double time_in_warmup = 0;
  };

  // It starts in the first.
  StateVariable(ProcessScheduler& scheduler, Conditions& conditions, std::vector<Option> options);

  std::span<const Option> options() const { return options_; }
  const Option& current() const { return options_[index_]; }

  // A hash of the labels, by which to check that all replications have the same metrics.
  std::span<const double> signature() const { return {&signature_, 1}; }

  // Returns false if `value` is none of its states.
  bool Enter(Value value);

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kState); }
  void Restart(double now) override;
  void Report(const ReportWindow& window, MetricWriter& writer) const override;
  void Sample(double now, MetricWriter& writer) const override;

 private:
  double TimeIn(const Option& option, double now) const {
    return option.time + (&option == &current() ? now - since_ : 0);
  }

  std::vector<Option> options_;
  size_t index_ = 0;
  double since_ = 0;
  double signature_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_STATE_H_
