// The reply stream of Run and Watch: a header, then outcomes mixed with progress and snapshots,
// then the result.

#ifndef MANYRUN_SERVER_CALLS_EXPERIMENT_STREAM_H_
#define MANYRUN_SERVER_CALLS_EXPERIMENT_STREAM_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/experiment/summary/result.h"
#include "manyrun/v1/service.pb.h"
#include "server/base/reply_stream.h"
#include "server/convert/fragment_sink.h"
#include "server/experiments/live_experiment.h"

namespace manyrun::server {

// The source of a stream: an experiment that the call owns, or a stored one. Used from one thread.
class Feed {
 public:
  struct Update {
    // Consecutive outcomes. The first may come before the stream's cursor.
    std::vector<OutcomeBlock> blocks;
    int64_t position = 0;                  // The position of the first of those outcomes.
    bool ended = false;                    // No outcome comes after these.
    std::shared_ptr<LiveExperiment> live;  // Null unless it is running.
    // How many streams follow this experiment. They share one CPU budget for snapshots.
    int watchers = 1;
  };

  virtual ~Feed() = default;

  virtual absl::Status FillHeader(v1::Header& header) = 0;
  // Waits until there are outcomes, the experiment ends, or about `timeout` has passed.
  virtual absl::StatusOr<Update> Await(std::chrono::nanoseconds timeout) = 0;
  virtual v1::Progress Progress() = 0;
  // Gives the final result. Call it only after an update with `ended`.
  virtual absl::Status ReadResult(const FragmentSink& sink) = 0;
};

// Streams the header, the outcomes from `cursor` on, progress, snapshots and the result.
absl::Status StreamExperiment(Feed& feed, int64_t cursor, bool in_fragments,
                              ReplyStream<v1::RunResponse>& replies);

// A sink that sends each result as a reply, in the field that `mutable_field` selects.
template <typename Response>
FragmentSink SinkInto(ReplyStream<Response>& replies, v1::Result* (Response::*mutable_field)()) {
  return [&replies, mutable_field](v1::Result& fragment, bool last) {
    Response reply;
    (reply.*mutable_field)()->Swap(&fragment);
    replies.Send(reply, last);
    return replies.reason();
  };
}

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_EXPERIMENT_STREAM_H_
