#include "engine/process/ranked_claims.h"

namespace manyrun {

template <Ranking kRanking>
void RankedClaims<kRanking>::Insert(FullClaim& claim) {
  const uint32_t list = ListOf(claim.priority);
  if (!lists_[list].empty() && !IsBelow(lists_[list].first(), claim)) {
    lists_[list].Prepend(claim);
    CountIn(list, claim);
  } else if (lists_[list].empty() || IsBelow(lists_[list].last(), claim)) {
    AppendTo(list, claim);
  } else {
    ++size_;
    heap_.push_back(&claim);
    Sift(claim, heap_.size() - 1);
  }
}

template <Ranking kRanking>
void RankedClaims<kRanking>::Clear() {
  if (empty()) return;
  size_ = occupied_ = 0;
  heap_.clear();
  for (ClaimList& list : lists_) list.Clear();
}

template <Ranking kRanking>
void RankedClaims<kRanking>::RemoveFromHeap(size_t hole) {
  --size_;
  FullClaim& last = *heap_.back();
  heap_.pop_back();
  if (hole < heap_.size()) Sift(last, hole);
}

// Moves the hole up or down to where the claim belongs, and puts it there.
template <Ranking kRanking>
void RankedClaims<kRanking>::Sift(FullClaim& claim, size_t hole) {
  const auto fill = [&](FullClaim& with) {
    heap_[hole] = &with;
    with.position = static_cast<uint32_t>(kLists + hole);
  };
  for (; hole > 0 && Precedes(claim, *heap_[(hole - 1) / 2]); hole = (hole - 1) / 2) {
    fill(*heap_[(hole - 1) / 2]);
  }
  for (size_t child = 2 * hole + 1; child < heap_.size(); hole = child, child = 2 * hole + 1) {
    if (child + 1 < heap_.size() && Precedes(*heap_[child + 1], *heap_[child])) ++child;
    if (Precedes(claim, *heap_[child])) break;
    fill(*heap_[child]);
  }
  fill(claim);
}

template class RankedClaims<Ranking::kWaiting>;
template class RankedClaims<Ranking::kHolding>;

}  // namespace manyrun
