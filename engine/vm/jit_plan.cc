#include "engine/vm/jit_plan.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "engine/vm/cell.h"
#include "engine/vm/jit_calls.h"
#include "engine/vm/quick_forms.h"

// clang-format off
#define MANYRUN_INLINE_OPCODES(X)                                                                  \
  X(Add) X(Subtract) X(Multiply) X(Divide) X(FloorDivide) X(Modulo) X(Negate) X(Min)               \
  X(Max) X(Abs) X(Floor) X(Ceil) X(Truncate) X(Round) X(Sqrt)                                      \
  X(Move) X(CheckAssigned) X(SetGlobal) X(Jump) X(JumpIfTrue) X(JumpUnlessTrue) X(JumpIfLess)      \
  X(JumpUnlessLess) X(JumpIfAtMost) X(JumpUnlessAtMost) X(JumpIfEqual) X(JumpUnlessEqual)          \
  X(JumpIfSame) X(JumpUnlessSame) X(Loop) X(StartRange) X(ForRange) X(StartList) X(ForList)        \
  X(Print) X(GetField) X(SetField) X(GetItem) X(SetItem) X(Length) X(CheckLength) X(Append)        \
  X(Now) X(ResourceCapacity) X(ResourceBusy) X(ResourceFree) X(ResourceQueueLength)                \
  X(ContainerLevel) X(StoreSize) X(LevelValue)
// clang-format on

namespace manyrun::vm {
namespace {

// In units of what is saved on a simple instruction.
constexpr float kCostOfEntry = 1.75;
constexpr float kCostOfCall = 1.25;

// Bounds the time that translation takes.
constexpr int64_t kMostInstructions = 200'000;

JitStep::Form FormOf(const Executable& executable, const Instruction& instruction) {
  if (executable.DrawsAhead(instruction)) return JitStep::kInline;
  switch (instruction.opcode) {
#define MANYRUN_CASE(name) case Opcode::k##name:
    MANYRUN_INLINE_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    return JitStep::kInline;
    case Opcode::kPower: {
      const std::optional<double> exponent = ConstantOf(executable.program(), instruction.b);
      return exponent == 2 || exponent == 0.5 ? JitStep::kInline : JitStep::kCall;
    }
    case Opcode::kNewCell:
      return std::cmp_less_equal(instruction.b, Cell::kLocalItems) ? JitStep::kInline
                                                                   : JitStep::kCall;
    default:
      return JitCallFor(instruction.opcode) != nullptr ? JitStep::kCall : JitStep::kExit;
  }
}

bool Jumps(const Instruction& instruction) {
  return SignatureOf(instruction.opcode).starts_with('j');
}

// The fragment after a Print is not run in its turn.
bool GoesOn(Opcode opcode) { return FallsThrough(opcode) && opcode != Opcode::kPrint; }

// From doing the first of these instructions in machine code.
float GainOf(std::span<const Instruction> code) {
  using enum Opcode;
  const Opcode opcode = code.front().opcode;
  if (FusedForm(code) != opcode) return 0;
  if (opcode == kJump || opcode == kLoop || opcode == kNow || opcode == kMove) return 0.5;
  return opcode == kGetItem || opcode == kSetItem ? 1.5 : 1;
}

// What is likely to be gained from each instruction of a function on, before the next exit. Each
// pass follows loops one round further.
std::vector<float> EstimateGains(std::span<const Instruction> code,
                                 std::span<const JitStep> steps) {
  constexpr int kPasses = 4;
  constexpr float kChanceOfLongerWay = 0.85;
  std::vector<float> gains(code.size());
  for (int pass = 0; pass < kPasses; ++pass) {
    for (size_t i = code.size(); i-- > 0;) {
      if (steps[i].form == JitStep::kExit) continue;
      const float jumping = gains[Jumps(code[i]) ? i + code[i].to : i + 1];
      const float going_on = GoesOn(code[i].opcode) ? gains[i + 1] : jumping;
      const float gain =
          (steps[i].form == JitStep::kInline ? GainOf(code.subspan(i)) : -kCostOfCall) +
          kChanceOfLongerWay * std::max(jumping, going_on) +
          (1 - kChanceOfLongerWay) * std::min(jumping, going_on);
      gains[i] = std::max(gain, 0.0F);
    }
  }
  return gains;
}

// Follows the interpreter from wherever it may take over, until it meets a gain worth entering for.
void PlanFunction(std::span<const Instruction> code, JitUse use, std::span<JitStep> steps) {
  const bool is_everywhere = use == JitUse::kEverywhere;
  const std::vector<float> gains = EstimateGains(code, steps);
  std::vector<size_t> to_visit = {0};
  for (size_t i = 0; i < code.size(); ++i) {
    if (gains[i] == 0 && !is_everywhere) steps[i].form = JitStep::kExit;
    if (steps[i].form == JitStep::kExit) to_visit.push_back(i);
    // A replication pauses in a loop, and must find its way back within a round.
    if (ClosesFor(code[i])) to_visit.push_back(i);
    if (code[i].opcode == Opcode::kLoop) to_visit.push_back(i + code[i].to);
  }
  std::vector<bool> is_visited(code.size());
  while (!to_visit.empty()) {
    const size_t i = to_visit.back();
    to_visit.pop_back();
    if (is_visited[i]) continue;
    is_visited[i] = true;
    steps[i].is_entry = is_everywhere
                            ? steps[i].form != JitStep::kExit
                            : steps[i].form == JitStep::kInline && gains[i] >= kCostOfEntry;
    if (steps[i].is_entry) continue;
    if (Jumps(code[i])) to_visit.push_back(i + code[i].to);
    if (GoesOn(code[i].opcode)) to_visit.push_back(i + 1);
  }
}

}  // namespace

std::vector<JitStep> PlanJitCode(const Executable& executable, JitUse use) {
  std::vector<JitStep> plan(executable.code().size());
  int64_t room = kMostInstructions;
  for (const Function& function : executable.program().functions) {
    if (function.length == 0 || function.length > room) continue;
    const std::span code = executable.code().subspan(function.entry, function.length);
    const std::span steps = std::span(plan).subspan(function.entry, function.length);
    for (size_t i = 0; i < code.size(); ++i) steps[i].form = FormOf(executable, code[i]);
    PlanFunction(code, use, steps);
    if (std::ranges::any_of(steps, &JitStep::is_entry)) room -= function.length;
  }
  if (room == kMostInstructions) plan.clear();
  return plan;
}

}  // namespace manyrun::vm
