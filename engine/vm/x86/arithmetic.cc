// The fast path of each instruction on numbers. Whatever might fail jumps to SlowPath().

#include "engine/vm/values/arithmetic.h"

#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

RoundImm RoundingOf(Opcode opcode) {
  if (opcode == Opcode::kFloor) return RoundImm::kDown;
  if (opcode == Opcode::kCeil) return RoundImm::kUp;
  return opcode == Opcode::kTruncate ? RoundImm::kTrunc : RoundImm::kNearest;
}

}  // namespace

void Translator::Arithmetic(const Instruction& instruction, const Xmm& to, const Xmm& a,
                            const Xmm& b) {
  switch (instruction.opcode) {
    case Opcode::kAdd:
      as_.vaddsd(to, a, b);
      return;
    case Opcode::kSubtract:
      as_.vsubsd(to, a, b);
      return;
    case Opcode::kMultiply:
      as_.vmulsd(to, a, b);
      return;
    case Opcode::kDivide:
      if (ConstantOf(program_, instruction.b).value_or(0) == 0) {
        as_.vucomisd(b, kZero);
        as_.je(SlowPath());
      }
      as_.vdivsd(to, a, b);
      return;
    default:
      as_.vucomisd(a, b);
      as_.jp(SlowPath());
      // If the operands are equal, these instructions give the last one.
      instruction.opcode == Opcode::kMin ? as_.vminsd(to, b, a) : as_.vmaxsd(to, b, a);
  }
}

void Translator::TwoNumbers(const Instruction& instruction) {
  const Xmm a = cache_.Number(instruction.a);
  const Xmm b = cache_.Number(instruction.b);
  const Xmm to = cache_.NewNumber(instruction.to);
  Arithmetic(instruction, to, a, b);
  as_.vmovsd(SlotOf(instruction.to), to);
}

void Translator::OneNumber(const Instruction& instruction) {
  const Xmm a = cache_.Number(instruction.a);
  const Xmm to = cache_.NewNumber(instruction.to);
  switch (instruction.opcode) {
    case Opcode::kNegate:
    case Opcode::kAbs:
      as_.vpcmpeqd(xmm0, xmm0, xmm0);
      as_.vpsllq(xmm0, xmm0, 63);  // The sign's bit.
      instruction.opcode == Opcode::kAbs ? as_.vandnpd(to, xmm0, a) : as_.vxorpd(to, xmm0, a);
      break;
    case Opcode::kPower:
      if (ConstantOf(program_, instruction.b) == 2) {
        as_.vmulsd(to, a, a);
        RequireFinite(to);
        break;
      }
      [[fallthrough]];
    case Opcode::kSqrt:
      as_.vucomisd(a, kZero);
      // sqrt(x) and x ** 0.5 differ for -0.0.
      instruction.opcode == Opcode::kSqrt ? as_.jb(SlowPath()) : as_.jbe(SlowPath());
      as_.vsqrtsd(to, a, a);
      break;
    default:
      RequireFinite(a);
      as_.vroundsd(to, a, a, RoundingOf(instruction.opcode));
  }
  as_.vmovsd(SlotOf(instruction.to), to);
}

// Floor division and modulo. The fast path is for exact whole numbers that are not negative.
void Translator::WholeDivision(int32_t position) {
  const Instruction& instruction = code_[position];
  const Gp a = IndexIn(position, 1);
  const Gp b = IndexIn(position, 2);
  as_.mov(rdx, a);
  as_.or_(rdx, b);
  as_.shr(rdx, kExactBits);
  as_.jnz(SlowPath());
  as_.test(b, b);
  as_.jz(SlowPath());
  if (instruction.opcode == Opcode::kFloorDivide) {
    as_.cmp(SlotOf(instruction.a), 0);  // -0.0 keeps its sign.
    as_.jl(SlowPath());
  }
  as_.mov(rax, a);
  as_.div(rdx, rax, b);
  SetInteger(instruction.to, instruction.opcode == Opcode::kModulo ? rdx : rax);
}

void Translator::RequireFinite(const Xmm& number) {
  as_.vsubsd(xmm0, number, number);
  as_.vucomisd(xmm0, xmm0);
  as_.jp(SlowPath());
}

}  // namespace manyrun::vm::x86
