#ifndef MANYRUN_ENGINE_BYTECODE_COMPONENTS_H_
#define MANYRUN_ENGINE_BYTECODE_COMPONENTS_H_

// The strongly connected components of a graph of calls.

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

namespace manyrun {

// Visits each component after all those that it leads to. `successors` is by vertex. A component is
// a cycle unless it is one vertex that does not lead to itself.
void ForEachStrongComponent(
    std::span<const std::vector<int32_t>> successors,
    absl::FunctionRef<void(std::span<const int32_t> members, bool is_cycle)> visit);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_COMPONENTS_H_
