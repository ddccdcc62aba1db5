#include "engine/language/codegen/coalescing.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/node_hash_map.h"

namespace manyrun::codegen {
namespace {

// Disjoint intervals, as a map from the last point of each to its first.
using PointSet = absl::btree_map<Point, Point>;

bool Overlap(const PointSet& few, const PointSet& many) {
  return std::ranges::any_of(few, [&](const auto& interval) {
    const auto [last, first] = interval;
    const auto next = many.lower_bound(first);
    return next != many.end() && next->second <= last;
  });
}

// A union-find forest of values, whose roots know where their members are live.
class Groups {
 public:
  Groups(const ir::Graph& graph, LiveRanges& ranges)
      : ranges_(ranges), parents_(graph.nodes.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void JoinUnlessTheyInterfere(ir::ValueId a, ir::ValueId b) {
    a = Root(a);
    b = Root(b);
    if (a == b || !PointsOf(a) || !PointsOf(b)) return;
    if (PointsOf(a)->size() > PointsOf(b)->size()) std::swap(a, b);
    const PointSet& few = *PointsOf(a);
    PointSet& many = *PointsOf(b);
    constexpr size_t kFreeIntervals = 4;
    if (few.size() > kFreeIntervals) {
      if (ranges_.search().is_exhausted()) return;
      ranges_.search().Charge(std::ssize(few));
    }
    if (Overlap(few, many)) return;
    many.insert(few.begin(), few.end());
    points_.erase(a);
    parents_[a] = b;
  }

  std::vector<ir::ValueId> TakeRoots() {
    for (ir::ValueId& parent : parents_) parent = Root(parent);
    return std::move(parents_);
  }

 private:
  ir::ValueId Root(ir::ValueId value) {
    while (parents_[value] != value) value = parents_[value] = parents_[parents_[value]];
    return value;
  }

  // Nothing, if they could not be found.
  std::optional<PointSet>& PointsOf(ir::ValueId root) {
    const auto [entry, is_new] = points_.try_emplace(root);
    if (const auto intervals = is_new ? ranges_.Exact(root) : std::nullopt) {
      PointSet& points = entry->second.emplace();
      for (const auto [first, last] : *intervals) points.emplace(last, first);
    }
    return entry->second;
  }

  LiveRanges& ranges_;
  std::vector<ir::ValueId> parents_;
  absl::node_hash_map<ir::ValueId, std::optional<PointSet>> points_;
};

}  // namespace

std::vector<ir::ValueId> Coalesce(const ir::Graph& graph, LiveRanges& ranges,
                                  absl::FunctionRef<bool(ir::ValueId)> eligible) {
  Groups groups(graph, ranges);
  // Backwards, so that a loop's variables keep their registers all the way round, and any moves
  // fall on the paths that assign them.
  for (const ir::BasicBlock& block : std::views::reverse(graph.blocks)) {
    for (const ir::Edge& edge : block.edges) {
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ir::ValueId argument = edge.arguments[i];
        if (!ir::IsNode(argument) || !eligible(argument)) continue;
        groups.JoinUnlessTheyInterfere(argument, graph.blocks[edge.target].parameters[i]);
      }
    }
  }
  return groups.TakeRoots();
}

}  // namespace manyrun::codegen
