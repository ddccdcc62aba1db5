#include "engine/experiment/summary/summarize.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <vector>

#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/summary/scenario_summarizer.h"
#include "engine/parallel/time_slice.h"

namespace manyrun {
namespace {

std::optional<Selection> SelectionOf(const Plan& plan, std::span<const ScenarioState> states) {
  if (!plan.spec.select) return std::nullopt;
  Selection selection;
  for (size_t i = 0; i < states.size(); ++i) {
    if (!states[i].dropped_by) selection.contenders.push_back(i);
  }
  if (selection.contenders.size() > 1) return selection;

  const SelectSpec& select = *plan.spec.select;
  selection.winner = selection.contenders[0];
  selection.guarantee = fmt::format(
      "If one scenario's mean {} is {} than every other's by {} or more, this procedure picks it "
      "at least {:.10g}% of the time.",
      Quoted(select.minimize + select.maximize), select.minimize.empty() ? "higher" : "lower",
      select.tolerance, 100 * plan.spec.confidence);
  return selection;
}

}  // namespace

ExperimentResult SummarizeSoFar(const Plan& plan, std::span<const ScenarioState> states) {
  ExperimentResult result{.selection = SelectionOf(plan, states)};
  result.scenarios.reserve(states.size());
  ScenarioSummarizer summarizer(plan, states);
  for (size_t i = 0; i < states.size(); ++i) {
    result.scenarios.push_back(summarizer.Summarize(i));
  }
  return result;
}

ExperimentResult SummarizeInFull(const Plan& plan, std::span<const ScenarioState> states,
                                 Executor& executor) {
  constexpr size_t kScenariosPerStep = 16;
  ExperimentResult result{.selection = SelectionOf(plan, states)};
  result.scenarios.resize(states.size());
  std::atomic<size_t> next = 0;
  std::atomic<bool> out_of_memory = false;
  const WorkStep step = [&, summarizer = ScenarioSummarizer(plan, states)]() mutable {
    const size_t begin = next.fetch_add(kScenariosPerStep);
    const size_t end = std::min(begin + kScenariosPerStep, states.size());
    try {
      for (size_t i = begin; i < end; ++i) {
        result.scenarios[i] = summarizer.Summarize(i);
        result.scenarios[i].series = summarizer.Series(i);
      }
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
    return end < states.size() && !out_of_memory;
  };
  RunTimeSliced(executor, std::vector(executor.threads(), step));
  if (out_of_memory) throw std::bad_alloc();
  return result;
}

}  // namespace manyrun
