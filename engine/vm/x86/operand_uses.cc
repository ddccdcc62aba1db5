#include "engine/vm/x86/operand_uses.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"

namespace manyrun::vm::x86 {
namespace {

absl::InlinedVector<Content, 3> ReadsOf(const Instruction& instruction) {
  using enum View;
  const Operand a = instruction.a;
  if (instruction.opcode == Opcode::kForRange) return {{a, kBits}};
  if (instruction.opcode == Opcode::kForList) return {{a, kPointer}, {a + 1, kBits}};
  if (instruction.opcode == Opcode::kMove) return {{a, kNumber}};
  absl::InlinedVector<Content, 3> reads;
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
