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
             .ages_at_restart = counts_.AgesAt(now),
             .lives_in_warmup = counts_.lives.sum()};
  for (ProcessType* other : included_) other->Restart(now);
}

ProcessType::Counts ProcessType::TotalCounts() const {
  Counts total = counts_;
  for (const ProcessType* other : included_) {
    const Counts& counts = other->counts_;
    total.entered += counts.entered;
    total.births += counts.births;
    total.lives.Merge(counts.lives);
    total.alive_at_restart += counts.alive_at_restart;
    total.ages_at_restart += counts.ages_at_restart;
    total.lives_in_warmup += counts.lives_in_warmup;
  }
  return total;
}

void ProcessType::Report(const ReportWindow& window, MetricWriter& writer) const {
  const Counts counts = TotalCounts();
  writer.Add("started", static_cast<double>(counts.entered - counts.alive_at_restart));
  writer.Add("finished", static_cast<double>(counts.lives.count()));
  writer.Add("unfinished", static_cast<double>(counts.alive()));
  writer.Add("time.mean", counts.lives.mean());
  writer.Add("time.max", counts.lives.max());
  const double area = counts.lives.sum() + counts.AgesAt(window.end) - counts.ages_at_restart;
  writer.Add("population.mean",
             window.length > 0 ? std::max(0.0, area) / window.length : kUndefined);
}

void ProcessType::Sample(double now, MetricWriter& writer) const {
  const Counts counts = TotalCounts();
  writer.AddSeries("population", counts.lives_in_warmup + counts.lives.sum() + counts.AgesAt(now),
                   now);
}

}  // namespace manyrun
