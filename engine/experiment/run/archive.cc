#include "engine/experiment/run/archive.h"

#include <algorithm>

#include "engine/experiment/plan/message_text.h"

namespace manyrun {

int Archive::RowsOf(const Batch& batch) const {
  return std::clamp<int64_t>(size(batch.scenario()) - batch.first_replication(), 0, batch.rows());
}

absl::Status Archive::Fill(Batch& batch) const {
  int64_t next = batch.first_replication();
  const int64_t end = next + RowsOf(batch);
  const auto blocks = Read(batch.scenario(), next, end);
  if (!blocks.ok()) return blocks.status();
  for (const OutcomeBlock& block : *blocks) {
    if (block.first_replication != next || next + std::ssize(block) > end || !batch.Fits(block)) {
      break;
    }
    batch.Store(block, next - batch.first_replication(),
                next - batch.first_replication() + block.size());
    next += block.size();
  }
  if (next == end) return absl::OkStatus();
  return absl::DataLossError(
      fmt::format("the stored outcome of replication {} is missing or damaged", next));
}

}  // namespace manyrun
