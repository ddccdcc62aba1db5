// Finds arguments that can share a register with the block parameter that they are passed to, so
// that no move is needed. This is what makes `total += x` in a loop one instruction.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_COALESCING_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_COALESCING_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/codegen/live_ranges.h"
#include "engine/language/ir/graph.h"

namespace manyrun::codegen {

// By value: the one that stands for its group. No two values of a group are ever live at once. A
// value that is not `eligible` stays alone.
std::vector<ir::ValueId> Coalesce(const ir::Graph& graph, LiveRanges& ranges,
                                  absl::FunctionRef<bool(ir::ValueId)> eligible);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_COALESCING_H_
