// Numbers the points of a function's code, and says over which of them each value is live.
//
// A block has a point where its parameters are written, two for each node (one where it reads and
// then one where it writes), and a last one where its edges read their arguments.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_LIVE_RANGES_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_LIVE_RANGES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/language/ir/control_flow.h"
#include "engine/language/ir/graph.h"
#include "engine/language/ir/liveness.h"

namespace manyrun::codegen {

using Point = int32_t;

// Both ends are included.
struct Interval {
  Point first = 0;
  Point last = 0;
};

class LiveRanges {
 public:
  explicit LiveRanges(const ir::Graph& graph);

  Point StartOf(ir::BlockId block) const { return starts_[block]; }
  Point ReadPoint(ir::Use use) const { return starts_[use.block] + 1 + 2 * use.index; }

  // One interval that covers all the points where the value is live, and any gaps between them.
  Interval Hull(ir::ValueId value) const;

  // Exactly those points, in order; or nothing, if finding them cannot be afforded.
  std::optional<std::vector<Interval>> Exact(ir::ValueId value);

  ir::LivenessSearch& search() { return search_; }

 private:
  Point EndOf(ir::BlockId block) const { return starts_[block + 1] - 1; }

  const ir::Graph& graph_;
  const ir::UseLists uses_;
  const ir::LoopForest forest_;
  ir::LivenessSearch search_;
  std::vector<Point> starts_;       // By block, and one more.
  std::vector<Point> definitions_;  // By value.
};

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_LIVE_RANGES_H_
