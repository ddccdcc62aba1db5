// One replication as an animation: the data that page/replay.js plays, and a page that holds both.

#ifndef MANYRUN_CLIENT_REPLAY_REPLAY_H_
#define MANYRUN_CLIENT_REPLAY_REPLAY_H_

#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// The data for the request's range of time, which ends early if it would be too large. The
// request's other filters are ignored. A replication that fails is played up to its failure.
//
// Without `from_time`, the data also has the outline of the whole replication. A page needs that
// only once, and without it the replication need not run past the range.
absl::StatusOr<std::string> ReplayJson(const Client& client, const v1::TraceRequest& request,
                                       const std::stop_token& stop = {});

struct ReplayPage {
  std::string html;  // It loads nothing from elsewhere.
  v1::TraceEnd end;
  std::optional<double> cut_at;  // Where it ends, if the whole range was too large.
};

// `spec` is that of the request, whether it has a spec or an id.
absl::StatusOr<ReplayPage> MakeReplayPage(const Client& client, const v1::TraceRequest& request,
                                          const v1::ExperimentSpec& spec,
                                          const std::stop_token& stop = {});

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPLAY_REPLAY_H_
