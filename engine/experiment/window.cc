#include "engine/experiment/window.h"

#include <algorithm>
#include <numeric>

namespace manyrun {
namespace {

// How far the others may run ahead of a slow replication.
constexpr size_t kBytesPerThread = size_t{2} << 20;
constexpr int kRowsPerThread = 4;

size_t BytesOf(const Window::Slot& slot) {
  return sizeof(slot) + slot.batch.rows() * slot.batch.bytes_per_row();
}

// Calls `visit` with the bounds of each run of consecutive rows that `matches`.
template <typename Matches, typename Visit>
void ForEachRun(const Window::Claim& claim, Matches matches, Visit visit) {
  for (int begin = claim.begin, end = 0; begin < claim.end; begin = end + 1) {
    for (end = begin; end < claim.end && matches(claim.slot->rows[end]);) ++end;
    if (begin < end) visit(begin, end);
  }
}

bool IsAvailable(Window::Row row) { return row == Window::Row::kFree || row == Window::Row::kLent; }

// In the sequence, which goes by round and then by scenario.
bool Precedes(const Batch& batch, const Loan::Span& span) {
  if (span.first_replication >= batch.first_replication() + batch.rows()) return true;
  return span.first_replication >= batch.first_replication() && batch.scenario() < span.scenario;
}

void SetRows(Window::Slot& slot, int begin, int end, Window::Row state) {
  std::fill(slot.rows.begin() + begin, slot.rows.begin() + end, state);
}

}  // namespace

Window::Window(const Plan& plan, const RunSettings& settings, Reducer& reducer, Outbox* outbox,
               const Archive* archive, int threads)
    : plan_(plan),
      settings_(settings),
      reducer_(reducer),
      outbox_(outbox),
      archive_(archive),
      threads_(threads),
      capacity_bytes_(threads * kBytesPerThread),
      round_scenarios_(plan.scenarios.size()),
      next_in_round_(plan.scenarios.size()) {
  std::iota(round_scenarios_.begin(), round_scenarios_.end(), 0);
}

// Moves on to the next batch that is wanted, if there is one.
bool Window::SeekNextBatch() {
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

bool Window::HasRoom() const {
  if (outbox_ != nullptr && outbox_->full()) return false;
  return bytes_ < capacity_bytes_ || rows_ < threads_ * kRowsPerThread || slots_.size() < 2;
}

// Makes the first of the free rows truly free, and opens a batch if there is nothing to hand out.
void Window::Replenish() {
  while (!free_.empty()) {
    Claim& first = free_.begin()->second.rows;
    while (first.begin < first.end && first.slot->rows[first.begin] != Row::kFree) ++first.begin;
    if (first.begin < first.end) return;
    free_.erase(free_.begin());
  }
  if (to_load_.empty() && HasRoom() && SeekNextBatch()) OpenBatch();
}

void Window::OpenBatch() {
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
  GiveBack({.slot = slot, .begin = slot->published, .end = round_.size}, round_.size);
}

bool Window::CanLoad() {
  if (archive_ != nullptr) Replenish();
  return !to_load_.empty();
}

Window::Claim Window::TakeLoad() {
  Claim claim = std::move(to_load_.front());
  to_load_.pop_front();
  return claim;
}

bool Window::CanClaim() {
  Replenish();
  return !free_.empty();
}

Window::Claim Window::TakeClaim() { return TakeFreeRows(free_.begin()->second.grain, Row::kTaken); }

// Replenish drops the entry once it is used up.
Window::Claim Window::TakeFreeRows(int most, Row state) {
  Claim& first = free_.begin()->second.rows;
  Claim claim{.slot = first.slot, .begin = first.begin, .end = first.begin};
  const int limit = std::min(first.end, first.begin + most);
  while (claim.end < limit && claim.slot->rows[claim.end] == Row::kFree) ++claim.end;
  SetRows(*claim.slot, claim.begin, claim.end, state);
  first.begin = claim.end;
  return claim;
}

void Window::GiveBack(const Claim& rows, int grain) {
  if (rows.begin == rows.end) return;
  SetRows(*rows.slot, rows.begin, rows.end, Row::kFree);
  free_.insert({{rows.slot->position, rows.begin}, {.rows = rows, .grain = grain}});
}

void Window::MarkFinished(Slot& slot, int begin, int end) {
  SetRows(slot, begin, end, Row::kFinished);
  finished_replications_ += end - begin;
  if (slot.ready == begin) slot.ready = end;
  while (slot.ready < slot.batch.rows() && slot.rows[slot.ready] == Row::kFinished) ++slot.ready;
}

void Window::MarkFailed(Slot& slot, const Failure& failure) {
  if (!slot.failure || failure.replication < slot.failure->replication) slot.failure = failure;
}

std::vector<Loan::Span> Window::Lend(int64_t most_rows, size_t most_bytes) {
  capacity_bytes_ = std::max(capacity_bytes_, kLendingWindowBytes);
  std::vector<Loan::Span> spans;
  for (size_t bytes = 0; most_rows > 0 && bytes < most_bytes && CanClaim();) {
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

bool Window::Renew(const Loan::Span& span) {
  capacity_bytes_ = std::max(capacity_bytes_, kLendingWindowBytes);
  // A run that has been resumed may not have got as far as the one that made the loan.
  while ((slots_.empty() || Precedes(slots_.back()->batch, span)) && HasRoom() && SeekNextBatch()) {
    OpenBatch();
  }
  bool is_wanted = false;
  const Claim claim = Find(span);
  ForEachRun(claim, IsAvailable, [&](int begin, int end) {
    SetRows(*claim.slot, begin, end, Row::kLent);
    is_wanted = true;
  });
  return is_wanted;
}

// Has no rows unless the span lies within a batch that is in the window.
Window::Claim Window::Find(const Loan::Span& span) const {
  const auto found = std::ranges::partition_point(
      slots_, [&](const auto& slot) { return Precedes(slot->batch, span); });
  if (found == slots_.end()) return {};
  const Batch& batch = (*found)->batch;
  const int begin = span.first_replication - batch.first_replication();
  if (batch.scenario() != span.scenario || begin < 0 || begin + span.rows > batch.rows()) return {};
  return {.slot = *found, .begin = begin, .end = begin + span.rows};
}

void Window::Repay(const Loan::Span& span, const OutcomeBlock& block, const Failure* failure) {
  Claim claim = Find(span);
  if (claim.slot == nullptr) return;
  Slot& slot = *claim.slot;
  claim.end = claim.begin + block.size();
  ForEachRun(claim, IsAvailable, [&](int begin, int end) {
    slot.batch.Store(block, begin, end);
    MarkFinished(slot, begin, end);
  });
  if (failure != nullptr && IsAvailable(slot.rows[claim.end])) {
    slot.rows[claim.end] = Row::kTaken;
    MarkFailed(slot, *failure);
  }
}

void Window::Recall(const Loan::Span& span) {
  const Claim claim = Find(span);
  ForEachRun(
      claim, [](Row row) { return row == Row::kLent; },
      [&](int begin, int end) { GiveBack({claim.slot, begin, end}, end - begin); });
}

bool Window::CanReduce() const {
  return reducing_ < slots_.size() && slots_[reducing_]->ready == slots_[reducing_]->batch.rows();
}

std::shared_ptr<Window::Slot> Window::TakeReduction() {
  const std::shared_ptr<Slot>& slot = slots_[reducing_++];
  slot->reducing = true;
  if (slot->baseline && slot->baseline->discarded) slot->baseline = nullptr;
  return slot;
}

void Window::Advance(std::vector<std::shared_ptr<Slot>>& merged) {
  while (!slots_.empty()) {
    const std::shared_ptr<Slot> slot = slots_.front();
    if (outbox_ != nullptr && slot->published < slot->ready) {
      outbox_->Put({slot, &slot->batch}, slot->published, slot->ready);
      slot->published = slot->ready;
    }
    if (slot->failure &&
        slot->failure->replication == slot->batch.first_replication() + slot->ready) {
      failure_ = slot->failure;
    }
    if (!slot->merge) return;

    Forget(*slot);
    slots_.pop_front();
    merged.push_back(slot);
    if (std::exchange(slot->merge, nullptr)()) DiscardUnwanted();
  }
}

void Window::Forget(const Slot& slot) {
  rows_ -= slot.batch.rows();
  bytes_ -= BytesOf(slot);
  if (slot.reducing) --reducing_;
}

void Window::DiscardUnwanted() {
  for (const std::shared_ptr<Slot>& slot : slots_) {
    if (reducer_.Wants(slot->batch.scenario())) continue;
    slot->discarded = true;
    finished_replications_ -= std::ranges::count(slot->rows, Row::kFinished);
    Forget(*slot);
  }
  std::erase_if(slots_, [](const auto& slot) { return slot->discarded; });
  std::erase_if(to_load_, [](const Claim& claim) { return claim.slot->discarded; });
  std::erase_if(free_, [](const auto& entry) { return entry.second.rows.slot->discarded; });
}

}  // namespace manyrun
