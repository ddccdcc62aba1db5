// The usual case of making, reading and changing lists, tuples, records and dicts.

#include <bit>
#include <cstddef>
#include <optional>

#include "engine/vm/values/cell.h"
#include "engine/vm/values/dict.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

// The cache never holds these fields, since no other instruction reads them as values.
Mem FieldOfDictIterator(Operand iterator, size_t offset) {
  return dword_ptr(kFrame, static_cast<int32_t>(iterator * sizeof(Value) + offset));
}

}  // namespace

static_assert(sizeof(Cell::size) == 4 && sizeof(Cell::capacity) == 4 &&
              sizeof(Cell::watchers) == 1);

// From a freed cell, with no collection due.
void Translator::NewCell(const Instruction& instruction) {
  const Mem allowance = qword_ptr(kRuntime, Fields::kAllowance);
  const Mem free = qword_ptr(kRuntime, Fields::kFreeCell);
  as_.mov(rdx, free);
  as_.test(rdx, rdx);
  as_.jz(SlowPath());
  as_.cmp(allowance, sizeof(Cell));
  as_.jl(SlowPath());
  as_.sub(allowance, sizeof(Cell));
  as_.vmovsd(xmm0, qword_ptr(rdx, Fields::kNextFreeCell));
  as_.vmovsd(free, xmm0);

#define MANYRUN_SET(field, value) \
  as_.mov(ptr(rdx, offsetof(Cell, field), sizeof(Cell::field)), value)
  MANYRUN_SET(size, instruction.b);
  MANYRUN_SET(shape, static_cast<int16_t>(instruction.c));
  MANYRUN_SET(watchers, 0);
  MANYRUN_SET(color, Cell::Color::kUnreached);
  MANYRUN_SET(capacity, Cell::kLocalItems);
  MANYRUN_SET(skipped, 0);
#undef MANYRUN_SET
  as_.lea(rax, ptr(rdx, offsetof(Cell, local)));
  as_.mov(ItemsOf(rdx), rax);
  for (int32_t i = 0; i < instruction.b; ++i) Store(qword_ptr(rax, i * 8), instruction.a + i);

  const Gp cell = cache_.New(instruction.to, View::kBits);
  as_.mov(cell, std::bit_cast<uint64_t>(Value(Value::Kind::kCell, nullptr)));
  as_.or_(cell, rdx);
  as_.mov(cache_.Also(instruction.to, View::kPointer), rdx);
}

void Translator::Append(const Instruction& instruction) {
  const Gp list = Unwatched(cache_.Pointer(instruction.a));
  as_.mov(edx, SizeOf(list));
  as_.cmp(edx, dword_ptr(list, offsetof(Cell, capacity)));
  as_.jae(SlowPath());
  as_.mov(rax, ItemsOf(list));
  Store(qword_ptr(rax, rdx, 3), instruction.b);
  as_.add(edx, 1);
  as_.mov(SizeOf(list), edx);
}

Gp Translator::Unwatched(const Gp& cell) {
  as_.cmp(byte_ptr(cell, offsetof(Cell, watchers)), 0);
  as_.jne(SlowPath());
  return cell;
}

Mem Translator::FieldOf(int32_t position, const Gp& cell) {
  const int32_t index = code_[position].b;
  if (plans_[position].is_field_inline) return qword_ptr(cell, offsetof(Cell, local) + index * 8);
  as_.mov(rax, ItemsOf(cell));
  return qword_ptr(rax, index * 8);
}

Mem Translator::ItemOf(int32_t position) {
  if (are_bounds_known_ && plans_[position].is_indexed_by_counter) {
    const Gp items = cache_.Items(code_[position].a);
    return qword_ptr(items, IndexIn(position, 2), 3);
  }
  const Gp list = cache_.Pointer(code_[position].a);
  const std::optional<int32_t> constant = SmallConstant(code_[position].b);
  if (constant && *constant >= 0) {
    as_.cmp(SizeOf(list), *constant);
    as_.jbe(SlowPath());
    as_.mov(rax, ItemsOf(list));
    return qword_ptr(rax, *constant * 8);
  }
  const Gp place = constant ? Gp(rdx) : IndexIn(position, 2);
  as_.mov(edx, SizeOf(list));
  constant ? as_.sub(rdx, -*constant) : as_.cmp(place, rdx);
  constant ? as_.jb(SlowPath()) : as_.jae(SlowPath());
  as_.mov(rax, ItemsOf(list));
  return qword_ptr(rax, place, 3);
}

