#ifndef MANYRUN_ENGINE_PROCESS_CLAIM_LIST_H_
#define MANYRUN_ENGINE_PROCESS_CLAIM_LIST_H_

#include "engine/process/process.h"

namespace manyrun {

// An intrusive, doubly linked list of claims. Every operation is O(1). It is circular, with a
// sentinel, so that inserting and removing need no branches.
class ClaimList {
 public:
  ClaimList() { Clear(); }
  ClaimList(const ClaimList&) = delete;
  ClaimList& operator=(const ClaimList&) = delete;

  bool empty() const { return anchor_.next == &anchor_; }

  // These return null at the end of the list.
  Claim* front() const { return After(anchor_); }
  Claim* After(const ClaimLink& link) const {
    return link.next != &anchor_ ? static_cast<Claim*>(link.next) : nullptr;
  }

  // The list must not be empty.
  Claim& first() const { return static_cast<Claim&>(*anchor_.next); }
  Claim& last() const { return static_cast<Claim&>(*anchor_.previous); }

  void Append(Claim& claim) { Link(claim, *anchor_.previous, anchor_); }
  void Prepend(Claim& claim) { Link(claim, anchor_, *anchor_.next); }
  static void InsertBefore(Claim& next, Claim& claim) { Link(claim, *next.previous, next); }

  static void Remove(Claim& claim) {
    claim.previous->next = claim.next;
    claim.next->previous = claim.previous;
  }

  void Clear() { anchor_.previous = anchor_.next = &anchor_; }

 private:
  static void Link(Claim& claim, ClaimLink& previous, ClaimLink& next) {
    claim.previous = &previous;
    claim.next = &next;
    previous.next = next.previous = &claim;
  }

  ClaimLink anchor_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_CLAIM_LIST_H_
