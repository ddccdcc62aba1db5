// Chooses which holders of a resource lose their units, and pauses and resumes their work.
//
// Only a resource that can evict has an Evictor: one that preempts, may go down, or allows no
// overtime. The resource keeps the count of units and the queue, and decides when to evict. This
// class keeps the holders in order, least urgent first, and knows nothing of the queue.
//
// A process may hold several claims on one resource, and loses all of them together. So one claim,
// its lead, represents it: in the ranking while it holds, and in the queue once it is evicted.
//
// A holder can be evicted only while it is in a `delay` or a `use`. One that is found doing
// anything else is marked Process::kPassedOver and left out of the ranking until it next starts
// work, so that it is not examined again for every request.

#ifndef MANYRUN_ENGINE_OBJECTS_EVICTOR_H_
#define MANYRUN_ENGINE_OBJECTS_EVICTOR_H_

#include <optional>
#include <span>
#include <vector>

#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/ranked_claims.h"

namespace manyrun {

class Evictor {
 public:
  // Both must outlive it. `resource` only tells its claims from a process's others.
  Evictor(const Waitable& resource, ProcessScheduler& scheduler)
      : resource_(&resource), scheduler_(scheduler) {}

  // To be called when a claim is granted, and when the whole of one is released.
  void AddHolding(FullClaim& claim);
  void RemoveHolding(FullClaim& claim);

  // Puts the process where its claims now rank it, even if it had been passed over.
  void Rerank(const Process& holder);

  bool HasHolderLessUrgentThan(double priority) const {
    return !holders_.empty() && holders_.first().full().priority > priority;
  }

  // Takes holders out of the ranking, as victims, until they have `units` between them. Returns
  // whether they do. The caller must then Suspend each of the victims, or call SpareVictims.
  bool ChooseVictims(double units, std::optional<double> less_urgent_than);
  std::span<Process* const> victims() const { return victims_; }
  void SpareVictims();

  // Pauses the victim's work and takes its units. Returns its lead, which now asks for all of them,
  // for the resource to queue. If `restarts`, the work will start again from the beginning.
  FullClaim& Suspend(Process& victim, bool restarts);

  // These undo Suspend, in this order, once the resource has the units for the lead.
  void RestoreHoldings(FullClaim& lead);
  void ResumeWork(const FullClaim& lead);

 private:
  using State = Actor::State;

  template <typename Visit>
  void ForEachHeld(const Process& process, Visit visit) const;
  void Rank(const Process& process);
  double Unrank(const Process& process);
  bool IsEvictable(const Process& process) const;

  const Waitable* resource_;
  ProcessScheduler& scheduler_;
  HolderRanking holders_;  // The lead of each holder that has not been passed over.
  std::vector<Process*> victims_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_EVICTOR_H_
