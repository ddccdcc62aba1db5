#ifndef MANYRUN_ENGINE_OBJECTS_ONE_SHOT_EVENT_H_
#define MANYRUN_ENGINE_OBJECTS_ONE_SHOT_EVENT_H_

#include "absl/container/flat_hash_map.h"
#include "engine/metrics/meter.h"
#include "engine/process/broadcast.h"
#include "engine/process/claim_list.h"
#include "engine/process/pool.h"

namespace manyrun {

// A model's `Event`: it happens once, and remembers its value.
class OneShotEvent final : public Meter, public Broadcast {
 public:
  OneShotEvent(ProcessScheduler& scheduler, Conditions& conditions)
      : Broadcast(scheduler, conditions) {}

  bool triggered() const { return triggered_; }
  Value value() const { return value_; }  // None until it has happened.

  // Returns true if it has happened. Otherwise the process is blocked.
  bool Wait(Process& process, Value* result, double timeout);

  // Wakes those that wait for it, and times out the waits that name it in `unless=`.
  void Succeed(Value value);

  Meter* AsObject() override { return this; }

  // An event has no metrics.
  MetricInfo Identity() const override { return {}; }
  void Restart(double /*now*/) override {}
  void Report(const ReportWindow& /*window*/, MetricWriter& /*writer*/) const override {}

 private:
  friend class UnlessCalls;

  bool triggered_ = false;
  Value value_ = Value::None();
  ClaimList unless_calls_;  // In the order in which they were made.
};

// The blocking calls under way that have `unless=`. They are kept here, so that neither the record
// of a process nor the things that it can wait for need know of them.
class UnlessCalls {
 public:
  // The overhead allows for the table.
  explicit UnlessCalls(MemoryBudget& budget) : claims_(sizeof(Claim), budget, sizeof(Claim)) {}

  void Reset() {
    if (!calls_.empty()) calls_.clear();
    claims_.Reset();
  }

  // To be called just before the blocking call. Returns the timeout that the call must have.
  double Begin(Process& process, OneShotEvent& event, double timeout);

  // To be called when a blocking call has returned or raised.
  void End(const Process& process) {
    if (!calls_.empty()) [[unlikely]] {
      Erase(process);
    }
  }

  // The event that would end the process's wait, or null.
  const OneShotEvent* EventOf(const Process& process) const;

  // Visits the events, as roots for the garbage collector.
  template <typename Visit>
  void ForEachEvent(Visit visit) const {
    for (const auto& [process, call] : calls_) visit(*call->target->AsObject());
  }

 private:
  void Erase(const Process& process);

  Pool claims_;
  absl::flat_hash_map<const Process*, Claim*> calls_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_ONE_SHOT_EVENT_H_
