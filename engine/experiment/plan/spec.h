// What an analyst asks for. It is not validated until MakePlan, so it may hold anything.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_SPEC_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_SPEC_H_

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/bytecode/parameter.h"
#include "engine/replication/outcome.h"

namespace manyrun {

struct ParameterSetting {
  std::string name;
  ParameterValue value;
};

struct ScenarioSpec {
  std::string name;
  std::vector<ParameterSetting> parameters;
};

// Both ends are included. `step` is negative to count down.
struct SweepRange {
  double from = 0;
  double to = 0;
  double step = 1;
};

struct SweepAxis {
  std::string parameter;
  std::variant<std::vector<ParameterValue>, SweepRange> values;
};

struct SampleRange {
  std::string parameter;
  double low = 0;
  double high = 0;
  std::optional<double> step;           // Without one, the range is continuous.
  std::vector<ParameterValue> choices;  // If there are any, they stand in place of the range.
};

// A Latin hypercube.
struct SampleSpec {
  int64_t points = 0;
  std::vector<SampleRange> ranges;
};

// What a study may vary. What it leaves out comes from the parameter's declaration.
struct OverRange {
  std::string parameter;
  std::optional<double> from;
  std::optional<double> to;
  std::optional<double> step;
  std::vector<ParameterValue> choices;
};

inline constexpr int64_t kDefaultMaxReplications = 100'000;

// Runs each scenario until the half-width of each metric meets the target. Set exactly one of
// `relative` and `absolute`.
struct PrecisionSpec {
  std::vector<std::string> metrics;
  std::optional<double> relative;  // A share of the mean.
  std::optional<double> absolute;
  int64_t max_replications = kDefaultMaxReplications;  // For each scenario.
};

// Finds the best scenario. Set exactly one of `minimize` and `maximize`.
struct SelectSpec {
  std::string minimize;
  std::string maximize;
  double tolerance = 0;                                // The smallest difference that matters.
  int64_t max_replications = kDefaultMaxReplications;  // For each scenario.
};

// Searches `over` for the best point. Set exactly one of `minimize` and `maximize`.
struct OptimizeSpec {
  std::string minimize;
  std::string maximize;
  std::optional<int64_t> budget;
  std::vector<int64_t> earlier_budgets;  // The search ends at each of these, and then goes on.
};

struct SensitivitySpec {
  std::vector<std::string> metrics;
  std::optional<int64_t> budget;
};

// A spec that exceeds one of these is refused.
struct DesignLimits {
  int64_t scenarios = 100'000;
  int64_t metrics = 4'000'000;        // Summed over the scenarios.
  int64_t parameters = 20'000'000;    // Summed over the scenarios.
  int64_t series_values = 4'000'000;  // Series times points, summed over the scenarios.
  int64_t series_values_per_scenario = 500'000;
  int64_t series_points = 10'000;
};

struct ExperimentSpec {
  // Whether the number of replications is left to summary/default_count.h.
  bool has_default_count() const { return !replications && !precision && !select; }
  // Whether it needs more than an Experiment: see engine/study/.
  bool is_study() const { return optimize || sensitivity || !bootstrap.empty(); }

  std::optional<double> until;
  double warmup = 0;
  bool auto_warmup = false;
  std::optional<int64_t> max_events;
  uint64_t seed = 1;
  double confidence = 0.95;
  bool antithetic = false;
  bool controls = false;  // Whether means are adjusted by control variates.
  std::optional<double> series_every;
  // Only for showing results. They do not change a figure's prominence, since the default count of
  // replications depends on that.
  std::vector<std::string> leading_metrics;

  // For every scenario, unless one of the next three sets the same parameter.
  std::vector<ParameterSetting> parameters;
  // The design is the cross product of these three, and the last varies fastest.
  std::vector<ScenarioSpec> scenarios;
  std::vector<SweepAxis> sweep;
  std::optional<SampleSpec> sample;
  std::vector<OverRange> over;          // In place of those three, for `optimize` or `sensitivity`.
  std::vector<std::string> subject_to;  // See constraints.h.
  std::vector<std::string> bootstrap;   // The parameters that are observed samples.

  // At most one of these five.
  std::optional<int64_t> replications;
  std::optional<PrecisionSpec> precision;
  std::optional<SelectSpec> select;
  std::optional<OptimizeSpec> optimize;
  std::optional<SensitivitySpec> sensitivity;

  DesignLimits design_limits;
  RunLimits run_limits;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_SPEC_H_
