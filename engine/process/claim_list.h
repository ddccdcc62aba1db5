#ifndef MANYRUN_ENGINE_PROCESS_CLAIM_LIST_H_
#define MANYRUN_ENGINE_PROCESS_CLAIM_LIST_H_

#include "engine/process/process.h"

namespace manyrun {

// Claims in a line. Every operation is O(1). It is a ring through a link of its own, so joining and
// leaving have no branch to mispredict.
class ClaimList {
 public:
  ClaimList() { Clear(); }
  ClaimList(const ClaimList&) = delete;
  ClaimList& operator=(const ClaimList&) = delete;

  bool empty() const { return anchor_.next == &anchor_; }

  // These give null at the end.
  Claim* front() const { return After(anchor_); }
  Claim* After(const ClaimLink& link) const {
    return link.next != &anchor_ ? static_cast<Claim*>(link.next) : nullptr;
  }

  // There must be one.
  Claim& first() const { return static_cast<Claim&>(*anchor_.next); }
  Claim& last() const { return static_cast<Claim&>(*anchor_.previous); }

  void Append(Claim& claim) { Link(claim, *anchor_.previous, anchor_); }
  void Prepend(Claim& claim) { Link(claim, anchor_, *anchor_.next); }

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
