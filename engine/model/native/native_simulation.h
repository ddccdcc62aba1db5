// What a model written in C++ sees of its replication. See native_model.h.
//
// Nothing here returns a status: a mistake throws ModelError, which fails the replication.

#ifndef MANYRUN_ENGINE_MODEL_NATIVE_NATIVE_SIMULATION_H_
#define MANYRUN_ENGINE_MODEL_NATIVE_NATIVE_SIMULATION_H_

#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/bytecode/parameter.h"
#include "engine/kernel/event.h"
#include "engine/metrics/builtin_meters.h"
#include "engine/random/distributions.h"
#include "engine/random/stream.h"
#include "engine/replication/model_error.h"

namespace manyrun::native {

class Tally;
class Counter;
class Level;
template <typename D>
class Sampler;

// A Simulation, and everything that it returns, belongs to one replication. The replication may
// move from one thread to another between events.
class Simulation {
 public:
  using Action = std::function<void()>;

  // The values of the model's parameters. Look them up once, not at each event.
  virtual double Number(std::string_view name) const = 0;
  virtual std::span<const double> List(std::string_view name) const = 0;
  virtual std::span<const NumberList> Table(std::string_view name) const = 0;

  virtual double now() const = 0;

  // Schedules an action. Among actions at the same time, a smaller priority runs first. An action
  // scheduled at infinity never runs.
  virtual EventId At(double time, Action action, int priority = 0) = 0;
  EventId After(double delay, Action action, int priority = 0);
  // Returns whether the action was still pending.
  virtual bool Cancel(EventId id) = 0;
  // Ends the replication after the present action.
  virtual void Stop() = 0;

  // The stream that the language gives to `distribution(..., stream="name")`, mirrored in the
  // second replication of an antithetic pair. Asking again gives the same object.
  virtual Stream& NamedStream(std::string_view name, std::string_view distribution = "") = 0;

  // For draws whose arguments stay the same: NewSampler<dist::Uniform>("walk", 2, 5).
  template <typename D, typename... Numbers>
  Sampler<D> NewSampler(std::string_view name, Numbers... arguments);

  // Create metrics in the model's constructor, and the same ones in every replication of a
  // scenario. They report the same statistics as those of a .sim model.
  Tally NewTally(std::string name, std::vector<double> quantiles = {});
  Counter NewCounter(std::string name);
  Level NewLevel(std::string name, double initial = 0);
  // Reports what `compute` returns at the end of the replication.
  virtual void NewOutput(std::string name, std::function<double()> compute) = 0;

  // For outputs only: another metric or an earlier output (NaN if undefined), and the length of
  // time that the metrics cover.
  virtual double Metric(std::string_view name) const = 0;
  virtual double Window() const = 0;

  // Print writes to the trace, if one is being taken.
  virtual bool tracing() const = 0;
  virtual void Print(std::string text) = 0;

 protected:
  ~Simulation() = default;

  virtual Meter& Keep(std::string name, std::unique_ptr<Meter> meter,
                      std::vector<double> quantiles) = 0;
};

// Constructs the model's object for one replication.
using Constructor = std::shared_ptr<void> (*)(Simulation&);

// A distribution whose arguments are checked: Checked<dist::Exponential>(mean)(stream).
template <typename D, typename... Numbers>
D Checked(Numbers... arguments) {
  absl::StatusOr<D> distribution = dist::Make<D>(arguments...);
  if (!distribution.ok()) throw ModelError{std::string(distribution.status().message())};
  return *distribution;
}

// The four classes below are handles, cheap to copy.

template <typename D>
class Sampler {
 public:
  Sampler(D distribution, Stream& stream) : distribution_(distribution), stream_(&stream) {}

  double operator()() const { return distribution_(*stream_); }

 private:
  D distribution_;
  Stream* stream_;
};

class Tally {
 public:
  explicit Tally(manyrun::Tally& meter) : meter_(&meter) {}

  void Observe(double value) const {
    if (std::isnan(value)) Fail("`{}` cannot observe nan", meter_->name);
    meter_->Observe(value);
  }

 private:
  manyrun::Tally* meter_;
};

class Counter {
 public:
  explicit Counter(manyrun::Counter& meter) : meter_(&meter) {}

  void Add(double amount = 1) const {
    if (std::isnan(amount)) Fail("`{}` cannot add nan", meter_->name);
    meter_->Add(amount);
  }

 private:
  manyrun::Counter* meter_;
};

class Level {
 public:
  Level(manyrun::Level& meter, const Simulation& clock) : meter_(&meter), clock_(&clock) {}

  double value() const { return meter_->value(); }
  void Add(double amount) const { Set(value() + amount); }
  void Set(double value) const {
    if (std::isnan(value)) Fail("`{}` cannot be set to nan", meter_->name);
    meter_->Set(clock_->now(), value);
  }

 private:
  manyrun::Level* meter_;
  const Simulation* clock_;
};

template <typename D, typename... Numbers>
Sampler<D> Simulation::NewSampler(std::string_view name, Numbers... arguments) {
  return {Checked<D>(arguments...), NamedStream(name, D::kName)};
}

}  // namespace manyrun::native

#endif  // MANYRUN_ENGINE_MODEL_NATIVE_NATIVE_SIMULATION_H_
