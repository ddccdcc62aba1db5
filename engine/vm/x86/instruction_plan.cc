#include "engine/vm/x86/instruction_plan.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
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
  X(RunPrint) X(LogCell) X(WatchGlobal) X(Watch) X(Note) X(EndCallback)                            \
  X(CheckAttribute) X(CheckNotNone) X(ShapeOf) X(DictGet) X(ForDict) X(DictValue)                  \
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

// For an instruction that is inline.
bool SeesOnlyOperands(Opcode opcode) {
  switch (opcode) {
#define MANYRUN_CASE(name, ...) case Opcode::k##name:
    MANYRUN_DRAW_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    case Opcode::kForRange:
    case Opcode::kForList:
    case Opcode::kJump:
    case Opcode::kLoop:
      return true;
    default:
      return FallsThrough(opcode) && !RunFieldOf(opcode) && !Has(opcode, trait::kActs) &&
             !Has(opcode, trait::kCallsMethods);
  }
}

bool MayShortenLists(Opcode opcode) {
  if (opcode == Opcode::kAppend || opcode == Opcode::kSetItem) return false;
  if (Has(opcode, trait::kChangesList) || Has(opcode, trait::kCallsMethods)) return true;
  // Any other that acts may come to run a method, by way of a callback.
  return Has(opcode, trait::kActs) && !SeesOnlyOperands(opcode) &&
         !Has(opcode, trait::kSetsVariable);
}

void FindItemsByCounter(std::span<const Instruction> loop, std::span<InstructionPlan> plans) {
  constexpr size_t kLongestVersioned = 200;
  const Instruction& head = loop.front();
  if (loop.size() > kLongestVersioned || head.opcode != Opcode::kForRange || head.c <= 0) return;
  absl::flat_hash_map<Operand, size_t> first_writes;
  for (size_t i = 1; i < loop.size(); ++i) {
    const Opcode opcode = loop[i].opcode;
    if (plans[i].is_entry || MayShortenLists(opcode)) return;
    const std::optional<size_t> field = FindField(opcode, "wsg");
    for (int part = 0; field && part < std::max(ResultWidth(opcode), 1); ++part) {
      first_writes.try_emplace(loop[i].*kInstructionFields[*field] + part, i);
    }
  }
  // Its register may be reused once the counter is no longer needed.
  const size_t last = first_writes.try_emplace(head.b, loop.size() - 1).first->second;
  for (size_t i = 1; i <= last; ++i) {
    const bool is_item = loop[i].opcode == Opcode::kGetItem || loop[i].opcode == Opcode::kSetItem;
    plans[i].is_indexed_by_counter =
        is_item && loop[i].b == head.b && !first_writes.contains(loop[i].a);
  }
}

// Finds the draws that have their site to themselves, and whose arguments are constants or globals
// that only the top level sets. A function that is never called runs only after the top level.
void FindFixedArguments(const ProgramImage& image, std::span<InstructionPlan> plans) {
  const Program& program = image.program();
  const std::span<const Instruction> code = image.code();
  std::vector<int32_t> uses_of_site(program.sites.size());
  std::vector<bool> is_called(program.functions.size());
  for (const Instruction& instruction : code) {
    if (SignatureOf(instruction.opcode).find('S') == 1) ++uses_of_site[instruction.a];
    if (IsCall(instruction.opcode)) is_called[instruction.a] = true;
  }
  for (size_t i = 0; i < code.size(); ++i) {
    const std::string_view signature = SignatureOf(code[i].opcode);
    if (!signature.starts_with("wS") || uses_of_site[code[i].a] > 1) continue;
    const int32_t function = program.info[i].function;
    const bool follows_top_level = program.functions[function].is_process && !is_called[function];
    const auto is_fixed = [&](auto field) {
      const Operand argument = code[i].*field;
      return ConstantOf(program, argument) ||
             (argument < 0 && follows_top_level && !image.IsSetByFunctions(argument));
    };
    plans[i].has_fixed_arguments = std::ranges::all_of(
        std::span(kInstructionFields).subspan(2, signature.size() - 2), is_fixed);
  }
}

}  // namespace

std::vector<InstructionPlan> PlanInstructions(const ProgramImage& image) {
  std::vector<InstructionPlan> plans(image.code().size());
  const bool are_records_short = std::ranges::all_of(
      image.program().records,
      [](const RecordType& record) { return record.fields.size() <= language::kMostInlineFields; });
  for (size_t i = 0; i < plans.size(); ++i) {
    const Instruction& instruction = image.code()[i];
    plans[i].is_inline = IsInline(image, instruction);
    plans[i].sees_only_operands = plans[i].is_inline && SeesOnlyOperands(instruction.opcode);
    plans[i].is_field_inline = are_records_short;
    if (instruction.opcode == Opcode::kParameter || instruction.opcode == Opcode::kForDict) {
      plans[i + instruction.to].is_entry = true;
    }
    if (instruction.opcode == Opcode::kDelayAndRelease) plans[i + 2].is_entry = true;
  }
  for (const Handler& handler : image.program().handlers) plans[handler.entry].is_entry = true;
  for (const Function& function : image.program().functions) {
    if (function.length > 0) plans[function.entry].is_entry = true;
  }
  for (const Loop& loop : image.program().loops) {
    const size_t length = loop.end + 1 - loop.head;
    if (!IsTight(loop)) continue;
    FindItemsByCounter(image.code().subspan(loop.head, length),
                       std::span(plans).subspan(loop.head, length));
  }
  FindFixedArguments(image, plans);
  return plans;
}

}  // namespace manyrun::vm::x86
