#include "engine/experiment/run/batch.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "engine/experiment/plan/figures.h"
#include "engine/stats/estimate.h"

namespace manyrun {
namespace {

// Thinning a sample adds noise that only averages out over many replications, so the first few
// replications are not thinned.
constexpr int64_t kUnthinnedReplications = 10;
constexpr size_t kUsualSampleBytes = 2048;

// The fractional parts of consecutive multiples of the golden ratio are spread evenly over (0, 1).
double ThinningOffset(int64_t replication) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return static_cast<double>(static_cast<uint64_t>(replication) * kGoldenRatio >> 32) * 0x1p-32;
}

}  // namespace

Batch::Batch(int scenario, const BoundModel& model, const RunSettings& settings,
             int64_t first_replication, int rows)
    : scenario_(scenario),
      model_(model),
      settings_(settings),
      first_replication_(first_replication),
      rows_(rows),
      samples_per_row_(CountSamples(*model.metrics)) {}

size_t Batch::bytes_per_row() const {
  return sizeof(Ending) + sizeof(double) * column_count() + kUsualSampleBytes * samples_per_row_;
}

void Batch::Allocate() {
  endings_ = std::make_unique_for_overwrite<Ending[]>(rows_);
  values_ = std::make_unique_for_overwrite<double[]>(rows_ * column_count());
  if (samples_per_row_ > 0) samples_.resize(rows_);
}

bool Batch::Store(int row, const Outcome& outcome) {
  if (outcome.metrics.size() != metric_count() || outcome.series.size() != series_count() ||
      outcome.controls.size() != control_count() || outcome.samples.size() != samples_per_row_) {
    return false;
  }
  const int64_t replication = first_replication_ + row;
  for (const WeightedSample& sample : outcome.samples) {
    samples_[row].push_back(
        replication < kUnthinnedReplications ? sample : Thin(sample, ThinningOffset(replication)));
  }
  endings_[row] = {outcome.end_time,    outcome.events,   outcome.steps,
                   outcome.stop_reason, outcome.stranded, outcome.deadlock.has_value()};
  if (outcome.deadlock) RecordDeadlock(replication, *outcome.deadlock);
  size_t cell = row;
  for (const std::vector<double>* values : {&outcome.metrics, &outcome.series, &outcome.controls}) {
    for (const double x : *values) {
      values_[cell] = std::isfinite(x) ? x : kUndefined;
      cell += rows_;
    }
  }
  return true;
}

bool Batch::Fits(const OutcomeBlock& block) const {
  const size_t size = block.size();
  return block.scenario == scenario_ && block.first_replication >= first_replication_ &&
         block.first_replication <= first_replication_ + rows_ - std::ssize(block) &&
         block.end_times.size() == size && block.events.size() == size &&
         block.steps.size() == size &&
         (block.samples.empty() || block.samples.size() == size * samples_per_row_) &&
         block.stranded.size() == size && block.metrics.size() == size * metric_count() &&
         block.series.size() == size * series_count();
}

void Batch::Store(const OutcomeBlock& block, int begin, int end) {
  const int offset = block.first_replication - first_replication_;
  for (int row = begin; row < end; ++row) {
    const int i = row - offset;
    endings_[row] = {block.end_times[i], block.events[i], block.steps[i], block.stop_reasons[i],
                     block.stranded[i]};
    if (block.samples.empty()) continue;
    const auto samples = std::span(block.samples).subspan(i * samples_per_row_, samples_per_row_);
    samples_[row].assign(samples.begin(), samples.end());
  }
  for (const int i : block.deadlocked_rows) {
    if (offset + i >= begin && offset + i < end) endings_[offset + i].deadlocked = true;
  }
  if (const auto& first = block.first_deadlock) RecordDeadlock(first->replication, first->deadlock);
  size_t cell = begin;
  // A build that lays out its controls otherwise may have stored the block. Zeros are as valid,
  // since all that a control needs is a mean of 0.
  const bool has_controls = block.controls.size() == block.size() * control_count();
  const std::vector<double> zeros(has_controls ? 0 : block.size() * control_count());
  for (const auto* values :
       {&block.metrics, &block.series, has_controls ? &block.controls : &zeros}) {
    for (size_t i = begin - offset; i < values->size(); i += block.size(), cell += rows_) {
      std::copy_n(&(*values)[i], end - begin, &values_[cell]);
    }
  }
}

void Batch::MarkUndefinedFrom(int begin) {
  for (size_t i = 0; i < column_count(); ++i) {
    std::fill_n(values_.get() + i * rows_ + begin, rows_ - begin, kUndefined);
  }
}

OutcomeBlock Batch::Outcomes(int begin, int end) const {
  const size_t size = end - begin;
  OutcomeBlock block{.scenario = scenario_,
                     .first_replication = first_replication_ + begin,
                     .stop_reasons = std::vector<StopReason>(size),
                     .end_times = std::vector<double>(size),
                     .events = std::vector<uint64_t>(size),
                     .steps = std::vector<uint64_t>(size),
                     .stranded = std::vector<bool>(size)};
  for (size_t i = 0; i < size; ++i) {
    const Ending& ending = endings_[begin + i];
    block.stop_reasons[i] = ending.reason;
    block.end_times[i] = ending.time;
    block.events[i] = ending.events;
    block.steps[i] = ending.steps;
    std::ranges::copy(samples(begin + i), std::back_inserter(block.samples));
    if (ending.stranded) block.stranded[i] = true;
    if (ending.deadlocked) block.deadlocked_rows.push_back(static_cast<int>(i));
  }
  block.first_deadlock = FirstDeadlock(begin, end);
  block.metrics.reserve(metric_count() * size);
  block.series.reserve(series_count() * size);
  block.controls.reserve(control_count() * size);
  for (size_t i = 0; i < column_count(); ++i) {
    const std::span<const double> column = metric(i, end).subspan(begin);
    std::vector<double>& values = i < metric_count()                    ? block.metrics
                                  : i < metric_count() + series_count() ? block.series
                                                                        : block.controls;
    values.insert(values.end(), column.begin(), column.end());
  }
  return block;
}

void Batch::RecordDeadlock(int64_t replication, const Deadlock& deadlock) {
  const std::lock_guard lock(deadlock_->mutex);
  std::optional<DeadlockedReplication>& first = deadlock_->first;
  if (!first || replication < first->replication) first = {replication, deadlock};
}

std::optional<DeadlockedReplication> Batch::FirstDeadlock(int begin, int end) const {
  const std::lock_guard lock(deadlock_->mutex);
  if (!deadlock_->first) return std::nullopt;
  const int64_t row = deadlock_->first->replication - first_replication_;
  return row >= begin && row < end ? deadlock_->first : std::nullopt;
}

}  // namespace manyrun
