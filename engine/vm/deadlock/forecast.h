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

// What a process has still to do. Processes with equal continuations have the same future.
struct Continuation {
  const ProgramPoint* point = nullptr;
  // The values of the outline's inputs. Each is Unassigned if it is unknown.
  absl::InlinedVector<Value, 4> inputs;
  const ProcessHandle* handle = nullptr;  // Null unless its end or its interruption may matter.
  bool has_started = false;  // If true, the call that it is in is assumed to be served.
};

// Whether a waiting process may leave its place in a queue without being served.
inline bool MayMakeWay(Runtime& vm, const Process& process) {
  return (process.state == Actor::State::kWaiting && process.event()) ||
         (process.flags & Process::kHasHandle) != 0 || vm.image.Uses(Opcode::kSetPriority) ||
         vm.world.unless_calls().EventOf(process) != nullptr;
}

// What the processes that are not stuck may do, and the units that the stuck ones keep from them.
struct Forecast {
  explicit Forecast(SearchBudget& budget) : effects(budget) {}

  bool MayGrant(const Resource& resource, double amount) const;

  Effects effects;
  absl::flat_hash_map<const Resource*, double> stuck_units;
};

// Follows outlines, to find everything that a process and those that it spawns may go on to do. It
// is conservative: where a branch or an object is unknown, it takes every possibility.
class Forecaster {
 public:
  // The arguments must outlive it.
  Forecaster(Runtime& vm, ProgramPoints& points, SearchBudget& budget)
      : vm_(vm), points_(points), budget_(budget) {}

  // A process that is about to start. An argument is Unassigned, or left out, if it is unknown.
  Continuation AtStart(const Function& function, std::span<const Value> arguments);

  // Adds the effects that the process would have if all its waits were served.
  void AddAssumingNoWaits(const Continuation& continuation, int32_t cause, Effects& effects);

  // Adds the effects that the process can have, passing only the waits that `forecast` may serve.
  void AddPossible(const Continuation& continuation, Forecast& forecast);

  // Whether the condition that the process waits for may become true, given what may change.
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
    // Adds the steps that may follow `step`.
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
  // The processes spawned by the one being followed, and by those.
  std::vector<Continuation> started_;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_FORECAST_H_
