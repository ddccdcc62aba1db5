// The translator's flow of control: loops and branches.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "engine/vm/x86/operand_uses.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

// A branch's test, as its JumpIf, and the outcome on which it jumps.
std::pair<Opcode, bool> TestOf(Opcode branch) {
  const auto number = static_cast<uint32_t>(branch);
  const uint32_t is_unless = (number - static_cast<uint32_t>(Opcode::kJumpIfTrue)) % 2;
  return {Opcode{number - is_unless}, is_unless == 0};
}

// Whether it is quick and cannot fail, so that it can be run speculatively.
bool IsHarmless(const Instruction& instruction) {
  using enum Opcode;
  return std::ranges::count(std::array{kMove, kAdd, kSubtract, kMultiply}, instruction.opcode) > 0;
}

}  // namespace

Translator::Translator(const Program& program, const Function& function,
                       std::span<const Instruction> code, std::span<const InstructionPlan> plans,
                       Emitter& as, const Label& leave)
    : program_(program),
      function_(function),
      code_(code),
      plans_(plans),
      as_(as),
      leave_(leave),
      cache_(as) {}

std::vector<Translator::Entry> Translator::Run() {
  const int32_t end = function_.entry + function_.length;
  for (int32_t position = function_.entry; position < end; ++position) {
    Arrive(position);
    if (is_reachable_) EmitInstruction(position);
    if (position == end_of_loop_) cache_.Reserve({});
  }
  as_.bind(switch_);
  SwitchProcess(as_);
  as_.EmitCold();
  return std::move(entries_);
}

// Merges the paths that lead to an instruction.
void Translator::Arrive(int32_t position) {
  if (ahead_.contains(position)) {
    if (is_reachable_) EdgeTo(position);
    const Place place = ahead_.extract(position).mapped();
    if (jump_ && *jump_ != place.label) as_.jmp(*jump_);
    jump_.reset();
    as_.bind(place.label);
    cache_.Assume(place.contents);
    is_reachable_ = true;
  }
  const int32_t loop = program_.info[position].loop;
  if (loop >= 0 && program_.loops[loop].head == position) {
    OpenLoop(program_.loops[loop]);
  } else if (plans_[position].is_entry) {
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

void Translator::OpenLoop(const Loop& loop) {
  const int32_t head = loop.head;
  const bool is_only_entered = !is_reachable_ && plans_[head].is_entry;
  if (!is_reachable_) is_only_entered ? Enter(head) : StartAfresh();
  const bool is_tight = loop.is_innermost && !loop.may_suspend;
  const std::span round = code_.subspan(head, loop.end + 1 - head);
  cache_.Restore(cache_.Reserve(is_tight ? WantedAtHead(round) : std::vector<Content>()));
  end_of_loop_ = loop.end;
  if (is_tight) as_.align(asmjit::AlignMode::kCode, 32);
  const Place& place = heads_[head] = Here();
  // A process whose slice expires in the loop resumes here.
  if (!is_only_entered) AddEntry(head, place);
}

Label Translator::SlowPath() {
  if (!slow_path_) slow_path_ = as_.newLabel();
  return *slow_path_;
}

void Translator::EmitInstruction(int32_t position) {
  const Instruction& instruction = code_[position];
  const int32_t target = position + instruction.to;
  if (!plans_[position].is_inline) return Call(position);
  if (IsConditionalJump(instruction.opcode)) return EmitBranch(position);
  switch (instruction.opcode) {
    case Opcode::kJump:
      return GoTo(target);
    case Opcode::kLoop:
      return Repeat(position);
    case Opcode::kEndCallback:
      Store(qword_ptr(kRuntime, Fields::kCallbackResult), instruction.a);
      is_reachable_ = false;
      return Leave(Exit::kCallbackEnded);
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
}

// Counts a round's work, and goes back to the head of the loop.
void Translator::Repeat(int32_t position) {
  const int32_t head = position + code_[position].to;
  const Place& place = heads_.at(head);
  cache_.Restore(place.contents);
  as_.sub(qword_ptr(kRuntime, Fields::kWorkLeft), code_[position].a);
  as_.jns(place.label);
  as_.mov(rax, &code_[head]);
  as_.mov(qword_ptr(kProcess, Fields::kResume), rax);
  as_.mov(qword_ptr(kRuntime, Fields::kUnfinished), kProcess);
  Leave(Exit::kSliceExpired);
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
