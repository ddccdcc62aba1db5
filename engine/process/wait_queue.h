#ifndef MANYRUN_ENGINE_PROCESS_WAIT_QUEUE_H_
#define MANYRUN_ENGINE_PROCESS_WAIT_QUEUE_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/process/process.h"

namespace manyrun {

// Claims in order of arrival. Every operation is O(1). It is a ring through a claim of its own,
// which precedes all others, so joining and leaving have no branch to mispredict.
class ClaimList {
 public:
  ClaimList() {
    anchor_.is_full = true;
    anchor_.priority = -std::numeric_limits<double>::infinity();
    anchor_.serial = 0;
    Clear();
  }
  ClaimList(const ClaimList&) = delete;
  ClaimList& operator=(const ClaimList&) = delete;

  bool empty() const { return anchor_.next == &anchor_; }

  // These give null at the end.
  Claim* front() const { return After(anchor_); }
  Claim* After(const Claim& claim) const { return claim.next != &anchor_ ? claim.next : nullptr; }

  // These give the anchor if it is empty.
  Claim& first() const { return *anchor_.next; }
  const Claim& back() const { return *anchor_.previous; }

  void Append(Claim& claim) {
    claim.previous = anchor_.previous;
    claim.next = &anchor_;
    anchor_.previous->next = &claim;
    anchor_.previous = &claim;
  }

  static void Remove(Claim& claim) {
    claim.previous->next = claim.next;
    claim.next->previous = claim.previous;
  }

  void Clear() { anchor_.previous = anchor_.next = &anchor_; }

 private:
  FullClaim anchor_;
};

// Claims in order of priority, then serial. One that belongs at the back joins a list, in O(1).
// The others go to a heap, in O(log n).
//
// Claims that are not full have priority 0, and must all have joined before any that is.
class WaitQueue {
 public:
  static bool Precedes(const FullClaim& left, const FullClaim& right) {
    if (std::islessgreater(left.priority, right.priority)) return left.priority < right.priority;
    return left.serial < right.serial;
  }
  static bool Precedes(const Claim& left, const FullClaim& right) {
    return left.is_full ? Precedes(left.full(), right) : right.priority >= 0;
  }

  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Null if empty.
  Claim* front() const { return empty() ? nullptr : &first(); }

  // There must be one.
  Claim& first() const {
    if (heap_.empty() || (!list_.empty() && Precedes(list_.first(), *heap_.front()))) [[likely]] {
      return list_.first();
    }
    return *heap_.front();
  }

  void Insert(FullClaim& claim) { InsertIf(Precedes(list_.back(), claim), claim); }

  // For a claim whose serial is the latest.
  [[gnu::always_inline]] void InsertLatest(FullClaim& claim) {
    InsertIf(PriorityOf(list_.back()) <= claim.priority, claim);
  }

  void Remove(Claim& claim) {
    if (!claim.is_full || claim.full().heap_place == kInList) [[likely]] {
      RemoveFromList(claim);
    } else {
      RemoveFromHeap(claim.full());
    }
  }

  // These are all that it takes while no claim is full.
  Claim& first_in_list() const { return list_.first(); }
  void Append(Claim& claim) {
    ++size_;
    list_.Append(claim);
  }
  void RemoveFromList(Claim& claim) {
    --size_;
    ClaimList::Remove(claim);
  }

  void Clear() {
    list_.Clear();
    heap_.clear();
    size_ = 0;
  }

 private:
  friend struct FieldsForMachineCode;
  static constexpr uint32_t kInList = std::numeric_limits<uint32_t>::max();

  [[gnu::always_inline]] void InsertIf(bool belongs_at_back, FullClaim& claim) {
    if (belongs_at_back) [[likely]] {
      claim.heap_place = kInList;
      Append(claim);
    } else {
      InsertInHeap(claim);
    }
  }

  void InsertInHeap(FullClaim& claim);
  void RemoveFromHeap(FullClaim& claim);
  void Settle(FullClaim& claim, size_t hole);

  ClaimList list_;
  int64_t size_ = 0;
  std::vector<FullClaim*> heap_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_WAIT_QUEUE_H_
