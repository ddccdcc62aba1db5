// The cycles are the strongly connected components of the call graph, found by Tarjan's algorithm.
// It keeps its own stack, since a chain of calls may be long.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/diagnostics/internal_error.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

class CycleFinder {
 public:
  explicit CycleFinder(Module& module)
      : module_(module), vertices_(module.program().functions.size()) {
    for (size_t rank = 0; const int32_t function : module.functions()) {
      Vertex& vertex = vertices_[function];
      vertex.rank = rank++;
      ForEachNode(module.graph(function), [&](const Node& node) {
        if (!node.has_opcode() || !OpensFrame(node.opcode)) return;
        for (const int32_t callee : node.callees()) vertex.callees.push_back(callee);
      });
    }
  }

  void Run() {
    for (const int32_t function : module_.functions()) {
      if (vertices_[function].state == Vertex::kNew) Search(function);
    }
    module_.SetOrder(std::move(order_));
  }

 private:
  struct Vertex {
    enum State { kNew, kOpen, kPlaced };

    State state = kNew;
    std::vector<int32_t> callees;
    size_t rank = 0;      // In the order that lowering gave.
    size_t followed = 0;  // How many of the callees.
    size_t position = 0;  // In open_.
    size_t low_link = 0;  // The lowest position that it is known to reach.
  };

  void Search(int32_t root) {
    std::vector<int32_t> path;
    const auto open = [&](int32_t function) {
      Vertex& vertex = vertices_[function];
      vertex.state = Vertex::kOpen;
      vertex.position = vertex.low_link = open_.size();
      open_.push_back(function);
      path.push_back(function);
    };
    for (open(root); !path.empty();) {
      Vertex& vertex = vertices_[path.back()];
      if (vertex.followed == vertex.callees.size()) {
        path.pop_back();
        if (vertex.low_link == vertex.position) PlaceComponent(vertex.position);
        continue;
      }
      const Vertex& callee = vertices_[vertex.callees[vertex.followed]];
      if (callee.state == Vertex::kNew) {
        open(vertex.callees[vertex.followed]);
        continue;
      }
      if (callee.state == Vertex::kOpen) {
        vertex.low_link = std::min(vertex.low_link, callee.low_link);
      }
      ++vertex.followed;
    }
  }

  // The component is all of open_ from `start` on.
  void PlaceComponent(size_t start) {
    const std::span<int32_t> members = std::span(open_).subspan(start);
    const int32_t first = members[0];
    const bool is_cycle =
        members.size() > 1 || std::ranges::count(vertices_[first].callees, first) > 0;
    if (is_cycle) KeepOneLargeOnEachRound(members);
    // A small function has its own calls inlined before it is inlined itself.
    std::ranges::sort(members, {}, [&](int32_t function) {
      return std::pair(!module_.body(function).is_small, vertices_[function].rank);
    });
    for (const int32_t function : members) {
      vertices_[function].state = Vertex::kPlaced;
      order_.push_back(function);
      if (!is_cycle) continue;
      Function& facts = module_.program().functions[function];
      if (module_.body(function).is_callback) {
        throw InternalError("a callback lies on a cycle of calls", facts.span);
      }
      module_.body(function).cycle = first;
      facts.is_recursive = true;
    }
    open_.resize(start);
  }

  // A call to a small function counts no work and no depth. Each way round a cycle has a call to a
  // function that was not lowered before its caller, so those cannot be small.
  void KeepOneLargeOnEachRound(std::span<const int32_t> members) {
    for (const int32_t caller : members) {
      for (const int32_t callee : vertices_[caller].callees) {
        const Vertex& vertex = vertices_[callee];
        if (vertex.state == Vertex::kOpen && vertex.rank >= vertices_[caller].rank) {
          module_.body(callee).is_small = false;
        }
      }
    }
  }

  Module& module_;
  std::vector<Vertex> vertices_;  // By function.
  std::vector<int32_t> open_;     // Those that have been reached, but are in no component yet.
  std::vector<int32_t> order_;
};

// Moves the function's body to a new function, which it returns, and leaves only a call to that.
int32_t WrapInCall(Module& module, int32_t function) {
  Function facts = module.program().functions[function];
  const SourceSpan span = facts.span;
  facts.is_process = false;
  const int32_t inner = module.AddFunction(std::move(facts));
  module.program().functions[function].is_recursive = false;
  module.program().functions[function].is_wrapper = true;
  module.body(inner) = std::exchange(module.body(function), {.is_required = true});

  Graph& graph = module.graph(function);
  const BlockId block = graph.AddBlock();
  Node call = {.opcode = Opcode::kCall, .type = kAny, .immediates = {inner}, .span = span};
  for (const ValueId parameter : module.graph(inner).blocks[0].parameters) {
    call.operands.push_back(graph.AddParameter(block, module.graph(inner).nodes[parameter].type));
  }
  const ValueId result = graph.Append(block, std::move(call));
  graph.Append(block, {.op = Op::kReturn, .operands = {result}, .span = span});
  return inner;
}

// A recursive function needs the register below its frame, which a process's own function lacks.
void WrapRecursiveProcesses(Module& module) {
  const Program& program = module.program();
  std::vector<bool> is_output(program.functions.size());
  for (const int32_t function : program.outputs) is_output[function] = true;
  std::vector<int32_t> called_as(program.functions.size());
  std::vector<int32_t> order = module.functions();
  std::vector<int32_t> wrappers;
  for (int32_t& function : order) {
    called_as[function] = function;
    const bool is_started = program.functions[function].is_process || is_output[function];
    if (!is_started || !module.body(function).cycle) continue;
    wrappers.push_back(function);
    function = called_as[wrappers.back()] = WrapInCall(module, function);
  }
  if (wrappers.empty()) return;
  for (const int32_t function : order) {
    ForEachNode(module.graph(function), [&](Node& node) {
      if (node.Is(Opcode::kCall)) node.immediates[0] = called_as[node.immediates[0]];
    });
  }
  order.insert(order.end(), wrappers.begin(), wrappers.end());
  module.SetOrder(std::move(order));
}

}  // namespace

void FindCycles(Module& module) {
  CycleFinder(module).Run();
  WrapRecursiveProcesses(module);
}

}  // namespace manyrun::ir
