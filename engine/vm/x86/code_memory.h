#ifndef MANYRUN_ENGINE_VM_X86_CODE_MEMORY_H_
#define MANYRUN_ENGINE_VM_X86_CODE_MEMORY_H_

#include <asmjit/x86.h>

#include <array>
#include <cstddef>
#include <memory>

namespace manyrun::vm::x86 {

// The one stack frame of all machine code: these registers in this order, and a word that aligns
// the stack for calls.
inline constexpr std::array kPreservedRegisters = {asmjit::x86::rbx, asmjit::x86::rbp,
                                                   asmjit::x86::r12, asmjit::x86::r13,
                                                   asmjit::x86::r14, asmjit::x86::r15};

// Copies the code to memory that is never writable and executable at once. For as long as that
// lasts, the unwinder knows the frame above, so a stub's exceptions can pass through. Returns null
// if the operating system refuses.
std::shared_ptr<const std::byte> Install(asmjit::CodeHolder& holder);

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_CODE_MEMORY_H_
