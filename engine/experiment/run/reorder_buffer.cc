#include "engine/experiment/run/reorder_buffer.h"

#include <algorithm>
#include <numeric>

namespace manyrun {
namespace {

// These limit how far the other workers may run ahead of a slow replication.
constexpr size_t kBytesPerThread = size_t{2} << 20;
constexpr int kRowsPerThread = 4;

size_t BytesOf(const ReorderBuffer::Slot& slot) {
  return sizeof(slot) + slot.batch.rows() * slot.batch.bytes_per_row();
}

// Calls `visit` with the bounds of each run of consecutive rows that `matches`.
template <typename Matches, typename Visit>
void ForEachRun(const ReorderBuffer::RowRange& range, Matches matches, Visit visit) {
  for (int begin = range.begin, end = 0; begin < range.end; begin = end + 1) {
    for (end = begin; end < range.end && matches(range.slot->rows[end]);) ++end;
    if (begin < end) visit(begin, end);
  }
}

bool IsAvailable(ReorderBuffer::Row row) {
  return row == ReorderBuffer::Row::kFree || row == ReorderBuffer::Row::kLent;
}

// Whether the batch comes before the span. Batches are ordered by round, and then by scenario.
bool Precedes(const Batch& batch, const Loan::Span& span) {
  if (span.first_replication >= batch.first_replication() + batch.rows()) return true;
  return span.first_replication >= batch.first_replication() && batch.scenario() < span.scenario;
}

void SetRows(ReorderBuffer::Slot& slot, int begin, int end, ReorderBuffer::Row state) {
  std::fill(slot.rows.begin() + begin, slot.rows.begin() + end, state);
}

}  // namespace

ReorderBuffer::ReorderBuffer(const Plan& plan, const RunSettings& settings, Reducer& reducer,
                             OutcomeQueue* outcome_queue, const Archive* archive, int threads)
    : plan_(plan),
      settings_(settings),
      reducer_(reducer),
      outcome_queue_(outcome_queue),
      archive_(archive),
      threads_(threads),
      capacity_bytes_(threads * kBytesPerThread),
      round_scenarios_(plan.scenarios.size()),
      next_in_round_(plan.scenarios.size()) {
  std::iota(round_scenarios_.begin(), round_scenarios_.end(), 0);
}

// Moves on to the next batch that is wanted, if there is one.
bool ReorderBuffer::SeekNextBatch() {
  const auto unwanted = [this](int scenario) { return !reducer_.Wants(scenario); };
  while (next_in_round_ < round_scenarios_.size() && unwanted(round_scenarios_[next_in_round_])) {
    ++next_in_round_;
  }
  if (next_in_round_ == round_scenarios_.size() && !round_scenarios_.empty()) {
    round_ = reducer_.NextRound(round_);
    std::erase_if(round_scenarios_, unwanted);
    if (round_.size == 0) round_scenarios_.clear();
    next_in_round_ = 0;
    round_baseline_ = nullptr;
  }
  return !round_scenarios_.empty();
}

bool ReorderBuffer::HasRoom() const {
  if (outcome_queue_ != nullptr && outcome_queue_->full()) return false;
  return bytes_ < capacity_bytes_ || rows_ < threads_ * kRowsPerThread || slots_.size() < 2;
}

// Skips the entries of `free_` whose rows are no longer free, and opens a batch if none is left.
void ReorderBuffer::RefillFreeRows() {
  while (!free_.empty()) {
    RowRange& first = free_.begin()->second.rows;
    while (first.begin < first.end && first.slot->rows[first.begin] != Row::kFree) ++first.begin;
    if (first.begin < first.end) return;
    free_.erase(free_.begin());
  }
  if (to_load_.empty() && HasRoom() && SeekNextBatch()) OpenBatch();
}

void ReorderBuffer::OpenBatch() {
  const int scenario = round_scenarios_[next_in_round_];
  auto slot =
      std::make_shared<Slot>(Slot{.batch = Batch(scenario, *plan_.scenarios[scenario].model,
                                                 settings_, round_.first_replication, round_.size),
                                  .position = next_position_++,
                                  .baseline = round_baseline_,
                                  .rows = std::vector(round_.size, Row::kTaken)});
  slot->batch.Allocate();
  ++next_in_round_;
  if (scenario == 0) round_baseline_ = slot;
  slots_.push_back(slot);
  rows_ += round_.size;
  bytes_ += BytesOf(*slot);

  slot->published = archive_ != nullptr ? archive_->RowsOf(slot->batch) : 0;
  if (slot->published > 0) to_load_.push_back({.slot = slot, .end = slot->published});
  ReturnRows({.slot = slot, .begin = slot->published, .end = round_.size}, round_.size);
}

bool ReorderBuffer::HasRowsToLoad() {
  if (archive_ != nullptr) RefillFreeRows();
  return !to_load_.empty();
}

ReorderBuffer::RowRange ReorderBuffer::TakeRowsToLoad() {
  RowRange range = std::move(to_load_.front());
  to_load_.pop_front();
  return range;
}

bool ReorderBuffer::HasRowsToRun() {
  RefillFreeRows();
  return !free_.empty();
}

ReorderBuffer::RowRange ReorderBuffer::TakeRowsToRun() {
  return TakeFreeRows(free_.begin()->second.chunk_rows, Row::kTaken);
}

// RefillFreeRows drops the entry once it is used up.
ReorderBuffer::RowRange ReorderBuffer::TakeFreeRows(int most, Row state) {
  RowRange& first = free_.begin()->second.rows;
  RowRange range{.slot = first.slot, .begin = first.begin, .end = first.begin};
  const int limit = std::min(first.end, first.begin + most);
  while (range.end < limit && range.slot->rows[range.end] == Row::kFree) ++range.end;
  SetRows(*range.slot, range.begin, range.end, state);
  first.begin = range.end;
  return range;
}

void ReorderBuffer::ReturnRows(const RowRange& rows, int chunk_rows) {
  if (rows.begin == rows.end) return;
  SetRows(*rows.slot, rows.begin, rows.end, Row::kFree);
  free_.insert({{rows.slot->position, rows.begin}, {.rows = rows, .chunk_rows = chunk_rows}});
}

void ReorderBuffer::MarkFinished(Slot& slot, int begin, int end) {
  SetRows(slot, begin, end, Row::kFinished);
  finished_replications_ += end - begin;
  if (slot.ready == begin) slot.ready = end;
  while (slot.ready < slot.batch.rows() && slot.rows[slot.ready] == Row::kFinished) ++slot.ready;
}

void ReorderBuffer::MarkFailed(Slot& slot, const ExperimentFailure& failure) {
  if (!slot.failure || failure.replication < slot.failure->replication) slot.failure = failure;
}

std::vector<Loan::Span> ReorderBuffer::Lend(int64_t most_rows, size_t most_bytes) {
  capacity_bytes_ = std::max(capacity_bytes_, kLendingWindowBytes);
  std::vector<Loan::Span> spans;
  for (size_t bytes = 0; most_rows > 0 && bytes < most_bytes && HasRowsToRun();) {
    const size_t row_bytes = free_.begin()->second.rows.slot->batch.bytes_per_row();
    const int64_t fitting = std::max<size_t>((most_bytes - bytes) / row_bytes, 1);
    const auto [slot, begin, end] =
        TakeFreeRows(std::min<int64_t>({most_rows, fitting, Reducer::kLargestRound}), Row::kLent);
    spans.push_back({.scenario = slot->batch.scenario(),
                     .first_replication = slot->batch.first_replication() + begin,
                     .rows = end - begin});
    most_rows -= end - begin;
    bytes += (end - begin) * row_bytes;
  }
  return spans;
}

bool ReorderBuffer::Renew(const Loan::Span& span) {
  capacity_bytes_ = std::max(capacity_bytes_, kLendingWindowBytes);
  // A run that has been resumed may not have got as far as the one that made the loan.
  while ((slots_.empty() || Precedes(slots_.back()->batch, span)) && HasRoom() && SeekNextBatch()) {
    OpenBatch();
  }
  bool is_wanted = false;
  const RowRange range = Find(span);
  ForEachRun(range, IsAvailable, [&](int begin, int end) {
    SetRows(*range.slot, begin, end, Row::kLent);
    is_wanted = true;
  });
  return is_wanted;
}

// Returns an empty range unless the span lies within a batch that is in the buffer.
ReorderBuffer::RowRange ReorderBuffer::Find(const Loan::Span& span) const {
  const auto found = std::ranges::partition_point(
      slots_, [&](const auto& slot) { return Precedes(slot->batch, span); });
  if (found == slots_.end()) return {};
  const Batch& batch = (*found)->batch;
  const int begin = span.first_replication - batch.first_replication();
  if (batch.scenario() != span.scenario || begin < 0 || begin + span.rows > batch.rows()) return {};
  return {.slot = *found, .begin = begin, .end = begin + span.rows};
}

void ReorderBuffer::Repay(const Loan::Span& span, const OutcomeBlock& block,
                          const ExperimentFailure* failure) {
  RowRange range = Find(span);
  if (range.slot == nullptr) return;
  Slot& slot = *range.slot;
  range.end = range.begin + block.size();
  ForEachRun(range, IsAvailable, [&](int begin, int end) {
    slot.batch.Store(block, begin, end);
    MarkFinished(slot, begin, end);
  });
  if (failure != nullptr && IsAvailable(slot.rows[range.end])) {
    slot.rows[range.end] = Row::kTaken;
    MarkFailed(slot, *failure);
  }
}

void ReorderBuffer::Recall(const Loan::Span& span) {
  const RowRange range = Find(span);
  ForEachRun(
      range, [](Row row) { return row == Row::kLent; },
      [&](int begin, int end) { ReturnRows({range.slot, begin, end}, end - begin); });
}

bool ReorderBuffer::CanReduce() const {
  return reducing_ < slots_.size() && slots_[reducing_]->ready == slots_[reducing_]->batch.rows();
}

std::shared_ptr<ReorderBuffer::Slot> ReorderBuffer::TakeReduction() {
  const std::shared_ptr<Slot>& slot = slots_[reducing_++];
  slot->reducing = true;
  if (slot->baseline && slot->baseline->discarded) slot->baseline = nullptr;
  return slot;
}

void ReorderBuffer::Advance(std::vector<std::shared_ptr<Slot>>& merged) {
  while (!slots_.empty()) {
    const std::shared_ptr<Slot> slot = slots_.front();
    if (outcome_queue_ != nullptr && slot->published < slot->ready) {
      outcome_queue_->Put({slot, &slot->batch}, slot->published, slot->ready);
      slot->published = slot->ready;
    }
    if (slot->failure &&
        slot->failure->replication == slot->batch.first_replication() + slot->ready) {
      failure_ = slot->failure;
    }
    if (!slot->merge) return;

    RemoveFromCounts(*slot);
    slots_.pop_front();
    merged.push_back(slot);
    if (std::exchange(slot->merge, nullptr)()) DiscardUnwanted();
  }
}

void ReorderBuffer::RemoveFromCounts(const Slot& slot) {
  rows_ -= slot.batch.rows();
  bytes_ -= BytesOf(slot);
  if (slot.reducing) --reducing_;
}

void ReorderBuffer::DiscardUnwanted() {
  for (const std::shared_ptr<Slot>& slot : slots_) {
    if (reducer_.Wants(slot->batch.scenario())) continue;
    slot->discarded = true;
    finished_replications_ -= std::ranges::count(slot->rows, Row::kFinished);
    RemoveFromCounts(*slot);
  }
  std::erase_if(slots_, [](const auto& slot) { return slot->discarded; });
  std::erase_if(to_load_, [](const RowRange& range) { return range.slot->discarded; });
  std::erase_if(free_, [](const auto& entry) { return entry.second.rows.slot->discarded; });
}

}  // namespace manyrun
