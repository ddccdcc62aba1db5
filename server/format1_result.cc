#include "server/format1_result.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "proto/status_macros.h"
#include "server/results_to_proto.h"
#include "server/stored_summary.h"

namespace manyrun::server {
namespace {

constexpr std::array<std::string_view, 4> kLaterNotes = {"unserved", "never_seen",
                                                         "doubtful_difference", "not_pooled"};

bool HasProminences(const v1::ScenarioResult& scenario) {
  return std::ranges::any_of(scenario.metrics(), [](const v1::MetricSummary& metric) {
    return metric.prominence() != v1::MetricSummary::PROMINENCE_UNSPECIFIED;
  });
}

// Has no scenarios if the model can no longer be loaded, or the outcomes read.
v1::Result SummarizeAnew(Host& host, const Entry& entry, const v1::ExperimentSpec& spec,
                         Call& call) {
  v1::Result anew;
  const absl::Status status = SummarizeOutcomes(host, entry, spec, /*with_spreads=*/false, call,
                                                [&](const v1::Result& fragment, bool /*last*/) {
                                                  anew.MergeFrom(fragment);
                                                  return absl::OkStatus();
                                                });
  if (!status.ok() || std::ranges::count(anew.notes(), "model_unavailable", &v1::Note::kind) > 0) {
    anew.Clear();
  }
  return anew;
}

void AddLaterNotes(const v1::Result& anew, v1::Result& head) {
  if (anew.scenarios().empty()) {
    return AddNote("not_pooled",
                   "An earlier version stored this result without pooled figures, and this server "
                   "cannot work them out.",
                   head);
  }
  for (const v1::Note& note : anew.notes()) {
    if (std::ranges::count(kLaterNotes, note.kind()) > 0 &&
        std::ranges::count(head.notes(), note.kind(), &v1::Note::kind) == 0) {
      *head.add_notes() = note;
    }
  }
}

void AddLaterFields(const v1::ScenarioResult& anew, v1::ScenarioResult& stored) {
  for (int i = 0; i < anew.metrics_size(); ++i) {
    const v1::MetricSummary& later = anew.metrics(i);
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

FragmentSink CompletingFormat1(Host& host, const Entry& entry, v1::ExperimentSpec spec, Call& call,
                               FragmentSink sink) {
  if (entry.format != 1) return sink;
  return
      [&host, &entry, spec = std::move(spec), &call, sink = std::move(sink),
       anew = std::optional<v1::Result>(), scenarios = 0](v1::Result& fragment, bool last) mutable {
        if (!anew) {
          anew.emplace();
          // An extension replaces the statistics with later ones.
          if (std::ranges::none_of(fragment.scenarios(), HasProminences)) {
            anew = SummarizeAnew(host, entry, spec, call);
            MANYRUN_RETURN_IF_ERROR(call.reason());
            AddLaterNotes(*anew, fragment);
          }
        }
        for (v1::ScenarioResult& scenario : *fragment.mutable_scenarios()) {
          if (scenarios < anew->scenarios_size())
            AddLaterFields(anew->scenarios(scenarios++), scenario);
        }
        return sink(fragment, last);
      };
}

}  // namespace manyrun::server
