#include "engine/language/codegen/parallel_moves.h"

#include <optional>

#include "absl/container/flat_hash_map.h"

namespace manyrun::codegen {

std::vector<Move> Sequentialize(std::span<const Move> moves, Operand scratch) {
  if (moves.size() <= 1) return {moves.begin(), moves.end()};
  absl::flat_hash_map<Operand, Operand> pending;  // From each destination to its source.
  absl::flat_hash_map<Operand, int> readers;      // Among the pending moves.
  for (const auto [to, from] : moves) {
    pending.emplace(to, from);
    ++readers[from];
  }
  std::vector<Move> sequence;
  // Writes a register that nothing is waiting to read, and then any that this sets free.
  const auto write_chain = [&](Operand to, std::optional<Operand> saved) {
    while (pending.contains(to) && readers[to] == 0) {
      const Operand from = pending.extract(to).mapped();
      sequence.push_back({to, from == saved ? scratch : from});
      --readers[from];
      to = from;
    }
  };
  for (const Move& move : moves) write_chain(move.to, std::nullopt);
  // Only cycles remain.
  for (const Move& move : moves) {
    if (!pending.contains(move.to)) continue;
    sequence.push_back({scratch, move.to});
    readers[move.to] = 0;
    write_chain(move.to, move.to);
  }
  return sequence;
}

}  // namespace manyrun::codegen
