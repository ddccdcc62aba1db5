#include "engine/language/codegen/register_allocation.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "absl/container/btree_set.h"
#include "engine/language/codegen/coalescing.h"
#include "engine/language/codegen/global_operands.h"
#include "engine/language/codegen/live_ranges.h"

namespace manyrun::codegen {
namespace {

constexpr Point kForEver = std::numeric_limits<Point>::max();
constexpr Operand kNoRegister = std::numeric_limits<Operand>::max();

// The registers that are in use at the point which the scan has reached.
class RegisterFile {
 public:
  // Takes `width` consecutive registers, until the point `last` has passed.
  Operand Take(int width, Point last) {
    Operand first = top_;
    if (width == 1 && !gaps_.empty()) {
      first = gaps_.extract(gaps_.begin()).value();
    } else {
      top_ += width;
      most_ = std::max(most_, top_);
    }
    in_use_.emplace(last, first, width);
    return first;
  }

  // Frees those that are not needed after the point.
  void Pass(Point point) {
    for (; !in_use_.empty() && std::get<0>(in_use_.top()) <= point; in_use_.pop()) {
      const auto [last, first, width] = in_use_.top();
      for (int i = 0; i < width; ++i) gaps_.insert(first + i);
    }
    while (gaps_.erase(top_ - 1) != 0) --top_;
  }

  Operand top() const { return top_; }
  int32_t most() const { return most_; }

 private:
  using Lease = std::tuple<Point, Operand, int>;

  std::priority_queue<Lease, std::vector<Lease>, std::greater<>> in_use_;
  absl::btree_set<Operand> gaps_;  // The free ones below the top.
  Operand top_ = 0;
  int32_t most_ = 0;
};

class LinearScan {
 public:
  LinearScan(const ir::Module& module, const ir::Graph& graph)
      : graph_(graph),
        ranges_(graph),
        is_folded_(FindFoldableLoads(module, graph, ranges_)),
        groups_(graph.nodes.size()),
        last_points_(graph.nodes.size()),
        allocation_{.of_value = std::vector<Operand>(graph.nodes.size(), kNoRegister),
                    .of_variable = std::vector<Operand>(graph.variables.size(), kNoRegister),
                    .first_free = std::vector<Operand>(graph.nodes.size())} {
    std::iota(groups_.begin(), groups_.end(), 0);
  }

  Allocation Run(bool keeps_parameters, bool coalesces) && {
    if (keeps_parameters) {
      for (const ir::ValueId id : graph_.blocks[0].parameters) last_points_[id] = kForEver;
    }
    if (coalesces && graph_.block_count() > 1) {
      groups_ = Coalesce(graph_, ranges_, [&](ir::ValueId value) {
        return !is_folded_[value] && last_points_[value] != kForEver;
      });
    }
    FindLastPoints();
    for (ir::BlockId block = 0; block < graph_.block_count(); ++block) Scan(block);
    allocation_.register_count = registers_.most();
    return std::move(allocation_);
  }

 private:
  void FindLastPoints() {
    for (const ir::BasicBlock& block : graph_.blocks) {
      for (const std::vector<ir::ValueId>* ids : {&block.parameters, &block.nodes}) {
        for (const ir::ValueId id : *ids) {
          Point& last = last_points_[groups_[id]];
          last = std::max(last, ranges_.Hull(id).last);
        }
      }
    }
  }

  void Scan(ir::BlockId block) {
    registers_.Pass(ranges_.StartOf(block) - 1);
    for (const ir::ValueId parameter : graph_.blocks[block].parameters) Define(parameter, 1);
    if (block == 0) PlaceVariables();
    int32_t index = 0;
    for (const ir::ValueId id : graph_.blocks[block].nodes) {
      const ir::Node& node = graph_.nodes[id];
      registers_.Pass(ranges_.ReadPoint({block, index++}));
      allocation_.first_free[id] = registers_.top();
      if (is_folded_[id]) {
        allocation_.of_value[id] = node.immediates[0];
      } else if (node.type.kind != ir::Type::kVoid) {
        Define(id, node.has_opcode() ? ResultWidth(node.opcode) : 1);
      }
    }
  }

  // Those that have not been promoted to values each keep a register throughout.
  void PlaceVariables() {
    ir::ForEachNode(graph_, [&](const ir::Node& node) {
      if (node.op != ir::Op::kLoad && node.op != ir::Op::kStore) return;
      Operand& home = allocation_.of_variable[node.immediates[0]];
      if (home == kNoRegister) home = registers_.Take(1, kForEver);
    });
  }

  void Define(ir::ValueId value, int width) {
    Operand& shared = allocation_.of_value[groups_[value]];
    if (shared == kNoRegister) shared = registers_.Take(width, last_points_[groups_[value]]);
    allocation_.of_value[value] = shared;
  }

  const ir::Graph& graph_;
  LiveRanges ranges_;
  const std::vector<bool> is_folded_;
  std::vector<ir::ValueId> groups_;
  std::vector<Point> last_points_;  // By group.
  RegisterFile registers_;
  Allocation allocation_;
};

}  // namespace

Allocation AllocateRegisters(const ir::Module& module, const ir::Graph& graph,
                             bool keeps_parameters, bool coalesces) {
  return LinearScan(module, graph).Run(keeps_parameters, coalesces);
}

}  // namespace manyrun::codegen
