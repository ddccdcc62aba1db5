// The usual case of each instruction that machine code does itself. Whatever might fail, or needs
// more than this, goes to Unusual().

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

#include "engine/language/limits.h"
#include "engine/vm/cell.h"
#include "engine/vm/numbers.h"
#include "engine/vm/x86/operand_uses.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

static_assert(sizeof(Cell::size) == 4 && sizeof(Cell::room) == 4 && sizeof(Cell::watchers) == 1);

static_assert(Fields::kSiteSize * language::kMaxTokens / 2 < INT32_MAX,
              "a site is at least 3 tokens");

Mem SizeOf(const Gp& cell) { return dword_ptr(cell, offsetof(Cell, size)); }
Mem ItemsOf(const Gp& cell) { return qword_ptr(cell, offsetof(Cell, items)); }

Mem FieldOfSite(int32_t site, size_t offset) {
  return qword_ptr(rax, static_cast<int32_t>(site * Fields::kSiteSize + offset));
}
Mem ArgumentOfSite(int32_t site, size_t i) { return FieldOfSite(site, Fields::kArguments + i * 8); }

}  // namespace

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
      as_.je(Unusual());
      return;
    case kSetGlobal:
      as_.mov(rax, qword_ptr(kRuntime, Fields::kStaticWatchers));
      as_.cmp(byte_ptr(rax, instruction.to), 0);
      as_.jne(Unusual());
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
    case kObserve:
      return Observe(instruction);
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
      as_.jne(Unusual());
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
#define MANYRUN_CASE(name, signature) case k##name:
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
    as_.jnz(Unusual());
  }
  for (int i = 0; i < 3; ++i) {
    cache_.Forget(instruction.a + i);
    as_.emit(Inst::kIdMov, SlotOf(instruction.a + i), range[i]);
  }
}

