// What every instruction is written against. Each is a function of (Cursor&, Runtime&) in one of
// the *_instructions.h files, named after its opcode, and is inlined into the interpreter's loop
// and into a stub for machine code.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_CURSOR_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CURSOR_H_

#include <cstddef>
#include <cstdint>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/cell_operations.h"

#define MANYRUN_INSTRUCTION(name) \
  [[gnu::always_inline]] inline Flow name([[maybe_unused]] Cursor& at, [[maybe_unused]] Runtime& vm)

namespace manyrun::vm {

// What follows an instruction.
enum class Flow {
  kNext,
  kJumped,
  kSliceExpired,  // The slice of work is used up.
  kBlocked,
  kRaised,  // The process says what.
  kProcessEnded,
  kFragmentEnded,
};

// A place in a process. It lives in machine registers, so its address must never reach a call.
struct Cursor {
  [[gnu::always_inline]] const Instruction* operator->() const { return pc; }

  [[gnu::always_inline]] Value In(Operand operand) const {
    const Value* const base = operand < 0 ? statics : frame;
    return base[operand];
  }
  [[gnu::always_inline]] double Number(Operand operand) const { return In(operand).number(); }

  // Of a list or tuple, which are never None.
  [[gnu::always_inline]] Cell& List(Operand operand) const { return *In(operand).pointer<Cell>(); }

  // Of a record or a process, which may be.
  template <typename T>
  [[gnu::always_inline]] T& NotNone(Operand operand) const {
    T* const pointer = In(operand).pointer<T>();
    if (pointer == nullptr) [[unlikely]] {
      FailNone();
    }
    return *pointer;
  }

  [[gnu::always_inline]] Value* Result() const { return &frame[pc->to]; }

  [[gnu::always_inline]] Flow Out(Value value) const {
    *Result() = value;
    return Flow::kNext;
  }
  [[gnu::always_inline]] Flow Out(double number) const { return Out(Value(number)); }

  [[gnu::always_inline]] Flow JumpIf(bool condition) {
    if (!condition) return Flow::kNext;
    pc += pc->to;
    return Flow::kJumped;
  }

  // A jump that may go back, and so counts the instructions that it repeats.
  [[gnu::always_inline]] Flow Repeat(WorkCounter& work) {
    const int64_t distance = pc->to;
    pc += distance;
    return work.Spend(WorkOfRepeat(distance)) ? Flow::kSliceExpired : Flow::kJumped;
  }

  // Keeps the process's record up to date, for blocking, traces and errors.
  [[gnu::always_inline]] void SaveResumePoint() const { process->resume = pc + 1; }

  // Likewise, after a jump that changes the frame.
  template <Opcode kOpcode>
  [[gnu::always_inline]] void SaveFrameAfter(Flow flow) const {
    if constexpr (kOpcode == Opcode::kCall || kOpcode == Opcode::kReturn ||
                  kOpcode == Opcode::kReraise) {
      if (flow != Flow::kProcessEnded) process->frame = process->SlotOf(frame);
    }
  }

  const Instruction* pc;
  Value* frame;
  Value* statics;
  Process* process;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CURSOR_H_
