// `warmup: auto` as a study: a procedure that runs replications of its own, and computes from their
// outcomes how the next experiment should run. It needs nothing of Experiment, only a plan.

#ifndef MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_STUDY_H_
#define MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_STUDY_H_

#include <functional>
#include <optional>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/batch_dispatcher.h"
#include "engine/experiment/warmup/warmup_choice.h"
#include "engine/experiment/warmup/warmup_finder.h"
#include "engine/parallel/executor_interface.h"

namespace manyrun {

// Runs the pilot replications of a plan for which NeedsPilots is true. Thread-safe.
class WarmupStudy {
 public:
  // `plan` and `executor` must outlive the study. Without `local_work`, pilots run only as loans.
  WarmupStudy(const Plan& plan, Executor& executor, bool local_work = true);

  // Call it once. A worker calls `on_end`, after which the study may be destroyed.
  void Start(std::function<void()> on_end);

  // Call this after the end. Empty if a pilot failed, or the study was cancelled.
  std::optional<WarmupChoice> Choice() const;

  // For progress, cancelling and loans.
  BatchDispatcher& dispatcher() { return dispatcher_; }
  const BatchDispatcher& dispatcher() const { return dispatcher_; }

 private:
  WarmupFinder finder_;
  BatchDispatcher dispatcher_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_STUDY_H_
