#ifndef MANYRUN_ENGINE_VM_DEADLOCK_CENSUS_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_CENSUS_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/objects/resource.h"
#include "engine/vm/deadlock/forecast.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm::deadlock {

struct Units {
  const Resource* resource;
  double amount;
};

// A group of equivalent blocked processes: they hold the same units, wait for the same things, and
// would go on to do the same.
struct Waiter {
  Opcode opcode() const { return continuation.point->instruction->opcode; }
  bool needs_all() const { return opcode() == Opcode::kSeizeAll; }
  // Whether it holds, or has taken, something that others may need.
  bool has_stake() const { return !holdings.empty() || continuation.point->has_taken; }

  Continuation continuation;
  absl::InlinedVector<Units, 2> holdings;  // What each process in the group holds.
  // Any one of these would end the wait, unless `needs_all` is true of the requests.
  absl::InlinedVector<Units, 1> requests;
  absl::InlinedVector<Change, 2> awaited;
  const OneShotEvent* unless = nullptr;
  const Process* example = nullptr;
  int64_t count = 0;
  // If it has a stake, when the last of the group began to wait. Otherwise when the first did,
  // since the rest are only queueing behind it.
  double since = 0;
};

// Sorts the processes of a finished replication into equivalent groups, so that a long queue is
// analysed only once.
class Census {
 public:
  // The arguments must outlive it.
  Census(Runtime& vm, ProgramPoints& points, SearchBudget& budget);

  // Finds the processes that only another process can wake.
  void FindWaiters(std::vector<Waiter>& waiters);

  // Adds the continuations of all the other processes, and the effects of their releasing units.
  void FindActive(std::vector<Continuation>& continuations, Effects& effects);

 private:
  using Key = absl::InlinedVector<uint64_t, 16>;

  template <typename Visit>
  void ForEachProcess(const Visit& visit);
  bool IsBlocked(Process& process) const;
  Waiter& GroupOf(Process& process, std::vector<Waiter>& waiters);
  void StartKey(Process& process);
  Continuation ContinuationOf(Process& process);
  Waiter WaiterOf(Process& process);
  const ProcessHandle* HandleThatMatters(const Process& process) const;
  Value InputOf(Process& process, int32_t input) const;
  std::pair<size_t, bool> GroupOfKey();

  Runtime& vm_;
  ProgramPoints& points_;
  SearchBudget& budget_;
  bool only_holders_matter_;  // True if, in this model, only a release can end a wait.
  Key key_;
  absl::flat_hash_map<Key, size_t> groups_;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_CENSUS_H_
