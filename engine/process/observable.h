#ifndef MANYRUN_ENGINE_PROCESS_OBSERVABLE_H_
#define MANYRUN_ENGINE_PROCESS_OBSERVABLE_H_

#include <cstdint>
#include <utility>

#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/meter.h"
#include "engine/process/conditions.h"
#include "engine/process/process_scheduler.h"

namespace manyrun {

// The base class of objects that notify conditions and the trace when their state changes.
class Observable {
 public:
  void AddWatcher(Watcher watcher) { watchers_ |= watcher; }
  uint8_t watchers() const { return watchers_; }

  // As AddWatcher, for a lambda that has read the object.
  void AddReader(Watcher watcher) {
    if (!is_read_by_lambda()) OnFirstReadByLambda();
    AddWatcher(watcher);
  }
  bool is_read_by_lambda() const {
    return (watchers_ & (kWatchedByCondition | kWatchedByFilter)) != 0;
  }

  // Writes the object's state to the trace, now and after each change. Gauges are told apart by
  // name, so an object with no name of its own has none.
  void StartGauges() {
    has_gauges_ = true;
    TraceGauges();
  }

 protected:
  Observable(ProcessScheduler& scheduler, Conditions& conditions)
      : scheduler_(scheduler),
        conditions_(conditions),
        watchers_(scheduler.tracing() ? kWatchedByTrace : 0) {}
  ~Observable() = default;

  virtual void TraceGauges() {}
  virtual void OnFirstReadByLambda() {}

  void RemoveWatcher(Watcher watcher) { watchers_ &= ~watcher; }
  bool watched() const { return watchers_ != 0; }

  void Changed() {
    if ((watchers_ & ~(kWatchedByRanking | kWatchedByEviction | kWatchedByLists)) != 0)
        [[unlikely]] {
      NotifyWatchers();
    }
  }

  ProcessScheduler& scheduler_;
  Conditions& conditions_;

 private:
  [[gnu::noinline]] void NotifyWatchers() {
    conditions_.Changed(watchers_, this);
    if (has_gauges_) TraceGauges();
  }

  uint8_t watchers_;
  bool has_gauges_ = false;
};

// A Counter or a Tally that conditions can read. Most models never read one, so a change is
// announced by a call of its own.
template <typename Statistic>
class ObservableStatistic final : public Statistic, public Observable {
 public:
  template <typename... Arguments>
  ObservableStatistic(ProcessScheduler& scheduler, Conditions& conditions, Arguments... arguments)
      : Statistic(std::move(arguments)...), Observable(scheduler, conditions) {}

  using Observable::Changed;

  // A store's `where` counts this as a change, but a `wait_until` does not: it is not an event.
  void Restart(double now) override {
    Statistic::Restart(now);
    conditions_.Changed(watchers() & kWatchedByFilter, static_cast<Observable*>(this));
  }
};
using ObservableCounter = ObservableStatistic<Counter>;
using ObservableTally = ObservableStatistic<Tally>;

// A Level that conditions can read.
class ObservableLevel final : public Level, public Observable {
 public:
  ObservableLevel(ProcessScheduler& scheduler, Conditions& conditions, double initial)
      : Level(initial), Observable(scheduler, conditions) {}

  void Assign(double value) {
    Set(scheduler_.now(), value);
    Changed();
  }

  void TraceGauges() override {
    scheduler_.WriteTrace(TraceKind::kGauge, nullptr, name, value(), "level");
  }
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_OBSERVABLE_H_
