// The usual case of each instruction that machine code does itself. Whatever might fail, or needs
// more than this, goes to SlowPath().

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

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
      return Copy(position, instruction.to, a);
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
      return Copy(position, instruction.to, a);
    case kStartRange:
      return StartRange(position);
    case kForRange:
    case kForList: {
      const CondCode has_more = TestIterator(instruction);
      as_.j(negateCond(has_more), EdgeTo(position + instruction.to));
      return TakeItem(position);
    }
    case kStartList:
      Copy(position, instruction.to, a);
      as_.mov(cache_.New(instruction.to + 1, View::kBits).r32(), 0);
      return;
    case kRunPrint:
    case kLogCell:
      return RequireNoTrace();
    case kWatchGlobal:
    case kWatch:
      return Watch(instruction);
    case kNote:
      return Note(instruction);
    case kCounterAdd:
      return AddToCounter(instruction);
    case kGetField:
      return Load(position, instruction.to, FieldOf(position, NotNone(a)));
    case kGetItem:
      return Load(position, instruction.to, ItemOf(position));
    case kDictGet:
      return Load(position, instruction.to, ValueInSmallDict(cache_.Pointer(a), cache_.Bits(b)));
    case kForDict:
      return NextOfDict(position);
    case kDictValue:
      return ValueOfLastKey(position);
    case kSetField:
      return Store(FieldOf(position, Unwatched(NotNone(a))), instruction.c);
    case kSetItem:
      Unwatched(cache_.Pointer(a));
      return Store(ItemOf(position), instruction.c);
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
      return Draw(position);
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

void Translator::RequireNoTrace() {
  as_.cmp(byte_ptr(kRuntime, Fields::kIsTracing), 0);
  as_.jne(SlowPath());
}

void Translator::RequireOtherThan(Operand operand, Value absent) {
  const auto bits = std::bit_cast<uint64_t>(absent);
  if (const std::optional<Gp> held = cache_.Held(operand, View::kBits)) {
    as_.cmp(*held, as_.Constant(bits));
  } else if (cache_.Holds({operand, View::kNumber})) {
    as_.vmovq(rax, cache_.Number(operand));
    as_.cmp(rax, as_.Constant(bits));
  } else {
    // The upper half of a value is enough to tell None or Unassigned.
    Mem upper_half = cache_.Slot(operand).cloneAdjusted(4);
    upper_half.setSize(4);
    as_.cmp(upper_half, bits >> 32);
  }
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
  if (cache_.NeedsTestForNone(operand)) {
    as_.test(pointer, pointer);
    as_.jz(SlowPath());
  }
  return pointer;
}

void Translator::SetInteger(Operand to, const Gp& integer) {
  as_.mov(cache_.New(to, View::kIndex), integer);
}

void Translator::Copy(int32_t position, Operand to, Operand from) {
  if (cache_.Holds({from, View::kBits}) ||
      (!cache_.Holds({from, View::kNumber}) && ViewForResult(position, to) == View::kBits)) {
    const Gp value = cache_.Bits(from);
    as_.mov(cache_.New(to, View::kBits), value);
  } else {
    const Xmm value = cache_.Number(from);
    as_.vmovapd(cache_.NewNumber(to), value);
  }
}

View Translator::ViewForResult(int32_t position, Operand result) const {
  if (program_.info[position].gives_reference || code_[position].opcode == Opcode::kStartList) {
    return View::kBits;
  }
  return ViewWantedBy(code_.subspan(position + 1), result);
}

// The operand in a field of the instruction, as View::kIndex.
Gp Translator::IndexIn(int32_t position, int field) {
  return cache_.Index(code_[position].*kInstructionFields[field],
                      /*is_whole=*/(program_.info[position].whole_fields >> field & 1) != 0);
}

// Loads the result of the instruction at `position`.
void Translator::Load(int32_t position, Operand to, const Mem& from) {
  if (ViewForResult(position, to) == View::kBits) {
    as_.mov(cache_.New(to, View::kBits), from);
  } else {
    as_.vmovsd(cache_.NewNumber(to), from);
  }
}

void Translator::Store(const Mem& to, Operand from) {
  const std::optional<Gp> bits = cache_.Held(from, View::kBits);
  bits ? as_.mov(to, *bits) : as_.vmovsd(to, cache_.Number(from));
}

// A whole constant that fits in an instruction, even as an offset in bytes.
std::optional<int32_t> Translator::SmallConstant(Operand operand) const {
  const std::optional<double> number = ConstantOf(program_, operand);
  if (!number || !IsWhole(*number) || std::abs(*number) >= 0x1p27) return std::nullopt;
  return static_cast<int32_t>(*number);
}

}  // namespace manyrun::vm::x86