void Translator::NextOfRange(int32_t position, int32_t exhausted) {
  const Operand range = code_[position].a;
  int32_t start = position;
  while (code_[start].opcode != Opcode::kStartRange || code_[start].a != range) --start;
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

void Translator::NextOfList(int32_t position, int32_t exhausted) {
  const Instruction& instruction = code_[position];
  const Gp list = cache_.Pointer(instruction.a);
  const Gp place = cache_.Bits(instruction.a + 1);
  as_.cmp(place.r32(), SizeOf(list));
  as_.jae(EdgeTo(exhausted));
  as_.mov(rax, ItemsOf(list));
  Load(instruction.b, qword_ptr(rax, place, 3), position + instruction.to);
  const Gp advanced = cache_.New(instruction.a + 1, View::kBits);  // The same register.
  as_.add(advanced, 1);
  as_.mov(SlotOf(instruction.a + 1), advanced);
}

void Translator::Draw(const Instruction& instruction) {
  const std::array arguments = {instruction.b, instruction.c, instruction.d, instruction.e};
  const size_t arity = SignatureOf(instruction.opcode).size() - 2;
  as_.mov(rax, qword_ptr(kRuntime, Fields::kDrawSites));
  const Mem draw = TakeDraw(instruction.a, std::span(arguments).first(arity));
  const Xmm to = cache_.NewNumber(instruction.to);
  as_.vmovsd(to, draw);
  as_.vmovsd(SlotOf(instruction.to), to);
}

void Translator::Choose(int32_t position) {
  const Instruction& choice = code_[position];
  const Gp values = cache_.Pointer(choice.b);
  as_.mov(rax, qword_ptr(kRuntime, Fields::kDrawSites));
  as_.mov(edx, SizeOf(values));
  as_.cmp(rdx, ArgumentOfSite(choice.a, 1));
  as_.jne(Unusual());
  as_.vcvttsd2si(rdx, TakeDraw(choice.a, {&choice.c, 1}));
  as_.mov(rax, ItemsOf(values));
  Load(choice.to, qword_ptr(rax, rdx, 3), position + 1);
}

// One that was made ahead of time, with the same arguments. The sites are at rax.
Mem Translator::TakeDraw(int32_t site, std::span<const Operand> arguments) {
  const Mem next = FieldOfSite(site, Fields::kNextDraw);
  as_.mov(rdx, next);
  as_.add(rdx, 1);
  as_.jg(Unusual());
  for (size_t i = 0; i < arguments.size(); ++i) {
    as_.cmp(cache_.Bits(arguments[i]), ArgumentOfSite(site, i));
    as_.jne(Unusual());
  }
  as_.mov(next, rdx);
  Mem draw = FieldOfSite(site, Fields::kEndOfDraws - sizeof(double));
  draw.setIndex(rdx, 3);
  return draw;
}

// From a freed cell, with no collection due.
void Translator::NewCell(const Instruction& instruction) {
  const Mem allowance = qword_ptr(kRuntime, Fields::kAllowance);
  const Mem free = qword_ptr(kRuntime, Fields::kFreeCell);
  as_.mov(rdx, free);
  as_.test(rdx, rdx);
  as_.jz(Unusual());
  as_.cmp(allowance, sizeof(Cell));
  as_.jl(Unusual());
  as_.sub(allowance, sizeof(Cell));
  as_.vmovsd(xmm0, qword_ptr(rdx, Fields::kNextFreeCell));
  as_.vmovsd(free, xmm0);

#define MANYRUN_SET(field, value) \
  as_.mov(ptr(rdx, offsetof(Cell, field), sizeof(Cell::field)), value)
  MANYRUN_SET(size, instruction.b);
  MANYRUN_SET(shape, static_cast<int16_t>(instruction.c));
  MANYRUN_SET(watchers, 0);
  MANYRUN_SET(color, Cell::Color::kUnreached);
  MANYRUN_SET(room, Cell::kLocalItems);
  MANYRUN_SET(skipped, 0);
#undef MANYRUN_SET
  as_.lea(rax, ptr(rdx, offsetof(Cell, local)));
  as_.mov(ItemsOf(rdx), rax);
  for (int32_t i = 0; i < instruction.b; ++i) Store(qword_ptr(rax, i * 8), instruction.a + i);

  as_.mov(cache_.New(instruction.to, View::kPointer), rdx);
  as_.mov(rax, std::bit_cast<uint64_t>(Value(Value::Kind::kCell, nullptr)));
  as_.or_(rax, rdx);
  as_.mov(SlotOf(instruction.to), rax);
}

void Translator::Append(const Instruction& instruction) {
  const Gp list = Unwatched(cache_.Pointer(instruction.a));
  as_.mov(edx, SizeOf(list));
  as_.cmp(edx, dword_ptr(list, offsetof(Cell, room)));
  as_.jae(Unusual());
  as_.mov(rax, ItemsOf(list));
  Store(qword_ptr(rax, rdx, 3), instruction.b);
  as_.add(edx, 1);
  as_.mov(SizeOf(list), edx);
}

void Translator::Observe(const Instruction& instruction) {
  const Gp tally = NotNone(instruction.a);
  const Xmm value = NotNan(instruction.b);
  RequireNoTrace();
  as_.test(dword_ptr(tally, Fields::kCount), Fields::kOriginLife - 1);
  as_.jz(Unusual());

  const Label sketched = as_.newLabel();
  as_.mov(rax, qword_ptr(tally, Fields::kSketch));
  as_.test(rax, rax);
  as_.short_().jz(sketched);
  as_.mov(rdx, qword_ptr(rax, Fields::kBatched));
  as_.cmp(rdx, QuantileSketch::kBatchSize - 1);
  as_.jae(Unusual());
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

void Translator::RequireNoTrace() {
  as_.cmp(byte_ptr(kRuntime, Fields::kIsTracing), 0);
  as_.jne(Unusual());
}

Xmm Translator::NotNan(Operand operand) {
  const Xmm number = cache_.Number(operand);
  as_.vucomisd(number, number);
  as_.jp(Unusual());
  return number;
}

Gp Translator::Unwatched(const Gp& cell) {
  as_.cmp(byte_ptr(cell, offsetof(Cell, watchers)), 0);
  as_.jne(Unusual());
  return cell;
}

Gp Translator::NotNone(Operand operand) {
  const Gp pointer = cache_.Pointer(operand);
  as_.test(pointer, pointer);
  as_.jz(Unusual());
  return pointer;
}

Mem Translator::FieldOf(const Gp& cell, int32_t index) {
  as_.mov(rax, ItemsOf(cell));
  return qword_ptr(rax, index * 8);
}

Mem Translator::ItemOf(const Gp& list, Operand index) {
  const std::optional<int32_t> constant = SmallConstant(index);
  if (constant && *constant >= 0) {
    as_.cmp(SizeOf(list), *constant);
    as_.jbe(Unusual());
    return FieldOf(list, *constant);
  }
  const Gp place = constant ? Gp(rdx) : cache_.Index(index);
  as_.mov(edx, SizeOf(list));
  constant ? as_.sub(rdx, -*constant) : as_.cmp(place, rdx);
  constant ? as_.jb(Unusual()) : as_.jae(Unusual());
  as_.mov(rax, ItemsOf(list));
  return qword_ptr(rax, place, 3);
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
