// The usual case of reading the clock or an object, and of adding to a tally or a counter.

#include <cstddef>

#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {

// As Tally::Observe, unless the origin is due to move or the batch of the sketch to fill.
void Translator::Observe(const Instruction& instruction) {
  const Gp tally = NotNone(instruction.a);
  const Xmm value = NotNan(instruction.b);
  RequireNoTrace();
  as_.test(dword_ptr(tally, Fields::kCount), Fields::kOriginLife - 1);
  as_.jz(SlowPath());

  const Label sketched = as_.newLabel();
  as_.mov(rax, qword_ptr(tally, Fields::kSketch));
  as_.test(rax, rax);
  as_.short_().jz(sketched);
  as_.mov(rdx, qword_ptr(rax, Fields::kBatched));
  as_.cmp(rdx, QuantileSketch::kBatchSize - 1);
  as_.jae(SlowPath());
  as_.vmovsd(qword_ptr(rax, rdx, 3, Fields::kBatch), value);
  as_.add(rdx, 1);
  as_.mov(qword_ptr(rax, Fields::kBatched), rdx);
  as_.bind(sketched);

  as_.add(qword_ptr(tally, Fields::kCount), 1);
  const auto update = [&](asmjit::InstId operation, size_t field, const Xmm& with) {
    as_.emit(operation, xmm1, with, qword_ptr(tally, field));
    as_.vmovsd(qword_ptr(tally, field), xmm1);
  };
  as_.vsubsd(xmm0, value, qword_ptr(tally, Fields::kOrigin));
  update(Inst::kIdVaddsd, Fields::kSum, xmm0);
  as_.vmulsd(xmm0, xmm0, xmm0);
  update(Inst::kIdVaddsd, Fields::kSquares, xmm0);
  update(Inst::kIdVminsd, Fields::kMin, value);
  update(Inst::kIdVmaxsd, Fields::kMax, value);
}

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
  as_.vmovsd(SlotOf(instruction.to), to);
}

void Translator::Free(const Instruction& instruction) {
  const Gp resource = NotNone(instruction.a);
  const Xmm to = cache_.NewNumber(instruction.to);
  ReadField(to, resource, Fields::ResourceCapacity());
  ReadField(xmm0, resource, Fields::ResourceBusy());
  as_.vsubsd(to, to, xmm0);
  as_.vmaxsd(to, to, kZero);
  as_.vmovsd(SlotOf(instruction.to), to);
}

void Translator::Property(const Instruction& instruction, Fields::Field field) {
  const Gp object = NotNone(instruction.a);
  const Xmm to = cache_.NewNumber(instruction.to);
  ReadField(to, object, field);
  as_.vmovsd(SlotOf(instruction.to), to);
}

void Translator::ReadField(const Xmm& to, const Gp& object, Fields::Field field) {
  const Mem from = qword_ptr(object, field.offset);
  field.is_integer ? as_.vcvtsi2sd(to, kZero, from) : as_.vmovsd(to, from);
}

}  // namespace manyrun::vm::x86
