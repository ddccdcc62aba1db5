// Machine code runs any instruction that it does not implement itself by calling a stub. The stub
// runs the instruction's C++ definition, and then finds the next process if this one has blocked.

#ifndef MANYRUN_ENGINE_VM_X86_STUBS_H_
#define MANYRUN_ENGINE_VM_X86_STUBS_H_

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"

namespace manyrun::vm {
class Runtime;
}  // namespace manyrun::vm

namespace manyrun::vm::x86 {

// Returns null to continue with the next instruction. Otherwise it returns the process to run next,
// from its ResumePoint, which may be vm.jit.halt.
//
// If GetsOperands is true of the opcode, the stub is passed the values that the instruction reads:
// any object or list as `object`, and the rest in order as doubles.
using Stub = Process* (*)(Runtime* vm, Process* process, Value* frame, const Instruction* pc,
                          Value object, double, double, double, double);

Stub StubFor(Opcode opcode);

constexpr bool AlwaysBlocks(Opcode opcode) { return Has(opcode, trait::kAlwaysBlocks); }

constexpr bool GetsOperands(Opcode opcode) {
  using enum Opcode;
  return MayBlock(opcode) || opcode == kReleaseOne || opcode == kLeaveWithOne ||
         opcode == kLevelSet || opcode == kLevelAdd;
}

constexpr bool IsValue(Opcode opcode, size_t field) {
  return field < SignatureOf(opcode).size() && IsValueField(SignatureOf(opcode)[field]);
}

constexpr bool IsObject(Opcode opcode, size_t field) {
  return IsValue(opcode, field) &&
         (SignatureOf(opcode)[field] == 'o' || SignatureOf(opcode)[field] == 'c');
}

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_STUBS_H_
