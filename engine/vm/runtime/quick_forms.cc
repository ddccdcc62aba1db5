#include "engine/vm/runtime/quick_forms.h"

#include <cstddef>
#include <vector>

#include "engine/metrics/meter.h"

namespace manyrun::vm {
namespace {

struct Role {
  bool is_called = false;
  bool repeats = false;  // By a loop, or by spawning itself.
  bool spawns = false;
  bool supplies = false;
  bool waits_for_supply = false;

  bool is_source() const { return repeats && (spawns || (supplies && !waits_for_supply)); }
};

std::vector<Role> RolesOfFunctions(const Program& program) {
  using enum Opcode;
  std::vector<Role> roles(program.functions.size());
  for (size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& instruction = program.code[i];
    const auto is = [&](auto... opcodes) { return ((instruction.opcode == opcodes) || ...); };
    const int32_t function = program.info[i].function;
    const bool spawns = is(kSpawn, kSpawnWithHandle);
    Role& role = roles[function];
    role.repeats |= is(kLoop, kForRange, kForList) || (spawns && instruction.a == function);
    role.spawns |= spawns;
    role.supplies |= is(kStorePut, kContainerPut, kAppend, kFire);
    role.waits_for_supply |=
        is(kStoreGet, kContainerGet, kSignalWait, kWaitUntil, kSeize, kUse, kSeizeAny);
    if (is(kCall)) roles[instruction.a].is_called = true;
  }
  return roles;
}

Opcode QuickestForm(const Program& program, const Instruction& instruction, const Role& role) {
  using enum Opcode;
  const auto is = [&](Operand operand, double number) {
    return ConstantOf(program, operand) == number;
  };
  const auto is_patient = [&] { return is(instruction.b, kInfinity); };
  switch (const Opcode opcode = instruction.opcode) {
    case kDelay:
      return role.is_source() ? kDelayInSource : opcode;
    case kSeize:
    case kUse:
      if (!is(instruction.c, 1)) return opcode;
      if (!is(instruction.d, 0)) return opcode == kSeize ? kSeizeOneRanked : kUseOneRanked;
      if (opcode == kSeize) return is_patient() ? kSeizeOne : kSeizeOneOrGiveUp;
      return is_patient() ? kUseOne : kUseOneOrGiveUp;
    case kRelease:
      return is(instruction.b, 1) ? kReleaseOne : opcode;
    case kLeaveWith:
      return is(instruction.b, 1) ? kLeaveWithOne : opcode;
    case kContainerPut:
      return is_patient() ? kContainerPutPlain : opcode;
    case kContainerGet:
      return is_patient() ? kContainerGetPlain : opcode;
    case kStorePut:
      return is_patient() && is(instruction.d, 0) ? kStorePutPlain : opcode;
    case kStoreGet:
      return is_patient() && instruction.c == 0 && instruction.d == 0 ? kStoreGetPlain : opcode;
    case kReturn:
      return role.is_called ? opcode : kEnd;
    default:
      return opcode;
  }
}

// The event that ends a delay can release a unit too, as that of a `use` does.
void JoinDelaysToReleases(const Program& program, std::span<Instruction> code) {
  using enum Opcode;
  const std::vector<bool> may_change = FindGlobalsThatFunctionsSet(program);
  for (size_t i = 0; i + 1 < code.size(); ++i) {
    const Instruction& next = code[i + 1];
    if (program.code[i].opcode != kDelay) continue;
    if (next.opcode != kReleaseOne && next.opcode != kLeaveWithOne) continue;
    if (next.a < 0 && may_change[~next.a]) continue;
    code[i].opcode = kDelayAndRelease;
    code[i].b = next.a;
  }
}

}  // namespace

std::vector<bool> FindGlobalsThatFunctionsSet(const Program& program) {
  std::vector<bool> is_set(program.statics.size());
  for (size_t i = 0; i < program.code.size(); ++i) {
    if (program.code[i].opcode == Opcode::kSetGlobal && program.info[i].function != 0) {
      is_set[~program.code[i].to] = true;
    }
  }
  return is_set;
}

void UseQuickForms(const Program& program, std::span<Instruction> code) {
  const std::vector<Role> roles = RolesOfFunctions(program);
  for (size_t i = 0; i < code.size(); ++i) {
    code[i].opcode = QuickestForm(program, code[i], roles[program.info[i].function]);
  }
  JoinDelaysToReleases(program, code);
}

}  // namespace manyrun::vm
