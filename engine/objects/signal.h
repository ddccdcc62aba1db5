// A model's `Signal`: processes wait on it, and `fire` wakes them all.

#ifndef MANYRUN_ENGINE_OBJECTS_SIGNAL_H_
#define MANYRUN_ENGINE_OBJECTS_SIGNAL_H_

#include "engine/metrics/meter.h"
#include "engine/process/broadcast.h"

namespace manyrun {

class Signal final : public Meter, public Broadcast {
 public:
  Signal(ProcessScheduler& scheduler, Conditions& conditions) : Broadcast(scheduler, conditions) {}

  // Blocks the process, and so returns false.
  bool Wait(Process& process, Value* result, double timeout) {
    Enqueue(process, result);
    scheduler_.Block(process, timeout, name);
    return false;
  }

  Meter* AsObject() override { return this; }

  // A signal has no metrics.
  MetricInfo Identity() const override { return {}; }
  void Restart(double /*now*/) override {}
  void Report(const ReportWindow& /*window*/, MetricWriter& /*writer*/) const override {}
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_SIGNAL_H_
