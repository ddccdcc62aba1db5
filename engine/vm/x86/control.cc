// The translator's flow of control: loops and branches.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "engine/vm/x86/operand_uses.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

bool IsBranch(Opcode opcode) {
  return opcode >= Opcode::kJumpIfTrue && opcode <= Opcode::kJumpUnlessSame;
}

// A branch's test, as its JumpIf, and the outcome on which it jumps.
std::pair<Opcode, bool> TestOf(Opcode branch) {
  const auto number = static_cast<uint32_t>(branch);
  const uint32_t is_unless = (number - static_cast<uint32_t>(Opcode::kJumpIfTrue)) % 2;
  return {Opcode{number - is_unless}, is_unless == 0};
}

// Whether it is quick and cannot fail, so that it can be run in vain.
bool IsHarmless(const Instruction& instruction) {
  using enum Opcode;
  return std::ranges::count(std::array{kMove, kAdd, kSubtract, kMultiply}, instruction.opcode) > 0;
}

}  // namespace

Translator::Translator(const Program& program, std::span<const Instruction> code,
                       std::span<const InstructionPlan> plans, Emitter& as)
    : program_(program), code_(code), plans_(plans), loops_(code), as_(as), cache_(as) {}

std::vector<Translator::Entry> Translator::Run() {
  for (int32_t position = 0; position < std::ssize(code_); ++position) {
    // A `for` is tested at its top, so that its head knows nothing of the item.
    if (const auto loop = loops_.fors.find(position); loop != loops_.fors.end()) {
      OpenLoop(loop->second.last, loop->second);
      EmitFor(loop->second.last);
    }
    Arrive(position);
    if (is_reachable_) EmitInstruction(position);
    if (position == end_of_loop_) cache_.Reserve({});
  }
  as_.bind(switch_);
  SwitchProcess(as_);
  as_.EmitCold();
  return std::move(entries_);
}

// Brings together the ways that lead to an instruction.
void Translator::Arrive(int32_t position) {
  const bool is_entry = plans_[position].is_entry && !ClosesFor(code_[position]);
  if (ahead_.contains(position)) {
    if (is_reachable_) EdgeTo(position);
    const Place place = ahead_.extract(position).mapped();
    if (jump_ && *jump_ != place.label) as_.jmp(*jump_);
    jump_.reset();
    as_.bind(place.label);
    cache_.Assume(place.contents);
    is_reachable_ = true;
  }
  if (const auto loop = loops_.whiles.find(position); loop != loops_.whiles.end()) {
    OpenLoop(position, loop->second);
  } else if (is_entry) {
    is_reachable_ ? AddEntry(position, Here()) : Enter(position);
  }
}

// For code that nothing before it runs into.
void Translator::StartAfresh() {
  if (jump_) as_.jmp(*std::exchange(jump_, std::nullopt));
  cache_.Assume({});
  is_reachable_ = true;
}

// Makes this a place that can be jumped back to.
Translator::Place Translator::Here() {
  const Place place = {as_.newLabel(), cache_.contents()};
  as_.bind(place.label);
  return place;
}

void Translator::OpenLoop(int32_t head, const Loop& loop) {
  const bool is_only_entered = !is_reachable_ && plans_[head].is_entry;
  if (!is_reachable_) is_only_entered ? Enter(head) : StartAfresh();
  const std::span round = code_.subspan(loop.first, loop.last + 1 - loop.first);
  cache_.Restore(cache_.Reserve(loop.is_tight ? WantedAtHead(round) : std::vector<Content>()));
  end_of_loop_ = loop.last;
  if (loop.is_tight) as_.align(asmjit::AlignMode::kCode, 32);
  const Place& place = heads_[head] = Here();
  if (plans_[head].is_entry && !is_only_entered) AddEntry(head, place);
}

Label Translator::SlowPath() {
  if (!slow_path_) slow_path_ = as_.newLabel();
  return *slow_path_;
}

void Translator::EmitInstruction(int32_t position) {
  const Instruction& instruction = code_[position];
  const int32_t target = position + instruction.to;
  if (!plans_[position].is_inline) return Call(position);
  if (IsBranch(instruction.opcode)) return EmitBranch(position);
  if (ClosesFor(instruction)) return GoBack(position);
  switch (instruction.opcode) {
    case Opcode::kJump:
      // The jump that starts a `for` goes to its head, which comes next.
      if (!ClosesFor(code_[target]) || target + code_[target].to != position + 1) GoTo(target);
      return;
    case Opcode::kLoop:
      Repeat(position);
      return GoBack(target);
    case Opcode::kForRange:
    case Opcode::kForList:
      EmitFor(position);
      return GoTo(target);
    default:
      Compute(position);
  }
  if (slow_path_) {
    as_.Cold([this, position, start = *std::exchange(slow_path_, std::nullopt), after = Here()] {
      as_.bind(start);
      Call(position);
      cache_.Restore(after.contents);
      as_.jmp(after.label);
    });
  }
  if (instruction.opcode == Opcode::kPrint) GoTo(target);
}

// Carries on if there is another item.
void Translator::EmitFor(int32_t position) {
  const Instruction& next = code_[position + 1];
  const bool skips_jump = next.opcode == Opcode::kJump && !ClosesFor(code_[position]);
  const int32_t exhausted = position + 1 + (skips_jump ? next.to : 0);
  code_[position].opcode == Opcode::kForRange ? NextOfRange(position, exhausted)
                                              : NextOfList(position, exhausted);
  Repeat(position);
}

