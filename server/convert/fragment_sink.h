// The callback through which results are passed around the server.

#ifndef MANYRUN_SERVER_CONVERT_FRAGMENT_SINK_H_
#define MANYRUN_SERVER_CONVERT_FRAGMENT_SINK_H_

#include <functional>

#include "absl/status/status.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::server {

// Receives a result one fragment at a time, so that a huge result is never in memory all at once.
// The result is the Protobuf merge of the fragments. The first fragment has the fields that are not
// per scenario. The sink may modify or consume a fragment. An
// error stops the sender.
using FragmentSink = std::function<absl::Status(v1::Result& fragment, bool last)>;

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_FRAGMENT_SINK_H_
