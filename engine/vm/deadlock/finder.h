// Looks for a deadlock in a replication that has ended, so that the event loop pays nothing.
//
// A deadlock is a knot of the wait-for graph that nothing outside it can undo. The engine knows who
// holds a resource, but not who will put into a store, fire a signal or change a variable. That is
// read from the code that each process has still to run (outline.h), erring on the side of
// "it might". So a deadlock can be missed, but a process that could yet be woken is not blamed.
//
// Waiting for ever is not enough: a server that has run out of work does that. So arrivals that
// have closed count as open, and a process that waits for nobody in the graph counts as running.

#ifndef MANYRUN_ENGINE_VM_DEADLOCK_FINDER_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_FINDER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/replication/outcome.h"
#include "engine/vm/deadlock/census.h"
#include "engine/vm/deadlock/forecast.h"
#include "engine/vm/deadlock/wait_graph.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm::deadlock {

// It changes nothing in the replication, and its answer does not depend on earlier ones.
class Finder {
 public:
  // `vm` must outlive it.
  explicit Finder(Runtime& vm);

  // To be called when the top level has run.
  void NoteStart();

  // To be called when the events have ended. Of several deadlocks, it gives the earliest.
  std::optional<Deadlock> Find();

 private:
  void StartWithAllStuck();
  void AddSources();
  void Free(size_t index);
  bool FreeThoseThatMayWake();
  bool MayWake(const Waiter& waiter);
  bool WaitsForStuck(size_t waiter) const;
  void FreeThoseNotInKnots();
  bool IsOutOfWork(std::span<const int32_t> knot) const;
  bool HasUsedUpSupply(int32_t index) const;

  Runtime& vm_;
  bool can_deadlock_;
  std::vector<const Observable*> stocked_at_start_;  // Containers.
  std::vector<size_t> started_by_top_level_;         // Functions.

  SearchBudget budget_;
  ProgramPoints points_;
  Forecaster forecaster_;
  Census census_;
  WaitGraph graph_;
  std::vector<Waiter> waiters_;
  std::vector<bool> is_stuck_;  // By waiter: nothing has been found that could wake it.
  size_t stuck_count_ = 0;
  std::vector<Continuation> runners_;  // Of the processes that are not stuck.
  Forecast forecast_;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_FINDER_H_
