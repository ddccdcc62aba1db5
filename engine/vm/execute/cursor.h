// The interface that instructions are written against. Each instruction is a function of (Cursor&,
// Runtime&), named after its opcode, in one of the *_instructions.h files. That one definition is
// inlined both into the interpreter's loop and into the stub that machine code calls.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_CURSOR_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CURSOR_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/cell_operations.h"
#include "engine/vm/values/string_table.h"

#define MANYRUN_INSTRUCTION(name) \
  [[gnu::always_inline]] inline Flow name([[maybe_unused]] Cursor& at, [[maybe_unused]] Runtime& vm)

namespace manyrun::vm {

// What must happen after an instruction.
enum class Flow {
  kNext,
  kJumped,
  kSliceExpired,  // It jumped, and the slice of work is used up.
  kBlocked,
  kRaised,  // The process's flags say which exception.
  kProcessEnded,
  kCallbackEnded,
};

// The running process, its frame and its program counter. The compiler keeps these in machine
// registers only if the Cursor's address is never passed to a function that is not inlined.
struct Cursor {
  [[gnu::always_inline]] const Instruction* operator->() const { return pc; }

  [[gnu::always_inline]] Value In(Operand operand) const {
    const Value* const base = operand < 0 ? statics : frame;
    return base[operand];
  }
  [[gnu::always_inline]] double Number(Operand operand) const { return In(operand).number(); }

  // An operand that is a list, tuple, dict or set, and so is never None.
  [[gnu::always_inline]] Cell& List(Operand operand) const { return *In(operand).pointer<Cell>(); }

  // These are for an operand that is a string, and so is never None.
  [[gnu::always_inline]] const String& Str(Operand operand) const {
    return *In(operand).pointer<String>();
  }
  [[gnu::always_inline]] std::string_view Text(Operand operand) const {
    return Str(operand).text();
  }

  // An operand that is a record or a process. Fails the model if it is None.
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

  // Stores the program counter in the process's record, for blocking, traces and errors.
  [[gnu::always_inline]] void SaveResumePoint() const { process->resume = pc + 1; }

  // Stores the frame in the process's record, if the instruction is one that changes it.
  template <Opcode kOpcode>
  [[gnu::always_inline]] void SaveFrameAfter(Flow flow) const {
    if constexpr (IsCall(kOpcode) || IsReturn(kOpcode) || kOpcode == Opcode::kReraise) {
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
