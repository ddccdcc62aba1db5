// The calls that wait for whichever of several things comes first: `seize_any` and `join_any`.
// Each returns true if it is served at once. Otherwise the process is blocked.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_WAIT_ANY_H_
#define MANYRUN_ENGINE_VM_EXECUTE_WAIT_ANY_H_

#include <span>

#include "engine/objects/resource.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {

// `after` has the time to wait before joining the queue of each resource, and may be null.
bool SeizeAny(Runtime& vm, Process& process, const Cell& resources, const Cell* after,
              const Resource::Request& request);

// `result`, which may be null, gets the handle of the process that ended.
bool JoinAny(Runtime& vm, Process& process, std::span<const Value> handles, double timeout,
             Value* result);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_WAIT_ANY_H_
