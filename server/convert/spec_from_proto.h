// Converts a request's spec into the engine's.

#ifndef MANYRUN_SERVER_CONVERT_SPEC_FROM_PROTO_H_
#define MANYRUN_SERVER_CONVERT_SPEC_FROM_PROTO_H_

#include <span>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter.h"
#include "engine/calendar/clock.h"
#include "engine/experiment/plan/spec.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

// Checks only that values have the right shapes; MakePlan checks what they mean. Protobuf's maps
// have no order, so their entries take that of the model's `parameters`.
absl::StatusOr<ExperimentSpec> SpecFromProto(const v1::ExperimentSpec& proto,
                                             std::span<const ParameterInfo> parameters,
                                             const std::optional<ModelClock>& clock = std::nullopt);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_SPEC_FROM_PROTO_H_
