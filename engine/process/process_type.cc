#include "engine/process/process_type.h"

namespace manyrun {
namespace {

constexpr size_t kBytesInEventQueue = 48;

}  // namespace

ProcessType::ProcessType(const Shape& shape, MemoryBudget& budget)
    : shape_(shape),
      pool_(sizeof(Process) + shape.registers * sizeof(Value), budget, kBytesInEventQueue) {}

MetricInfo ProcessType::Identity() const {
  MetricInfo info = IdentityAs(MetricSource::kProcess);
  info.endless = shape_.endless;
  return info;
}

void ProcessType::Restart(double now) {
  counts_ = {.entered = alive(),
             .births = counts_.births,
             .alive_at_restart = alive(),
             .ages_at_restart = AgesAt(now),
             .lives_in_warmup = counts_.lives.sum()};
}

void ProcessType::Report(const ReportWindow& window, MetricWriter& writer) const {
  writer.Add("started", static_cast<double>(counts_.entered - counts_.alive_at_restart));
  writer.Add("finished", static_cast<double>(counts_.lives.count()));
  writer.Add("unfinished", static_cast<double>(alive()));
  writer.Add("time.mean", counts_.lives.mean());
  writer.Add("time.max", counts_.lives.max());
  const double area = counts_.lives.sum() + AgesAt(window.end) - counts_.ages_at_restart;
  writer.Add("population.mean",
             window.length > 0 ? std::max(0.0, area) / window.length : kUndefined);
}

void ProcessType::Sample(double now, MetricWriter& writer) const {
  writer.AddSeries("population", counts_.lives_in_warmup + counts_.lives.sum() + AgesAt(now), now);
}

}  // namespace manyrun
