// What an experiment reports. Scenarios, metrics and series are in the order of the Plan, which
// has their names.

#ifndef MANYRUN_ENGINE_EXPERIMENT_RESULT_H_
#define MANYRUN_ENGINE_EXPERIMENT_RESULT_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/diagnostics/diagnostic.h"
#include "engine/kernel/stop_reason.h"
#include "engine/process/outcome.h"
#include "engine/stats/estimate.h"
#include "engine/stats/spread.h"
#include "engine/stats/trust.h"
#include "engine/stats/weighted_sample.h"

namespace manyrun {

struct DeadlockedReplication {
  int64_t replication = 0;
  Deadlock deadlock;
};

// The outcomes of consecutive replications of one scenario, in columns. The order of an
// experiment's outcomes depends on its spec alone; where one block ends and the next begins does
// not.
struct OutcomeBlock {
  size_t size() const { return stop_reasons.size(); }

  int scenario = 0;
  int64_t first_replication = 0;
  std::vector<StopReason> stop_reasons;
  std::vector<double> end_times;
  std::vector<uint64_t> events;
  std::vector<uint64_t> steps;
  std::vector<bool> stranded;
  std::vector<double> metrics;  // As metrics[metric * size() + replication]. NaN where undefined.
  std::vector<double> series;   // Likewise, for each index of Outcome::series.
  std::vector<int> deadlocked_rows;  // Rising.
  // Only a scenario's first deadlock is ever described, so this may be left out for later ones.
  std::optional<DeadlockedReplication> first_deadlock;
  // As samples[replication * tallies + tally], thinned. Empty if they were stored without.
  std::vector<WeightedSample> samples;
};

// The mean of a metric, less that of the first scenario, over the replications in which both are
// defined; or the difference of two pooled figures. The intervals of one metric hold jointly over
// the scenarios.
struct Difference {
  int64_t n = 0;  // 0 if the first scenario has no such metric.
  double mean = kUndefined;
  double half_width = kUndefined;  // NaN if it is in doubt and never varied.
  Doubt doubt = Doubt::kNone;      // With any, the difference does not count as real.

  bool is_real() const { return doubt == Doubt::kNone && std::abs(mean) > half_width; }
};

// How a summary of a result treats a figure.
enum class Prominence : uint8_t {
  kOrdinary,   // It is shown if there is room for everything.
  kNamed,      // The spec names it, so it comes first.
  kLeading,    // It is shown.
  kRedundant,  // It is shown only on request, as another figure says the same thing or better.
};

// What to make of a figure's estimate.
struct Appraisal {
  bool is_prominent() const {
    return prominence == Prominence::kNamed || prominence == Prominence::kLeading;
  }

  Prominence prominence = Prominence::kOrdinary;
  Doubt doubt = Doubt::kNone;
  // If it was always 0 but need not be: the upper confidence bound on the chance that a replication
  // gives something else.
  double chance_bound = kUndefined;
};

// The time average of a series over one interval, across replications.
struct SeriesPoint {
  double mean = kUndefined;
  double half_width = kUndefined;
};

struct ScenarioResult {
  // `figure` indexes Scenario::figures: the model's metrics, and then the pooled figures.
  const Estimate& estimate(size_t figure) const {
    return figure < metrics.size() ? metrics[figure] : pooled[figure - metrics.size()];
  }

  int64_t replications = 0;
  uint64_t events = 0;
  std::vector<Estimate> metrics;
  // Over the observations of all replications. `min` and `max` are those of the metric pooled, and
  // `sd` is what a metric would need for the same standard error.
  std::vector<Estimate> pooled;
  std::vector<Difference> differences;  // For each figure. Empty for the first scenario.
  std::vector<Appraisal> appraisals;    // For each figure.
  // Some replications were stored without their observations, so no quantile could be pooled.
  bool lacks_samples = false;
  // Under `select`: it was dropped after its last replication, having lost to this scenario.
  std::optional<int> dropped_by;

  // The rest is in the final result only.
  std::vector<Spread> spreads;  // For each metric. Empty if there was no replication.
  // As series[point * series count + series]. Point i starts at i * RunSettings::series_every.
  std::vector<SeriesPoint> series;
};

enum class NoteKind {
  kUndefinedMetric,  // In some replications, or all.
  kUnfinished,       // Over a tenth of a function's starts.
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
  kMeanNearZero,      // Likewise, and an absolute target would suit.
  kKeptReplications,  // An extended experiment already had more than `precision` needs.
  kPartialPeriod,     // `warmup: auto` could not leave whole periods after a warm-up.
  kNoWinner,          // `select` gave up at the cap.
};

// Something that the reader of a result should know. One note covers all that it applies to.
struct Note {
  NoteKind kind;
  std::string message;  // Complete in itself, and of bounded length.
  std::vector<int> scenarios;
  std::vector<std::string> subjects;  // Metrics, functions or objects. At most 100.
};

struct Selection {
  std::optional<int> winner;
  std::vector<int> contenders;  // Those not dropped: the winner alone, if there is one.
  std::string guarantee;        // In words. Empty without a winner.
};

// The first replication, in the order of outcomes, that failed.
struct Failure {
  int scenario = 0;
  std::optional<int64_t> replication;  // Absent if it was the runner that could not go on.
  double time = 0;
  Diagnostic diagnostic;
};

// A cancelled or failed experiment is partial: it has the outcomes up to some point in their order.
enum class ExperimentState { kRunning, kDone, kCancelled, kFailed };

struct ExperimentResult {
  ExperimentState state = ExperimentState::kRunning;
  double warmup = 0;             // As given, or as `warmup: auto` chose it.
  bool choosing_warmup = false;  // The pilots have not finished, so `warmup` means nothing.
  std::vector<ScenarioResult> scenarios;
  std::optional<Selection> selection;  // Under `select`.
  std::vector<Note> notes;
  std::optional<Failure> failure;
};

// How far a replication has got.
struct SimulatedTime {
  double now = 0;
  double until = 0;  // Infinite if the spec sets no end.
};

struct ExperimentProgress {
  // While set, the counts are of the pilot replications of `warmup: auto`.
  bool finding_warmup = false;
  int64_t finished = 0;
  int64_t expected = 0;  // In all. An estimate, unless the spec gives the count.
  // Of the replication that has run the longest, if one has run for half a second.
  std::optional<SimulatedTime> simulated_time;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RESULT_H_
