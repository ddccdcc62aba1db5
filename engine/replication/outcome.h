// What a replication is given, and what it reports.

#ifndef MANYRUN_ENGINE_REPLICATION_OUTCOME_H_
#define MANYRUN_ENGINE_REPLICATION_OUTCOME_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/kernel/stop_reason.h"
#include "engine/replication/memory_source.h"
#include "engine/stats/weighted_sample.h"

namespace manyrun {

// A replication that exceeds one of these fails with a model error.
struct RunLimits {
  int64_t live_processes = 10'000'000;
  int64_t memory_bytes = int64_t{2} << 30;
  int64_t objects = 200'000;
  int64_t metrics = 500'000;
  int64_t steps_per_instant = 2'000'000'000;   // A step is about one instruction.
  int64_t events_without_end = 1'000'000'000;  // Only without `until` and `max_events`.
};

struct RunSettings {
  double until = std::numeric_limits<double>::infinity();
  double warmup = 0;
  uint64_t max_events = std::numeric_limits<uint64_t>::max();
  uint64_t seed = 1;
  // If set, replications 2k and 2k + 1 both draw from the streams of replication k, and the second
  // mirrors each draw.
  bool antithetic = false;
  // Whether outcomes have their controls. That never changes the rest of an outcome.
  bool controls = false;
  // Each series has `series_points` intervals of this length, starting at time 0. The last is cut
  // off at `until`. Recording series never changes the rest of the outcome.
  double series_every = 0;
  int series_points = 0;
  RunLimits limits;
  MemorySource* memory = nullptr;  // May be null. It never changes an outcome.
};

enum class MetricSource {
  kOutput,
  kTally,
  kCounter,
  kLevel,
  kResource,
  kContainer,
  kStore,
  kProcess,
  kState,
};

// Describes a metric or a series.
struct MetricInfo {
  // What follows the owner's name: ".wait.mean". Empty for a counter or an output.
  std::string_view statistic() const {
    return std::string_view(name).substr(std::min(owner.size(), name.size()));
  }
  // Whether the modeller defined it (an output, tally or counter), as opposed to a statistic that
  // an object or process reports automatically.
  bool is_models_own() const { return source <= MetricSource::kCounter; }
  bool is_quantile() const {
    return source == MetricSource::kTally && statistic().starts_with(".p");
  }

  std::string name;   // "doctor.wait.mean"
  std::string owner;  // "doctor"
  MetricSource source = MetricSource::kOutput;
  bool endless = false;   // Its process is meant never to finish, as a source of arrivals is.
  bool is_fixed = false;  // It is deterministic, so equal values hide no rare event.

  bool operator==(const MetricInfo&) const = default;
};

// Processes that wait for each other, so that none of them will ever run again.
struct Deadlock {
  double time = 0;    // When the last of them began to wait.
  std::string waits;  // Who waits for what, in words. The length is bounded.

  bool operator==(const Deadlock&) const = default;
};

// How many values Outcome::controls has, when they are asked for.
struct ControlShape {
  int totals = 0;  // The first are the plain sums of the sites, which usually explain the most.
  int size = 0;
};

struct Outcome {
  StopReason stop_reason = StopReason::kQueueEmpty;
  double end_time = 0;  // When the window that the statistics cover ends.
  uint64_t events = 0;
  uint64_t steps = 0;           // The work that was counted (see work_counter.h).
  bool stranded = false;        // Events ran out while a process waited for a resource.
  std::vector<double> metrics;  // NaN where undefined, and never infinite.
  // Time averages over each interval, as series[point * series count + series]. NaN where
  // undefined, as after the replication's end.
  std::vector<double> series;
  // Sums over the replication's draws, each with a true mean of 0: see control_recorder.h.
  std::vector<double> controls;
  std::vector<WeightedSample> samples;  // The observations of each tally that has quantiles.
  std::optional<Deadlock> deadlock;     // A deadlock that still existed at the end.
};

// The state of a replication after it has run for a time slice.
enum class Progress { kPaused, kFinished, kFailed };

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_OUTCOME_H_
