#ifndef MANYRUN_ENGINE_VM_DEADLOCK_DESCRIPTION_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_DESCRIPTION_H_

#include <cstdint>
#include <span>

#include "engine/replication/outcome.h"
#include "engine/vm/deadlock/census.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm::deadlock {

// Says when the knot formed and who in it waits for what. `knot` indexes `waiters`.
Deadlock Describe(const ProgramImage& image, std::span<const Waiter> waiters,
                  std::span<const int32_t> knot);

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_DESCRIPTION_H_
