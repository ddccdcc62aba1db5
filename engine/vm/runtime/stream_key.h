#ifndef MANYRUN_ENGINE_VM_RUNTIME_STREAM_KEY_H_
#define MANYRUN_ENGINE_VM_RUNTIME_STREAM_KEY_H_

#include <cstdint>

#include "engine/bytecode/program.h"
#include "engine/process/value.h"
#include "engine/process/work_counter.h"

namespace manyrun::vm {

// A hash of the value of a `stream=`, for KeyedSiteKey. It depends on nothing but that value, and
// changing how it is computed would change outcomes. Fails the model unless the value is a number,
// a string, an enum member or a tuple of those.
uint64_t StreamKeyOf(const Program& program, WorkCounter& work, Value value);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_STREAM_KEY_H_
