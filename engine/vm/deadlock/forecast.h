#ifndef MANYRUN_ENGINE_VM_DEADLOCK_FORECAST_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_FORECAST_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/objects/resource.h"
#include "engine/process/process_handle.h"
#include "engine/vm/deadlock/program_points.h"
#include "engine/vm/deadlock/terms.h"
#include "engine/vm/deadlock/wake_effects.h"

namespace manyrun::vm::deadlock {

// All that a forecast needs of a process. Those that agree in it have the same future.
struct Continuation {
  const ProgramPoint* point = nullptr;
  absl::InlinedVector<Value, 4> inputs;   // Of the place's outline. Unassigned where unknown.
  const ProcessHandle* handle = nullptr;  // If its end or its interruption may matter.
  bool has_started = false;               // Then the call that it is in is taken to go ahead.
};

// Whether a waiting process may leave its queue without being served.
inline bool MayGiveUp(const Process& process) {
  return (process.state == Actor::State::kWaiting && process.event()) ||
         (process.flags & Process::kHasHandle) != 0;
}

// What the processes that are not stuck may bring about, and what those that are keep from them.
struct Forecast {
  explicit Forecast(SearchBudget& budget) : effects(budget) {}

  bool MayGrant(const Resource& resource, double amount) const;

  Effects effects;
  absl::flat_hash_map<const Resource*, double> stuck_units;
};

// Follows outlines, to find all that a process and those it starts may go on to do. It errs on the
// side of too much: where a branch or an object is unknown, it takes every one.
class Forecaster {
 public:
  // All must outlive it.
  Forecaster(Runtime& vm, ProgramPoints& points, SearchBudget& budget)
      : vm_(vm), points_(points), budget_(budget) {}

  // A process that is about to start. An argument is Unassigned, or left out, if it is unknown.
  Continuation AtStart(const Function& function, std::span<const Value> arguments);

  // Adds what it would do if no wait held it up.
  void AddAssumingNoWaits(const Continuation& continuation, int32_t cause, Effects& effects);

  // Adds what it can do, passing only the waits that the forecast may serve.
  void AddPossible(const Continuation& continuation, Forecast& forecast);

  // Whether the condition that it waits for may come true, if only such things change.
  bool MayHold(const Continuation& continuation, TermReader::MayChange may_change);

 private:
  class Walk;

  // Goes through the steps of an outline once each, depth first.
  class Traversal {
   public:
    void Start(const Outline& outline) {
      pending_.clear();
      seen_.assign(outline.steps.size(), 0);
    }
    void Add(int32_t step) {
      if (step != kNoStep && seen_[step]++ == 0) pending_.push_back(step);
    }
    // Adds the ways on from a step that has been carried out.
    void AddSuccessors(const OutlineStep& step, const TermReader& reader);
    int32_t Take();  // kNoStep at the end.

   private:
    std::vector<int32_t> pending_;
    std::vector<uint32_t> seen_;
  };

  void Follow(const Continuation& continuation, int32_t cause, Effects& effects,
              const Forecast* forecast);
  bool MayHold(const Continuation& continuation, const OutlineStep& wait,
               TermReader::MayChange may_change);

  Runtime& vm_;
  ProgramPoints& points_;
  SearchBudget& budget_;
  Traversal process_;
  Traversal condition_;
  std::vector<Continuation> started_;  // By the process that is being followed, and by those.
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_FORECAST_H_
