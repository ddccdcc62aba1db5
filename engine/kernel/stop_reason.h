// Why a run ended. It has a header of its own, so that results can name it without the engine.

#ifndef MANYRUN_ENGINE_KERNEL_STOP_REASON_H_
#define MANYRUN_ENGINE_KERNEL_STOP_REASON_H_

#include <cstdint>

namespace manyrun {

enum class StopReason : uint8_t { kQueueEmpty, kTimeLimit, kRequested, kEventLimit };

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_STOP_REASON_H_
