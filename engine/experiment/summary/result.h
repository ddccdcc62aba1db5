// What an experiment reports. Scenarios, metrics and series are in the order of the Plan, which
// has their names.

#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_RESULT_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_RESULT_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/run/experiment_state.h"
#include "engine/replication/outcome.h"
#include "engine/stats/estimate.h"
#include "engine/stats/feasibility.h"
#include "engine/stats/interval_checks.h"
#include "engine/stats/spread.h"

namespace manyrun {

// A scenario's difference from the first scenario. For a metric it is the mean of the paired
// differences, over the replications in which both are defined. For a pooled figure it is the
// difference of the two. The intervals of one figure hold jointly over all the scenarios.
struct Difference {
  int64_t n = 0;  // 0 if the first scenario has no such metric.
  double mean = kUndefined;
  double half_width = kUndefined;  // NaN if it is in doubt and never varied.
  Doubt doubt = Doubt::kNone;      // A difference in doubt never counts as real.
  double raw_mean = kUndefined;    // As in Estimate.

  bool is_real() const { return doubt == Doubt::kNone && std::abs(mean) > half_width; }
};

// How a summary of a result treats a figure.
enum class Prominence : uint8_t {
  kOrdinary,   // It is shown if there is room for everything.
  kNamed,      // The spec names it, so it comes first.
  kLeading,    // It is shown.
  kRedundant,  // It is shown only on request, as another figure says the same thing or better.
};

// How prominently to show a figure's estimate, and whether to trust it.
struct Appraisal {
  bool is_prominent() const {
    return prominence == Prominence::kNamed || prominence == Prominence::kLeading;
  }

  Prominence prominence = Prominence::kOrdinary;
  Doubt doubt = Doubt::kNone;
  // If the figure was always 0 but could be otherwise: the upper confidence bound on the chance
  // that a replication gives another value.
  double chance_bound = kUndefined;
};

// The time average of a series over one interval, across replications.
struct SeriesPoint {
  double mean = kUndefined;
  double half_width = kUndefined;
};

// What control variates were worth to a scenario, as judged by one metric.
struct ControlSavings {
  int metric = 0;
  int64_t replications = 0;  // How many more it would have taken for as narrow an interval.
};

struct ScenarioResult {
  // `figure` indexes Scenario::figures: the model's metrics, and then the pooled figures.
  const Estimate& estimate(size_t figure) const {
    return figure < metrics.size() ? metrics[figure] : pooled[figure - metrics.size()];
  }

  int64_t replications = 0;
  uint64_t events = 0;
  std::vector<Estimate> metrics;
  // The figures over the observations of all replications. `min` and `max` are those of the metric
  // that is pooled, and `sd` is what a metric would need to have the same standard error.
  std::vector<Estimate> pooled;
  std::vector<Difference> differences;  // For each figure. Empty for the first scenario.
  std::vector<Appraisal> appraisals;    // For each figure.
  // Some replications were stored without their observations, so no quantile could be pooled.
  bool lacks_samples = false;
  // Under `select`: it was dropped after its last replication, having lost to this scenario. That
  // is itself if it broke a constraint.
  std::optional<int> dropped_by;
  Feasibility feasibility = Feasibility::kUntested;
  std::optional<ControlSavings> savings;

  // The rest is in the final result only.
  std::vector<Spread> spreads;  // For each metric. Empty if there was no replication.
  // As series[point * series count + series]. Point i starts at i * RunSettings::series_every.
  std::vector<SeriesPoint> series;
};

enum class NoteKind {
  kUndefinedMetric,  // In some replications, or all.
  kUnfinished,       // Over 10% of a function's processes did not finish.
  kGrowingQueue,
  kDeadlock,
  kStranded,    // Events ran out while a process waited for a resource, with no deadlock.
  kEventLimit,  // `max_events` cut replications short of `until`.
  kNoSteadyState,
  kUnserved,   // Compared scenarios differ in the share that is never served.
  kSkewed,     // A figure's interval is in doubt.
  kNeverSeen,  // An output, counter or tally was always 0, but need not be.
  kDoubtfulDifference,
  kNotPooled,         // Stored replications lack what pooled quantiles need.
  kPrecisionNotMet,   // `precision` gave up at the cap.
  kMeanNearZero,      // The same, where an absolute target would suit better.
  kKeptReplications,  // An extended experiment already had more than `precision` needs.
  kPartialPeriod,     // `warmup: auto` could not leave whole periods after a warm-up.
  kNoWinner,          // `select` gave up at the cap.
  kTooClose,          // A better scenario than the winner may or may not meet the constraints.
  kNoneFeasible,
  kAtEdge,        // The winner of a search lies at an end of a range.
  kFailedPoints,  // A study left out points at which the model failed.
  kLittleData,    // The model is given a short list of observations.
};

// Something that the reader of a result should know. One note covers all that it applies to.
struct Note {
  NoteKind kind;
  std::string message;  // Stands alone. The length is bounded.
  std::vector<int> scenarios;
  std::vector<std::string> subjects;  // Metrics, functions or objects. At most 100.
};

struct Selection {
  std::optional<int> winner;
  std::vector<int> contenders;  // The scenarios not dropped.
  std::string guarantee;        // In words. Empty without a winner.
  std::optional<int> nearest;   // To meeting the constraints, if none was shown to.
};

struct ExperimentResult {
  ExperimentState state = ExperimentState::kRunning;
  double warmup = 0;             // As given, or as `warmup: auto` chose it.
  bool choosing_warmup = false;  // The pilots have not finished, so `warmup` means nothing.
  std::vector<ScenarioResult> scenarios;
  std::optional<Selection> selection;  // Under `select` or `optimize`.
  std::vector<Note> notes;
  std::optional<ExperimentFailure> failure;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_RESULT_H_
