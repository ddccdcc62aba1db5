// Display names for parameter values and stop reasons.

#ifndef MANYRUN_CLIENT_FORMAT_LABELS_H_
#define MANYRUN_CLIENT_FORMAT_LABELS_H_

#include <string>
#include <string_view>

#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

using ParameterMap = google::protobuf::Map<std::string, google::protobuf::Value>;

// "5" or "[1, 2]", or empty if there is no such parameter.
std::string ParameterText(const ParameterMap& parameters, const std::string& name);

// "time_limit"
std::string_view StopReasonName(v1::StopReason reason);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_LABELS_H_
