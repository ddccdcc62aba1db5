// Bytecode to x86-64 machine code, for the System V calling convention and processors with AVX.

#ifndef MANYRUN_ENGINE_VM_X86_TRANSLATE_H_
#define MANYRUN_ENGINE_VM_X86_TRANSLATE_H_

#include <optional>
#include <span>

#include "engine/vm/runtime/jit_code.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm::x86 {

#ifdef MANYRUN_HAS_X86_TRANSLATOR
inline constexpr bool kIsBuilt = true;
#else
inline constexpr bool kIsBuilt = false;
#endif

// Implements MakeJitCode, of vm/jit.h.
std::optional<JitCode> Translate(const ProgramImage& image, std::span<Instruction> code);

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_TRANSLATE_H_
