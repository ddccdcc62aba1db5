#include "engine/experiment/summary/summarize.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <vector>

#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/summary/constraint_checks.h"
#include "engine/experiment/summary/scenario_summarizer.h"
#include "engine/parallel/time_slice.h"

namespace manyrun {
namespace {

int NearestToFeasible(const Plan& plan, std::span<const ScenarioResult> results) {
  std::vector<double> excesses;
  for (int i = 0; i < std::ssize(results); ++i) {
    excesses.push_back(
        WorstExcess(plan, i, [&](size_t figure) { return results[i].estimate(figure); }));
  }
  return static_cast<int>(std::ranges::min_element(excesses) - excesses.begin());
}

std::optional<Selection> SelectionOf(const Plan& plan, std::span<const ScenarioResult> results) {
  if (!plan.spec.select) return std::nullopt;
  const bool is_constrained = plan.constrains_metrics();
  Selection selection;
  std::vector<int> feasible;
  bool is_at_cap = true;
  for (int i = 0; i < std::ssize(results); ++i) {
    if (results[i].dropped_by) continue;
    selection.contenders.push_back(i);
    if (!is_constrained || results[i].feasibility == Feasibility::kFeasible) feasible.push_back(i);
    is_at_cap &= results[i].replications >= plan.max_replications;
  }
  if (feasible.empty() && is_at_cap) selection.nearest = NearestToFeasible(plan, results);
  if (feasible.size() != 1 || (selection.contenders.size() > 1 && !is_at_cap)) return selection;

  const SelectSpec& select = *plan.spec.select;
  selection.winner = feasible[0];
  selection.guarantee = fmt::format(
      "If one scenario's mean {} is {} than every other's by {} or more, this procedure picks it "
      "at least {:.10g}% of the time.",
      Quoted(select.minimize + select.maximize), select.minimize.empty() ? "higher" : "lower",
      select.tolerance, 100 * plan.spec.confidence);
  if (is_constrained) {
    selection.guarantee +=
        " Only those shown to meet the constraints count, at the same confidence.";
  }
  return selection;
}

}  // namespace

ExperimentResult SummarizeSoFar(const Plan& plan, std::span<const ScenarioState> states) {
  ExperimentResult result;
  result.scenarios.reserve(states.size());
  ScenarioSummarizer summarizer(plan, states);
  for (size_t i = 0; i < states.size(); ++i) {
    result.scenarios.push_back(
        summarizer.Summarize(i, ScenarioSummarizer::Controls::kOnlyIfFrozen));
  }
  result.selection = SelectionOf(plan, result.scenarios);
  return result;
}

ExperimentResult SummarizeInFull(const Plan& plan, std::span<const ScenarioState> states,
                                 Executor& executor) {
  constexpr size_t kScenariosPerStep = 16;
  ExperimentResult result;
  result.scenarios.resize(states.size());
  std::atomic<size_t> next = 0;
  std::atomic<bool> out_of_memory = false;
  const WorkStep step = [&, summarizer = ScenarioSummarizer(plan, states)]() mutable {
    const size_t begin = next.fetch_add(kScenariosPerStep);
    const size_t end = std::min(begin + kScenariosPerStep, states.size());
    try {
      for (size_t i = begin; i < end; ++i) {
        result.scenarios[i] = summarizer.Summarize(i, ScenarioSummarizer::Controls::kFit);
        result.scenarios[i].series = summarizer.Series(i);
      }
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
    return end < states.size() && !out_of_memory;
  };
  RunTimeSliced(executor, std::vector(executor.threads(), step));
  if (out_of_memory) throw std::bad_alloc();
  result.selection = SelectionOf(plan, result.scenarios);
  return result;
}

}  // namespace manyrun
