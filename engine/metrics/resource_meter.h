#ifndef MANYRUN_ENGINE_METRICS_RESOURCE_METER_H_
#define MANYRUN_ENGINE_METRICS_RESOURCE_METER_H_

#include <cstddef>
#include <cstdint>

#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/meter.h"
#include "engine/metrics/step_log.h"

namespace manyrun {

// The statistics of a resource: utilisation, waits and queue length.
class ResourceMeter {
 public:
  struct Load {
    double capacity;
    double busy;
    int64_t queue;
  };

  // Call each just before its values change, with the values that have held since the last call.
  [[gnu::always_inline]] void AccumulateUse(double now, double capacity, double busy) {
    areas_.AddUse(now, capacity, busy);
  }
  [[gnu::always_inline]] void AccumulateQueue(double now, int64_t queue) {
    areas_.AddQueue(now, queue);
  }

  // The same, at the time of each step of the log from `first` on. The queue is longer by the
  // step's height. They return the work that they did.
  int64_t AccumulateUse(const StepLog& log, size_t first, double capacity, double busy,
                        StepLog::Cache& cache);
  int64_t AccumulateQueue(const StepLog& log, size_t first, int64_t queue, StepLog::Cache& cache);

  void CountGrant(double waited) { waits_.Add(waited); }
  void CountGrantAtOnce() { waits_.AddZero(); }
  void CountTimeout() { ++timed_out_; }
  void CountEviction() { ++preempted_; }

  double BusyTime(double now, const Load& load) const;
  void Restart(double now, const Load& load);
  void Report(const ReportWindow& window, const Load& load, MetricWriter& writer) const;
  void Sample(double now, const Load& load, MetricWriter& writer) const;

 private:
  // Integrals over time.
  struct Areas {
    [[gnu::always_inline]] void AddUse(double now, double units, double busy) {
      if (!(now > use_since)) return;
      const double length = now - use_since;
      use_since = now;
      // Both sums grow in the same steps, so rounding cannot take utilisation above 1.
      capacity += units * length;
      if (busy <= units) [[likely]] {
        used += busy * length;
      } else {
        used += units * length;
        overtime += (busy - units) * length;
      }
    }

    [[gnu::always_inline]] void AddQueue(double now, int64_t waiting) {
      const double length = now - queue_since;
      queue_since = now;
      queue += static_cast<double>(waiting) * length;
      if (waiting > longest_queue) [[unlikely]] {
        if (length > 0) longest_queue = waiting;
      }
    }

    double use_since = 0;
    double queue_since = 0;
    double capacity = 0;
    double used = 0;
    double queue = 0;
    double overtime = 0;
    int64_t longest_queue = -1;
  };

  Areas At(double now, const Load& load) const;

  Areas areas_;
  Durations waits_;
  int64_t timed_out_ = 0;
  int64_t preempted_ = 0;
  Areas in_warmup_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_RESOURCE_METER_H_
