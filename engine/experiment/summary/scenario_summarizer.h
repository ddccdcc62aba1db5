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

// Computes and appraises the figures of one scenario after another. Not thread-safe.
class ScenarioSummarizer {
 public:
  // The arguments must outlive the summarizer.
  ScenarioSummarizer(const Plan& plan, std::span<const ScenarioState> states);
  // A copy shares no caches with the original, so another thread can use it.
  ScenarioSummarizer(const ScenarioSummarizer& other)
      : ScenarioSummarizer(other.plan_, other.states_) {}

  // Fitting control variates for every snapshot would slow a fast model by a tenth.
  enum class Controls { kFit, kOnlyIfFrozen };

  // The scenario's result, without its spreads and series.
  ScenarioResult Summarize(size_t scenario, Controls controls);
  std::vector<SeriesPoint> Series(size_t scenario);

  // Whether a leading figure of the scenario, or its difference from the first, is so skewed or has
  // varied so little that more replications might well change the conclusion. If the model defines
  // figures of its own, and only an object's automatic statistic is in doubt (it is always 0, or
  // its difference is doubtful), the need is slight.
  enum class Need { kNone, kSlight, kStrong };
  Need NeedForMore(size_t scenario);

 private:
  // A difference, with the evidence that decides whether it is in doubt.
  struct Comparison {
    Estimate estimate;
    bool is_unvaried = false;  // It is nearly the same in every replication, though it need not be.
    bool has_few_beyond = false;
  };

  ScenarioResult Appraise(size_t scenario, Estimator& estimator);
  void ApplyControls(Estimator& estimator, ScenarioResult& result);
  Comparison Compare(size_t scenario, size_t figure, Estimator& estimator);
  static Difference AppraiseDifference(const Comparison& comparison);

  const Plan& plan_;
  std::span<const ScenarioState> states_;
  StudentT single_;
  StudentT joint_;  // With the Bonferroni correction, for the differences.
  Estimator first_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_SUMMARIZER_H_
