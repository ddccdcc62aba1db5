// An outline is a summary of what a process may still do from one point in its code: the
// control-flow graph, reduced to the steps that wait or that could wake another process. Each
// operand is a term, a symbolic expression over the process's current registers and the model's
// globals, such as `buffer[i + 1]`. An outline is made by data-flow analysis, once for each program
// point. Following one is cheap.

#ifndef MANYRUN_ENGINE_VM_DEADLOCK_OUTLINE_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_OUTLINE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm::deadlock {

using TermId = int32_t;
inline constexpr TermId kUnknownTerm = 0;

struct Term {
  enum class Kind : uint8_t {
    kUnknown,
    kInput,      // The value of Outline::inputs[a].
    kStatic,     // The global or constant whose operand is a.
    kNewCell,    // A list or record that is yet to be made.
    kNewTuple,   // A tuple that is yet to be made. The term a covers all its items.
    kEither,     // Either the term a or the term b.
    kOperation,  // `opcode` on the terms a and b. For GetField, b is the field's number.
  };

  Kind kind = Kind::kUnknown;
  Opcode opcode = Opcode::kMove;
  int32_t a = 0;
  int32_t b = 0;
};

inline constexpr int32_t kNoStep = -1;

struct OutlineStep {
  const Instruction* instruction = nullptr;  // As the compiler wrote it.
  // False if the step only leads on to other steps. A Return matters if it ends the process.
  bool matters = false;
  TermId a = kUnknownTerm;
  TermId b = kUnknownTerm;
  TermId c = kUnknownTerm;
  std::vector<TermId> arguments;  // The arguments of a spawn or of arrivals.
  int32_t next = kNoStep;
  int32_t jump = kNoStep;
  int32_t handler = kNoStep;    // Where it goes if it raises.
  int32_t condition = kNoStep;  // For a wait_until: the first step of its condition.
};

struct Outline {
  // The first is the start. Empty if the code is too large to outline, or if the process is in the
  // middle of a recursive call.
  std::vector<OutlineStep> steps;
  std::vector<Term> terms;
  std::vector<int32_t> inputs;  // The registers that matter, counted from the process's first.
};

// `place` has the index of each call that is under way, outermost first, and then that of the
// instruction to start from.
Outline MakeOutline(const ProgramImage& image, std::span<const int32_t> place);

// Short names for the traits of opcode.h that the deadlock finder follows.
constexpr bool IsGet(Opcode opcode) { return Has(opcode, trait::kGets); }
constexpr bool IsPut(Opcode opcode) { return Has(opcode, trait::kPuts); }
constexpr bool IsRequest(Opcode opcode) { return Has(opcode, trait::kRequests); }
constexpr bool IsJoin(Opcode opcode) { return Has(opcode, trait::kJoins); }
constexpr bool StartsProcesses(Opcode opcode) { return Has(opcode, trait::kStartsProcesses); }
constexpr bool ChangesList(Opcode opcode) { return Has(opcode, trait::kChangesList); }
constexpr bool SetsVariable(Opcode opcode) { return Has(opcode, trait::kSetsVariable); }

// A blocking call other than `delay` and `use`, which always take time and leave nothing held.
constexpr bool IsOpenEndedWait(Opcode opcode) {
  return MayBlock(opcode) && !Has(opcode, trait::kAlwaysBlocks);
}
// A request after which the process goes on holding the units.
constexpr bool IsSeize(Opcode opcode) { return IsRequest(opcode) && IsOpenEndedWait(opcode); }

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_OUTLINE_H_
