// The options and results of an Engine, which do not depend on its payload type.

#ifndef MANYRUN_ENGINE_KERNEL_ENGINE_TYPES_H_
#define MANYRUN_ENGINE_KERNEL_ENGINE_TYPES_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "absl/status/status.h"
#include "engine/kernel/stop_reason.h"

namespace manyrun {

struct EngineOptions {
  double start_time = 0;
  double time_limit = std::numeric_limits<double>::infinity();
  std::optional<int64_t> event_limit;
};

enum class EngineStatus : uint8_t { kInitialized, kRunning, kFinished };

struct EngineState {
  double now = 0;
  uint64_t executed = 0;  // Over the engine's life.
  size_t pending = 0;
  std::optional<double> next_time;
  EngineStatus status = EngineStatus::kInitialized;
};

// The result of one call of Run or RunUntil.
struct RunOutcome {
  StopReason stop_reason = StopReason::kQueueEmpty;
  uint64_t events_executed = 0;
  size_t events_remaining = 0;
  double start_time = 0;
  double end_time = 0;
  double event_rate = 0;  // Events per second of wall-clock time.
};

namespace kernel_internal {

// These build error statuses. They are not inlined, so that their callers stay small.
absl::Status BadTime(const char* what, double time, double now);
absl::Status BadDelay(double delay);
absl::Status BadEventLimit(int64_t limit);

}  // namespace kernel_internal
}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_ENGINE_TYPES_H_
