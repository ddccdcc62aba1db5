#include "engine/language/codegen/peephole.h"

#include <cstddef>
#include <limits>
#include <vector>

namespace manyrun::codegen {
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
    role.repeats |= is(kLoop) || (spawns && instruction.a == function);
    role.spawns |= spawns;
    role.supplies |= is(kStorePut, kContainerPut, kAppend, kFire, kSucceed);
    role.waits_for_supply |= is(kStoreGet, kContainerGet, kSignalWait, kWaitUntil, kSeize, kUse,
                                kSeizeAny, kSeizeAll, kStoreGetBatch, kGetAny, kEventWait);
    if (is(kCall)) roles[instruction.a].is_called = true;
  }
  return roles;
}

Opcode SpecializedForm(const Program& program, const Instruction& instruction, const Role& role) {
  using enum Opcode;
  const auto is = [&](Operand operand, double number) {
    return ConstantOf(program, operand) == number;
  };
  const auto is_patient = [&] {
    return is(instruction.b, std::numeric_limits<double>::infinity());
  };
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
      return is_patient() && is(instruction.d, 0) ? kContainerPutPlain : opcode;
    case kContainerGet:
      return is_patient() && is(instruction.d, 0) ? kContainerGetPlain : opcode;
    case kStorePut:
      return is_patient() && is(instruction.d, 0) ? kStorePutPlain : opcode;
    case kStoreGet:
      return is_patient() && instruction.c == kNoFunction && instruction.d == kNoFunction
                 ? kStoreGetPlain
                 : opcode;
    case kReturn:
      return role.is_called ? opcode : kEnd;
    default:
      return opcode;
  }
}

// The event that ends a delay can release a unit too, as that of a `use` does.
void FuseDelaysWithReleases(Program& program) {
  using enum Opcode;
  const std::vector<bool> may_change = FindGlobalsThatFunctionsSet(program);
  for (size_t i = 0; i + 1 < program.code.size(); ++i) {
    const auto next = program.info[i + 1].specialized;
    const Operand resource = program.code[i + 1].a;
    if (program.code[i].opcode != kDelay || (next != kReleaseOne && next != kLeaveWithOne))
      continue;
    if (resource < 0 && may_change[~resource]) continue;
    program.info[i].specialized = kDelayAndRelease;
    program.code[i].b = resource;
  }
}

}  // namespace

void SpecializeCalls(Program& program) {
  const std::vector<Role> roles = RolesOfFunctions(program);
  for (size_t i = 0; i < program.code.size(); ++i) {
    InstructionInfo& info = program.info[i];
    const Opcode form = SpecializedForm(program, program.code[i], roles[info.function]);
    if (form != program.code[i].opcode) info.specialized = form;
  }
  FuseDelaysWithReleases(program);
}

}  // namespace manyrun::codegen
