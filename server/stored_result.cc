#include "server/stored_result.h"

#include <memory>
#include <utility>

#include "proto/status_macros.h"
#include "server/text.h"

namespace manyrun::server {
namespace {

absl::Status DescribeUnrun(const Store& store, const Entry& entry, const v1::ExperimentSpec& spec,
                           const FragmentSink& sink) {
  MANYRUN_LET(header, store.ReadHeader(entry.number));
  v1::Result fragment;
  fragment.set_name(spec.name());
  fragment.set_confidence(spec.has_confidence() ? spec.confidence() : ExperimentSpec().confidence);
  *fragment.mutable_varied_parameters() = header.varied_parameters();
  *fragment.mutable_provenance() = entry.build;
  for (const v1::ScenarioHeader& scenario : header.scenarios()) {
    MANYRUN_RETURN_IF_ERROR(sink(fragment, /*last=*/false));
    fragment.Clear();
    v1::ScenarioResult& figures = *fragment.add_scenarios();
    figures.set_name(scenario.name());
    *figures.mutable_parameters() = scenario.parameters();
    figures.set_replications(0);
    for (const std::string& name : header.metric_lists(scenario.metric_list()).names()) {
      v1::MetricSummary& metric = *figures.add_metrics();
      metric.set_name(name);
      metric.set_n(0);
    }
  }
  return sink(fragment, /*last=*/true);
}

absl::Status DescribeEdition(const Store& store, const Entry& entry, const FragmentSink& sink) {
  std::shared_ptr<v1::Result> previous;
  for (int index = 0;; ++index) {
    MANYRUN_LET(part, store.ReadPart(entry.number, entry.edition, index));
    if (previous) MANYRUN_RETURN_IF_ERROR(sink(*previous, /*last=*/!part));
    if (!part) return absl::OkStatus();
    previous = std::move(part);
  }
}

// The statistics may be older than the state.
void SetState(const Sighting& sighting, v1::Result& head) {
  head.set_state(sighting.state());
  if (head.state() != v1::Result::FAILED) return head.clear_failure();
  const std::string error = sighting.error();
  if (Abridge(head.failure().diagnostic().message(), Entry::kMaxErrorBytes) == error) return;
  head.clear_failure();
  head.mutable_failure()->mutable_diagnostic()->set_message(ValidUtf8(error));
}

}  // namespace

absl::Status DescribeStored(const Store& store, const Sighting& sighting,
                            const FragmentSink& sink) {
  const Entry& entry = sighting.entry;
  MANYRUN_LET(spec, store.ReadSpec(entry.number));
  bool first = true;
  const FragmentSink complete = [&](v1::Result& fragment, bool last) {
    if (std::exchange(first, false)) SetState(sighting, fragment);
    if (last) *fragment.mutable_provenance()->mutable_spec() = std::move(spec);
    return sink(fragment, last);
  };
  if (const std::shared_ptr<LiveExperiment>& live = sighting.view.live) {
    const ExperimentResult snapshot = live->experiment().Snapshot();
    if (entry.edition == 0 || ReplicationsOf(snapshot) >= entry.outcomes) {
      return live->Describe(snapshot, complete);
    }
  }
  return entry.edition == 0 ? DescribeUnrun(store, entry, spec, complete)
                            : DescribeEdition(store, entry, complete);
}

}  // namespace manyrun::server
