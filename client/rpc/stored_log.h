#ifndef MANYRUN_CLIENT_RPC_STORED_LOG_H_
#define MANYRUN_CLIENT_RPC_STORED_LOG_H_

#include <algorithm>
#include <cstdint>

#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// Makes `request` ask for the replications that `result` has, unless it names its own.
inline void SelectStoredReplications(const v1::Result& result, v1::LogRequest& request) {
  if (!result.has_search()) {
    for (const v1::ScenarioResult& each : result.scenarios()) {
      request.add_counts(each.replications());
    }
    return;
  }
  // The spec alone does not say which points a search came to, so one is replayed by name.
  if (request.scenario().empty()) request.set_scenario(result.selection().winner());
  if (request.scenario().empty() && !result.scenarios().empty()) {
    request.set_scenario(result.scenarios(0).name());
  }
  if (request.has_replications()) return;
  uint64_t count = 1;
  for (const v1::ScenarioResult& each : result.scenarios()) {
    if (each.name() == request.scenario()) count = std::max<uint64_t>(count, each.replications());
  }
  request.mutable_replications()->set_last(count - 1);
}

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_STORED_LOG_H_
