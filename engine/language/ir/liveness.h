// Exact liveness, for one value or variable at a time.
//
// Finding it for everything in a function takes time in proportion to values times blocks, which a
// large or hostile model could make enormous. So the searches in one graph share a budget that is
// linear in its size. A search that cannot be afforded fails, and the optimisation that asked for
// it is skipped for that value. Ordinary functions use a small part of the budget.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_LIVENESS_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_LIVENESS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/language/ir/control_flow.h"
#include "engine/language/ir/graph.h"

namespace manyrun::ir {

// A place where a value is used: before the node blocks[block].nodes[index], or on one of the
// block's edges if `index` is past its last node.
struct Use {
  BlockId block = 0;
  int32_t index = 0;
};

// Where each value is defined and used. A snapshot.
class UseLists {
 public:
  explicit UseLists(const Graph& graph);

  // In the order of the code.
  std::span<const Use> operator[](ValueId value) const {
    return std::span(uses_).subspan(starts_[value], starts_[value + 1] - starts_[value]);
  }
  BlockId DefinedIn(ValueId value) const { return defining_blocks_[value]; }

 private:
  std::vector<int32_t> starts_;
  std::vector<Use> uses_;
  std::vector<BlockId> defining_blocks_;
};

class LivenessSearch {
 public:
  explicit LivenessSearch(const Graph& graph);

  // Finds the blocks at whose start something is live, given those that write it and those that
  // read it before writing it. Returns false if that cannot be afforded.
  [[nodiscard]] bool Run(std::span<const BlockId> writers, std::span<const BlockId> readers);
  [[nodiscard]] bool Run(ValueId value, const UseLists& uses);

  // Of the latest search.
  std::span<const BlockId> live_in() const { return live_in_; }  // In order.
  bool IsLiveIn(BlockId block) const { return live_in_search_[block] == search_; }

  // For work that follows from a search, and that could grow in the same way.
  void Charge(int64_t steps) { budget_ -= steps; }
  bool is_exhausted() const { return budget_ < 0; }

  const Predecessors& predecessors() const { return predecessors_; }

 private:
  void SortLiveIn();

  const Predecessors predecessors_;
  int64_t budget_;
  int32_t search_ = 0;
  // By block, the latest search that found it so. This saves clearing them for each search.
  std::vector<int32_t> live_in_search_;
  std::vector<int32_t> writer_search_;
  std::vector<BlockId> live_in_;
};

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_LIVENESS_H_
