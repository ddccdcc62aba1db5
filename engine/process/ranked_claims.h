#ifndef MANYRUN_ENGINE_PROCESS_RANKED_CLAIMS_H_
#define MANYRUN_ENGINE_PROCESS_RANKED_CLAIMS_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "engine/kernel/ordinal.h"
#include "engine/process/claim_list.h"
#include "engine/process/process.h"

namespace manyrun {

// The order of a RankedClaims.
enum class Ranking {
  kWaiting,  // The most urgent, and among those the earliest to ask.
  kHolding,  // The least urgent, and among those the latest to be granted.
};

// A priority queue of claims, built for the usual case of a few small whole priorities. Each such
// priority has a linked list, which it shares with the priorities that round to it. A claim that
// belongs at either end of its list joins it in O(1). Any other goes to a binary heap, in O(log n).
//
// Plain claims have priority 0, and must all be inserted before any FullClaim is.
template <Ranking kRanking>
class RankedClaims {
 public:
  // The FullClaim::position of a claim that is not in the queue.
  static constexpr uint32_t kNowhere = std::numeric_limits<uint32_t>::max();

  template <typename Left>
  static bool Precedes(const Left& left, const FullClaim& right) {
    return kIsDescending ? !IsBelow(left, right) : IsBelow(left, right);
  }

  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Null if empty.
  Claim* front() const { return empty() ? nullptr : &first(); }

  // The queue must not be empty.
  [[gnu::always_inline]] Claim& first() const {
    const uint32_t lists = occupied_ | uint32_t{!lists_[kListOfZero].empty()} << kListOfZero;
    if (!heap_.empty() && (lists == 0 || !Precedes(FirstIn(lists), *heap_.front()))) [[unlikely]] {
      return *heap_.front();
    }
    return FirstIn(lists);
  }

  void Insert(FullClaim& claim);

  // A quicker Insert, for a claim whose request or grant came after those of all the others.
  [[gnu::always_inline]] void InsertLatest(FullClaim& claim) {
    const uint32_t list = ListOf(claim.priority);
    if (claim.priority < max_priorities_[list]) [[unlikely]] {
      return Insert(claim);
    }
    AppendTo(list, claim);
  }

  [[gnu::always_inline]] void Remove(Claim& claim) {
    const uint32_t position =
        claim.is_full ? std::exchange(claim.full().position, kNowhere) : kListOfZero;
    if (position >= kLists) [[unlikely]] {
      return RemoveFromHeap(position - kLists);
    }
    RemovePlain(claim);
    occupied_ &= ~(uint32_t{claim.previous == claim.next} << position);
  }

  // Quicker forms, which may be used as long as the queue has no FullClaim.
  Claim& first_plain() const { return lists_[kListOfZero].first(); }
  void AppendPlain(Claim& claim) {
    ++size_;
    lists_[kListOfZero].Append(claim);
  }
  void RemovePlain(Claim& claim) {
    --size_;
    ClaimList::Remove(claim);
  }

  void Clear();

  // Visits the claims, in no useful order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const ClaimList& list : lists_) {
      for (Claim* claim = list.front(); claim != nullptr; claim = list.After(*claim)) visit(*claim);
    }
    for (FullClaim* claim : heap_) visit(*claim);
  }

 private:
  friend struct FieldsForMachineCode;
  static constexpr bool kIsDescending = kRanking == Ranking::kHolding;
  static constexpr uint32_t kLists = 16;
  static constexpr uint32_t kListOfZero = 4;

  static uint64_t SerialOf(const FullClaim& claim) {
    return kIsDescending ? claim.holding.latest_grant : claim.serial;
  }

  // The order within a list.
  static bool IsBelow(const FullClaim& left, const FullClaim& right) {
    if (std::islessgreater(left.priority, right.priority)) return left.priority < right.priority;
    return SerialOf(left) < SerialOf(right);
  }
  static bool IsBelow(const Claim& left, const FullClaim& right) {
    return left.is_full ? IsBelow(left.full(), right) : right.priority >= 0;
  }

  static uint32_t ListOf(double priority) {
    // Adding this leaves the nearest integer in the low bits.
    constexpr double kRounder = 0x1.8p52;
    constexpr int64_t kFirst = Ordinal(kRounder) - kListOfZero;
    return std::clamp(Ordinal(priority + kRounder), kFirst, kFirst + kLists - 1) - kFirst;
  }

  Claim& FirstIn(uint32_t lists) const {
    if (lists == 0) __builtin_unreachable();  // Spares a test.
    return kIsDescending ? lists_[std::bit_width(lists) - 1].last()
                         : lists_[std::countr_zero(lists)].first();
  }

  [[gnu::always_inline]] void AppendTo(uint32_t list, FullClaim& claim) {
    max_priorities_[list] = claim.priority;
    lists_[list].Append(claim);
    CountIn(list, claim);
  }

  [[gnu::always_inline]] void CountIn(uint32_t list, FullClaim& claim) {
    ++size_;
    occupied_ |= 1U << list;
    claim.position = list;
  }

  void RemoveFromHeap(size_t hole);
  void Sift(FullClaim& claim, size_t hole);

  int64_t size_ = 0;
  uint32_t occupied_ = 0;  // A bit for each list that has a claim. Plain claims do not set it.
  std::vector<FullClaim*> heap_;
  std::array<ClaimList, kLists> lists_;
  // An upper bound on the priorities in each list.
  std::array<double, kLists> max_priorities_ = {};
};

using WaitQueue = RankedClaims<Ranking::kWaiting>;
using HolderRanking = RankedClaims<Ranking::kHolding>;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_RANKED_CLAIMS_H_
