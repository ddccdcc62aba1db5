#include "engine/vm/x86/operand_uses.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"

namespace manyrun::vm::x86 {
namespace {

std::vector<Content> ReadsOf(const Instruction& instruction) {
  using enum View;
  const Operand a = instruction.a;
  if (instruction.opcode == Opcode::kForRange) return {{a, kBits}};
  if (instruction.opcode == Opcode::kForList) return {{a, kPointer}, {a + 1, kBits}};
  if (instruction.opcode == Opcode::kMove) return {{a, kNumber}};
  if (instruction.opcode == Opcode::kJumpIfSame || instruction.opcode == Opcode::kJumpUnlessSame) {
    return {{a, kBits}};
  }
  std::vector<Content> reads;
  const std::string_view signature = SignatureOf(instruction.opcode);
  for (size_t field = 0; field < signature.size(); ++field) {
    const Operand operand = instruction.*kInstructionFields[field];
    if (signature[field] == 'n') reads.push_back({operand, kNumber});
    if (signature[field] == 'x') reads.push_back({operand, kIndex});
    if (signature[field] == 'c' || signature[field] == 'o') reads.push_back({operand, kPointer});
  }
  return reads;
}

absl::InlinedVector<Operand, 1> WritesOf(const Instruction& instruction) {
  const std::optional<size_t> field = FindField(instruction.opcode, "wg");
  if (!field) return {};
  return {instruction.*kInstructionFields[*field]};
}

}  // namespace

View ViewWantedBy(std::span<const Instruction> code, Operand operand) {
  constexpr size_t kFarthest = 8;
  for (const Instruction& instruction : code.first(std::min(code.size(), kFarthest))) {
    const std::string_view signature = SignatureOf(instruction.opcode);
    const bool is_test = IsConditionalJump(instruction.opcode);
    for (size_t field = 0; field < signature.size(); ++field) {
      if (instruction.*kInstructionFields[field] != operand) continue;
      const char letter = signature[field];
      if (letter == 'n' && is_test && signature.size() == 2) return View::kBits;  // Of its truth.
      if (letter == 'n' || letter == 'x') return View::kNumber;
      if (letter == 'c' || letter == 'o' || (letter == 'v' && is_test)) return View::kBits;
    }
  }
  return View::kNumber;
}

std::vector<Content> WantedAtHead(std::span<const Instruction> loop,
                                  std::span<const InstructionPlan> plans, OperandSet live_at_head) {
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
    auto reads = ReadsOf(instruction);
    if (!plans.empty() && plans[&instruction - loop.data()].is_indexed_by_counter) {
      reads.push_back({instruction.a, View::kItems});
      if (instruction.opcode == Opcode::kGetItem) reads.erase(reads.begin());
    }
    // A move that is made without a branch reads the old value too.
    if (instruction.opcode == Opcode::kMove && live_at_head.Has(instruction.to)) {
      reads.push_back({instruction.to, View::kNumber});
    }
    for (const Content read : reads) {
      const auto found = std::ranges::find(wanted, read, &Wanted::content);
      if (found != wanted.end()) {
        found->worth += worth;
      } else if (!written.contains(read.operand)) {
        wanted.push_back({read, worth});
      }
    }
    for (const Operand operand : WritesOf(instruction)) written.insert(operand);
  };
  for (const Instruction& instruction : loop) {
    visit(instruction, FindField(instruction.opcode, "t") ? 1 + kWorthOfCarrying : 1);
  }
  for (auto& [content, worth] : wanted) {
    if (written.contains(content.operand)) worth += kWorthOfCarrying;
  }
  std::ranges::stable_sort(wanted, std::greater(), &Wanted::worth);
  std::vector<Content> contents(wanted.size());
  std::ranges::transform(wanted, contents.begin(), &Wanted::content);
  return contents;
}

}  // namespace manyrun::vm::x86
