// Produces the result of a stored experiment, in whatever state the experiment is.

#ifndef MANYRUN_SERVER_RESULTS_RESULT_READER_H_
#define MANYRUN_SERVER_RESULTS_RESULT_READER_H_

#include "absl/status/status.h"
#include "server/base/call_context.h"
#include "server/convert/fragment_sink.h"
#include "server/jobs/experiment_status.h"
#include "server/results/format1_upgrader.h"
#include "server/results/outcome_summarizer.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Thread-safe.
class ResultReader {
 public:
  // The references must outlive it.
  ResultReader(const ExperimentStore& store, const OutcomeSummarizer& summarizer)
      : store_(store), summarizer_(summarizer), upgrader_(summarizer) {}

  // Gives `sink` the latest result, with its spec and its current state. The statistics come from
  // the first of these that covers every stored outcome:
  //
  //   1. a snapshot of the running experiment;
  //   2. the stored statistics;
  //   3. statistics recomputed from the stored outcomes.
  //
  // If none does, it gives the stored statistics with a note that they are incomplete.
  absl::Status Read(const ExperimentStatus& current, bool with_spreads, CallContext& call,
                    const FragmentSink& sink);

 private:
  const ExperimentStore& store_;
  const OutcomeSummarizer& summarizer_;
  Format1Upgrader upgrader_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_RESULTS_RESULT_READER_H_
