#include "engine/vm/x86/operand_uses.h"

#include <algorithm>
#include <functional>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "engine/vm/x86/instruction_plan.h"
#include "engine/vm/x86/stubs.h"

namespace manyrun::vm::x86 {
namespace {

absl::InlinedVector<Content, 3> ReadsOf(const Instruction& instruction) {
  using enum Opcode;
  using enum View;
  const Operand a = instruction.a;
  const Operand b = instruction.b;
  switch (instruction.opcode) {
    case kGetItem:
    case kSetItem:
      return {{a, kPointer}, {b, kIndex}};
    case kFloorDivide:
    case kModulo:
      return {{a, kIndex}, {b, kIndex}};
    case kObserve:
    case kCounterAdd:
      return {{a, kPointer}, {b, kNumber}};
    case kForRange:
      return {{a, kBits}};
    case kForList:
      return {{a, kPointer}, {a + 1, kBits}};
    case kGetField:
    case kSetField:
    case kLength:
    case kCheckLength:
    case kAppend:
    case kResourceCapacity:
    case kResourceBusy:
    case kResourceFree:
    case kResourceQueueLength:
    case kContainerLevel:
    case kStoreSize:
    case kLevelValue:
      return {{a, kPointer}};
    case kCheckAssigned:
    case kJumpIfSame:
    case kJumpUnlessSame:
      return {};
    default:
      const std::string_view signature = SignatureOf(instruction.opcode);
      if (signature.empty()) return {};
      if (GetsOperands(instruction.opcode) && IsObject(instruction.opcode, 1)) {
        return {{a, kPointer}};
      }
      if (!std::ranges::all_of(signature.substr(1), IsValueField)) return {};
      if (signature.size() == 2) return {{a, kNumber}};
      if (signature.size() == 3) return {{a, kNumber}, {b, kNumber}};
      return {};
  }
}

absl::InlinedVector<Operand, 1> WritesOf(const Instruction& instruction) {
  const std::string_view signature = SignatureOf(instruction.opcode);
  const size_t field = signature.find_first_of("wg");
  if (field == signature.npos) return {};
  return {instruction.*kInstructionFields[field]};
}

}  // namespace

bool IsWantedAsPointer(std::span<const Instruction> code, Operand operand) {
  constexpr size_t kHorizon = 6;
  for (const Instruction& instruction : code.first(std::min(code.size(), kHorizon))) {
    for (const Content read : ReadsOf(instruction)) {
      if (read.operand == operand) return read.view == View::kPointer;
    }
  }
  return false;
}

std::vector<Content> WantedAtHead(std::span<const Instruction> loop) {
  constexpr size_t kLongestLoop = 500;  // Beyond this, loads at the head are no saving.
  constexpr int kWorthOfCarrying = 4;   // A load would wait for the last round's store.
  struct Wanted {
    Content content;
    int worth;
  };
  if (loop.size() > kLongestLoop) return {};
  std::vector<Wanted> wanted;
  absl::flat_hash_set<Operand> written;
  const auto visit = [&](const Instruction& instruction, int worth) {
    for (const Content read : ReadsOf(instruction)) {
      const auto found = std::ranges::find(wanted, read, &Wanted::content);
      if (found != wanted.end()) {
        found->worth += worth;
      } else if (!written.contains(read.operand)) {
        wanted.push_back({read, worth});
      }
    }
    for (const Operand operand : WritesOf(instruction)) written.insert(operand);
  };
  if (ClosesFor(loop.back())) visit(loop.back(), kWorthOfCarrying);
  for (const Instruction& instruction : loop) visit(instruction, 1);
  for (auto& [content, worth] : wanted) {
    if (written.contains(content.operand)) worth += kWorthOfCarrying;
  }
  std::ranges::stable_sort(wanted, std::greater(), &Wanted::worth);
  std::vector<Content> contents(wanted.size());
  std::ranges::transform(wanted, contents.begin(), &Wanted::content);
  return contents;
}

}  // namespace manyrun::vm::x86
