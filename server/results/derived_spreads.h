// Derives spreads (quantiles and histograms) from stored outcomes. An experiment with few
// replications per scenario stores none, because they would take about as much space as its
// outcomes: see ExperimentStore::kFewReplications.

#ifndef MANYRUN_SERVER_RESULTS_DERIVED_SPREADS_H_
#define MANYRUN_SERVER_RESULTS_DERIVED_SPREADS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "manyrun/v1/results.pb.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Adds the missing spreads to a fragment of the final result of the experiment `number`. `first` is
// the index of the fragment's first scenario.
absl::Status AddDerivedSpreads(const ExperimentStore& store, int64_t number, int first,
                               v1::Result& fragment);

void RemoveSpreads(v1::Result& result);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_RESULTS_DERIVED_SPREADS_H_
