#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_SUMMARIZER_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_SUMMARIZER_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/estimator.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/stats/student_t.h"

namespace manyrun {

// Works out the figures of one scenario after another, and what to make of them. Not thread-safe.
class ScenarioSummarizer {
 public:
  // Both must outlive it.
  ScenarioSummarizer(const Plan& plan, std::span<const ScenarioState> states);
  // A copy starts afresh.
  ScenarioSummarizer(const ScenarioSummarizer& other)
      : ScenarioSummarizer(other.plan_, other.states_) {}

  // All but its spreads and series.
  ScenarioResult Summarize(size_t scenario);
  std::vector<SeriesPoint> Series(size_t scenario);

  // Whether a leading figure of the scenario, or its difference from the first, is so skewed or has
  // varied so little that more replications might well tell another story. In a model that has
  // figures of its own, the need is slight if it is only that of an object's zero or difference.
  enum class Need { kNone, kSlight, kStrong };
  Need NeedForMore(size_t scenario);

 private:
  // A difference, with what it takes to judge it.
  struct Comparison {
    Estimate estimate;
    bool is_unvaried = false;  // It is nearly the same in every replication, though it need not be.
    bool has_few_beyond = false;
  };

  ScenarioResult Appraise(size_t scenario, Estimator& estimator);
  Comparison Compare(size_t scenario, size_t figure, Estimator& estimator);
  static Difference Judge(const Comparison& comparison);

  const Plan& plan_;
  std::span<const ScenarioState> states_;
  StudentT single_;
  StudentT joint_;  // Bonferroni.
  Estimator first_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_SUMMARIZER_H_
