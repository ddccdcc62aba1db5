// Looks for a deadlock in a replication that has ended, so that the event loop pays nothing for it.
//
// A deadlock is a knot of the wait-for graph (a set of processes that wait only for each other)
// that nothing outside can undo. The engine knows who holds a resource, but not who will put into a
// store, fire a signal or change a variable. That is predicted from the code that each process has
// still to run (outline.h), and the prediction is conservative: whatever might happen is assumed
// to. So a deadlock can be missed, but a process that could still be woken is never blamed.
//
// Waiting for ever is not enough to be deadlocked, since a server that has run out of work does
// that. So arrivals that have stopped count as still coming, and a process that waits for no one in
// the graph counts as running.
//
// The steps: Census groups the blocked processes, Forecaster predicts what each group may do,
// WaitGraph links each group to those that could wake it, and Finder removes the groups that may
// wake until only knots are left.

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

// It changes nothing in the replication, and its answer does not depend on earlier replications.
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
  std::vector<const Observable*> stocked_at_start_;  // The containers that were not empty.
  std::vector<size_t> started_by_top_level_;         // The indices of the spawned functions.

  SearchBudget budget_;
  ProgramPoints points_;
  Forecaster forecaster_;
  Census census_;
  WaitGraph graph_;
  std::vector<Waiter> waiters_;
  // For each waiter, true until something is found that could wake it.
  std::vector<bool> is_stuck_;
  size_t stuck_count_ = 0;
  std::vector<Continuation> runners_;  // The processes that are not stuck.
  Forecast forecast_;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_FINDER_H_
