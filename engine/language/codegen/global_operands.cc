#include "engine/language/codegen/global_operands.h"

#include <algorithm>
#include <cstdint>

#include "absl/container/flat_hash_map.h"

namespace manyrun::codegen {

std::vector<bool> FindFoldableLoads(const ir::Module& module, const ir::Graph& graph,
                                    const LiveRanges& ranges) {
  std::vector<ir::ValueId> loads;
  absl::flat_hash_map<Operand, std::vector<Point>> assignments;
  std::vector<Point> suspensions;  // Where other functions may run.
  const bool has_methods = module.has_methods();
  for (ir::BlockId block = 0; block < graph.block_count(); ++block) {
    int32_t index = 0;
    for (const ir::ValueId id : graph.blocks[block].nodes) {
      const ir::Node& node = graph.nodes[id];
      const Point point = ranges.ReadPoint({block, index++});
      if (node.op == ir::Op::kLoadGlobal) loads.push_back(id);
      if (node.Is(Opcode::kSetGlobal)) assignments[node.immediates[0]].push_back(point);
      if (!node.has_opcode()) continue;
      if (Suspends(node.opcode) || (has_methods && Has(node.opcode, trait::kCallsMethods))) {
        suspensions.push_back(point);
      }
    }
  }

  std::vector<bool> is_foldable(graph.nodes.size());
  for (const ir::ValueId load : loads) {
    const Interval live = ranges.Hull(load);
    // An instruction reads its operands before it does anything else, so the last use is safe.
    const auto any_within = [&](const std::vector<Point>& points) {
      const auto next = std::ranges::upper_bound(points, live.first);
      return next != points.end() && *next < live.last;
    };
    const Operand global = graph.nodes[load].immediates[0];
    const auto assigned = assignments.find(global);
    is_foldable[load] = (assigned == assignments.end() || !any_within(assigned->second)) &&
                        (!module.IsShared(global) || !any_within(suspensions));
  }
  return is_foldable;
}

}  // namespace manyrun::codegen
