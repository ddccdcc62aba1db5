// What a study reports, besides what an experiment does.

#ifndef MANYRUN_ENGINE_STUDY_STUDY_RESULT_H_
#define MANYRUN_ENGINE_STUDY_STUDY_RESULT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"

namespace manyrun {

// What `optimize` tried. A snapshot has only the last step, and its point.
struct SearchRecord {
  struct Point {
    std::vector<double> values;  // As in Space.
    int64_t replications = 0;
    double mean = kUndefined;  // Of the objective.
    std::optional<int64_t> failed_replication;
  };
  struct Step {
    int64_t replications = 0;
    int64_t point = 0;
    double mean = kUndefined;
  };
  struct Failure {
    std::string point;  // Its name.
    ExperimentFailure failure;
  };

  std::vector<Point> points;
  std::vector<Step> steps;
  std::vector<Failure> failures;  // Of the first few points that failed.
};

// What one variable does to one metric. The indices are NaN where they cannot be given.
struct SensitivityRow {
  std::string metric;
  std::string variable;
  double first = kUndefined;
  double first_half_width = kUndefined;
  double total = kUndefined;
  double total_half_width = kUndefined;
  std::vector<double> effect_values;  // Indices into `choices`, if there are any.
  std::vector<double> effect_means;
  std::vector<std::string> choices;
};

// An interval that covers the luck of the data as well as the simulation's.
struct InputInterval {
  double low = kUndefined;
  double high = kUndefined;
  std::vector<double> shares;  // Each sample's, of the variance that the data cause.
};

struct StudyResult : ExperimentResult {
  std::shared_ptr<const Plan> plan;  // The one whose scenarios these are.
  int64_t trial_replications = 0;    // Those that its trials have had.
  std::optional<SearchRecord> search;
  std::vector<SensitivityRow> sensitivity;
  std::vector<std::vector<InputInterval>> inputs;  // Under `bootstrap`: by scenario, and figure.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_STUDY_RESULT_H_
