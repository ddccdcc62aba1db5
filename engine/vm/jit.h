// Machine code for a whole program, in place of the interpreter.
//
// It has only the fast paths of the commonest instructions. For any other case or instruction
// it calls the same C++ that the interpreter runs, so each rule and message is written once. After
// every instruction, the registers, the statics and the count of work are what the interpreter
// would have left, so nothing can tell which of the two ran.

#ifndef MANYRUN_ENGINE_VM_JIT_H_
#define MANYRUN_ENGINE_VM_JIT_H_

#include <cstddef>
#include <optional>
#include <span>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/vm/runtime/jit_code.h"

namespace manyrun::vm {

class ProgramImage;

enum class JitUse { kOff, kOn };

// kOff if the environment has MANYRUN_JIT=off.
JitUse JitUseFromEnvironment();

// A longer program is interpreted. This bounds the time that translation takes.
inline constexpr size_t kMaxTranslatedInstructions = 200'000;

// Translates `code`, which is the image's, and sets the `code` of each instruction at which a
// process can resume. Gives nothing if the build, the processor, the system or the program's size
// does not allow that, or if the translator meets a bug of its own.
std::optional<JitCode> MakeJitCode(const ProgramImage& image, std::span<Instruction> code);

// Does what Interpret does, with machine code.
void RunJitCode(const JitCode& code, Runtime& vm, Process& first);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_JIT_H_
