#include "engine/objects/get_queue_meter.h"

#include <algorithm>

namespace manyrun {

void GetQueueMeter::NoteChange(double now, int64_t length_before) {
  if (now > since_) longest_ = std::max(longest_, length_before);
  since_ = now;
  if (!is_watched()) quiet_up_to_ = longest_;
}

void GetQueueMeter::Restart(double now, double waited) {
  longest_ = 0;
  area_ = -waited;
  since_ = now;
  if (!is_watched()) quiet_up_to_ = 0;
}

void GetQueueMeter::Report(const ReportWindow& window, double waited, MetricWriter& writer) const {
  const auto longest =
      static_cast<double>(window.end > since_ ? std::max(longest_, length_) : longest_);
  const bool has_time = window.length > 0;
  // The clamp keeps rounding from taking the mean outside the lengths that there were.
  writer.Add("queue.mean",
             has_time ? std::clamp((area_ + waited) / window.length, 0.0, longest) : kUndefined);
  writer.Add("queue.max", has_time ? longest : kUndefined);
  writer.Add("queue.final", static_cast<double>(length_));
}

}  // namespace manyrun
