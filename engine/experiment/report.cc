#include "engine/experiment/report.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <vector>

#include "engine/experiment/scenario_reporter.h"
#include "engine/experiment/wording.h"

namespace manyrun {
namespace {

std::optional<Selection> SelectionOf(const Plan& plan, std::span<const Standing> standings) {
  if (!plan.spec.select) return std::nullopt;
  Selection selection;
  for (size_t i = 0; i < standings.size(); ++i) {
    if (!standings[i].dropped_by) selection.contenders.push_back(i);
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

ExperimentResult ReportSoFar(const Plan& plan, std::span<const Standing> standings) {
  ExperimentResult result{.selection = SelectionOf(plan, standings)};
  result.scenarios.reserve(standings.size());
  ScenarioReporter reporter(plan, standings);
  for (size_t i = 0; i < standings.size(); ++i) {
    result.scenarios.push_back(reporter.Report(i));
  }
  return result;
}

ExperimentResult ReportInFull(const Plan& plan, std::span<const Standing> standings,
                              Executor& executor) {
  constexpr size_t kScenariosPerStep = 16;
  ExperimentResult result{.selection = SelectionOf(plan, standings)};
  result.scenarios.resize(standings.size());
  std::atomic<size_t> next = 0;
  std::atomic<bool> out_of_memory = false;
  const WorkStep step = [&, reporter = ScenarioReporter(plan, standings)]() mutable {
    const size_t begin = next.fetch_add(kScenariosPerStep);
    const size_t end = std::min(begin + kScenariosPerStep, standings.size());
    try {
      for (size_t i = begin; i < end; ++i) {
        result.scenarios[i] = reporter.Report(i);
        result.scenarios[i].series = reporter.Series(i);
      }
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
    return end < standings.size() && !out_of_memory;
  };
  WorkInTurns(executor, std::vector(executor.threads(), step));
  if (out_of_memory) throw std::bad_alloc();
  return result;
}

}  // namespace manyrun
