// The passes over the IR. Each has a file of its own, and pipeline.cc gives their order.
//
// A pass takes a valid module and leaves a valid one that does the same: the same results, draws,
// events and errors, in the same order. It takes time and room in proportion to the module's size.

#ifndef MANYRUN_ENGINE_LANGUAGE_PASSES_PASSES_H_
#define MANYRUN_ENGINE_LANGUAGE_PASSES_PASSES_H_

#include <cstdint>

#include "engine/language/ir/graph.h"
#include "engine/language/ir/module.h"

namespace manyrun::ir {

// Keeps the methods that the VM may call, with their parameters as they are, and sets
// Function::needs_process. This is no optimisation.
void PrepareMethods(Module& module);

// Sets Body::cycle and Function::is_recursive, and puts the functions of each cycle together in the
// module's order. A recursive process or output gets a wrapper. This is no optimisation.
void FindCycles(Module& module);

// Puts a Watch before each read that the lambda of a blocking call may make of something that can
// change, and completes its LambdaFacts. This is no optimisation: without it, none would wake.
void WatchReads(Module& module);

// Sets LambdaFacts::used_parameters. It comes last, as other passes change the parameters.
void NoteUsedParameters(Module& module);

// Puts the body of each small function in place of this function's calls to it.
void InlineSmallCalls(Module& module, int32_t function);

// Turns the loads and stores of local variables into SSA values and block parameters.
void PromoteVariables(Module& module, Graph& graph);

// Works out arithmetic and branches on constants. Removes each parameter that can only have one
// value, and each check that is sure to pass.
void PropagateConstants(Module& module, Graph& graph);

// Removes the checks of attributes that every constructor assigns before anything could read them.
void RemoveAttributeChecks(Module& module);

// Compares short tuples item by item, so that scalar replacement need not build them.
void ExpandTupleComparisons(Module& module, Graph& graph);

// Holds the fields of a record or tuple in local variables, where escape analysis shows that
// nothing could tell. Returns whether it found any.
bool ReplaceCellsByScalars(Module& module);

// Sends an edge past any block that would only pass it on, or branch on a constant that it gives.
// Joins blocks that always run together.
void ThreadJumps(Module& module, Graph& graph);

// Reuses what has been computed, read or checked already, and folds a branch that has been taken.
void NumberValues(Module& module, Graph& graph);

// Removes the nodes and parameters that have no effect, and whose values nothing needs.
void RemoveDeadCode(Module& module, Graph& graph);

// Stops passing what a function never uses, such as most fields of an object that scalar
// replacement has taken apart. Each argument of a process takes room for as long as it lives.
void RemoveDeadArguments(Module& module);

// Sets Type::is_whole, which spares machine code a check when it uses a number as an index.
void InferWholeNumbers(Module& module, Graph& graph);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_PASSES_PASSES_H_
