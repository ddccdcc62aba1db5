// An instruction can take a global as its operand. So a load of a global needs no instruction and
// no register, if the global cannot change before the last use of what was loaded.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_GLOBAL_OPERANDS_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_GLOBAL_OPERANDS_H_

#include <vector>

#include "engine/language/codegen/live_ranges.h"
#include "engine/language/ir/module.h"

namespace manyrun::codegen {

// By value: whether it is such a load.
std::vector<bool> FindFoldableLoads(const ir::Module& module, const ir::Graph& graph,
                                    const LiveRanges& ranges);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_GLOBAL_OPERANDS_H_
