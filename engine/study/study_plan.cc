#include "engine/study/study_plan.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/experiment/plan/check_spec.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/model/external/external_model.h"
#include "engine/study/resample.h"
#include "engine/study/sensitivity/sobol.h"
#include "engine/study/trial_plan.h"

namespace manyrun {
namespace {

// A pooled figure means little over fewer replications than these.
constexpr int64_t kBlockForPooledMean = 10;
constexpr int64_t kBlockForPooledQuantile = 30;

// An external model is taken to be slow, so it gets these fractions of the default budgets.
constexpr int64_t kExternalSearchDivisor = 10;
constexpr int64_t kExternalSensitivityDivisor = 16;

void Watch(const std::string& figure, StudyPlan& study) {
  if (std::ranges::count(study.figures, figure) == 0) study.figures.push_back(figure);
}

// Null for a metric.
const Figures::Pooled* FindPooled(const Plan& plan, const std::string& name) {
  const Figures& figures = *plan.scenarios[0].figures;
  const std::optional<int> figure = figures.Find(name);
  return figure ? figures.pooled(*figure) : nullptr;
}

// Names the constraints that leave no point, less any that has no part in that.
absl::Status NoPointError(search::Problem problem, std::vector<std::string> texts) {
  constexpr size_t kMostToNarrow = 20;  // Each try may take a while.
  for (size_t i = texts.size(); texts.size() <= kMostToNarrow && i-- > 0;) {
    search::Problem fewer = problem;
    fewer.linear.erase(fewer.linear.begin() + static_cast<int>(i));
    if (search::Optimizer::Create(fewer).ok()) continue;
    problem = std::move(fewer);
    texts.erase(texts.begin() + static_cast<int>(i));
  }
  return SpecError("subject_to: no point in the ranges of over meets {}{}",
                   ListNames(texts, texts.size(), 8), texts.size() > 1 ? " together" : "");
}

absl::Status PlanSearch(StudyPlan& study) {
  const Plan& plan = *study.plan;
  const OptimizeSpec& spec = *plan.spec.optimize;
  search::Problem& problem = study.problem = {.variables = study.space->variables(),
                                              .start = study.space->present(),
                                              .confidence = plan.spec.confidence,
                                              .seed = plan.spec.seed};
  Watch(spec.minimize + spec.maximize, study);
  std::vector<std::string> texts;
  for (size_t i = 0; i < plan.constraints.size(); ++i) {
    const Constraint& constraint = plan.constraints[i];
    for (const Constraint::Term& term : constraint.metrics) Watch(term.name, study);
    if (!constraint.metrics.empty()) {
      ++problem.constraints;
      continue;
    }
    const auto& [coefficients, constant] = study.space->linear()[i];
    if (std::ranges::all_of(coefficients, [](double c) { return c == 0; })) {
      if (constraint.Allows(constant)) continue;
      return SpecError("{}: {} is false, and over varies nothing in it", constraint.place,
                       Quoted(constraint.text));
    }
    const double bound = std::isfinite(constraint.low) ? constraint.low : constraint.high;
    const double margin = constraint.is_strict ? 1e-7 * std::max(1.0, std::abs(bound)) : 0;
    problem.linear.push_back(
        {coefficients, constraint.low - constant + margin, constraint.high - constant - margin});
    texts.push_back(constraint.text);
  }
  for (const std::string& figure : study.figures) {
    if (const Figures::Pooled* const pooled = FindPooled(plan, figure)) {
      problem.block =
          std::max(problem.block, pooled->share ? kBlockForPooledQuantile : kBlockForPooledMean);
    }
  }

  const int64_t least = search::LeastBudget(problem.block);
  const int64_t usual = search::DefaultBudget(static_cast<int>(problem.variables.size())) /
                        (AsExternal(*plan.model) != nullptr ? kExternalSearchDivisor : 1);
  study.budget = spec.budget.value_or(std::max(least, usual));
  problem.budget = spec.earlier_budgets.empty() ? study.budget : spec.earlier_budgets[0];
  if (problem.budget < least)
    return SpecError("optimize.budget: must be at least {}, not {}", least, problem.budget);
  std::vector<int64_t> budgets = spec.earlier_budgets;
  budgets.push_back(study.budget);
  if (const auto bad = std::ranges::adjacent_find(budgets, std::greater_equal());
      bad != budgets.end()) {
    return SpecError("optimize.budget: {} must be more than the earlier budget, {}", bad[1],
                     bad[0]);
  }
  const absl::Status status = search::Optimizer::Create(problem).status();
  if (absl::IsFailedPrecondition(status)) return NoPointError(problem, std::move(texts));
  return status.ok() ? status : SpecError("optimize: {}", std::string(status.message()));
}

absl::Status PlanSensitivity(StudyPlan& study) {
  const Plan& plan = *study.plan;
  for (const std::string& metric : plan.spec.sensitivity->metrics) {
    if (const Figures::Pooled* const pooled = FindPooled(plan, metric)) {
      return SpecError(
          "sensitivity.metrics: each point gets too few replications to pool {}; name {}",
          Quoted(metric), Quoted((*plan.scenarios[0].figures)[pooled->metric].name));
    }
    Watch(metric, study);
  }
  const auto variables = static_cast<int>(study.space->axes().size());
  const int64_t usual = sensitivity::DefaultBudget(variables) /
                        (AsExternal(*plan.model) != nullptr ? kExternalSensitivityDivisor : 1);
  study.budget =
      plan.spec.sensitivity->budget.value_or(std::max(sensitivity::LeastBudget(variables), usual));
  if (study.budget >= sensitivity::LeastBudget(variables)) return absl::OkStatus();
  return SpecError("sensitivity.budget: must be at least {} for this many variables, not {}",
                   sensitivity::LeastBudget(variables), study.budget);
}

absl::Status PlanBootstrap(StudyPlan& study) {
  const Plan& plan = *study.plan;
  for (const std::string& name : plan.spec.bootstrap) {
    const std::string place = FieldPath("bootstrap", name);
    const int index = *plan.design->Find(name);
    if (std::ranges::count(study.samples, index) > 0) return SpecError("{}: is named twice", place);
    study.samples.push_back(index);
    const ParameterType& type = *plan.design->PartAt(index).type;
    if (type.kind != ParameterType::kList && type.kind != ParameterType::kTable) {
      return SpecError("{}: it is {}, not a list or a table of observations", place,
                       Describe(type));
    }
    if (type.key >= 0)
      return SpecError("{}: its rows have keys, which a resample would repeat", place);
    for (int i = 0; i < std::ssize(plan.scenarios); ++i) {
      if (plan.scenarios[i].model->startup_error || SampleSize(plan.ValueAt(i, index)) >= 2)
        continue;
      return SpecError(
          "{}: needs two or more observations, and if it has over 1,000, none may be set by itself",
          place);
    }
  }
  absl::flat_hash_set<std::string_view> seen;
  for (const Scenario& scenario : plan.scenarios) {
    const Figures& figures = *scenario.figures;
    for (size_t i = 0; i < figures.size(); ++i) {
      if (seen.insert(figures[i].name).second) study.figures.push_back(figures[i].name);
    }
  }
  return absl::OkStatus();
}

}  // namespace

bool StudyPlan::Fits(const search::Point& point) const {
  if (space) return space->Fits(point);
  const auto is_index = [](double x) { return x >= 0 && x < 1e9 && x == std::floor(x); };
  return point.size() == 1 + samples.size() && std::ranges::all_of(point, is_index) &&
         point[0] < static_cast<double>(plan->scenarios.size());
}

std::vector<std::optional<ParameterValue>> StudyPlan::ValuesAt(const search::Point& point) const {
  if (space) return plan->design->Values(0, space->SettingsAt(point));
  const auto scenario = static_cast<int>(point[0]);
  std::vector<Design::Setting> settings;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (point[1 + i] == 0) continue;
    settings.emplace_back(samples[i],
                          Resample(plan->ValueAt(scenario, samples[i]), plan->spec.bootstrap[i],
                                   static_cast<uint64_t>(point[1 + i]), plan->spec.seed));
  }
  return plan->design->Values(scenario, settings);
}

