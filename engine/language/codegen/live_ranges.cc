#include "engine/language/codegen/live_ranges.h"

#include <algorithm>
#include <span>

namespace manyrun::codegen {

LiveRanges::LiveRanges(const ir::Graph& graph)
    : graph_(graph),
      uses_(graph),
      forest_(graph),
      search_(graph),
      definitions_(graph.nodes.size()) {
  Point point = 0;
  for (const ir::BasicBlock& block : graph.blocks) {
    starts_.push_back(point);
    for (const ir::ValueId parameter : block.parameters) definitions_[parameter] = point;
    for (const ir::ValueId node : block.nodes) definitions_[node] = point += 2;
    point += 2;
  }
  starts_.push_back(point);
}

Interval LiveRanges::Hull(ir::ValueId value) const {
  Interval hull = {definitions_[value], definitions_[value]};
  if (uses_[value].empty()) return hull;
  const ir::Use last_use = uses_[value].back();
  hull.last = ReadPoint(last_use);
  // An iterator is written as well as read, so it cannot hand its registers to the item.
  if (graph_.nodes[value].type.kind == ir::Type::kIterator) ++hull.last;
  // A value that comes from before a loop is needed again in each round.
  for (int32_t loop = forest_.innermost[last_use.block];
       loop != ir::LoopForest::kNoLoop && forest_.loops[loop].header > uses_.DefinedIn(value);
       loop = forest_.loops[loop].outer) {
    hull.last = EndOf(forest_.loops[loop].latch);
  }
  return hull;
}

std::optional<std::vector<Interval>> LiveRanges::Exact(ir::ValueId value) {
  if (!search_.Run(value, uses_)) return std::nullopt;
  std::vector<Interval> intervals;
  std::span<const ir::Use> later_uses = uses_[value];
  const auto add = [&](ir::BlockId block, Point first) {
    Point last = first;
    for (; !later_uses.empty() && later_uses.front().block == block;
         later_uses = later_uses.subspan(1)) {
      last = ReadPoint(later_uses.front());
    }
    const auto is_live_in = [&](const ir::Edge& edge) { return search_.IsLiveIn(edge.target); };
    if (std::ranges::any_of(graph_.blocks[block].edges, is_live_in)) last = EndOf(block);
    if (intervals.empty() || intervals.back().last + 1 < first) intervals.push_back({first});
    intervals.back().last = last;
  };
  add(uses_.DefinedIn(value), definitions_[value]);
  for (const ir::BlockId block : search_.live_in()) add(block, StartOf(block));
  return intervals;
}

}  // namespace manyrun::codegen
