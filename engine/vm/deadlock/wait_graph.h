#ifndef MANYRUN_ENGINE_VM_DEADLOCK_WAIT_GRAPH_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_WAIT_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/vm/deadlock/census.h"
#include "engine/vm/deadlock/forecast.h"
#include "engine/vm/deadlock/wake_effects.h"

namespace manyrun::vm::deadlock {

// The wait-for graph: an edge leads from each waiter to its wakers, the waiters that could end its
// wait if they were running. Waiters that only compete for the same thing do not wait for each
// other.
class WaitGraph {
 public:
  // Both must outlive it.
  WaitGraph(Forecaster& forecaster, SearchBudget& budget)
      : forecaster_(forecaster), budget_(budget), effects_(budget) {}

  // `waiters` must last as long as the graph is used. The graph is incomplete if the budget runs
  // out.
  void Build(std::span<const Waiter> waiters);

  std::span<const int32_t> WakersOf(size_t waiter) const {
    return std::span(wakers_).subspan(starts_[waiter], starts_[waiter + 1] - starts_[waiter]);
  }

  // The sets of waiters that wait for each other and for nobody else, among those `included`.
  std::vector<std::vector<int32_t>> Knots(const std::vector<bool>& included) const;

  // The first thing that the waiter would do to what it is waiting for, or null.
  const Effect* OwnEffectOn(int32_t waiter, const Change& awaited) const;

 private:
  void AddWakersOf(int32_t index);
  template <typename Visit>
  void ForEachChanger(int32_t waiter, const Change& read, const Visit& visit);

  Forecaster& forecaster_;
  SearchBudget& budget_;
  std::span<const Waiter> waiters_;
  Effects effects_;  // What the waiters would do if they were running.
  std::vector<int32_t> wakers_;
  std::vector<size_t> starts_;         // Where each waiter's part of `wakers_` starts.
  std::vector<double> first_results_;  // Scratch space, indexed by waiter.
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_WAIT_GRAPH_H_
