#include "engine/process/resource_meter.h"

namespace manyrun {

ResourceMeter ResourceMeter::At(double now, const Load& load) const {
  ResourceMeter copy = *this;
  copy.AccumulateUse(now, load.capacity, load.busy);
  copy.AccumulateQueue(now, load.queue);
  return copy;
}

double ResourceMeter::BusyTime(double now, const Load& load) const {
  const ResourceMeter end = At(now, load);
  return in_warmup_.used + in_warmup_.overtime + end.used_ + end.overtime_;
}

void ResourceMeter::Restart(double now, const Load& load) {
  const ResourceMeter end = At(now, load);
  *this = {};
  use_since_ = queue_since_ = now;
  in_warmup_ = {end.capacity_, end.used_, end.queue_, end.overtime_};
}

void ResourceMeter::Report(const ReportWindow& window, const Load& load,
                           MetricWriter& writer) const {
  const ResourceMeter end = At(window.end, load);
  writer.Add("utilization", end.capacity_ < kInfinity ? end.used_ / end.capacity_ : kUndefined);
  writer.Add("busy.mean", (end.used_ + end.overtime_) / window.length);
  writer.Add("capacity.mean", end.capacity_ / window.length);
  writer.Add("overtime", end.overtime_);
  writer.Add("wait.mean", waits_.mean());
  writer.Add("wait.max", waits_.max());
  writer.Add("queue.mean", end.queue_ / window.length);
  writer.Add("queue.max", end.longest_queue_ < 0 ? kUndefined : end.longest_queue_);
  writer.Add("queue.final", load.queue);
  writer.Add("granted", static_cast<double>(waits_.count()));
  writer.Add("timed_out", static_cast<double>(timed_out_));
  writer.Add("preempted", static_cast<double>(preempted_));
}

[[gnu::flatten]] void ResourceMeter::Sample(double now, const Load& load,
                                            MetricWriter& writer) const {
  const ResourceMeter end = At(now, load);
  writer.AddSeries("utilization", in_warmup_.used + end.used_, in_warmup_.capacity + end.capacity_);
  writer.AddSeries("queue", in_warmup_.queue + end.queue_, now);
}

}  // namespace manyrun
