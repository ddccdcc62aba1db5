#include "engine/experiment/run/batch_runner.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <new>
#include <utility>

#include "engine/experiment/plan/message_text.h"
#include "engine/model/current_exception.h"

namespace manyrun {
namespace {

using Clock = std::chrono::steady_clock;

// Reading the clock would be a noticeable part of a very short replication.
constexpr int kMostRowsPerClockReading = 16;

}  // namespace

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
    if (failure_ || (!paused_ && lease_->BlocksOthers())) FreeMemory();
  } catch (const MemoryShortage&) {
    is_short_of_memory_ = true;
  } catch (const std::bad_alloc&) {
    is_short_of_memory_ = lease_->OnAllocationFailure();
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

// Call this only inside a `catch`.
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

}  // namespace manyrun
