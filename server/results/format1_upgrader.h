// Completes the statistics that version 0.1.0 stored (format 1 of the store), as they are read.
//
// Those statistics have no pooled figures, and do not say which metrics lead or are in doubt. The
// upgrader recomputes the result from the stored outcomes and copies over what is missing. It never
// changes a stored figure, and writes nothing to the store.

#ifndef MANYRUN_SERVER_RESULTS_FORMAT1_UPGRADER_H_
#define MANYRUN_SERVER_RESULTS_FORMAT1_UPGRADER_H_

#include <string>

#include "manyrun/v1/results.pb.h"
#include "server/base/call_context.h"
#include "server/base/lru_cache.h"
#include "server/convert/fragment_sink.h"
#include "server/results/outcome_summarizer.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Thread-safe.
class Format1Upgrader {
 public:
  // `summarizer` must outlive it.
  explicit Format1Upgrader(const OutcomeSummarizer& summarizer);

  // Returns a sink that completes each fragment of the entry's stored statistics, and passes it to
  // `sink`. Statistics of a later format pass through unchanged. `entry` and `call` must outlive
  // the returned sink.
  FragmentSink Wrap(const CatalogEntry& entry, v1::ExperimentSpec spec, CallContext& call,
                    FragmentSink sink);

 private:
  // The result has no scenarios if the model cannot be loaded or the outcomes cannot be read.
  v1::Result Recompute(const CatalogEntry& entry, const v1::ExperimentSpec& spec,
                       CallContext& call);

  const OutcomeSummarizer& summarizer_;
  // Recomputing reads every outcome, so recent results are kept. They are serialised, which makes
  // them compact and their size exact.
  LruCache<std::string> recomputed_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_RESULTS_FORMAT1_UPGRADER_H_
