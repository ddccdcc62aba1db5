#ifndef MANYRUN_SERVER_FORMAT1_RESULT_H_
#define MANYRUN_SERVER_FORMAT1_RESULT_H_

#include "server/call.h"
#include "server/host.h"
#include "server/live_experiment.h"
#include "server/store.h"

namespace manyrun::server {

// Statistics that a store of format 1 holds have no pooled figures, and do not say which metrics
// lead or are in doubt. This works out what the stored outcomes can give of those, and adds it to
// each fragment on its way to `sink`. It changes no stored figure, and passes later statistics on
// untouched. `host`, `entry` and `call` must outlive it.
FragmentSink CompletingFormat1(Host& host, const Entry& entry, v1::ExperimentSpec spec, Call& call,
                               FragmentSink sink);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_FORMAT1_RESULT_H_
