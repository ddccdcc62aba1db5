// How control leaves a function's machine code, for a stub or another process, and comes back.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/vm/x86/stubs.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {

void SwitchProcess(Emitter& as) {
  as.mov(kProcess, rax);
  as.movzx(edx, word_ptr(rax, Fields::kFrame));
  as.lea(kFrame, ptr(rax, rdx, 3));
  as.mov(rax, qword_ptr(rax, Fields::kResume));
  as.db(0x3e);  // The prefix `notrack`, so that the target need not start with endbr64.
  as.jmp(qword_ptr(rax, offsetof(Instruction, code)));
}

// Adds an entry point for a position that the preceding machine code also reaches directly.
void Translator::AddEntry(int32_t position, const Place& place) {
  as_.Cold([this, position, place] {
    Enter(position);
    cache_.Restore(place.contents);
    as_.jmp(place.label);
  });
}

void Translator::Enter(int32_t position) {
  StartAfresh();
  entries_.push_back({position, static_cast<int32_t>(as_.offset())});
  cache_.Assume({});
}

// Returns from the machine code to whatever entered it.
void Translator::Leave(Exit::Reason reason) {
  as_.mov(dword_ptr(kRuntime, Fields::kExitReason), static_cast<int>(reason));
  as_.jmp(leave_);
}

void Translator::Call(int32_t position) {
  const Opcode opcode = code_[position].opcode;
  cache_.Flush();
  if (GetsOperands(opcode)) PassOperands(code_[position]);
  as_.mov(rdi, code_.data() + position + 1);
  if (!GetsOperands(opcode)) {
    as_.mov(rsi, kFrame);
  } else if (SignatureOf(opcode).starts_with('w')) {
    as_.lea(rsi, SlotOf(code_[position].to));
  }
  as_.mov(rcx, kProcess);
  as_.mov(r8, kRuntime);
  as_.call(as_.Constant(reinterpret_cast<uintptr_t>(StubFor(opcode))));
  if (FallsThrough(opcode) && !Suspends(opcode)) {
    if (MayJump(opcode)) {
      as_.test(rax, rax);
      as_.jnz(switch_);
    }
    return cache_.Assume({});
  }
  // Each blocking call gets its own indirect jump, which helps branch prediction.
  const Label next = as_.newLabel();
  if (MayBlock(opcode) && !AlwaysBlocks(opcode)) {
    as_.test(rax, rax);
    as_.short_().jz(next);
  }
  SwitchProcess(as_);
  as_.bind(next);
  is_reachable_ = false;
  if (Suspends(opcode)) Enter(position + 1);
}

void Translator::PassOperands(const Instruction& instruction) {
  const std::string_view signature = SignatureOf(instruction.opcode);
  uint32_t numbers = 0;
  for (size_t field = 0; field < signature.size(); ++field) {
    if (!IsValueField(signature[field])) continue;
    const Operand operand = instruction.*kInstructionFields[field];
    if (IsObject(instruction.opcode, field)) {
      as_.mov(rdx, SlotOf(operand));
    } else if (numbers < 3 && cache_.Holds({operand, View::kNumber})) {
      as_.vmovapd(xmm(numbers++), cache_.Number(operand));
    } else {  // This may be xmm3, which belongs to the cache, but it is then the last.
      as_.vmovsd(xmm(numbers++), SlotOf(operand));
    }
  }
}

}  // namespace manyrun::vm::x86
