#include "engine/language/analysis/small_functions.h"

#include <cstdint>
#include <iterator>

namespace manyrun::language {
namespace {

// In nodes of the syntax tree, with those of inlined calls. They bound how much the code can grow.
constexpr int64_t kLargestInlined = 300;
constexpr int64_t kMostInlined = 300'000;

}  // namespace

std::vector<bool> ChooseSmallFunctions(std::span<Definition* const> functions) {
  std::vector<int64_t> calls(functions.size());
  for (const Definition* function : functions) {
    for (const Definition* callee : function->callees) ++calls[callee->index];
  }
  std::vector<bool> is_small(functions.size());
  std::vector<int64_t> sizes(functions.size());
  int64_t room = kMostInlined;
  for (const Definition* function : functions) {
    int64_t& size = sizes[function->index];
    size = 1 + std::ssize(function->fields);
    VisitAll(function->body, [&](const Stmt&) { ++size; });
    for (const Stmt* stmt : function->body) {
      VisitAllExprs(*stmt, [&](const Expr& expr) {
        int64_t of_callees = 0;
        ForEachCallee(expr, [&](const Definition& callee) {
          of_callees += is_small[callee.index] ? sizes[callee.index] : 1;
        });
        size += std::max<int64_t>(of_callees, 1);
      });
    }
    const int64_t total = size * calls[function->index];
    if (function->is_recursive || size > kLargestInlined || total == 0 || total > room) continue;
    room -= total;
    is_small[function->index] = true;
  }
  return is_small;
}

}  // namespace manyrun::language
