// What the protocol needs of a model's clock.

#ifndef MANYRUN_SERVER_CONVERT_CLOCK_H_
#define MANYRUN_SERVER_CONVERT_CLOCK_H_

#include <optional>

#include "absl/status/status.h"
#include "engine/calendar/clock.h"
#include "manyrun/v1/results.pb.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

v1::Clock ClockToProto(const ModelClock& clock);

// Replaces each duration in the spec, such as "8h", with its number in the model's unit.
absl::Status ResolveDurations(const std::optional<ModelClock>& clock, v1::ExperimentSpec& spec);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_CLOCK_H_
