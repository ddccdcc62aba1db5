// The calls that wait on several things: `seize_any`, `seize_all`, `get_any` and `join_any`.
// Each returns true if it is served at once. Otherwise the process is blocked.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_WAIT_ANY_H_
#define MANYRUN_ENGINE_VM_EXECUTE_WAIT_ANY_H_

#include <cstdint>
#include <span>

#include "engine/objects/resource.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {

// `after` has the time to wait before joining the queue of each resource, and may be null.
bool SeizeAny(Runtime& vm, Process& process, Cell& resources, const Cell* after,
              const Resource::Request& request);

// `amounts` may be null, for one unit of each.
bool SeizeAll(Runtime& vm, Process& process, const Cell& resources, const Cell* amounts,
              const Resource::Request& request);

// Ends the `with` of a SeizeAll. See Resource::ReleaseRest.
void ReleaseAll(Runtime& vm, Process& process, const Cell& resources, const Cell* amounts,
                uint64_t first_serial);

bool GetAny(Runtime& vm, Process& process, Cell& stores, double timeout, Value* result);

// `result`, which may be null, gets the handle of the process that ended.
bool JoinAny(Runtime& vm, Process& process, std::span<const Value> handles, double timeout,
             Value* result);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_WAIT_ANY_H_
