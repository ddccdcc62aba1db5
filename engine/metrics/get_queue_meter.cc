#include "engine/metrics/get_queue_meter.h"

#include <algorithm>

namespace manyrun {

void GetQueueMeter::NoteChange(double now, int64_t length_before) {
  if (now > since_) longest_ = std::max(longest_, length_before);
  since_ = now;
  if (!is_watched()) quiet_up_to_ = longest_;
}

void GetQueueMeter::NoteChanges(const StepLog& lengths, size_t first, int64_t own_length) {
  if (first == lengths.size()) return;
  NoteChange(lengths[first].time, own_length + static_cast<int64_t>(lengths[first].height));
  if (const double most = lengths.MaxHeight(first + 1); most >= 0) {
    longest_ = std::max(longest_, own_length + static_cast<int64_t>(most));
  }
  since_ = lengths.last_time();
}

void GetQueueMeter::CountUnserved(const StepLog& waits, size_t first, StepLog::Cache& cache) {
  int64_t work = 0;  // With only one base, it is too little to count.
  area_ = waits.AddAreas(area_, 1, first, cache, work);
}

void GetQueueMeter::Restart(double now, double waited) {
  longest_ = 0;
  area_ = -waited;
  since_ = now;
  if (!is_watched()) quiet_up_to_ = 0;
}

void GetQueueMeter::Report(const ReportWindow& window, double waited, int64_t length,
                           MetricWriter& writer) const {
  const auto longest =
      static_cast<double>(window.end > since_ ? std::max(longest_, length) : longest_);
  const bool has_time = window.length > 0;
  // The clamp keeps rounding from taking the mean outside the lengths that there were.
  writer.Add("queue.mean",
             has_time ? std::clamp((area_ + waited) / window.length, 0.0, longest) : kUndefined);
  writer.Add("queue.max", has_time ? longest : kUndefined);
  writer.Add("queue.final", static_cast<double>(length));
}

}  // namespace manyrun
