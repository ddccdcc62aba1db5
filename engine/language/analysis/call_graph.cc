#include "engine/language/analysis/call_graph.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <string>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {
namespace {

struct Visit {
  Definition* function = nullptr;
  size_t next_call = 0;
  int depth = 1;  // The longest chain of calls from this function that has been found so far.
};

void ReportCycle(std::span<const Visit> path, const Expr& call, Reporter& reporter) {
  if (reporter.full()) return;
  const Definition* callee = call.definition;
  const std::string route =
      path.back().function == callee ? "" : Text(", by way of ", Quote(path.back().function->name));
  reporter.Error(
      call.span,
      Text(Quote(callee->name), " calls itself", route, ", and models have no recursion"),
      Text("use a loop, or start it afresh with `spawn(", callee->name, ", ...)`"));
}

}  // namespace

std::vector<Definition*> OrderByCalls(SyntaxTree& tree, Reporter& reporter) {
  constexpr int kUnseen = 0;
  constexpr int kOnPath = -1;
  std::vector<int> depths(tree.functions.size(), kUnseen);
  std::vector<Definition*> order;
  std::vector<Visit> path;
  const auto enter = [&](Definition& function) {
    depths[function.index] = kOnPath;
    path.push_back({&function});
  };
  for (Definition& root : tree.functions) {
    if (depths[root.index] == kUnseen) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_call == visit.function->calls.size()) {
        depths[visit.function->index] = visit.depth;
        order.push_back(visit.function);
        path.pop_back();
        continue;
      }
      const Expr& call = *visit.function->calls[visit.next_call];
      Definition* callee = CalledFunction(call);
      const int depth = callee == nullptr ? kUnseen : depths[callee->index];
      if (callee != nullptr && depth == kUnseen) {
        enter(*callee);
        continue;
      }
      if (depth == kOnPath) ReportCycle(path, call, reporter);
      if (depth == kMaxCallDepth)
        reporter.Error(call.span, Text("calls are nested more than ", kMaxCallDepth, " deep"),
                       "use a loop");
      visit.depth = std::max(visit.depth, depth + 1);
      ++visit.next_call;
    }
  }
  return order;
}

std::vector<bool> ReachedFrom(std::span<Definition* const> functions,
                              absl::FunctionRef<bool(const Definition&)> is_root) {
  std::vector<bool> is_reached(functions.size());
  for (const Definition* function : std::views::reverse(functions)) {
    if (!is_reached[function->index] && !is_root(*function)) continue;
    is_reached[function->index] = true;
    for (const Expr* call : function->calls) {
      if (const Definition* callee = CalledFunction(*call)) is_reached[callee->index] = true;
    }
  }
  return is_reached;
}

}  // namespace manyrun::language
