#ifndef MANYRUN_SERVER_STORED_RESULT_H_
#define MANYRUN_SERVER_STORED_RESULT_H_

#include "absl/status/status.h"
#include "server/call.h"
#include "server/lifecycle.h"
#include "server/live_experiment.h"
#include "server/store.h"

namespace manyrun::server {

// Gives the latest result of a stored experiment, with its spec and in its present state. Its
// statistics cover every stored outcome: they are a snapshot or the stored ones if those do, and
// are otherwise worked out from the outcomes.
absl::Status DescribeStored(Host& host, const Sighting& sighting, bool with_spreads, Call& call,
                            const FragmentSink& sink);

// Gives the result of the sighting's view, but for its last fragment, which waits until the result
// is stored. So none is ever seen whole and then lost.
absl::Status DescribeWhileStoring(const Store& store, const Sighting& sighting, bool with_spreads,
                                  const Call& call, const FragmentSink& sink);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORED_RESULT_H_
