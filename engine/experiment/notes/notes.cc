#include "engine/experiment/notes/notes.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/experiment/notes/interval_notes.h"
#include "engine/experiment/notes/note_collector.h"
#include "engine/experiment/notes/queue_notes.h"
#include "engine/experiment/plan/message_text.h"

namespace manyrun {
namespace {

// A resource of infinite capacity is meant to lack a utilisation and a mean capacity.
bool IsMeantToBeUndefined(const Figures& figures, const ScenarioResult& result, size_t metric) {
  if (figures[metric].endless) return true;
  const std::string_view statistic = figures[metric].statistic();
  if (statistic != ".utilization" && statistic != ".capacity.mean") return false;
  const std::optional<int> capacity = figures.Sibling(metric, ".capacity.mean");
  return capacity && result.metrics[*capacity].n == 0;
}

void NoteMissing(const Figures& figures, const ScenarioResult& result, int scenario,
                 NoteCollector& collector) {
  for (size_t i = 0; i < figures.size(); ++i) {
    const std::string& name = figures[i].name;
    if (const Figures::Pooled* const pooled = figures.pooled(i)) {
      if (!pooled->share || !result.lacks_samples) continue;
      collector.Add(NoteKind::kNotPooled, scenario, name, [&] {
        return fmt::format(
            "{} cannot be given, as an earlier version stored replications without their "
            "observations. A mean of each replication's own quantile is no substitute where they "
            "have few: submit the experiment again.",
            Quoted(name));
      });
      continue;
    }
    const int64_t missing = result.replications - result.metrics[i].n;
    if (missing == 0 || IsMeantToBeUndefined(figures, result, i)) continue;
    collector.Add(NoteKind::kUndefinedMetric, scenario, name, [&] {
      return fmt::format(
          "{} was undefined in {} of {} replications, which its statistics leave out.",
          Quoted(name), missing, result.replications);
    });
  }
}

void NoteEndings(const Totals& totals, int scenario, NoteCollector& collector) {
  if (const auto& first = totals.first_deadlock) {
    collector.Add(NoteKind::kDeadlock, scenario, "", [&] {
      return fmt::format(
          "{} of {} replications ended in a deadlock, and their figures include the time spent "
          "stuck. In replication {}, from time {:.6g}: {}. To watch it form, trace that "
          "replication.",
          totals.deadlocked, totals.replications, first->replication, first->deadlock.time,
          first->deadlock.waits);
    });
  }
  if (totals.stranded > 0) {
    collector.Add(NoteKind::kStranded, scenario, "", [&] {
      return fmt::format(
          "{} of {} replications ran out of events while a process was still "
          "waiting for a resource that never came free.",
          totals.stranded, totals.replications);
    });
  }
  if (totals.cut_short > 0) {
    collector.Add(NoteKind::kEventLimit, scenario, "", [&] {
      return fmt::format(
          "{} of {} replications were cut by max_events short of until, so their "
          "metrics cover less time.",
          totals.cut_short, totals.replications);
    });
  }
}

void NoteDrifts(const WarmupChoice& warmup, NoteCollector& collector) {
  for (const WarmupChoice::Drift& drift : warmup.drifts) {
    collector.Add(NoteKind::kNoSteadyState, drift.scenario, drift.series, [&] {
      return "warmup: auto found no steady state: " +
             (drift.series.empty()
                  ? "the model has no queue, level or process that lasts long enough to judge by."
                  : Quoted(drift.series) + " was still changing in the second half of the run.");
    });
  }
}

Note PartialPeriodNote(double period) {
  return {
      .kind = NoteKind::kPartialPeriod,
      .message = fmt::format(
          "The model repeats every {:.6g}, and warmup: auto could not leave whole periods after "
          "a warm-up, so the figures are not those of the long run. Make until several periods "
          "long.",
          period)};
}

Note NoWinnerNote(const Plan& plan, const Selection& selection) {
  std::vector<std::string> names;
  for (const int contender : selection.contenders) names.push_back(plan.scenarios[contender].name);
  return {.kind = NoteKind::kNoWinner,
          .message = fmt::format("select gave up at the cap of {} replications, with {} still in "
                                 "contention. Raise max_replications or the tolerance.",
                                 plan.max_replications, ListNames(names, names.size())),
          .scenarios = selection.contenders};
}

void NoteLittleData(const Plan& plan, std::vector<Note>& notes) {
  // A shorter list is more likely a set of options than a sample.
  constexpr size_t kFewestInSample = 5;
  constexpr size_t kAmpleSample = 1000;
  // Bootstrap is there already, or cannot go with this study, or with the finalists of a search.
  if (plan.spec.is_study()) return;
  std::vector<std::string> names;
  size_t fewest = kAmpleSample;
  for (const int parameter : plan.model->drawn_parameters()) {
    const auto* const list = std::get_if<1>(&plan.ValueAt(0, parameter));
    const size_t size = list != nullptr ? (*list)->numbers.size() : 0;
    if (size < kFewestInSample || size >= kAmpleSample) continue;
    names.push_back(plan.model->parameters()[parameter].name);
    fewest = std::min(fewest, size);
  }
  if (names.empty()) return;
  notes.push_back({.kind = NoteKind::kLittleData,
                   .message = fmt::format(
                       "The model draws from {}, with {} {} values. If those were observed, the "
                       "intervals leave out the luck of that sample: add --bootstrap {}.",
                       ListNames(names, names.size()), names.size() > 1 ? "as few as" : "only",
                       fewest, names[0]),
                   .subjects = names});
}

void NoteSelection(const Plan& plan, const Selection& selection, std::vector<Note>& notes) {
  if (!selection.winner && !selection.nearest)
    return notes.push_back(NoWinnerNote(plan, selection));
  std::vector<int> undecided = selection.contenders;
  std::erase(undecided, selection.winner.value_or(-1));
  if (selection.nearest) notes.push_back(NoneFeasibleNote(plan, *selection.nearest));
  if (!undecided.empty()) notes.push_back(TooCloseNote(plan, undecided, "Raise max_replications"));
}

}  // namespace

Note NoneFeasibleNote(const Plan& plan, int nearest) {
  return {.kind = NoteKind::kNoneFeasible,
          .message = fmt::format("Nothing was shown to meet the constraints. {} came nearest.",
                                 Quoted(plan.scenarios[nearest].name)),
          .scenarios = {nearest}};
}

Note TooCloseNote(const Plan& plan, const std::vector<int>& scenarios, std::string_view remedy) {
  std::vector<std::string> names;
  names.reserve(scenarios.size());
  for (const int scenario : scenarios) names.push_back(plan.scenarios[scenario].name);
  return {.kind = NoteKind::kTooClose,
          .message = fmt::format("{} may be the best, but whether {} the constraints is too close "
                                 "to call. {} to settle it.",
                                 ListNames(names, names.size()),
                                 names.size() == 1 ? "it meets" : "they meet", remedy),
          .scenarios = scenarios};
}

std::vector<Note> WriteNotes(const Plan& plan, const ExperimentResult& result,
                             std::span<const ScenarioState> states, const WarmupChoice& warmup) {
  NoteCollector collector(plan);
  NoteDrifts(warmup, collector);
  for (size_t i = 0; i < states.size(); ++i) {
    const Totals& totals = *states[i].totals;
    if (totals.replications == 0) continue;
    NoteMissing(*plan.scenarios[i].figures, result.scenarios[i], i, collector);
    NoteBacklogs(plan, result, warmup, i, collector);
    NoteEndings(totals, i, collector);
    NoteIntervals(plan, result, i, collector);
    if (states[i].ran_past_precision) {
      collector.Add(NoteKind::kKeptReplications, i, "", [&] {
        return fmt::format(
            "the experiment already had more replications than precision needs. All {} count, so a "
            "fresh run of this spec would stop sooner.",
            totals.replications);
      });
    }
  }
  NoteUnserved(plan, result, collector);
  std::vector<Note> notes = std::move(collector).Finish();
  if (warmup.partial_period > 0) notes.push_back(PartialPeriodNote(warmup.partial_period));
  if (result.state == ExperimentState::kDone) NoteLittleData(plan, notes);
  if (result.state == ExperimentState::kDone && result.selection) {
    NoteSelection(plan, *result.selection, notes);
  }
  return notes;
}

}  // namespace manyrun
