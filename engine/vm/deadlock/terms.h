#ifndef MANYRUN_ENGINE_VM_DEADLOCK_TERMS_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_TERMS_H_

#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "engine/process/value.h"
#include "engine/vm/deadlock/outline.h"
#include "engine/vm/deadlock/wake_effects.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm::deadlock {

// The values that a term may take. Empty if nothing is known.
using Values = absl::InlinedVector<Value, 2>;

// Evaluates the terms of an outline in the final state of a replication.
class TermReader {
 public:
  // Whether a location may have changed by the time that the process reads it.
  using MayChange = absl::FunctionRef<bool(const Change&)>;

  // Which current values are assumed to last, provided that `may_change` returns false for them.
  enum class Trust {
    kAll,
    // Only constants, and the lists and records that lead to objects. So a flag that stops new work
    // at the end of the day does not rule out the work that would come without it.
    kStructure,
    // Those, and attributes that lead to objects even if the model assigns attributes. A write to
    // one is not always forecast, so this shows what is likely rather than all that is possible.
    kStructureAndAttributes,
  };

  // An input is Unassigned if it is unknown. The arguments must outlive the reader.
  TermReader(Runtime& vm, const Outline& outline, std::span<const Value> inputs, Trust trust,
             MayChange may_change)
      : vm_(vm), outline_(outline), inputs_(inputs), trust_(trust), may_change_(may_change) {}

  Values Read(TermId id) const;
  std::optional<double> Number(TermId id) const;

  // Whether a conditional jump is taken, if that is known.
  std::optional<bool> Jumps(const OutlineStep& step) const;

  // The Effect::result of storing the term in a variable.
  double ResultOfStoring(TermId id) const;

 private:
  Values Operate(const Term& term) const;
  Values Arithmetic(const Term& term) const;
  Values Property(Opcode opcode, Value object) const;
  Values Part(const Term& term, const Cell& cell) const;

  Runtime& vm_;
  const Outline& outline_;
  std::span<const Value> inputs_;
  Trust trust_;
  MayChange may_change_;
};

// The position that `index` refers to in the list, if it is known and in range.
std::optional<int64_t> KnownIndex(const Cell& list, std::optional<double> index);

// The position in the dict's items of the value for `key`, if that is known and present.
std::optional<int64_t> KnownEntry(const Cell& dict, const Values& key);

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_TERMS_H_
