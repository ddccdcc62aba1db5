#ifndef MANYRUN_SERVER_STORED_SUMMARY_H_
#define MANYRUN_SERVER_STORED_SUMMARY_H_

#include "absl/status/status.h"
#include "server/call.h"
#include "server/host.h"
#include "server/live_experiment.h"
#include "server/store.h"

namespace manyrun::server {

// Works out the statistics of the entry's stored outcomes, and gives all but the spec. It runs no
// replication and writes nothing, so it works on a full disk, for the outcomes of another build,
// and without the experiment's plugin. Its own errors come before the first fragment.
absl::Status SummarizeOutcomes(Host& host, const Entry& entry, const v1::ExperimentSpec& spec,
                               bool with_spreads, Call& call, const FragmentSink& sink);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORED_SUMMARY_H_
