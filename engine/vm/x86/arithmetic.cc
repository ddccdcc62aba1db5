// The fast path of each instruction on numbers. Whatever might fail jumps to SlowPath().

#include "engine/vm/values/arithmetic.h"

#include <bit>
#include <cstdint>

#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

RoundImm RoundingOf(Opcode opcode) {
  if (opcode == Opcode::kFloor) return RoundImm::kDown;
  if (opcode == Opcode::kCeil) return RoundImm::kUp;
  return opcode == Opcode::kTruncate ? RoundImm::kTrunc : RoundImm::kNearest;
}

}  // namespace

void Translator::Arithmetic(Opcode opcode, const Xmm& to, const Xmm& a, const Xmm& b) {
  switch (opcode) {
    case Opcode::kMove:
      as_.vmovapd(to, a);
      return;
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
      as_.vdivsd(to, a, b);
      return;
    default:
      // If the operands are equal, these instructions give the last one.
      opcode == Opcode::kMin ? as_.vminsd(to, b, a) : as_.vmaxsd(to, b, a);
  }
}

void Translator::TwoNumbers(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Xmm a = cache_.Number(instruction.a);
  const Xmm b = cache_.Number(instruction.b);
  if (opcode == Opcode::kDivide && ConstantOf(program_, instruction.b).value_or(0) == 0) {
    as_.vucomisd(b, as_.Constant(0));
    as_.je(SlowPath());
  }
  if (opcode == Opcode::kMin || opcode == Opcode::kMax) {
    as_.vucomisd(a, b);
    as_.jp(SlowPath());
  }
  Arithmetic(opcode, cache_.NewNumber(instruction.to), a, b);
}

void Translator::OneNumber(const Instruction& instruction) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  const Xmm a = cache_.Number(instruction.a);
  const auto result = [&] { return cache_.NewNumber(instruction.to); };
  switch (instruction.opcode) {
    case Opcode::kNegate:
      as_.vxorpd(result(), a, as_.Constant(kSignBit));
      return;
    case Opcode::kAbs:
      as_.vandpd(result(), a, as_.Constant(~kSignBit));
      return;
    case Opcode::kPower:
      if (ConstantOf(program_, instruction.b) == 2) {
        as_.vmulsd(xmm1, a, a);
        RequireFinite(xmm1);
        as_.vmovapd(result(), xmm1);
        return;
      }
      [[fallthrough]];
    case Opcode::kSqrt:
      as_.vucomisd(a, as_.Constant(0));
      // sqrt(x) and x ** 0.5 differ for -0.0.
      instruction.opcode == Opcode::kSqrt ? as_.jb(SlowPath()) : as_.jbe(SlowPath());
      as_.vsqrtsd(result(), a, a);
      return;
    default:
      RequireFinite(a);
      as_.vroundsd(result(), a, a, RoundingOf(instruction.opcode));
  }
}

// Floor division and modulo. The fast path is for exact whole numbers that are not negative.
void Translator::WholeDivision(int32_t position) {
  const Instruction& instruction = code_[position];
  const bool is_modulo = instruction.opcode == Opcode::kModulo;
  const int32_t constant = SmallConstant(instruction.b).value_or(0);
  const bool is_by_shift = constant > 0 && std::has_single_bit(static_cast<uint32_t>(constant));
  if (!is_modulo) {
    as_.vmovq(rax, cache_.Number(instruction.a));  // -0.0 keeps its sign.
    as_.test(rax, rax);
    as_.js(SlowPath());
  }
  const Gp a = IndexIn(position, 1);
  const Gp b = is_by_shift ? a : IndexIn(position, 2);
  as_.mov(rdx, a);
  as_.or_(rdx, b);
  as_.shr(rdx, kExactBits);
  as_.jnz(SlowPath());
  as_.mov(rax, a);
  if (is_by_shift) {
    is_modulo ? as_.and_(rax, constant - 1)
              : as_.shr(rax, std::countr_zero(static_cast<uint32_t>(constant)));
  } else {
    as_.test(b, b);
    as_.jz(SlowPath());
    as_.div(rdx, rax, b);
    if (is_modulo) as_.mov(rax, rdx);
  }
  // The slow path may give a fraction, so the number is the value, and the index only a view.
  as_.ToNumber(cache_.NewNumber(instruction.to), rax);
  as_.mov(cache_.Also(instruction.to, View::kIndex), rax);
}

void Translator::RequireFinite(const Xmm& number) {
  as_.vsubsd(xmm0, number, number);
  as_.vucomisd(xmm0, xmm0);
  as_.jp(SlowPath());
}

}  // namespace manyrun::vm::x86
