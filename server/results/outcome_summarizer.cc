#include "server/results/outcome_summarizer.h"

#include <chrono>
#include <memory>
#include <utility>

#include "proto/status_macros.h"
#include "server/convert/results_to_proto.h"
#include "server/results/header_plan.h"

namespace manyrun::server {
namespace {

// A header does not say what its metrics measure.
void ClearSources(v1::ScenarioResult& scenario) {
  for (v1::MetricSummary& metric : *scenario.mutable_metrics()) {
    metric.clear_source();
    metric.clear_owner();
  }
}

}  // namespace

struct OutcomeSummarizer::Inputs {
  const CatalogEntry& entry;
  const v1::ExperimentSpec& spec;
  const v1::Header& header;
  bool with_spreads;
  CallContext& call;
};

struct OutcomeSummarizer::Reduction {
  std::shared_ptr<const LiveExperiment> live;
  StudyResult result;
};

absl::StatusOr<OutcomeSummarizer::Reduction> OutcomeSummarizer::ReduceWithModel(
    const Inputs& inputs) const {
  MANYRUN_LET(planned, planner_.Prepare(inputs.spec, inputs.call));
  if (!MatchesHeader(*planned->plan, inputs.header)) {
    return absl::FailedPreconditionError("the model now has other scenarios or metrics");
  }
  MANYRUN_LET(archive, store_.OpenArchive(inputs.entry));
  return Reduce(inputs, std::move(planned), std::move(archive));
}

absl::StatusOr<OutcomeSummarizer::Reduction> OutcomeSummarizer::ReduceWithHeaderOnly(
    const Inputs& inputs) const {
  MANYRUN_LET(planned, PlanFromHeader(inputs.spec, inputs.header, executor_, inputs.call));
  MANYRUN_LET(archive, store_.OpenArchive(inputs.entry));
  return Reduce(inputs, std::move(planned), WithHeaderColumnsOnly(std::move(archive)));
}

absl::StatusOr<OutcomeSummarizer::Reduction> OutcomeSummarizer::Reduce(
    const Inputs& inputs, std::shared_ptr<const PlannedSpec> planned,
    std::unique_ptr<Archive> archive) const {
  MANYRUN_LET(warmup, store_.ReadWarmup(inputs.entry.number));
  const ExperimentRegistry::Owner live = registry_.Start({.id = inputs.entry.id,
                                                          .planned = std::move(planned),
                                                          .delivery = Experiment::kStatisticsOnly,
                                                          .spreads = inputs.with_spreads,
                                                          .archive = std::move(archive),
                                                          .archive_only = true,
                                                          .warmup = std::move(warmup)});
  while (!live->study().Await(std::chrono::milliseconds(100))) {
    MANYRUN_RETURN_IF_ERROR(inputs.call.reason());
  }
  StudyResult result = live->Finish();
  if (result.failure) return absl::DataLossError(result.failure->diagnostic.message);
  return Reduction{live.share(), std::move(result)};
}

absl::Status OutcomeSummarizer::Summarize(const CatalogEntry& entry, const v1::ExperimentSpec& spec,
                                          Options options, CallContext& call,
                                          const FragmentSink& sink) const {
  v1::Header header;
  MANYRUN_RETURN_IF_ERROR(store_.ReadHeader(entry.number, header));
  const Inputs inputs{entry, spec, header, options.with_spreads, call};
  absl::StatusOr<Reduction> summary = ReduceWithModel(inputs);
  const bool has_model = summary.ok();
  MANYRUN_RETURN_IF_ERROR(call.reason());
  if (!has_model && !options.require_model) summary = ReduceWithHeaderOnly(inputs);
  MANYRUN_RETURN_IF_ERROR(summary.status());

  // Report the parameters and the build that actually ran, which may differ from this server's.
  int scenarios = 0;
  return summary->live->ConvertResult(summary->result, [&](v1::Result& fragment, bool last) {
    if (scenarios == 0) {
      *fragment.mutable_varied_parameters() = header.varied_parameters();
      *fragment.mutable_provenance() = entry.build;
      if (!has_model) {
        AddNote("model_unavailable",
                "This server cannot load the model as it was, so the result has only the metrics "
                "of each replication: no series, and no notes on queues or processes.",
                fragment);
      }
    }
    for (v1::ScenarioResult& scenario : *fragment.mutable_scenarios()) {
      *scenario.mutable_parameters() = header.scenarios(scenarios++).parameters();
      if (!has_model) ClearSources(scenario);
    }
    return sink(fragment, last);
  });
}

}  // namespace manyrun::server