// As FindEntry, for a key that is the very same value.
Mem Translator::ValueInSmallDict(const Gp& dict, const Gp& key) {
  as_.mov(edx, dword_ptr(dict, offsetof(Cell, dict) + offsetof(DictState, mask)));
  as_.test(edx, edx);
  as_.jnz(SlowPath());
  as_.mov(eax, SizeOf(dict));
  as_.shl(rax, 3);
  as_.jz(SlowPath());
  as_.add(rax, ItemsOf(dict));
  const Label next = as_.newLabel();
  as_.bind(next);
  as_.sub(rax, sizeof(DictEntry));
  as_.cmp(key, qword_ptr(rax, offsetof(DictEntry, key)));
  as_.cmove(rdx, rax);
  as_.cmp(rax, ItemsOf(dict));
  as_.jne(next);
  as_.test(rdx, rdx);
  as_.jz(SlowPath());
  return qword_ptr(rdx, offsetof(DictEntry, value));
}

// As DictIterator::Next, where there is no gap to pass.
void Translator::NextOfDict(int32_t position) {
  const Instruction& next = code_[position];
  const Gp dict = cache_.Pointer(next.a);
  const Mem place = FieldOfDictIterator(next.a, offsetof(DictIterator, position));
  const Mem left = FieldOfDictIterator(next.a, offsetof(DictIterator, left));
  const auto require_same = [&](size_t in_iterator, size_t in_state) {
    as_.mov(eax, FieldOfDictIterator(next.a, in_iterator));
    as_.cmp(eax, dword_ptr(dict, static_cast<int32_t>(offsetof(Cell, dict) + in_state)));
    as_.jne(SlowPath());
  };
  require_same(offsetof(DictIterator, count), offsetof(DictState, count));
  require_same(offsetof(DictIterator, compactions), offsetof(DictState, compactions));
  const Label end = EdgeTo(position + next.to);
  const Label has_more = as_.newLabel();
  as_.imul(edx, place, kItemsPerEntry);
  as_.cmp(edx, SizeOf(dict));
  as_.jb(has_more);
  as_.cmp(left, 0);
  as_.je(end);
  as_.jmp(SlowPath());

  as_.bind(has_more);
  as_.cmp(left, 0);
  as_.je(SlowPath());
  as_.mov(rax, ItemsOf(dict));
  const Mem key = qword_ptr(rax, rdx, 3, offsetof(DictEntry, key));
  as_.cmp(dword_ptr(rax, rdx, 3, offsetof(DictEntry, key) + 4),
          std::bit_cast<uint64_t>(Value::Unassigned()) >> 32);
  as_.je(SlowPath());
  as_.add(place, 1);
  as_.sub(left, 1);
  Load(position, next.b, key);
}

// As DictIterator::value.
void Translator::ValueOfLastKey(int32_t position) {
  const Instruction& instruction = code_[position];
  const Gp dict = cache_.Pointer(instruction.a);
  as_.imul(edx, FieldOfDictIterator(instruction.a, offsetof(DictIterator, position)),
           kItemsPerEntry);
  as_.cmp(edx, SizeOf(dict));
  as_.ja(SlowPath());
  as_.mov(rax, ItemsOf(dict));
  constexpr int32_t kFromNext = int32_t{offsetof(DictEntry, value)} - int32_t{sizeof(DictEntry)};
  Load(position, instruction.to, qword_ptr(rax, rdx, 3, kFromNext));
}

}  // namespace manyrun::vm::x86
