#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_REDUCER_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_REDUCER_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/experiment/run/batch.h"

namespace manyrun {

// Decides which replications a BatchDispatcher runs, and consumes their outcomes.
//
// Replications come in rounds, and a round has one batch for each scenario that is still wanted. A
// finished batch goes through three steps: Reduce, Merge and PostMerge. Only the merge, which is
// short, is serial and in order.
class Reducer {
 public:
  // The second step. Returns whether some scenario is now no longer wanted.
  using Merge = std::function<bool()>;

  static constexpr int kLargestRound = 250;

  struct Round {
    int64_t first_replication = 0;
    int size = 0;  // 0 if there are no more rounds.
  };

  virtual ~Reducer() = default;

  // The round after `previous`, which is empty in the first call. Must not depend on any outcome.
  virtual Round NextRound(Round previous) const = 0;

  // A metric that the scenario's replications must define.
  virtual std::optional<int> RequiredMetric(int /*scenario*/) const { return std::nullopt; }

  // Whether the scenario needs more replications. Once false, it stays false. It changes only in a
  // Merge, and is never called during one.
  virtual bool Wants(int /*scenario*/) const { return true; }

  // The first step, which runs for many batches at once and in any order. `baseline` is the first
  // scenario's batch of the same round, or null. The returned merges are called one at a time, in
  // the order of the outcomes, except those of batches that turn out not to be wanted.
  virtual Merge Reduce(const Batch& batch, const Batch* baseline) = 0;

  // The third step, for work whose order does not matter. It runs for many batches at once.
  virtual void PostMerge(const Batch& /*batch*/, int /*rows*/) {}
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_REDUCER_H_
