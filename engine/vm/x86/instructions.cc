// The usual case of each instruction that machine code does itself. Whatever might fail, or needs
// more than this, goes to SlowPath().

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

#include "engine/vm/values/arithmetic.h"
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
      return WholeDivision(position);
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
    case kCheckAttribute:
      return RequireOtherThan(a, Value::Unassigned());
    case kCheckNotNone:
      return RequireOtherThan(a, Value::None());
    case kShapeOf:
      as_.movzx(eax, ptr(NotNone(a), offsetof(Cell, shape), sizeof(Cell::shape)));
      return SetInteger(instruction.to, rax);
    case kSetGlobal:
      as_.mov(rax, qword_ptr(kRuntime, Fields::kStaticWatchers));
      as_.cmp(byte_ptr(rax, instruction.to), 0);
      as_.jne(SlowPath());
      return Copy(instruction.to, a);
    case kStartRange:
      return StartRange(position);
    case kForRange:
      return NextOfRange(position);
    case kStartList:
      Copy(instruction.to, a);
      cache_.Forget(instruction.to + 1);
      as_.mov(SlotOf(instruction.to + 1), 0);
      return;
    case kForList:
      return NextOfList(position);
    case kRunPrint:
    case kLogCell:
      return RequireNoTrace();
    case kWatchGlobal:
    case kWatch:
      as_.cmp(byte_ptr(kRuntime, Fields::kWatcher), 0);
      as_.jne(SlowPath());
      return;
    case kCounterAdd:
      return AddToCounter(instruction);
    case kGetField:
      return Load(position, instruction.to, FieldOf(NotNone(a), b));
    case kGetItem:
      return Load(position, instruction.to, ItemOf(cache_.Pointer(a), position));
    case kDictGet:
      return Load(position, instruction.to, ValueInSmallDict(cache_.Pointer(a), cache_.Bits(b)));
    case kSetField:
      return Store(FieldOf(Unwatched(NotNone(a)), b), instruction.c);
    case kSetItem:
      return Store(ItemOf(Unwatched(cache_.Pointer(a)), position), instruction.c);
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

void Translator::StartRange(int32_t position) {
  const Instruction& instruction = code_[position];
  const std::array arguments = {instruction.a, instruction.b, instruction.c};
  std::array<asmjit::Operand, 3> range;
  for (int i = 0; i < 3; ++i) {
    const bool is_step = i == 2;
    if (const auto constant = SmallConstant(arguments[i]);
        constant && (*constant != 0 || !is_step)) {
      range[i] = asmjit::Imm(*constant);
      continue;
    }
    const Gp whole = IndexIn(position, 1 + i);
    range[i] = whole;
    as_.lea(rax, ptr(whole, is_step ? -1 : 0));
    as_.shr(rax, kExactBits);
    as_.jnz(SlowPath());
  }
  for (int i = 0; i < 3; ++i) {
    cache_.Forget(instruction.to + i);
    as_.emit(Inst::kIdMov, SlotOf(instruction.to + i), range[i]);
  }
}

void Translator::NextOfRange(int32_t position) {
  const Operand range = code_[position].a;
  const int32_t exhausted = position + code_[position].to;
  const int32_t step = code_[position].c;  // Or 0, if it is not a constant.
  const Gp next = cache_.Bits(range);
  if (step != 0) {
    as_.cmp(next, SlotOf(range + 1));
    step > 0 ? as_.jge(EdgeTo(exhausted)) : as_.jle(EdgeTo(exhausted));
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
  step != 0 ? as_.add(advanced, step) : as_.add(advanced, SlotOf(range + 2));
  as_.mov(SlotOf(range), advanced);
}

void Translator::RequireNoTrace() {
  as_.cmp(byte_ptr(kRuntime, Fields::kIsTracing), 0);
  as_.jne(SlowPath());
}

// `absent` is None or Unassigned, which the upper half of a value is enough to tell.
void Translator::RequireOtherThan(Operand operand, Value absent) {
  Mem upper_half = SlotOf(operand).cloneAdjusted(4);
  upper_half.setSize(4);
  as_.cmp(upper_half, std::bit_cast<uint64_t>(absent) >> 32);
  as_.je(SlowPath());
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

// The operand in a field of the instruction, as View::kIndex.
Gp Translator::IndexIn(int32_t position, int field) {
  return cache_.Index(code_[position].*kInstructionFields[field],
                      /*is_whole=*/(program_.info[position].whole_fields >> field & 1) != 0);
}

// Loads the result of the instruction at `position`.
void Translator::Load(int32_t position, Operand to, const Mem& from) {
  if (program_.info[position].gives_reference) {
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
