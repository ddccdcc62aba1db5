#ifndef MANYRUN_ENGINE_METRICS_GET_QUEUE_METER_H_
#define MANYRUN_ENGINE_METRICS_GET_QUEUE_METER_H_

#include <cstddef>
#include <cstdint>

#include "engine/metrics/meter.h"
#include "engine/metrics/step_log.h"

namespace manyrun {

// The length of the queue of gets at a store or container, and its statistics.
//
// It adds almost nothing to a get. The area under the length is the sum of the waits, which the
// caller keeps already. The time of a change matters only while the length is a new maximum.
class GetQueueMeter {
 public:
  int64_t length() const { return length_; }

  // These return whether the caller must then call NoteChange.
  [[gnu::always_inline]] bool Add() { return ++length_ > quiet_up_to_; }
  [[gnu::always_inline]] bool Remove() { return length_-- > quiet_up_to_; }
  void NoteChange(double now, int64_t length_before);

  // From now on, Add and Remove always return true.
  void Watch() { quiet_up_to_ = -1; }
  bool is_watched() const { return quiet_up_to_ < 0; }

  // Counts the wait of a get that leaves without being served here.
  void CountUnserved(double waited) { area_ += waited; }

  // The same, for each step of a log from `first` on. The steps are those of a queue that is shared
  // with other stores, beside which this one had `own_length` gets.
  void NoteChanges(const StepLog& lengths, size_t first, int64_t own_length);
  void CountUnserved(const StepLog& waits, size_t first, StepLog::Cache& cache);

  // `waited` is the sum of the waits, so far, of the gets that are in the queue. For Report it
  // includes those that were served since the restart, and `length` any that are shared.
  void Restart(double now, double waited);
  void Report(const ReportWindow& window, double waited, int64_t length,
              MetricWriter& writer) const;

 private:
  int64_t length_ = 0;
  int64_t quiet_up_to_ = 0;
  int64_t longest_ = 0;
  double since_ = 0;  // When the length last changed, if it is above `longest_`.
  double area_ = 0;   // The part of the area that is not in `waited`.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_GET_QUEUE_METER_H_
