// How the translator lays out loops.
//
// A tight loop is an innermost one that never suspends. It keeps the operands that it uses most in
// registers. If it is a `for`, its test is repeated at its end, so that a round's temporaries need
// be stored only when the loop ends.
//
// A tight loop that indexes lists by its counter is translated twice (loop versioning). The first
// version checks no bounds, and runs if the lists are long enough for the whole range.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/vm/x86/operand_uses.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {

void Translator::OpenLoop(const Loop& loop) {
  const int32_t head = loop.head;
  const bool is_only_entered = !is_reachable_ && plans_[head].is_entry;
  if (!is_reachable_) is_only_entered ? Enter(head) : StartAfresh();
  cache_.Flush(LiveAt(head));
  cache_.Assume({});
  const Place start = Here();
  // A process whose slice expires in the loop resumes here.
  if (!is_only_entered) AddEntry(head, start);
  if (!IsTight(loop)) {
    heads_[head] = {start};
    return EmitInstruction(head);
  }
  if (const std::optional<Label> checked = TestBoundsOfWholeRange(loop)) {
    are_bounds_known_ = true;
    EmitTightLoop(loop);
    are_bounds_known_ = false;
    StartAfresh();
    as_.bind(*checked);
  }
  EmitTightLoop(loop);
}

// Returns the label to which it jumps if some list is too short. If there are no such lists, it
// emits nothing.
std::optional<Label> Translator::TestBoundsOfWholeRange(const Loop& loop) {
  std::vector<Operand> lists;
  for (int32_t position = loop.head; position < loop.end; ++position) {
    const Operand list = code_[position].a;
    if (plans_[position].is_indexed_by_counter && std::ranges::count(lists, list) == 0) {
      lists.push_back(list);
    }
  }
  if (lists.empty()) return std::nullopt;
  Label checked = as_.newLabel();
  const Operand range = code_[loop.head].a;
  as_.cmp(SlotOf(range), 0);
  as_.jl(checked);
  for (const Operand list : lists) {
    // The loop may read it only when some test has shown that it is a list.
    as_.mov(rax, -std::bit_cast<int64_t>(Value(Value::Kind::kCell, nullptr)));
    as_.add(rax, SlotOf(list));
    as_.mov(rdx, rax);
    as_.shr(rdx, 48);
    as_.jnz(checked);
    as_.mov(edx, SizeOf(rax));
    as_.cmp(rdx, SlotOf(range + 1));
    as_.jl(checked);
  }
  return checked;
}

void Translator::EmitTightLoop(const Loop& loop) {
  const int32_t head = loop.head;
  const Instruction& first = code_[head];
  const auto plans = plans_.subspan(head, loop.end + 1 - head);
  const Contents reserved = cache_.Reserve(WantedAtHead(
      code_.subspan(head, plans.size()), are_bounds_known_ ? plans : plans.first(0), LiveAt(head)));
  cache_.Restore(reserved);
  const bool is_rotated = first.opcode == Opcode::kForRange || first.opcode == Opcode::kForList;
  if (is_rotated) {
    const CondCode has_more = TestIterator(first);
    as_.j(negateCond(has_more), EdgeTo(head + first.to));
    cache_.Assume(reserved);
  }
  as_.align(asmjit::AlignMode::kCode, 32);
  heads_[head] = {Here(), is_rotated};
  next_ = head + 1;
  is_rotated ? TakeItem(head) : EmitInstruction(head);
  while (next_ <= loop.end) Translate(next_);
  cache_.Reserve({});
}

// Counts a round's work, and goes back to the head of the loop.
void Translator::Repeat(int32_t position) {
  const int32_t head = position + code_[position].to;
  const Instruction& first = code_[head];
  const auto& [place, is_rotated] = heads_.at(head);
  OperandSet live = LiveAt(head);
  if (is_rotated) {
    live.bits = LiveAt(head + 1).bits & ~OperandSet::BitOf(first.b);
    live.bits |= OperandSet::BitOf(first.a) | OperandSet::BitOf(first.a + 1);
  }
  cache_.Fetch(place.contents);
  cache_.Flush(live);
  const Label expired = as_.Cold([this, head, unsaved = cache_.Unsaved()] {
    cache_.EmitStores(unsaved);
    as_.mov(rax, &code_[head]);
    as_.mov(qword_ptr(kProcess, Fields::kResume), rax);
    as_.mov(qword_ptr(kRuntime, Fields::kUnfinished), kProcess);
    Leave(Exit::kSliceExpired);
  });
  as_.sub(qword_ptr(kRuntime, Fields::kWorkLeft), code_[position].a);
  if (is_rotated) {
    as_.js(expired);
    as_.j(TestIterator(first), place.label);
    return GoTo(head + first.to);
  }
  as_.jns(place.label);
  as_.jmp(expired);
  is_reachable_ = false;
}

// Sets the flags, and returns the condition that means that the iterator has another item.
CondCode Translator::TestIterator(const Instruction& next) {
  const Operand iterator = next.a;
  if (next.opcode == Opcode::kForList) {
    const Gp list = cache_.Pointer(iterator);
    as_.cmp(cache_.Bits(iterator + 1).r32(), SizeOf(list));
    return CondCode::kB;
  }
  const Gp counter = cache_.Bits(iterator);
  if (const int32_t step = next.c; step != 0) {
    as_.cmp(counter, SlotOf(iterator + 1));
    return step > 0 ? CondCode::kL : CondCode::kG;
  }
  as_.mov(rax, SlotOf(iterator + 1));
  as_.sub(rax, counter);
  as_.mov(rdx, rax);
  as_.neg(rdx);
  as_.cmp(SlotOf(iterator + 2), 0);
  as_.cmovl(rax, rdx);
  as_.test(rax, rax);
  return CondCode::kG;
}

// The rest of ForRange or ForList, once it has passed its test.
void Translator::TakeItem(int32_t position) {
  const Instruction& next = code_[position];
  const bool is_list = next.opcode == Opcode::kForList;
  const Operand counter = is_list ? next.a + 1 : next.a;
  if (is_list) as_.mov(rax, ItemsOf(cache_.Pointer(next.a)));
  const Gp count = cache_.Bits(counter);
  is_list ? Load(position, next.b, qword_ptr(rax, count, 3)) : SetInteger(next.b, count);
  const Gp advanced = cache_.New(counter, View::kBits);  // The same register.
  const int32_t step = is_list ? 1 : next.c;             // Or 0, if it is not a constant.
  step != 0 ? as_.add(advanced, step) : as_.add(advanced, SlotOf(counter + 2));
}

}  // namespace manyrun::vm::x86
