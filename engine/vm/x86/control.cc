// The translator's flow of control: the order of the code, slow paths and branches.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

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

constexpr size_t kLongestArms = 5;  // Both together.

// A few harmless instructions, and where control goes after them.
struct Arm {
  std::span<const Instruction> code;
  int32_t end;
};

// It ends at `stop` if it gets that far.
Arm ArmAt(std::span<const Instruction> code, int32_t start, int32_t stop) {
  int32_t at = start;
  while (at != stop && std::cmp_less(at - start, kLongestArms) && IsHarmless(code[at])) ++at;
  const bool jumps = at != stop && code[at].opcode == Opcode::kJump;
  return {code.subspan(start, at - start), jumps ? at + code[at].to : at};
}

}  // namespace

Translator::Translator(const Program& program, const Function& function,
                       std::span<const Instruction> code, std::span<const InstructionPlan> plans,
                       Emitter& as, const Label& leave)
    : program_(program),
      function_(function),
      code_(code),
      plans_(plans),
      live_(FindLiveRegisters(code.subspan(function.entry, function.length),
                              plans.subspan(function.entry))),
      as_(as),
      leave_(leave),
      cache_(as) {}

std::vector<Translator::Entry> Translator::Run() {
  const int32_t end = function_.entry + function_.length;
  for (next_ = function_.entry; next_ < end;) Translate(next_);
  as_.bind(switch_);
  SwitchProcess(as_);
  as_.EmitCold();
  return std::move(entries_);
}

// Merges the paths that lead to an instruction, emits it, and moves `next_` on.
void Translator::Translate(int32_t position) {
  next_ = position + 1;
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
  if (loop >= 0 && program_.loops[loop].head == position) return OpenLoop(program_.loops[loop]);
  if (plans_[position].is_entry && is_reachable_) {
    cache_.Flush();
    cache_.Assume({});
    AddEntry(position, Here());
  } else if (plans_[position].is_entry) {
    Enter(position);
  }
  if (is_reachable_) EmitInstruction(position);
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

Label Translator::SlowPath() {
  const Contents unsaved = cache_.Unsaved();
  if (slow_entries_.empty() || slow_entries_.back().contents != unsaved) {
    slow_entries_.push_back({as_.newLabel(), unsaved});
  }
  return slow_entries_.back().label;
}

// It saves what is unsaved, calls the stub, and loads all that the fast path leaves in the cache.
void Translator::AddSlowPath(int32_t position) {
  as_.Cold([this, position, entries = std::exchange(slow_entries_, {}), after = Here()] {
    const Label call = as_.newLabel();
    for (const SlowEntry& entry : entries) {
      as_.bind(entry.label);
      cache_.EmitStores(entry.contents);
      if (&entry != &entries.back()) as_.jmp(call);
    }
    as_.bind(call);
    cache_.Assume({});
    Call(position);
    cache_.Restore(after.contents);
    as_.jmp(after.label);
  });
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
      return EndCallback(instruction);
    default:
      Compute(position);
  }
  cache_.ForgetAllBut(LiveAt(position + 1));
  if (!slow_entries_.empty()) AddSlowPath(position);
}

void Translator::GoTo(int32_t target) {
  jump_ = EdgeTo(target);
  is_reachable_ = false;
}

// The label for a jump forwards from here. It saves what is live there, and keeps the flags.
Label Translator::EdgeTo(int32_t target) {
  cache_.Flush(LiveAt(target));
  const Contents contents = cache_.ContentsOf(LiveAt(target));
  const auto [entry, is_new] = ahead_.try_emplace(target);
  Place& place = entry->second;
  if (is_new) place = {as_.newLabel(), contents};
  for (size_t i = 0; i < place.contents.size(); ++i) {
    if (place.contents[i] != contents[i]) place.contents[i] = {};
  }
  return place.label;
}

