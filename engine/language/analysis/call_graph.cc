#include "engine/language/analysis/call_graph.h"

#include <algorithm>
#include <cstddef>

#include "engine/bytecode/compile_limits.h"
#include "engine/bytecode/components.h"

namespace manyrun::language {
namespace {

// Recursion aside, which is limited at run time.
void LimitDepth(std::span<Definition* const> functions, Reporter& reporter) {
  std::vector<int> depths(functions.size(),
                          1);  // By component: the longest chain of calls from it.
  for (const Definition* function : functions) {
    for (const Definition* callee : function->callees) {
      if (callee->component == function->component) continue;
      depths[function->component] =
          std::max(depths[function->component], depths[callee->component] + 1);
      if (depths[callee->component] != kMaxCallDepth) continue;
      const auto call = std::ranges::find_if(function->calls, [&](const Expr* each) {
        return std::ranges::count(each->targets, callee, &Target::function) > 0;
      });
      reporter.Error(call != function->calls.end() ? (*call)->span : callee->span,
                     Text("calls are nested more than ", kMaxCallDepth, " deep"), "use a loop");
    }
  }
}

}  // namespace

std::vector<Definition*> OrderByCalls(SyntaxTree& tree, Reporter& reporter) {
  std::vector<std::vector<int32_t>> callees(tree.functions.size());
  for (const Definition* function : tree.functions) {
    for (const Definition* callee : function->callees)
      callees[function->index].push_back(callee->index);
  }
  std::vector<Definition*> order;
  int component = 0;
  ForEachStrongComponent(callees, [&](std::span<const int32_t> members, bool is_cycle) {
    for (const int32_t index : members) {
      Definition& function = *order.emplace_back(tree.functions[index]);
      function.component = component;
      function.is_recursive = is_cycle;
    }
    ++component;
  });
  LimitDepth(order, reporter);
  return order;
}

void ForEachComponent(std::span<Definition* const> functions,
                      absl::FunctionRef<void(std::span<Definition* const>)> visit) {
  while (!functions.empty()) {
    size_t size = 1;
    while (size < functions.size() && functions[size]->component == functions[0]->component) ++size;
    visit(functions.first(size));
    functions = functions.subspan(size);
  }
}

std::vector<bool> ReachedFrom(std::span<Definition* const> functions,
                              absl::FunctionRef<bool(const Definition&)> is_root) {
  std::vector<bool> is_reached(functions.size());
  std::vector<const Definition*> pending;
  const auto reach = [&](const Definition* function) {
    if (!is_reached[function->index]) pending.push_back(function);
    is_reached[function->index] = true;
  };
  for (const Definition* function : functions) {
    if (is_root(*function)) reach(function);
  }
  while (!pending.empty()) {
    const Definition* const caller = pending.back();
    pending.pop_back();
    std::ranges::for_each(caller->callees, reach);
  }
  return is_reached;
}

}  // namespace manyrun::language
