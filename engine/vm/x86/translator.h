#ifndef MANYRUN_ENGINE_VM_X86_TRANSLATOR_H_
#define MANYRUN_ENGINE_VM_X86_TRANSLATOR_H_

#include <asmjit/x86.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/program.h"
#include "engine/vm/runtime/jit_code.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/x86/fields.h"
#include "engine/vm/x86/instruction_plan.h"
#include "engine/vm/x86/register_cache.h"

namespace manyrun::vm::x86 {

using Fields = FieldsForMachineCode;

inline Mem SizeOf(const Gp& cell) { return dword_ptr(cell, offsetof(Cell, size)); }
inline Mem ItemsOf(const Gp& cell) { return qword_ptr(cell, offsetof(Cell, items)); }

// Jumps to where the process in rax resumes.
void SwitchProcess(Emitter& as);

// Translates a function in one pass, in the order of the bytecode. Where paths merge, the register
// cache keeps only what they agree on.
class Translator {
 public:
  // A place where a process can resume.
  struct Entry {
    int32_t position;  // In the bytecode.
    int32_t offset;    // In the machine code.
  };

  // `code` and `plans` are the whole program's. A jump to `leave` returns from JitCode::enter.
  Translator(const Program& program, const Function& function, std::span<const Instruction> code,
             std::span<const InstructionPlan> plans, Emitter& as, const Label& leave);

  std::vector<Entry> Run();

 private:
  using Contents = RegisterCache::Contents;

  // A place in the machine code, and what the cache holds there.
  struct Place {
    Label label;
    Contents contents;
  };

  // Where a loop goes back to. In a rotated one, that is just after its iterator's test.
  struct Head {
    Place place;
    bool is_rotated = false;
  };

  // A jump to an instruction's slow path, and what is unsaved when it is taken.
  using SlowEntry = Place;

  OperandSet LiveAt(int32_t position) const { return live_[position - function_.entry]; }

  // control.cc
  void Translate(int32_t position);
  void StartAfresh();
  Place Here();
  void EmitInstruction(int32_t position);
  void EmitBranch(int32_t position);
  std::optional<CondCode> CompareIntegers(int32_t position);
  bool EmitWithoutBranch(int32_t position);
  void RunMasked(std::span<const Instruction> arm, bool applies_when, OperandSet live_otherwise);
  void GoTo(int32_t target);
  Label EdgeTo(int32_t target);
  // The label of the code that calls this instruction's stub. Jump to it only before the
  // instruction has stored anything, or asked the cache for its result's register.
  Label SlowPath();
  void AddSlowPath(int32_t position);

  // loops.cc
  void OpenLoop(const Loop& loop);
  std::optional<Label> TestBoundsOfWholeRange(const Loop& loop);
  void EmitTightLoop(const Loop& loop);
  void Repeat(int32_t position);
  CondCode TestIterator(const Instruction& next);
  void TakeItem(int32_t position);

  // transfers.cc
  void AddEntry(int32_t position, const Place& place);
  void Enter(int32_t position);
  void Leave(Exit::Reason reason);
  void Call(int32_t position);
  void PassOperands(const Instruction& instruction);

  // arithmetic.cc
  void Arithmetic(Opcode opcode, const Xmm& to, const Xmm& a, const Xmm& b);
  void TwoNumbers(const Instruction& instruction);
  void OneNumber(const Instruction& instruction);
  void WholeDivision(int32_t position);
  void RequireFinite(const Xmm& number);

  // instructions.cc
  void Compute(int32_t position);
  void StartRange(int32_t position);
  void RequireNoTrace();
  void RequireOtherThan(Operand operand, Value absent);
  Xmm NotNan(Operand operand);
  Gp NotNone(Operand operand);
  void SetInteger(Operand to, const Gp& integer);
  void Copy(int32_t position, Operand to, Operand from);
  View ViewForResult(int32_t position, Operand result) const;
  Gp IndexIn(int32_t position, int field);
  void Load(int32_t position, Operand to, const Mem& from);
  void Store(const Mem& to, Operand from);
  std::optional<int32_t> SmallConstant(Operand operand) const;

  // cells.cc
  void NewCell(const Instruction& instruction);
  void Append(const Instruction& instruction);
  Gp Unwatched(const Gp& cell);
  Mem FieldOf(int32_t position, const Gp& cell);
  Mem ItemOf(int32_t position);
  Mem ValueInSmallDict(const Gp& dict, const Gp& key);
  void NextOfDict(int32_t position);
  void ValueOfLastKey(int32_t position);

  // callbacks.cc
  void EndCallback(const Instruction& instruction);
  void Watch(const Instruction& instruction);
  void Note(const Instruction& instruction);

  // draws.cc
  void Draw(int32_t position);
  void Choose(int32_t position);
  Mem TakeDraw(int32_t site, std::span<const Operand> arguments);

  // objects.cc
  void AddToCounter(const Instruction& instruction);
  void ReadClock(const Instruction& instruction);
  void Free(const Instruction& instruction);
  void Property(const Instruction& instruction, Fields::Field field);
  void ReadField(const Xmm& to, const Gp& object, Fields::Field field);

  const Program& program_;
  const Function& function_;
  const std::span<const Instruction> code_;
  const std::span<const InstructionPlan> plans_;
  const std::vector<OperandSet> live_;
  Emitter& as_;
  const Label leave_;
  RegisterCache cache_;
  const Label switch_ = as_.newLabel();  // A shared SwitchProcess, for stubs that seldom switch.

  absl::flat_hash_map<int32_t, Head> heads_;   // The heads of the loops opened so far.
  absl::flat_hash_map<int32_t, Place> ahead_;  // The targets of forward jumps, not yet emitted.
  int32_t next_ = 0;                           // The position of the instruction to translate next.
  bool is_reachable_ = false;
  bool are_bounds_known_ = false;        // This is the first version of a loop.
  std::optional<Label> jump_;            // A jump that is held back, in case its target comes next.
  std::vector<SlowEntry> slow_entries_;  // Of the instruction in hand.
  std::vector<Entry> entries_;
};

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_TRANSLATOR_H_