void Translator::Repeat(int32_t position) {
  const int32_t target = position + code_[position].to;
  as_.sub(qword_ptr(kRuntime, Fields::kWorkLeft), WorkOfRepeat(code_[position].to));
  as_.js(as_.Cold([this, target] {
    as_.mov(rax, &code_[target]);
    as_.mov(qword_ptr(kProcess, Fields::kResume), rax);
    as_.mov(dword_ptr(kRuntime, Fields::kExitReason), static_cast<int>(Exit::kSliceExpired));
    as_.mov(qword_ptr(kRuntime, Fields::kUnfinished), kProcess);
    as_.lea(rax, ptr(kRuntime, Fields::kHalt));
    as_.jmp(switch_);
  }));
  AddEntry(target, Here());
}

void Translator::GoBack(int32_t head) {
  const Place& place = heads_.at(head);
  cache_.Restore(place.contents);
  as_.jmp(place.label);
  is_reachable_ = false;
}

void Translator::GoTo(int32_t target) {
  jump_ = EdgeTo(target);
  is_reachable_ = false;
}

// The label for a jump forwards, with the cache as it is now.
Label Translator::EdgeTo(int32_t target) {
  const auto [entry, is_new] = ahead_.try_emplace(target);
  Place& place = entry->second;
  if (is_new) place = {as_.newLabel(), cache_.contents()};
  for (size_t i = 0; i < place.contents.size(); ++i) {
    if (place.contents[i] != cache_.contents()[i]) place.contents[i] = {};
  }
  return place.label;
}

void Translator::EmitBranch(int32_t position) {
  if (EmitWithoutBranch(position)) return;
  const Instruction& branch = code_[position];
  const auto [test, when] = TestOf(branch.opcode);
  if (test == Opcode::kJumpIfSame) {
    as_.mov(rax, SlotOf(branch.a));
    as_.cmp(rax, SlotOf(branch.b));
  } else {
    const Xmm a = cache_.Number(branch.a);
    as_.vucomisd(test == Opcode::kJumpIfTrue ? kZero : cache_.Number(branch.b), a);
  }
  // NaN sets the flags for equal, below and parity.
  const Label target = EdgeTo(position + branch.to);
  if (test == Opcode::kJumpIfSame) {
    when ? as_.je(target) : as_.jne(target);
  } else if (test == Opcode::kJumpIfLess) {
    when ? as_.ja(target) : as_.jbe(target);
  } else if (test == Opcode::kJumpIfAtMost) {
    when ? as_.jae(target) : as_.jb(target);
  } else if (when == (test == Opcode::kJumpIfTrue)) {
    as_.jne(target);
    as_.jp(target);
  } else {
    const Label unordered = as_.newLabel();
    as_.short_().jp(unordered);
    as_.je(target);
    as_.bind(unordered);
  }
}

// A comparison of numbers is hard to predict. So where its arms are short, both are run, and a mask
// picks for each result the new value or the old.
bool Translator::EmitWithoutBranch(int32_t position) {
  constexpr int32_t kLongestArms = 5;
  const Instruction& branch = code_[position];
  const auto [test, when] = TestOf(branch.opcode);
  const int32_t target = position + branch.to;
  const Instruction& before_target = code_[target - 1];
  const bool has_else = before_target.opcode == Opcode::kJump;
  const int32_t end = has_else ? target - 1 + before_target.to : target;
  if (test == Opcode::kJumpIfSame || end - position - 1 > kLongestArms) return false;
  const auto skipped = code_.subspan(position + 1, branch.to - (has_else ? 2 : 1));
  const auto otherwise = code_.subspan(target, end - target);
  if (!std::ranges::all_of(skipped, IsHarmless) || !std::ranges::all_of(otherwise, IsHarmless)) {
    return false;
  }

  const Xmm mask = xmm1;
  const Xmm a = cache_.Number(branch.a);
  const Xmm b = test == Opcode::kJumpIfTrue ? kZero : cache_.Number(branch.b);
  as_.vcmpsd(mask, a, b,
             test == Opcode::kJumpIfTrue     ? CmpImm::kNEQ
             : test == Opcode::kJumpIfLess   ? CmpImm::kLT
             : test == Opcode::kJumpIfAtMost ? CmpImm::kLE
                                             : CmpImm::kEQ);
  const auto run_masked = [&](std::span<const Instruction> arm, bool applies_when) {
    for (const Instruction& instruction : arm) {
      Xmm value = cache_.Number(instruction.a);
      if (instruction.opcode != Opcode::kMove) {
        Arithmetic(instruction, xmm0, value, cache_.Number(instruction.b));
        value = xmm0;
      }
      const Xmm old = cache_.Number(instruction.to);
      const Xmm to = cache_.NewNumber(instruction.to);
      as_.vblendvpd(to, applies_when ? old : value, applies_when ? value : old, mask);
      as_.vmovsd(SlotOf(instruction.to), to);
    }
  };
  run_masked(skipped, !when);
  run_masked(otherwise, when);
  GoTo(end);
  return true;
}

}  // namespace manyrun::vm::x86
