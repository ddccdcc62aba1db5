#include "engine/experiment/batch.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <iterator>
#include <new>
#include <utility>

#include "engine/experiment/figures.h"
#include "engine/experiment/wording.h"

namespace manyrun {
namespace {

using Clock = std::chrono::steady_clock;

// Reading the clock would be a noticeable part of a very short replication.
constexpr int kMostRowsPerClockReading = 16;

// Thinning adds noise that only averages out over many replications, so the first few are spared.
constexpr int64_t kUnthinnedReplications = 10;
constexpr size_t kUsualSampleBytes = 2048;

// Multiples of the golden ratio fall evenly between 0 and 1, in any run of them.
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
  return sizeof(Ending) + sizeof(double) * (metric_count() + series_count()) +
         kUsualSampleBytes * samples_per_row_;
}

void Batch::Allocate() {
  endings_ = std::make_unique_for_overwrite<Ending[]>(rows_);
  values_ = std::make_unique_for_overwrite<double[]>(rows_ * (metric_count() + series_count()));
  if (samples_per_row_ > 0) samples_.resize(rows_);
}

bool Batch::Store(int row, const Outcome& outcome) {
  if (outcome.metrics.size() != metric_count() || outcome.series.size() != series_count() ||
      outcome.samples.size() != samples_per_row_) {
    return false;
  }
  const int64_t replication = first_replication_ + row;
  for (const WeightedSample& sample : outcome.samples) {
    samples_[row].push_back(
        replication < kUnthinnedReplications ? sample : Thin(sample, ThinningOffset(replication)));
  }
  endings_[row] = {outcome.end_time,    outcome.events,   outcome.steps,
                   outcome.stop_reason, outcome.stranded, outcome.deadlock.has_value()};
  if (outcome.deadlock) KeepIfFirst(replication, *outcome.deadlock);
  size_t cell = row;
  for (const std::vector<double>* values : {&outcome.metrics, &outcome.series}) {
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
  if (const auto& first = block.first_deadlock) KeepIfFirst(first->replication, first->deadlock);
  size_t cell = begin;
  for (const std::vector<double>* values : {&block.metrics, &block.series}) {
    for (size_t i = begin - offset; i < values->size(); i += block.size(), cell += rows_) {
      std::copy_n(&(*values)[i], end - begin, &values_[cell]);
    }
  }
}

void Batch::Blank(int begin) {
  for (size_t i = 0; i < metric_count(); ++i) {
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
  for (size_t i = 0; i < metric_count() + series_count(); ++i) {
    const std::span<const double> column = metric(i, end).subspan(begin);
    std::vector<double>& values = i < metric_count() ? block.metrics : block.series;
    values.insert(values.end(), column.begin(), column.end());
  }
  return block;
}

void Batch::KeepIfFirst(int64_t replication, const Deadlock& deadlock) {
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

int BatchRunner::Run(Batch& batch, int row, int end, std::optional<int> required_metric,
                     const std::atomic<bool>& cancelled) {
  failure_.reset();
  is_short_of_memory_ = false;
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(1);
  try {
    for (int done = 0, next_reading = 1; Advance(batch, row, required_metric, cancelled);) {
      if (++row == end) break;
      if (++done < next_reading) continue;
      if (Clock::now() >= deadline) break;
      next_reading += std::min(done, kMostRowsPerClockReading);
    }
    memory_bytes_ = std::max(memory_bytes_, replicator_->memory_bytes());
    if (failure_ || (!paused_ && lease_->IsInTheWay())) FreeMemory();
  } catch (const MemoryShortage&) {
    is_short_of_memory_ = true;
  } catch (const std::bad_alloc&) {
    is_short_of_memory_ = lease_->NoteRefusal();
    if (!is_short_of_memory_) FailWithException(batch, row);
  } catch (...) {
    FailWithException(batch, row);
  }
  if (is_short_of_memory_) FreeMemory();
  return row;
}

void BatchRunner::FreeMemory() {
  replicator_.reset();
  lease_->Release();
  paused_ = false;
  memory_bytes_ = 0;
}

// To be called in a `catch`.
void BatchRunner::FailWithException(const Batch& batch, int row) {
  const double time = replicator_ ? replicator_->now() : 0;
  FreeMemory();  // The engine's state is unknown, and its memory may be needed.
  Fail(batch, row, DescribeCurrentException());
  failure_->time = time;
}

// Returns whether the row is finished.
bool BatchRunner::Advance(Batch& batch, int row, std::optional<int> required_metric,
                          const std::atomic<bool>& cancelled) {
  if (!paused_) {
    if (!replicator_) replicator_ = model_.NewReplicator();
    RunSettings settings = batch.settings();
    settings.memory = lease_.get();
    replicator_->Start(batch.model(), settings, batch.first_replication() + row, nullptr);
  }
  const Progress progress = replicator_->Advance(cancelled);
  paused_ = progress == Progress::kPaused;
  if (paused_ || cancelled.load(std::memory_order_relaxed)) return false;
  if (progress == Progress::kFailed) return Fail(batch, row, replicator_->error());

  if (!batch.Store(row, replicator_->outcome())) {
    return Fail(batch, row, {.message = "the model reported other metrics than it declared"});
  }
  if (required_metric && std::isnan(batch.metric(*required_metric, row + 1)[row])) {
    return Fail(batch, row,
                {.message = fmt::format("the objective of select, {}, is undefined",
                                        Quoted((*batch.model().metrics)[*required_metric].name)),
                 .hint = "select on an @output that has a value in every replication"});
  }
  return true;
}

bool BatchRunner::Fail(const Batch& batch, int row, Diagnostic diagnostic) {
  paused_ = false;
  failure_ = {.scenario = batch.scenario(),
              .replication = batch.first_replication() + row,
              .time = replicator_ ? replicator_->now() : 0,
              .diagnostic = std::move(diagnostic)};
  return false;
}

Diagnostic DescribeCurrentException() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return {.message = "out of memory"};
  } catch (const std::exception& exception) {
    return {.message = fmt::format("uncaught exception: {}", exception.what())};
  } catch (...) {
    return {.message = "uncaught exception"};
  }
}

}  // namespace manyrun
