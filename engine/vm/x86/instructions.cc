// The usual case of each instruction that machine code does itself. Whatever might fail, or needs
// more than this, goes to SlowPath().

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

#include "engine/diagnostics/internal_error.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/x86/operand_uses.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {

void Translator::Compute(int32_t position) {
  using enum Opcode;
  const Instruction& instruction = code_[position];
  const Operand a = instruction.a;
  const Operand b = instruction.b;
  switch (instruction.opcode) {
    case kAdd:
    case kSubtract:
    case kMultiply:
    case kDivide:
    case kMin:
    case kMax:
      return TwoNumbers(instruction);
    case kFloorDivide:
    case kModulo:
      return WholeDivision(instruction);
    case kPower:
    case kNegate:
    case kAbs:
    case kFloor:
    case kCeil:
    case kTruncate:
    case kRound:
    case kSqrt:
      return OneNumber(instruction);
    case kMove:
      return Copy(instruction.to, a);
    case kCheckAssigned:
      as_.mov(rax, std::bit_cast<uint64_t>(Value::Unassigned()));
      as_.cmp(rax, SlotOf(a));
      as_.je(SlowPath());
      return;
    case kSetGlobal:
      as_.mov(rax, qword_ptr(kRuntime, Fields::kStaticWatchers));
      as_.cmp(byte_ptr(rax, instruction.to), 0);
      as_.jne(SlowPath());
      return Copy(instruction.to, a);
    case kStartRange:
      return StartRange(instruction);
    case kStartList:
      Copy(a, b);
      cache_.Forget(a + 1);
      as_.mov(SlotOf(a + 1), 0);
      return;
    case kPrint:
      return RequireNoTrace();
    case kCounterAdd:
      return AddToCounter(instruction);
    case kGetField:
      return Load(instruction.to, FieldOf(NotNone(a), b), position + 1);
    case kGetItem:
      return Load(instruction.to, ItemOf(cache_.Pointer(a), b), position + 1);
    case kSetField:
      return Store(FieldOf(Unwatched(NotNone(a)), b), instruction.c);
    case kSetItem:
      return Store(ItemOf(Unwatched(cache_.Pointer(a)), b), instruction.c);
    case kLength:
      as_.mov(eax, SizeOf(cache_.Pointer(a)));
      return SetInteger(instruction.to, rax);
    case kCheckLength:
      as_.cmp(SizeOf(cache_.Pointer(a)), b);
      as_.jne(SlowPath());
      return;
    case kNewCell:
      return NewCell(instruction);
    case kAppend:
      return Append(instruction);
    case kNow:
    case kAge:
      return ReadClock(instruction);
    case kResourceCapacity:
      return Property(instruction, Fields::ResourceCapacity());
    case kResourceBusy:
      return Property(instruction, Fields::ResourceBusy());
    case kResourceFree:
      return Free(instruction);
    case kResourceQueueLength:
      return Property(instruction, Fields::ResourceQueueLength());
    case kContainerLevel:
      return Property(instruction, Fields::ContainerLevel());
    case kStoreSize:
      return Property(instruction, Fields::StoreSize());
    case kLevelValue:
      return Property(instruction, Fields::LevelValue());
#define MANYRUN_CASE(name, ...) case k##name:
      MANYRUN_DRAW_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
      return Draw(instruction);
    case kChoice:
      return Choose(position);
    default:
      return Call(position);
  }
}

void Translator::StartRange(const Instruction& instruction) {
  const std::array arguments = {instruction.b, instruction.c, instruction.d};
  std::array<asmjit::Operand, 3> range;
  for (int i = 0; i < 3; ++i) {
    const bool is_step = i == 2;
    if (const auto constant = SmallConstant(arguments[i]);
        constant && (*constant != 0 || !is_step)) {
      range[i] = asmjit::Imm(*constant);
      continue;
    }
    const Gp whole = cache_.Index(arguments[i]);
    range[i] = whole;
    as_.lea(rax, ptr(whole, is_step ? -1 : 0));
    as_.shr(rax, kExactBits);
    as_.jnz(SlowPath());
  }
  for (int i = 0; i < 3; ++i) {
    cache_.Forget(instruction.a + i);
    as_.emit(Inst::kIdMov, SlotOf(instruction.a + i), range[i]);
  }
}

void Translator::NextOfRange(int32_t position, int32_t exhausted) {
  const Operand range = code_[position].a;
  int32_t start = position;
  while (code_[start].opcode != Opcode::kStartRange || code_[start].a != range) {
    if (--start < 0) throw InternalError("a loop has no start");
  }
  const std::optional<int32_t> step = SmallConstant(code_[start].d);

  const Gp next = cache_.Bits(range);
  if (step) {
    as_.cmp(next, SlotOf(range + 1));
    *step > 0 ? as_.jge(EdgeTo(exhausted)) : as_.jle(EdgeTo(exhausted));
  } else {
    as_.mov(rax, SlotOf(range + 1));
    as_.sub(rax, next);
    as_.mov(rdx, rax);
    as_.neg(rdx);
    as_.cmp(SlotOf(range + 2), 0);
    as_.cmovl(rax, rdx);
    as_.test(rax, rax);
    as_.jle(EdgeTo(exhausted));
  }
  SetInteger(code_[position].b, next);
  const Gp advanced = cache_.New(range, View::kBits);  // The same register.
  step ? as_.add(advanced, *step) : as_.add(advanced, SlotOf(range + 2));
  as_.mov(SlotOf(range), advanced);
}

void Translator::RequireNoTrace() {
  as_.cmp(byte_ptr(kRuntime, Fields::kIsTracing), 0);
  as_.jne(SlowPath());
}

Xmm Translator::NotNan(Operand operand) {
  const Xmm number = cache_.Number(operand);
  as_.vucomisd(number, number);
  as_.jp(SlowPath());
  return number;
}

Gp Translator::NotNone(Operand operand) {
  const Gp pointer = cache_.Pointer(operand);
  as_.test(pointer, pointer);
  as_.jz(SlowPath());
  return pointer;
}

void Translator::SetInteger(Operand to, const Gp& integer) {
  const Gp index = cache_.New(to, View::kIndex);
  const Xmm number = cache_.AlsoNumber(to);
  as_.mov(index, integer);
  as_.ToNumber(number, index);
  as_.vmovsd(SlotOf(to), number);
}

void Translator::Copy(Operand to, Operand from) {
  const Xmm value = cache_.Number(from);
  const Xmm copy = cache_.NewNumber(to);
  as_.vmovapd(copy, value);
  as_.vmovsd(SlotOf(to), copy);
}

// `next` is the instruction that follows.
void Translator::Load(Operand to, const Mem& from, int32_t next) {
  if (IsWantedAsPointer(code_.subspan(next), to)) {
    const Gp pointer = cache_.New(to, View::kPointer);
    as_.mov(pointer, from);
    as_.mov(SlotOf(to), pointer);
    as_.StripKind(pointer);
  } else {
    const Xmm number = cache_.NewNumber(to);
    as_.vmovsd(number, from);
    as_.vmovsd(SlotOf(to), number);
  }
}

void Translator::Store(const Mem& to, Operand from) { as_.vmovsd(to, cache_.Number(from)); }

// A whole constant that fits in an instruction, even as an offset in bytes.
std::optional<int32_t> Translator::SmallConstant(Operand operand) const {
  const std::optional<double> number = ConstantOf(program_, operand);
  if (!number || !IsWhole(*number) || std::abs(*number) >= 0x1p27) return std::nullopt;
  return static_cast<int32_t>(*number);
}

}  // namespace manyrun::vm::x86