void Translator::EmitBranch(int32_t position) {
  if (EmitWithoutBranch(position)) return;
  const Instruction& branch = code_[position];
  const auto [test, when] = TestOf(branch.opcode);
  if (const std::optional<CondCode> holds = CompareIntegers(position)) {
    as_.j(when ? *holds : negateCond(*holds), EdgeTo(position + branch.to));
    return;
  }
  const Xmm a = cache_.Number(branch.a);
  test == Opcode::kJumpIfTrue ? as_.vucomisd(a, as_.Constant(0))
                              : as_.vucomisd(cache_.Number(branch.b), a);
  // NaN sets the flags for equal, below and parity.
  const Label target = EdgeTo(position + branch.to);
  if (test == Opcode::kJumpIfLess) {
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

// Makes a branch's test in general registers if it can, as a wrong guess is then found sooner.
// Returns the condition that means that the test holds.
std::optional<CondCode> Translator::CompareIntegers(int32_t position) {
  const Instruction& branch = code_[position];
  const Opcode test = TestOf(branch.opcode).first;
  // The stores come before the comparison, which the processor can then fuse with the jump.
  const auto flush = [&] { cache_.Flush(LiveAt(position + branch.to)); };
  if (test == Opcode::kJumpIfSame) {
    const Gp a = cache_.Bits(branch.a);
    flush();
    const std::optional<Gp> b = cache_.Held(branch.b, View::kBits);
    b ? as_.cmp(a, *b) : as_.cmp(a, cache_.Slot(branch.b));
    return CondCode::kE;
  }
  const std::optional<Gp> a = cache_.Integer(branch.a);
  if (test == Opcode::kJumpIfTrue) {
    if (!a && cache_.Holds({branch.a, View::kNumber})) return std::nullopt;
    as_.mov(rax, a ? *a : cache_.Bits(branch.a));
    flush();
    as_.add(rax, rax);  // This drops the sign of -0.0.
    return CondCode::kNZ;
  }
  const std::optional<Gp> b = cache_.Integer(branch.b);
  const std::optional<int32_t> constant = SmallConstant(a ? branch.b : branch.a);
  if (!(a && b) && !((a || b) && constant)) return std::nullopt;
  flush();
  constant ? as_.cmp(a ? *a : *b, *constant) : as_.cmp(*a, *b);
  const CondCode holds = test == Opcode::kJumpIfLess     ? CondCode::kL
                         : test == Opcode::kJumpIfAtMost ? CondCode::kLE
                                                         : CondCode::kE;
  return a ? holds : reverseCond(holds);
}

// A comparison of numbers is hard to predict. So where its arms are short, both are run, and a mask
// picks for each result the new value or the old.
bool Translator::EmitWithoutBranch(int32_t position) {
  const Instruction& branch = code_[position];
  const auto [test, when] = TestOf(branch.opcode);
  const int32_t target = position + branch.to;
  const auto [skipped, end] = ArmAt(code_, position + 1, target);
  if (test == Opcode::kJumpIfSame || end < target) return false;
  const auto [otherwise, other_end] = ArmAt(code_, target, end);
  if (other_end != end || skipped.size() + otherwise.size() > kLongestArms) return false;

  const Xmm a = cache_.Number(branch.a);
  const Xmm b = test == Opcode::kJumpIfTrue ? xmm1 : cache_.Number(branch.b);
  if (b == xmm1) as_.vxorpd(b, b, b);
  as_.vcmpsd(xmm1, a, b,
             test == Opcode::kJumpIfTrue     ? CmpImm::kNEQ
             : test == Opcode::kJumpIfLess   ? CmpImm::kLT
             : test == Opcode::kJumpIfAtMost ? CmpImm::kLE
                                             : CmpImm::kEQ);
  RunMasked(skipped, !when, LiveAt(target));
  RunMasked(otherwise, when, LiveAt(end));
  // Unless something else jumps into the arms or past them, they lead straight on.
  bool is_joined = std::cmp_greater(end - position, kLongestArms + 2);
  for (int32_t at = position + 1; at <= end && !is_joined; ++at) {
    is_joined = ahead_.contains(at) || plans_[at].is_entry;
  }
  if (is_joined) {
    GoTo(end);
  } else {
    cache_.ForgetAllBut(LiveAt(end));
    next_ = end;
  }
  return true;
}

// The mask is in xmm1. A result that is not live if the arm is skipped needs no old value.
void Translator::RunMasked(std::span<const Instruction> arm, bool applies_when,
                           OperandSet live_otherwise) {
  for (const Instruction& instruction : arm) {
    const bool is_move = instruction.opcode == Opcode::kMove;
    const Xmm a = cache_.Number(instruction.a);
    const Xmm b = is_move ? a : cache_.Number(instruction.b);
    if (!live_otherwise.Has(instruction.to)) {
      Arithmetic(instruction.opcode, cache_.NewNumber(instruction.to), a, b);
      continue;
    }
    const Xmm old = cache_.Number(instruction.to);
    const Xmm to = cache_.NewNumber(instruction.to);
    const Xmm value = is_move ? a : xmm0;
    if (!is_move) Arithmetic(instruction.opcode, value, a, b);
    as_.vblendvpd(to, applies_when ? old : value, applies_when ? value : old, xmm1);
  }
}

}  // namespace manyrun::vm::x86
