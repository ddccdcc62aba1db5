// The JSON that page/recording.js reads. page/data.d.ts describes it.

#ifndef MANYRUN_CLIENT_REPLAY_REPLAY_JSON_H_
#define MANYRUN_CLIENT_REPLAY_REPLAY_JSON_H_

#include <cstdint>
#include <span>
#include <string>

#include "client/replay/change.h"
#include "client/replay/outline.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// The members `from`, `to`, `texts` and `changes`, without braces around them.
std::string RangeMembers(double from, double to, std::span<const Change> changes);

struct WholeReplication {
  const v1::ExperimentSpec& spec;
  uint64_t number = 0;
  const Outline& outline;
  const v1::Clock& clock;
  const v1::TraceEnd& end;
  double end_time = 0;
  bool has_paths = false;  // A file that may be sent to others must not show its maker's folders.
};

std::string OutlineJson(const WholeReplication& replication);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPLAY_REPLAY_JSON_H_
