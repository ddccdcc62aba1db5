// Computes an experiment's statistics from its stored outcomes, for when the stored statistics are
// missing or out of date.

#ifndef MANYRUN_SERVER_RESULTS_OUTCOME_SUMMARIZER_H_
#define MANYRUN_SERVER_RESULTS_OUTCOME_SUMMARIZER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "engine/experiment/executor.h"
#include "engine/experiment/run/archive.h"
#include "manyrun/v1/results.pb.h"
#include "server/base/call_context.h"
#include "server/convert/fragment_sink.h"
#include "server/experiments/experiment_registry.h"
#include "server/experiments/planner.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// It runs no replication and writes nothing, so it works on a full disk, on the outcomes of another
// build, and without the experiment's plugin. Thread-safe.
class OutcomeSummarizer {
 public:
  struct Options {
    bool with_spreads = true;
    // If the model cannot be loaded as it was, the default is to give a reduced result, with a note
    // that says so. This makes that an error.
    bool require_model = false;
  };

  // The references must outlive it.
  OutcomeSummarizer(const ExperimentStore& store, const Planner& planner,
                    ExperimentRegistry& registry, Executor& executor)
      : store_(store), planner_(planner), registry_(registry), executor_(executor) {}

  // Gives `sink` the whole result except its spec. Any error but the sink's own comes before the
  // first fragment.
  absl::Status Summarize(const CatalogEntry& entry, const v1::ExperimentSpec& spec, Options options,
                         CallContext& call, const FragmentSink& sink) const;

 private:
  struct Inputs;
  struct Reduction;

  absl::StatusOr<Reduction> ReduceWithModel(const Inputs& inputs) const;
  absl::StatusOr<Reduction> ReduceWithHeaderOnly(const Inputs& inputs) const;
  absl::StatusOr<Reduction> Reduce(const Inputs& inputs, std::shared_ptr<const PlannedSpec> planned,
                                   std::unique_ptr<Archive> archive) const;

  const ExperimentStore& store_;
  const Planner& planner_;
  ExperimentRegistry& registry_;
  Executor& executor_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_RESULTS_OUTCOME_SUMMARIZER_H_
