#include "server/results/result_reader.h"

#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/overridden.h"
#include "proto/status_macros.h"
#include "server/base/valid_utf8.h"
#include "server/convert/results_to_proto.h"
#include "server/results/derived_spreads.h"

namespace manyrun::server {
namespace {

// A result that lists the scenarios and metrics, each with no replications.
absl::Status ReadEmptyResult(const ExperimentStore& store, const CatalogEntry& entry,
                             const v1::ExperimentSpec& spec, const FragmentSink& sink) {
  v1::Header header;
  MANYRUN_RETURN_IF_ERROR(store.ReadHeader(entry.number, header));
  v1::Result fragment;
  fragment.set_name(spec.name());
  AddOverriddenNote(spec, fragment);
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

absl::Status ReadEdition(const ExperimentStore& store, const CatalogEntry& entry,
                         const FragmentSink& sink) {
  std::optional<v1::Result> previous;
  for (int index = 0;; ++index) {
    MANYRUN_LET(part, store.ReadPart(entry.number, entry.edition, index));
    if (previous) MANYRUN_RETURN_IF_ERROR(sink(*previous, /*last=*/!part));
    if (!part) return absl::OkStatus();
    previous = std::move(part);
  }
}

// Whether the stored statistics are complete, and are those of all the entry's outcomes.
absl::StatusOr<bool> IsEditionCurrent(const ExperimentStore& store, const CatalogEntry& entry) {
  if (entry.state == v1::Result::DONE || entry.outcomes == 0) return true;
  if (entry.edition == 0) return false;
  bool is_snapshot = false;
  int64_t replications = 0;
  MANYRUN_RETURN_IF_ERROR(ReadEdition(store, entry, [&](v1::Result& fragment, bool /*last*/) {
    is_snapshot |= fragment.state() == v1::Result::RUNNING;
    for (const auto& scenario : fragment.scenarios()) replications += scenario.replications();
    return absl::OkStatus();
  }));
  return !is_snapshot && replications == entry.outcomes;
}

// For an experiment that failed or was cancelled, adds notes on what its figures cover and on where
// to find its last complete result.
void NoteEarlyEnd(const CatalogEntry& entry, v1::Result& head) {
  const bool has_failed = head.state() == v1::Result::FAILED;
  if (entry.revisions > 0 && (has_failed || head.state() == v1::Result::CANCELLED)) {
    AddNote(
        "earlier_revision",
        absl::StrCat("The experiment was done before it was extended. 'manyrun results ", entry.id,
                     " --revision ", entry.revisions, "' gives that result as it was."),
        head);
  }
  if (has_failed && entry.outcomes > 0) {
    AddNote("failed",
            absl::StrCat("The experiment failed, so these figures cover only the replications that "
                         "came before.",
                         head.failure().has_replication()
                             ? " Leaving out those that meet the error may bias them."
                             : ""),
            head);
  }
}

// Overwrites the state in the statistics, which may be out of date.
void SetState(const ExperimentStatus& current, v1::Result& head) {
  head.set_state(current.state());
  if (head.state() != v1::Result::FAILED) return head.clear_failure();
  const std::string error = current.error();
  if (Abridge(head.failure().diagnostic().message(), CatalogEntry::kMaxErrorBytes) == error) return;
  head.clear_failure();
  head.mutable_failure()->mutable_diagnostic()->set_message(ValidUtf8(error));
}

// Wraps `sink` to add or remove spreads in each fragment, and to move `spec` into the last.
FragmentSink WithSpecAndSpreads(const ExperimentStore& store, const CatalogEntry& entry,
                                v1::ExperimentSpec& spec, bool with_spreads, FragmentSink sink) {
  return [&, with_spreads, sink = std::move(sink), is_snapshot = false, scenarios = 0](
             v1::Result& fragment, bool last) mutable {
    is_snapshot |= fragment.state() == v1::Result::RUNNING;
    if (!with_spreads) {
      RemoveSpreads(fragment);
    } else if (!is_snapshot) {
      MANYRUN_RETURN_IF_ERROR(AddDerivedSpreads(store, entry.number, scenarios, fragment));
    }
    scenarios += fragment.scenarios_size();
    if (last) *fragment.mutable_provenance()->mutable_spec() = std::move(spec);
    return sink(fragment, last);
  };
}

}  // namespace

absl::Status ResultReader::Read(const ExperimentStatus& current, bool with_spreads,
                                CallContext& call, const FragmentSink& sink) {
  const CatalogEntry& entry = current.entry;
  MANYRUN_LET(spec, store_.ReadSpec(entry.number, entry.revision));
  bool has_begun = false;
  absl::Status unread;  // Why the statistics leave out some outcomes, if they do.
  const FragmentSink complete =
      WithSpecAndSpreads(store_, entry, spec, with_spreads, [&](v1::Result& fragment, bool last) {
        if (std::exchange(has_begun, true)) return sink(fragment, last);
        if (!unread.ok()) {
          AddNote("unread_outcomes",
                  absl::StrCat("These figures do not cover all of the ", entry.outcomes,
                               " stored replications: ", unread.message(), "."),
                  fragment);
        }
        SetState(current, fragment);
        NoteEarlyEnd(entry, fragment);
        return sink(fragment, last);
      });
  if (const std::shared_ptr<LiveExperiment>& live = current.run.live) {
    const StudyResult snapshot = live->study().Snapshot();
    if (ReplicationsOf(snapshot) >= entry.outcomes) return live->ConvertResult(snapshot, complete);
  }
  MANYRUN_LET(is_current, IsEditionCurrent(store_, entry));
  if (!is_current) {
    absl::Status status =
        summarizer_.Summarize(entry, spec, {.with_spreads = with_spreads}, call, complete);
    if (has_begun || call.abandoned() || absl::IsNotFound(status)) return status;
    unread = std::move(status);
  }
  return entry.edition == 0
             ? ReadEmptyResult(store_, entry, spec, complete)
             : ReadEdition(store_, entry, upgrader_.Wrap(entry, spec, call, complete));
}

}  // namespace manyrun::server