absl::StatusOr<std::shared_ptr<const StudyPlan>> MakeStudyPlan(
    const std::shared_ptr<const Plan>& plan) {
  // A model that fails as it starts is left to fail as an experiment, which shows the cause.
  if (!plan->spec.is_study() || plan->scenarios[0].model->startup_error) return nullptr;
  auto study = std::make_shared<StudyPlan>(StudyPlan{.plan = plan});
  if (!plan->spec.over.empty()) {
    absl::StatusOr<Space> space = Space::Make(*plan);
    if (!space.ok()) return space.status();
    study->space = *std::move(space);
  }
  absl::Status status = plan->spec.optimize      ? PlanSearch(*study)
                        : plan->spec.sensitivity ? PlanSensitivity(*study)
                                                 : PlanBootstrap(*study);
  if (!status.ok()) return status;
  return study;
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanOfPoints(const StudyPlan& study,
                                                         std::span<const search::Point> points,
                                                         Executor& executor,
                                                         const std::atomic<bool>& cancelled) {
  const Plan& base = *study.plan;
  ExperimentSpec spec = base.spec;
  spec.optimize.reset();
  spec.sensitivity.reset();
  spec.over.clear();
  spec.subject_to.clear();
  spec.design_limits.scenarios = DesignLimits().scenarios;
  spec.scenarios = {{.name = base.scenarios[0].name}};
  for (const search::Point& point : points) {
    // The name comes later, as it may be longer than a spec allows.
    ScenarioSpec& scenario =
        spec.scenarios.emplace_back(ScenarioSpec{std::to_string(spec.scenarios.size())});
    for (const auto& [index, value] : study.space->SettingsAt(point)) {
      scenario.parameters.push_back({base.design->PartAt(index).name, value});
    }
  }
  const auto made = MakePlan(std::move(spec), base.model, executor, cancelled);
  if (!made.ok()) return made.status();

  auto plan = std::make_shared<Plan>(**made);
  plan->spec.optimize = base.spec.optimize;  // A result names its objective from this.
  for (size_t i = 0; i < plan->scenarios.size(); ++i) {
    Scenario& scenario = plan->scenarios[i];
    if (i > 0) scenario.name = study.space->NameOf(points[i - 1]);
    for (const std::string& name : study.figures) {
      if (const std::optional<int> figure = scenario.figures->Find(name))
        scenario.targets.push_back(*figure);
    }
  }
  return plan;
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanWithScenario(const StudyPlan& study,
                                                             std::string_view name,
                                                             Executor& executor,
                                                             const std::atomic<bool>& cancelled) {
  const std::optional<search::Point> point =
      study.space ? study.space->PointNamed(name) : std::nullopt;
  if (!point) return study.plan;
  return PlanOfPoints(study, {&*point, 1}, executor, cancelled);
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanOfStage(const StudyPlan& study, const Loan& loan,
                                                        Executor& executor,
                                                        const std::atomic<bool>& cancelled) {
  const bool are_scenarios = study.space && (loan.trials.empty() || loan.trials[0].count == 0);
  const auto is_in_range = [](int64_t x) { return x >= 0 && x <= kMaxReplications; };
  std::vector<search::Point> points;
  for (const Trial& trial : loan.trials) {
    if (!study.Fits(trial.point) || !is_in_range(trial.first_replication) ||
        !is_in_range(trial.count) || !is_in_range(trial.first_row)) {
      return absl::InvalidArgumentError("task: it does not fit the spec");
    }
    if (are_scenarios) points.push_back(trial.point);
  }
  if (are_scenarios) return PlanOfPoints(study, points, executor, cancelled);
  return PlanOfTrials(study, loan.trials, OnFailure::kRecord);
}

}  // namespace manyrun
