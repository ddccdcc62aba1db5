#include "engine/experiment/report.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <vector>

#include "engine/experiment/wording.h"
#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

// Works out the figures of one scenario after another. Not thread-safe.
class Reporter {
 public:
  Reporter(const Plan& plan, bool with_series)
      : plan_(plan),
        with_series_(with_series),
        single_(1 - plan.spec.confidence),
        joint_((1 - plan.spec.confidence) / std::max<size_t>(plan.scenarios.size() - 1, 1)) {}

  ScenarioResult Figures(size_t index, const Standing& standing) {
    const Totals& totals = *standing.totals;
    const BoundModel& model = *plan_.scenarios[index].model;
    ScenarioResult result{.replications = totals.replications,
                          .events = totals.events,
                          .dropped_by = standing.dropped_by};
    result.metrics.resize(model.metrics->size());
    for (size_t i = 0; i < totals.metrics.size(); ++i) {
      Estimate& estimate = result.metrics[i] = totals.metrics.Get(i);
      estimate.half_width = single_.HalfWidth(estimate);
    }
    if (index > 0) {
      result.differences.resize(model.metrics->size());
      for (size_t i = 0; i < totals.differences.size(); ++i) {
        const Estimate estimate = totals.differences.Get(i);
        result.differences[i] = {estimate.n, estimate.mean, joint_.HalfWidth(estimate)};
      }
    }
    if (with_series_) {
      result.series.resize(model.series->size() * plan_.settings.series_points);
      for (size_t i = 0; i < totals.series.size(); ++i) {
        const Estimate estimate = totals.series.Get(i);
        result.series[i] = {estimate.mean, single_.HalfWidth(estimate)};
      }
    }
    return result;
  }

 private:
  const Plan& plan_;
  bool with_series_;
  StudentT single_;
  StudentT joint_;  // Bonferroni.
};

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
  Reporter reporter(plan, /*with_series=*/false);
  for (size_t i = 0; i < standings.size(); ++i) {
    result.scenarios.push_back(reporter.Figures(i, standings[i]));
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
  const WorkStep step = [&, reporter = Reporter(plan, /*with_series=*/true)]() mutable {
    const size_t begin = next.fetch_add(kScenariosPerStep);
    const size_t end = std::min(begin + kScenariosPerStep, standings.size());
    try {
      for (size_t i = begin; i < end; ++i) result.scenarios[i] = reporter.Figures(i, standings[i]);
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
