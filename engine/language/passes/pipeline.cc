#include "engine/language/passes/pipeline.h"

#include <cstdint>

#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// Each round of scalar replacement takes apart one more level of records and tuples within others.
constexpr int kScalarReplacementRounds = 4;

}  // namespace

void RunPasses(Module& module, PassSet passes,
               absl::FunctionRef<void(std::string_view name)> after_each) {
  const auto run = [&](Pass pass, absl::FunctionRef<void()> transform) {
    if (!passes.Has(pass)) return;
    transform();
    after_each(kPassNames[static_cast<int>(pass)]);
  };
  const auto run_on_each_graph = [&](Pass pass, void (*transform)(Module&, Graph&)) {
    run(pass, [&] {
      for (const int32_t function : module.functions()) transform(module, module.graph(function));
    });
  };

  // These come first, because what a method may do, the depth of a recursion, and which reads are
  // watched, must not depend on the optimisations.
  PrepareMethods(module);
  FindCycles(module);
  after_each("cycles");
  WatchReads(module);
  after_each("watches");

  run(Pass::kInlining, [&] {
    for (const int32_t function : module.functions()) InlineSmallCalls(module, function);
    module.RemoveUnusedFunctions();
  });
  run_on_each_graph(Pass::kVariablePromotion, PromoteVariables);
  run_on_each_graph(Pass::kConstants, PropagateConstants);
  run(Pass::kAttributeChecks, [&] { RemoveAttributeChecks(module); });
  run_on_each_graph(Pass::kTupleComparisons, ExpandTupleComparisons);
  for (int round = 0; round < kScalarReplacementRounds; ++round) {
    bool has_replaced = false;
    run(Pass::kScalarReplacement, [&] { has_replaced = ReplaceCellsByScalars(module); });
    if (!has_replaced) break;
    run_on_each_graph(Pass::kVariablePromotion, PromoteVariables);
    run_on_each_graph(Pass::kConstants, PropagateConstants);
  }
  run_on_each_graph(Pass::kJumpThreading, ThreadJumps);
  run_on_each_graph(Pass::kConstants, PropagateConstants);
  run_on_each_graph(Pass::kValueNumbering, NumberValues);
  run_on_each_graph(Pass::kJumpThreading, ThreadJumps);
  run_on_each_graph(Pass::kDeadCode, RemoveDeadCode);
  run(Pass::kDeadArguments, [&] { RemoveDeadArguments(module); });
  run_on_each_graph(Pass::kDeadCode, RemoveDeadCode);
  run_on_each_graph(Pass::kWholeNumbers, InferWholeNumbers);
  NoteUsedParameters(module);
}

}  // namespace manyrun::ir
