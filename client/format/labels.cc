#include "client/format/labels.h"

#include "client/format/json.h"
#include "client/text/number_format.h"

namespace manyrun::client {

std::string ParameterText(const ParameterMap& parameters, const std::string& name) {
  const auto entry = parameters.find(name);
  if (entry == parameters.end()) return "";
  const google::protobuf::Value& value = entry->second;
  if (value.has_number_value()) return Exact(value.number_value());
  return value.has_string_value() ? value.string_value() : JsonLine(value);
}

std::string_view StopReasonName(v1::StopReason reason) {
  switch (reason) {
    case v1::STOP_REASON_QUEUE_EMPTY:
      return "queue_empty";
    case v1::STOP_REASON_TIME_LIMIT:
      return "time_limit";
    case v1::STOP_REASON_REQUESTED:
      return "requested";
    case v1::STOP_REASON_EVENT_LIMIT:
      return "event_limit";
    default:
      return "unknown";
  }
}

}  // namespace manyrun::client
