// Machine code runs any instruction that it does not implement itself by calling a stub. The stub
// runs the instruction's C++ definition, and then finds the next process if this one has blocked.

#ifndef MANYRUN_ENGINE_VM_X86_STUBS_H_
#define MANYRUN_ENGINE_VM_X86_STUBS_H_

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"

namespace manyrun::vm {
class Runtime;
}  // namespace manyrun::vm

namespace manyrun::vm::x86 {

// Runs the instruction before `next`. Returns null to continue with `next`. Otherwise it returns
// the process to run, from its ResumePoint, which may be vm.halt. It may throw.
//
// If GetsOperands is true of the opcode, the stub is passed the values that the instruction reads:
// any object or list as `object`, and the rest in order as doubles. `frame` is then the address of
// its result, if it has one.
//
// The process and the runtime come last, in registers that a stub's own calls seldom need.
using Stub = Process* (*)(const Instruction* next, Value* frame, Value object, Process* process,
                          Runtime* vm, double, double, double, double);

Stub StubFor(Opcode opcode);

constexpr bool AlwaysBlocks(Opcode opcode) { return Has(opcode, trait::kAlwaysBlocks); }

constexpr bool MayJump(Opcode opcode) { return SignatureOf(opcode).starts_with('j'); }

constexpr bool GetsOperands(Opcode opcode) {
  if (MayBlock(opcode)) return true;
  const std::string_view signature = SignatureOf(opcode);
  const auto count = [signature](std::string_view letters) {
    return std::ranges::count_if(
        signature, [letters](char field) { return letters.find(field) != std::string_view::npos; });
  };
  return FallsThrough(opcode) && count("w-ocnxv") == std::ssize(signature) &&
         signature.rfind('w') + 1 <= 1 && count("oc") <= 1 && count("nxv") <= 4;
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
