#include "server/results/format1_upgrader.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/base/server_limits.h"
#include "server/convert/records.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

constexpr size_t kCacheBytes = 16 * kMegabyte;
// Charged for each cached result on top of its size, which bounds the number of small ones.
constexpr size_t kCacheBytesPerResult = kCacheBytes / 64;

// The kinds of note that format 1 lacks, and that its outcomes are enough to give.
constexpr std::array kNotesAddedSinceFormat1 = {
    NoteKind::kUnserved, NoteKind::kNeverSeen, NoteKind::kDoubtfulDifference, NoteKind::kNotPooled};

bool HasProminences(const v1::ScenarioResult& scenario) {
  return std::ranges::any_of(scenario.metrics(), [](const v1::MetricSummary& metric) {
    return metric.prominence() != v1::MetricSummary::PROMINENCE_UNSPECIFIED;
  });
}

void AddMissingNotes(const v1::Result& recomputed, v1::Result& head) {
  if (recomputed.scenarios().empty()) {
    return AddNote(NoteKindName(NoteKind::kNotPooled),
                   "An earlier version stored this result without pooled figures, and this server "
                   "cannot work them out.",
                   head);
  }
  for (const v1::Note& note : recomputed.notes()) {
    if (std::ranges::count(kNotesAddedSinceFormat1, note.kind(), NoteKindName) > 0 &&
        std::ranges::count(head.notes(), note.kind(), &v1::Note::kind) == 0) {
      *head.add_notes() = note;
    }
  }
}

void AddMissingFields(const v1::ScenarioResult& recomputed, v1::ScenarioResult& stored) {
  for (int i = 0; i < recomputed.metrics_size(); ++i) {
    const v1::MetricSummary& later = recomputed.metrics(i);
    if (i >= stored.metrics_size()) {
      *stored.add_metrics() = later;
      continue;
    }
    v1::MetricSummary& metric = *stored.mutable_metrics(i);
    metric.set_prominence(later.prominence());
    metric.set_doubt(later.doubt());
    if (later.has_chance_bound()) metric.set_chance_bound(later.chance_bound());
    if (metric.has_difference()) metric.mutable_difference()->set_doubt(later.difference().doubt());
  }
}

}  // namespace

Format1Upgrader::Format1Upgrader(const OutcomeSummarizer& summarizer)
    : summarizer_(summarizer), recomputed_(kCacheBytes) {}

v1::Result Format1Upgrader::Recompute(const CatalogEntry& entry, const v1::ExperimentSpec& spec,
                                      CallContext& call) {
  // Stored outcomes never change, so these and the spec determine the result.
  const std::string key =
      absl::StrCat(entry.number, "/", entry.outcomes, "/", Digest(CanonicalBytes(spec)));
  std::shared_ptr<const std::string> bytes = recomputed_.Find(key);
  if (bytes == nullptr) {
    std::string fragments;  // Parsing their concatenation merges them.
    const auto append = [&](const v1::Result& fragment, bool /*last*/) {
      std::ignore = fragment.AppendToString(&fragments);
      return absl::OkStatus();
    };
    const OutcomeSummarizer::Options options{.with_spreads = false, .require_model = true};
    // A failure is not cached, as its cause may be a passing shortage of memory.
    if (!summarizer_.Summarize(entry, spec, options, call, append).ok()) return {};
    fragments.shrink_to_fit();
    bytes = std::make_shared<const std::string>(std::move(fragments));
    recomputed_.Add(key, bytes, bytes->size() + kCacheBytesPerResult);
  }
  v1::Result result;
  if (!result.ParseFromString(*bytes)) result.Clear();
  return result;
}

FragmentSink Format1Upgrader::Wrap(const CatalogEntry& entry, v1::ExperimentSpec spec,
                                   CallContext& call, FragmentSink sink) {
  if (entry.format != 1) return sink;
  return [this, &entry, spec = std::move(spec), &call, sink = std::move(sink),
          recomputed = std::optional<v1::Result>(),
          scenarios = 0](v1::Result& fragment, bool last) mutable {
    if (!recomputed) {
      recomputed.emplace();
      // An experiment that has been extended since has statistics in the current format.
      if (std::ranges::none_of(fragment.scenarios(), HasProminences)) {
        recomputed = Recompute(entry, spec, call);
        MANYRUN_RETURN_IF_ERROR(call.reason());
        AddMissingNotes(*recomputed, fragment);
      }
    }
    for (v1::ScenarioResult& scenario : *fragment.mutable_scenarios()) {
      if (scenarios < recomputed->scenarios_size())
        AddMissingFields(recomputed->scenarios(scenarios++), scenario);
    }
    return sink(fragment, last);
  };
}

}  // namespace manyrun::server
