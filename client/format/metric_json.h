#ifndef MANYRUN_CLIENT_FORMAT_METRIC_JSON_H_
#define MANYRUN_CLIENT_FORMAT_METRIC_JSON_H_

#include "client/format/json_text.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// On one line. Metrics are nearly all of a large result, and reflection would take three times as
// long over them.
void AddMetricJson(const v1::MetricSummary& metric, JsonText& text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_METRIC_JSON_H_
