#include "engine/process/wait_queue.h"

namespace manyrun {

void WaitQueue::InsertInHeap(FullClaim& claim) {
  ++size_;
  heap_.push_back(&claim);
  Settle(claim, heap_.size() - 1);
}

void WaitQueue::RemoveFromHeap(FullClaim& claim) {
  --size_;
  FullClaim& last = *heap_.back();
  heap_.pop_back();
  if (&last != &claim) Settle(last, claim.heap_place);
}

// Moves the hole up or down to where the claim belongs, and puts it there.
void WaitQueue::Settle(FullClaim& claim, size_t hole) {
  const auto fill_from = [&](size_t place) {
    heap_[hole] = heap_[place];
    heap_[hole]->heap_place = static_cast<uint32_t>(hole);
    hole = place;
  };
  while (hole > 0 && Precedes(claim, *heap_[(hole - 1) / 2])) fill_from((hole - 1) / 2);
  for (size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size() && Precedes(*heap_[child + 1], *heap_[child])) ++child;
    if (Precedes(claim, *heap_[child])) break;
    fill_from(child);
  }
  heap_[hole] = &claim;
  claim.heap_place = static_cast<uint32_t>(hole);
}

}  // namespace manyrun
