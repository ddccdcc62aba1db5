#include "server/stored_summary.h"

#include <chrono>
#include <memory>
#include <utility>

#include "proto/status_macros.h"
#include "server/header_plan.h"
#include "server/lifecycle.h"
#include "server/results_to_proto.h"

namespace manyrun::server {
namespace {

struct Summary {
  std::shared_ptr<const LiveExperiment> live;
  ExperimentResult result;
};

class Summarizer {
 public:
  Summarizer(Host& host, const Entry& entry, const v1::Header& header, bool with_spreads,
             Call& call)
      : host_(host),
        store_(host.lifecycle->store()),
        entry_(entry),
        header_(header),
        with_spreads_(with_spreads),
        call_(call) {}

  absl::StatusOr<Summary> WithModel(const v1::ExperimentSpec& spec) const {
    MANYRUN_LET(planned, host_.planner.Prepare(spec, call_));
    if (!MatchesHeader(*planned->plan, header_)) {
      return absl::FailedPreconditionError("the model now has other scenarios or metrics");
    }
    MANYRUN_LET(archive, store_.OpenArchive(entry_));
    return Reduce(std::move(planned), std::move(archive));
  }

  absl::StatusOr<Summary> WithHeaderOnly(const v1::ExperimentSpec& spec) const {
    MANYRUN_LET(planned, PlanFromHeader(spec, header_, host_.executor, call_));
    MANYRUN_LET(archive, store_.OpenArchive(entry_));
    return Reduce(std::move(planned), WithHeaderColumnsOnly(std::move(archive)));
  }

 private:
  absl::StatusOr<Summary> Reduce(std::shared_ptr<const PlannedSpec> planned,
                                 std::unique_ptr<Archive> archive) const {
    MANYRUN_LET(warmup, store_.ReadWarmup(entry_.number));
    const LiveExperiment::Owner live(host_, {.id = entry_.id,
                                             .planned = std::move(planned),
                                             .delivery = Experiment::kStatisticsOnly,
                                             .spreads = with_spreads_,
                                             .archive = std::move(archive),
                                             .archive_only = true,
                                             .warmup = std::move(warmup)});
    while (!live->experiment().Await(std::chrono::milliseconds(100))) {
      MANYRUN_RETURN_IF_ERROR(call_.reason());
    }
    ExperimentResult result = live->Finish();
    if (result.failure) return absl::DataLossError(result.failure->diagnostic.message);
    return Summary{live.share(), std::move(result)};
  }

  Host& host_;
  const Store& store_;
  const Entry& entry_;
  const v1::Header& header_;
  const bool with_spreads_;
  Call& call_;
};

// A header does not say what its metrics measure.
void ClearSources(v1::ScenarioResult& scenario) {
  for (v1::MetricSummary& metric : *scenario.mutable_metrics()) {
    metric.clear_source();
    metric.clear_owner();
  }
}

}  // namespace

absl::Status SummarizeOutcomes(Host& host, const Entry& entry, const v1::ExperimentSpec& spec,
                               bool with_spreads, Call& call, const FragmentSink& sink) {
  v1::Header header;
  MANYRUN_RETURN_IF_ERROR(host.lifecycle->store().ReadHeader(entry.number, header));
  const Summarizer summarizer(host, entry, header, with_spreads, call);
  absl::StatusOr<Summary> summary = summarizer.WithModel(spec);
  const bool has_model = summary.ok();
  MANYRUN_RETURN_IF_ERROR(call.reason());
  if (!has_model) summary = summarizer.WithHeaderOnly(spec);
  MANYRUN_RETURN_IF_ERROR(summary.status());

  // The parameters and the build are those that ran, whatever this server would make of the spec.
  int scenarios = 0;
  return summary->live->Describe(summary->result, [&](v1::Result& fragment, bool last) {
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
