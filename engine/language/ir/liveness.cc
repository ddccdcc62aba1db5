#include "engine/language/ir/liveness.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>

#include "absl/container/inlined_vector.h"

namespace manyrun::ir {
namespace {

constexpr int64_t kLivenessStepsPerNode = 32;
constexpr int64_t kLeastLivenessSteps = 100'000;

// Each search has this much of its own, so short-lived values succeed when the budget is gone.
constexpr int64_t kFreeStepsPerAccess = 8;

template <typename Visit>
void ForEachUseOfNode(const Graph& graph, Visit visit) {
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    int32_t index = 0;
    const auto visit_nodes = [&](const Values& values) {
      for (const ValueId value : values) {
        if (IsNode(value)) visit(value, Use{block, index});
      }
    };
    for (const ValueId id : graph.blocks[block].nodes) {
      visit_nodes(graph.nodes[id].operands);
      ++index;
    }
    for (const Edge& edge : graph.blocks[block].edges) visit_nodes(edge.arguments);
  }
}

}  // namespace

// A counting sort of the uses by their value.
UseLists::UseLists(const Graph& graph)
    : starts_(graph.nodes.size() + 2), defining_blocks_(graph.nodes.size(), -1) {
  ForEachUseOfNode(graph, [&](ValueId value, Use) { ++starts_[value + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  uses_.resize(starts_.back());
  ForEachUseOfNode(graph, [&](ValueId value, Use use) { uses_[starts_[value + 1]++] = use; });
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    for (const ValueId id : graph.blocks[block].parameters) defining_blocks_[id] = block;
    for (const ValueId id : graph.blocks[block].nodes) defining_blocks_[id] = block;
  }
}

LivenessSearch::LivenessSearch(const Graph& graph)
    : predecessors_(graph),
      budget_(std::max(kLeastLivenessSteps, kLivenessStepsPerNode * std::ssize(graph.nodes))),
      live_in_search_(graph.blocks.size()),
      writer_search_(graph.blocks.size()) {}

bool LivenessSearch::Run(std::span<const BlockId> writers, std::span<const BlockId> readers) {
  ++search_;
  live_in_.clear();
  const auto add = [&](BlockId block) {
    if (IsLiveIn(block)) return;
    live_in_search_[block] = search_;
    live_in_.push_back(block);
  };
  for (const BlockId block : writers) writer_search_[block] = search_;
  for (const BlockId block : readers) add(block);

  int64_t free_steps = kFreeStepsPerAccess * (std::ssize(writers) + std::ssize(readers));
  for (size_t i = 0; i < live_in_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const EdgeId edge : predecessors_[live_in_[i]]) {
      if (--free_steps < 0 && --budget_ < 0) return false;
      if (writer_search_[edge.source] != search_) add(edge.source);
    }
  }
  SortLiveIn();
  return true;
}

// Live blocks are usually close together, and a scan over their range is then quicker than a sort.
void LivenessSearch::SortLiveIn() {
  if (live_in_.empty()) return;
  constexpr int64_t kMostScannedPerLiveBlock = 8;
  const auto [first, last] = std::ranges::minmax(live_in_);
  if (last - first > kMostScannedPerLiveBlock * std::ssize(live_in_)) {
    std::ranges::sort(live_in_);
    return;
  }
  auto next = live_in_.begin();
  for (BlockId block = first; block <= last; ++block) {
    if (IsLiveIn(block)) *next++ = block;
  }
}

bool LivenessSearch::Run(ValueId value, const UseLists& uses) {
  const BlockId writer = uses.DefinedIn(value);
  absl::InlinedVector<BlockId, 8> readers;
  for (const Use use : uses[value]) {
    if (use.block != writer) readers.push_back(use.block);
  }
  return Run({&writer, 1}, readers);
}

}  // namespace manyrun::ir
