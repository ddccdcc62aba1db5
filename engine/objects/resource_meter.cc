#include "engine/objects/resource_meter.h"

namespace manyrun {

ResourceMeter::Areas ResourceMeter::At(double now, const Load& load) const {
  Areas copy = areas_;
  copy.AddUse(now, load.capacity, load.busy);
  copy.AddQueue(now, load.queue);
  return copy;
}

double ResourceMeter::BusyTime(double now, const Load& load) const {
  const Areas end = At(now, load);
  return in_warmup_.used + in_warmup_.overtime + end.used + end.overtime;
}

void ResourceMeter::Restart(double now, const Load& load) {
  const Areas end = At(now, load);
  *this = {};
  areas_ = {.use_since = now, .queue_since = now};
  in_warmup_ = end;
}

void ResourceMeter::Report(const ReportWindow& window, const Load& load,
                           MetricWriter& writer) const {
  const Areas end = At(window.end, load);
  writer.Add("utilization", end.capacity < kInfinity ? end.used / end.capacity : kUndefined);
  writer.Add("busy.mean", (end.used + end.overtime) / window.length);
  writer.Add("capacity.mean", end.capacity / window.length);
  writer.Add("overtime", end.overtime);
  writer.Add("wait.mean", waits_.mean());
  writer.Add("wait.max", waits_.max());
  writer.Add("queue.mean", end.queue / window.length);
  writer.Add("queue.max", end.longest_queue < 0 ? kUndefined : end.longest_queue);
  writer.Add("queue.final", load.queue);
  writer.Add("granted", static_cast<double>(waits_.count()));
  writer.Add("timed_out", static_cast<double>(timed_out_));
  writer.Add("preempted", static_cast<double>(preempted_));
}

[[gnu::flatten]] void ResourceMeter::Sample(double now, const Load& load,
                                            MetricWriter& writer) const {
  const Areas end = At(now, load);
  writer.AddSeries("utilization", in_warmup_.used + end.used, in_warmup_.capacity + end.capacity);
  writer.AddSeries("queue", in_warmup_.queue + end.queue, now);
}

}  // namespace manyrun
