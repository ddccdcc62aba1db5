#include "engine/vm/x86/instruction_plan.h"

#include <cstddef>
#include <optional>
#include <utility>

#include "engine/random/distributions.h"
#include "engine/random/draws_ahead.h"
#include "engine/vm/values/cell.h"

// clang-format off
#define MANYRUN_INLINE_OPCODES(X)                                                                  \
  X(Add) X(Subtract) X(Multiply) X(Divide) X(FloorDivide) X(Modulo) X(Negate) X(Min)               \
  X(Max) X(Abs) X(Floor) X(Ceil) X(Truncate) X(Round) X(Sqrt)                                      \
  X(Move) X(CheckAssigned) X(SetGlobal) X(Jump) X(JumpIfTrue) X(JumpUnlessTrue) X(JumpIfLess)      \
  X(JumpUnlessLess) X(JumpIfAtMost) X(JumpUnlessAtMost) X(JumpIfEqual) X(JumpUnlessEqual)          \
  X(JumpIfSame) X(JumpUnlessSame) X(Loop) X(StartRange) X(ForRange) X(StartList) X(ForList)        \
  X(CheckAttribute) X(CheckNotNone) X(ShapeOf) X(DictGet)                                          \
  X(RunPrint) X(LogCell) X(WatchGlobal) X(Watch) X(EndCallback)                                    \
  X(GetField) X(SetField) X(GetItem) X(SetItem) X(Length) X(CheckLength) X(Append)                 \
  X(Now) X(Age) X(ResourceCapacity) X(ResourceBusy) X(ResourceFree) X(ResourceQueueLength)         \
  X(ContainerLevel) X(StoreSize) X(LevelValue) X(Choice) X(CounterAdd)
// clang-format on

namespace manyrun::vm::x86 {
namespace {

bool IsInline(const ProgramImage& image, const Instruction& instruction) {
  // The field that machine code reads leaves out joint requests and shared queues.
  if (instruction.opcode == Opcode::kResourceQueueLength &&
      (image.Uses(Opcode::kSeizeAll) || image.Uses(Opcode::kSeizeAny))) {
    return false;
  }
  switch (instruction.opcode) {
#define MANYRUN_CASE(name) case Opcode::k##name:
    MANYRUN_INLINE_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    return true;
#define MANYRUN_CASE(name, ...) \
  case Opcode::k##name:         \
    return DrawsAhead::kSuits<dist::name>;
    MANYRUN_DRAW_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    case Opcode::kPower: {
      const std::optional<double> exponent = ConstantOf(image.program(), instruction.b);
      return exponent == 2 || exponent == 0.5;
    }
    case Opcode::kNewCell:
      return std::cmp_less_equal(instruction.b, Cell::kLocalItems);
    default:
      return false;
  }
}

}  // namespace

std::vector<InstructionPlan> PlanInstructions(const ProgramImage& image) {
  std::vector<InstructionPlan> plans(image.code().size());
  for (size_t i = 0; i < plans.size(); ++i) {
    const Instruction& instruction = image.code()[i];
    plans[i].is_inline = IsInline(image, instruction);
    if (instruction.opcode == Opcode::kParameter || instruction.opcode == Opcode::kForDict) {
      plans[i + instruction.to].is_entry = true;
    }
    if (instruction.opcode == Opcode::kDelayAndRelease) plans[i + 2].is_entry = true;
  }
  for (const Handler& handler : image.program().handlers) plans[handler.entry].is_entry = true;
  for (const Function& function : image.program().functions) {
    if (function.length > 0) plans[function.entry].is_entry = true;
  }
  return plans;
}

}  // namespace manyrun::vm::x86
