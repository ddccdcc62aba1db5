// Things that wake all who wait for them at once: signals, and the end of a process.

#ifndef MANYRUN_ENGINE_PROCESS_SIGNAL_H_
#define MANYRUN_ENGINE_PROCESS_SIGNAL_H_

#include <cstddef>

#include "engine/process/claim_list.h"
#include "engine/process/meter.h"
#include "engine/process/observable.h"
#include "engine/process/process.h"
#include "engine/process/scheduler.h"

namespace manyrun {

class Broadcast : public Observable, public Waitable {
 public:
  size_t waiting() const { return waiting_; }

  // Queues a claim of the process, which the caller then blocks. `result` may be null.
  void Enqueue(Process& process, Value* result);

  // Wakes the waiting in order, with `value` as their result.
  void WakeAll(Value value);

  void Withdraw(Claim& claim) override;

 protected:
  using Observable::Observable;
  ~Broadcast() = default;

 private:
  ClaimList claims_;
  size_t waiting_ = 0;
};

class Signal final : public Meter, public Broadcast {
 public:
  Signal(ProcessScheduler& scheduler, Conditions& conditions) : Broadcast(scheduler, conditions) {}

  // Blocks the process, and so returns false.
  bool Wait(Process& process, Value* result, double timeout) {
    Enqueue(process, result);
    scheduler_.Block(process, timeout, name);
    return false;
  }

  // A signal has no metrics.
  MetricInfo Identity() const override { return {}; }
  void Restart(double /*now*/) override {}
  void Report(const ReportWindow& /*window*/, MetricWriter& /*writer*/) const override {}
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_SIGNAL_H_
