#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_REORDER_BUFFER_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_REORDER_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/archive.h"
#include "engine/experiment/run/batch.h"
#include "engine/experiment/run/experiment_state.h"
#include "engine/experiment/run/loan.h"
#include "engine/experiment/run/outcome_queue.h"
#include "engine/experiment/run/reducer.h"

namespace manyrun {

// The batches of an experiment that have been started but not yet merged. As in a processor's
// reorder buffer, batches enter at the back, finish in any order, and are published and merged in
// order at the front. A row may be read from the archive, run by a worker or lent, and later stages
// cannot tell which.
//
// The buffer runs ahead of the reducer's decisions, so that no thread waits at a checkpoint, and it
// discards batches that turn out not to be wanted. Only the front is ever visible, so this
// speculation changes no result. Not thread-safe.
class ReorderBuffer {
 public:
  // Only the worker that took a row may write to it. A failed row stays taken.
  enum class Row : uint8_t { kFree, kLent, kTaken, kFinished };

  struct Slot {
    Batch batch;
    int64_t position;                // In the experiment's sequence of batches.
    std::shared_ptr<Slot> baseline;  // The first scenario's batch of the same round.
    std::vector<Row> rows;
    int ready = 0;      // How many rows precede the first unfinished one.
    int published = 0;  // How many rows were published, by this run or an earlier one.
    std::optional<ExperimentFailure> failure;  // The failure in the lowest row.
    bool reducing = false;
    Reducer::Merge merge;  // Set once the batch is reduced.
    bool discarded = false;
  };

  // Rows for one worker.
  struct RowRange {
    std::shared_ptr<Slot> slot;
    int begin = 0;
    int end = 0;
  };

  // `outcome_queue` and `archive` may be null. All the arguments must outlive the buffer.
  ReorderBuffer(const Plan& plan, const RunSettings& settings, Reducer& reducer,
                OutcomeQueue* outcome_queue, const Archive* archive, int threads);

  // The earliest rows that the archive has.
  bool HasRowsToLoad();
  RowRange TakeRowsToLoad();

  // The earliest free rows. A worker takes a new batch whole, since its cost is unknown until some
  // of it has run.
  bool HasRowsToRun();
  int ScenarioOfNextRows() const { return free_.begin()->second.rows.slot->batch.scenario(); }
  RowRange TakeRowsToRun();
  // Frees rows, for example when they prove too slow for one worker. Workers will then take them
  // `chunk_rows` at a time.
  void ReturnRows(const RowRange& rows, int chunk_rows);
  void MarkFinished(Slot& slot, int begin, int end);
  void MarkFailed(Slot& slot, const ExperimentFailure& failure);

  // The earliest free rows, up to about the given amounts.
  std::vector<Loan::Span> Lend(int64_t most_rows, size_t most_bytes);
  // These touch only rows that no worker has and that are not finished, so a span may be repaid
  // after it is recalled, or twice.
  void Repay(const Loan::Span& span, const OutcomeBlock& block, const ExperimentFailure* failure);
  void Recall(const Loan::Span& span);
  // Undoes a recall. Returns whether any of the span's rows could be lent again.
  bool Renew(const Loan::Span& span);

  // A batch can be reduced once it and all before it, including its baseline, are finished.
  bool CanReduce() const;
  std::shared_ptr<Slot> TakeReduction();

  // Publishes and merges what it can at the front, and appends the merged batches to `merged`.
  void Advance(std::vector<std::shared_ptr<Slot>>& merged);

  bool IsComplete() { return slots_.empty() && !SeekNextBatch(); }
  // Set once all the replications before a failed one are finished.
  const std::optional<ExperimentFailure>& failure() const { return failure_; }
  std::shared_ptr<const Slot> front() const { return slots_.empty() ? nullptr : slots_.front(); }
  int64_t finished_replications() const { return finished_replications_; }
  size_t bytes() const { return bytes_; }

 private:
  // A range that was free when it was recorded. Some of its rows may have been taken or repaid
  // since.
  struct FreeRows {
    RowRange rows;
    int chunk_rows;
  };

  bool SeekNextBatch();
  bool HasRoom() const;
  void RefillFreeRows();
  void OpenBatch();
  RowRange TakeFreeRows(int most, Row state);
  RowRange Find(const Loan::Span& span) const;
  void RemoveFromCounts(const Slot& slot);
  void DiscardUnwanted();

  const Plan& plan_;
  const RunSettings& settings_;
  Reducer& reducer_;
  OutcomeQueue* outcome_queue_;
  const Archive* archive_;
  int threads_;
  size_t capacity_bytes_;

  Reducer::Round round_;
  std::vector<int> round_scenarios_;
  size_t next_in_round_;
  int64_t next_position_ = 0;
  std::shared_ptr<Slot> round_baseline_;

  std::deque<std::shared_ptr<Slot>> slots_;
  size_t reducing_ = 0;  // How many slots at the front have been taken for reduction.
  int64_t rows_ = 0;
  size_t bytes_ = 0;
  std::deque<RowRange> to_load_;
  std::multimap<std::pair<int64_t, int>, FreeRows> free_;  // By position and row.

  int64_t finished_replications_ = 0;
  std::optional<ExperimentFailure> failure_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_REORDER_BUFFER_H_
