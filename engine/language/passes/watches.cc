// A condition is evaluated again only when something that it read has changed, and each such
// evaluation is an event of the replication. So the reads that are watched are part of what a model
// does. The rule is that a value is watched where an instruction uses it. A global that is handed
// to a small function is watched only if that function comes to use it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/lambda_facts.h"
#include "engine/language/passes/lambda_analysis.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// The watched lambdas and all that they may call, in the module's order.
std::vector<int32_t> FindWatchedFunctions(const Module& module) {
  const std::vector<bool> is_watched = module.FindReachable(
      &Body::is_watched, [](const Node& node) { return node.Is(Opcode::kCall); });
  std::vector<int32_t> watched = module.functions();
  std::erase_if(watched, [&](int32_t function) { return !is_watched[function]; });
  return watched;
}

bool MayCallMethods(const Graph& graph) {
  bool may_call = false;
  ForEachNode(graph, [&](const Node& node) {
    may_call |= node.has_opcode() && Has(node.opcode, trait::kCallsMethods);
  });
  return may_call;
}

// The effects of a lambda's syntax leave out those of the methods that the VM calls for it.
bool MethodsReadStatistics(const Module& module) {
  absl::flat_hash_set<const Body*> methods;
  for (const int32_t method : MethodsOf(module.program())) methods.insert(&module.body(method));
  const std::vector<bool> is_reached = module.FindReachable(
      [&](const Body& body) { return methods.contains(&body); }, &Node::has_opcode);
  bool reads = false;
  for (const int32_t function : module.functions()) {
    if (!is_reached[function]) continue;
    ForEachNode(module.graph(function), [&](const Node& node) {
      reads |= node.Is(Opcode::kCounterValue) || node.Is(Opcode::kTallyCount) ||
               node.Is(Opcode::kTallyMean);
    });
  }
  return reads;
}

void AddWatches(Module& module, Graph& graph, BlockId block) {
  for (const ValueId id : std::exchange(graph.blocks[block].nodes, {})) {
    const Node node = graph.nodes[id];
    const auto watch = [&](Opcode opcode, Values operands, int32_t immediate) {
      graph.Append(block, {.opcode = opcode,
                           .operands = std::move(operands),
                           .immediates = {immediate},
                           .span = node.span,
                           .inlined_call = node.inlined_call});
    };
    const auto watch_globals = [&](const Values& values) {
      for (const ValueId value : values) {
        if (!IsNode(value) || graph.nodes[value].op != Op::kLoadGlobal) continue;
        watch(Opcode::kWatchGlobal, {}, graph.nodes[value].immediates[0]);
      }
    };
    // The arguments of a print are evaluated only for a trace, which must not change the run.
    if (!node.Is(Opcode::kRunPrint)) watch_globals(node.operands);
    if (node.is_terminator()) {
      for (const Edge& edge : graph.blocks[block].edges) watch_globals(edge.arguments);
    }
    const Reads reads = node.has_opcode() ? FactsOf(node.opcode).reads : Reads::kNothing;
    // A Watch takes two operands. Only the contents of any others can matter.
    for (size_t i = 0; reads != Reads::kNothing && i < node.operands.size(); i += 2) {
      ValueId second = i + 1 < node.operands.size() ? node.operands[i + 1] : module.none();
      if (reads == Reads::kField) second = module.Number(node.immediates[0]);
      watch(Opcode::kWatch, {node.operands[i], second}, static_cast<int32_t>(node.opcode));
      if (reads != Reads::kContents || node.Is(Opcode::kSort)) break;
    }
    graph.blocks[block].nodes.push_back(id);
  }
}

void AddWatches(Module& module, Graph& graph) {
  for (BlockId block = 0; block < graph.block_count(); ++block) AddWatches(module, graph, block);
}

uint64_t FindUsedParameters(const Graph& graph) {
  std::vector<bool> is_used(graph.nodes.size());
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    ForEachUse(graph, block, [&](ValueId value) {
      if (IsNode(value)) is_used[value] = true;
    });
  }
  uint64_t used = 0;
  for (int index = 0; const ValueId parameter : graph.blocks[0].parameters) {
    if (is_used[parameter]) used |= uint64_t{1} << std::min(index, 63);
    ++index;
  }
  return used;
}

// Adds the function's watches, and completes its facts if it is the lambda of a blocking call. Any
// functions that this adds go into `order`.
void WatchFunction(Module& module, int32_t function, bool is_watched, bool methods_read_statistics,
                   std::vector<int32_t>& order) {
  Graph& graph = module.graph(function);
  std::shared_ptr<LambdaFacts> facts;
  if (const LambdaFacts* const lowered = module.program().functions[function].facts.get()) {
    facts = std::make_shared<LambdaFacts>(*lowered);
    module.program().functions[function].facts = facts;
    facts->reads_unwatched |= methods_read_statistics;
    if (facts->role == LambdaFacts::Role::kFilter) SplitFilter(module, function, *facts);
    for (const int32_t side : {facts->item_side, facts->waiter_side}) {
      if (side != kNoFunction) AddWatches(module, module.graph(order.emplace_back(side)));
    }
  }
  if (is_watched && !module.body(function).is_small) AddWatches(module, graph);
  if (facts != nullptr && facts->role == LambdaFacts::Role::kCondition) {
    facts->condition = NoteInputs(module, graph, facts->reads_unwatched);
  }
}

}  // namespace

// Small functions are inlined first, so that their other callers do not pay for the watches. A
// large function has one copy, whose watches do nothing unless a condition is being evaluated.
void WatchReads(Module& module) {
  std::vector<int32_t> watched = FindWatchedFunctions(module);
  if (std::ranges::any_of(watched, [&](int32_t f) { return MayCallMethods(module.graph(f)); })) {
    for (const int32_t method : MethodsOf(module.program())) module.body(method).is_watched = true;
    watched = FindWatchedFunctions(module);
  }
  std::vector<bool> is_watched(module.program().functions.size());
  for (const int32_t function : watched) {
    InlineSmallCalls(module, function);
    is_watched[function] = true;
  }
  const bool methods_read_statistics = MethodsReadStatistics(module);
  std::vector<int32_t> order;
  for (const int32_t function : module.functions()) {
    WatchFunction(module, function, is_watched[function], methods_read_statistics, order);
    order.push_back(function);
  }
  module.SetOrder(std::move(order));
  if (!watched.empty()) module.RemoveUnusedFunctions();
}

void NoteUsedParameters(Module& module) {
  for (const int32_t function : module.functions()) {
    auto& facts = module.program().functions[function].facts;
    if (facts == nullptr) continue;
    LambdaFacts noted = *facts;
    noted.used_parameters = FindUsedParameters(module.graph(function));
    facts = std::make_shared<LambdaFacts>(std::move(noted));
  }
}

}  // namespace manyrun::ir
