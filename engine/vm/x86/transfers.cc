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
  ResetRegisters();
}

// To be called after other code has run, and so may have changed the registers.
void Translator::ResetRegisters() {
  as_.vxorpd(kZero, kZero, kZero);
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
  as_.mov(rdi, kRuntime);
  as_.mov(rsi, kProcess);
  as_.mov(rdx, code_.data() + position + 1);
  if (!GetsOperands(opcode)) {
    as_.mov(rcx, kFrame);
  } else if (SignatureOf(opcode).starts_with('w')) {
    as_.lea(rcx, SlotOf(code_[position].to));
  }
  as_.call(qword_ptr(as_.Cold([this, opcode] {
    as_.embedUInt64(reinterpret_cast<uintptr_t>(StubFor(opcode)));
  })));
  if (FallsThrough(opcode) && !Suspends(opcode)) {
    as_.test(rax, rax);
    as_.jnz(switch_);
    return ResetRegisters();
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
  std::optional<Operand> object;
  for (size_t field = 0; field < signature.size(); ++field) {
    if (!IsValueField(signature[field])) continue;
    const Operand operand = instruction.*kInstructionFields[field];
    if (IsObject(instruction.opcode, field)) {
      object = operand;
    } else if (numbers < 3) {  // xmm3 belongs to the cache, so it is loaded last.
      as_.vmovapd(xmm(numbers++), cache_.Number(operand));
    } else {
      as_.vmovsd(xmm(numbers++), SlotOf(operand));
    }
  }
  if (object) as_.mov(r8, SlotOf(*object));  // r8 belongs to the cache too.
}

}  // namespace manyrun::vm::x86
