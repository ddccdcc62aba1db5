// The fast paths of reading the clock, reading an object's properties, and adding to a counter.

#include <cstddef>

#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {

void Translator::AddToCounter(const Instruction& instruction) {
  const Mem total = qword_ptr(NotNone(instruction.a), Fields::kTotal);
  const Xmm amount = NotNan(instruction.b);
  RequireNoTrace();
  as_.vaddsd(xmm0, amount, total);
  as_.vmovsd(total, xmm0);
}

void Translator::ReadClock(const Instruction& instruction) {
  const Xmm to = cache_.NewNumber(instruction.to);
  as_.mov(rax, qword_ptr(kRuntime, Fields::kNow));
  as_.vmovsd(to, qword_ptr(rax));
  if (instruction.opcode == Opcode::kAge) as_.vsubsd(to, to, qword_ptr(kProcess, Fields::kBorn));
}

void Translator::Free(const Instruction& instruction) {
  const Gp resource = NotNone(instruction.a);
  const Xmm to = cache_.NewNumber(instruction.to);
  ReadField(to, resource, Fields::ResourceCapacity());
  ReadField(xmm0, resource, Fields::ResourceBusy());
  as_.vsubsd(to, to, xmm0);
  as_.vmaxsd(to, to, as_.Constant(0));
}

void Translator::Property(const Instruction& instruction, Fields::Field field) {
  const Gp object = NotNone(instruction.a);
  ReadField(cache_.NewNumber(instruction.to), object, field);
}

void Translator::ReadField(const Xmm& to, const Gp& object, Fields::Field field) {
  const Mem from = qword_ptr(object, field.offset);
  field.is_integer ? as_.vcvtsi2sd(to, kIdle, from) : as_.vmovsd(to, from);
}

}  // namespace manyrun::vm::x86
