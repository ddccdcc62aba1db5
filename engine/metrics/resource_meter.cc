#include "engine/metrics/resource_meter.h"

#include <algorithm>

namespace manyrun {

// In both of these the first step is taken apart, as it starts when this meter last took one.
int64_t ResourceMeter::AccumulateUse(const StepLog& log, size_t first, double capacity, double busy,
                                     StepLog::Cache& cache) {
  if (first == log.size()) return 0;
  areas_.AddUse(log[first].time, capacity, busy);
  int64_t work = 0;
  const auto add = [&](double& area, double units) {
    if (units > 0) area = log.AddAreas(area, units, first + 1, cache, work);
  };
  add(areas_.capacity, capacity);
  add(areas_.used, std::min(busy, capacity));
  add(areas_.overtime, busy - capacity);
  areas_.use_since = log.last_time();
  return work;
}

int64_t ResourceMeter::AccumulateQueue(const StepLog& log, size_t first, int64_t queue,
                                       StepLog::Cache& cache) {
  if (first == log.size()) return 0;
  areas_.AddQueue(log[first].time, queue + static_cast<int64_t>(log[first].height));
  int64_t work = 0;
  areas_.queue = log.AddAreas(areas_.queue, static_cast<double>(queue), first + 1, cache, work);
  if (const double most = log.MaxHeight(first + 1); most >= 0) {
    areas_.longest_queue = std::max(areas_.longest_queue, queue + static_cast<int64_t>(most));
  }
  areas_.queue_since = log.last_time();
  return work;
}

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
