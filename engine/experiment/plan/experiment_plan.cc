#include "engine/experiment/plan/experiment_plan.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/datum.h"
#include "engine/experiment/plan/check_spec.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/pilots.h"
#include "engine/experiment/plan/wildcards.h"
#include "engine/model/current_exception.h"
#include "engine/parallel/shared_memory_budget.h"
#include "engine/parallel/time_slice.h"

namespace manyrun {
namespace {

using MetricList = std::vector<MetricInfo>;

absl::Status NameScenarios(const Design& design, Plan& plan) {
  plan.scenarios.resize(design.size());
  absl::flat_hash_set<std::string_view> names;
  names.reserve(design.size());
  for (size_t i = 0; i < design.size(); ++i) {
    const std::string& name = plan.scenarios[i].name =
        plan.spec.optimize ? "start" : design.Name(i);
    if (!names.insert(name).second)
      return SpecError("{}: two scenarios are named {}",
                       plan.spec.scenarios.empty() ? "sweep" : "scenarios", Quoted(name));
  }
  return absl::OkStatus();
}

// What the workers that bind a plan's scenarios share.
struct BindingWork {
  const Design& design;
  const std::atomic<bool>& cancelled;
  Plan& plan;
  SharedMemoryBudget* memory;
  std::atomic<bool> must_stop = false;
  std::atomic<int64_t> metrics = 0;
  std::atomic<size_t> next = 0;
};

// Binds scenarios until none is left. It stops soon after a refusal, or once there are too many
// metrics. It checks for that before it takes an index, so every scenario up to the one at fault is
// bound.
class BindingWorker {
 public:
  explicit BindingWorker(BindingWork& work) : work_(work) {}

  bool operator()() {
    if (!lease_) lease_ = std::make_shared<MemoryLease>(work_.memory);
    const bool goes_on = BindNext();
    if (!goes_on || (!paused_ && lease_->BlocksOthers())) FreeMemory();
    return goes_on;
  }

 private:
  void FreeMemory() {
    binder_ = nullptr;
    lease_->Release();
  }

  bool BindNext() {
    if (work_.cancelled) return false;
    if (!paused_ && (work_.must_stop || (index_ = work_.next++) >= work_.design.size()))
      return false;
    // Wait only briefly, since the replications that hold the memory may need this thread.
    if (to_reserve_ > 0 && !lease_->ReserveWithin(to_reserve_, std::chrono::milliseconds(1)))
      return true;
    to_reserve_ = 0;
    const auto& model = work_.plan.scenarios[index_].model = BindOrRefuse();
    paused_ = model == nullptr;
    if (!paused_ && (model->refusal || (work_.metrics += model->metrics->size()) >
                                           work_.plan.spec.design_limits.metrics)) {
      work_.must_stop = true;
    }
    return true;
  }

  std::shared_ptr<const BoundModel> BindOrRefuse() try {
    if (!binder_) {
      RunSettings settings = work_.plan.settings;
      settings.memory = lease_.get();
      binder_ = work_.plan.model->NewBinder(settings);
    }
    if (!paused_) values_ = work_.design.Values(index_);
    return binder_(values_, work_.cancelled);
  } catch (const MemoryShortage&) {
    FreeMemory();
    to_reserve_ = lease_->wanted();
    return nullptr;
  } catch (...) {
    FreeMemory();  // Reporting the error may need the memory.
    auto refused = std::make_shared<BoundModel>();
    refused->refusal = DescribeCurrentException();
    return refused;
  }

  BindingWork& work_;
  std::shared_ptr<MemoryLease> lease_;  // Made at the first step. Outlives the binder.
  int64_t to_reserve_ = 0;              // What to reserve before the scenario is bound again.
  Binder binder_;
  size_t index_ = 0;
  std::vector<std::optional<ParameterValue>> values_;
  bool paused_ = false;
};

void BindScenarios(const Design& design, Executor& executor, const std::atomic<bool>& cancelled,
                   Plan& plan) {
  BindingWork work{design, cancelled, plan, executor.memory()};
  const size_t workers = std::min<size_t>(design.size(), executor.threads());
  RunTimeSliced(executor, std::vector<WorkStep>(workers, BindingWorker(work)));
}

absl::Status CheckBoundModels(const Plan& plan, Diagnostic* refusal) {
  const DesignLimits& limits = plan.spec.design_limits;
  int64_t metrics = 0;
  int64_t series_values = 0;
  for (const Scenario& scenario : plan.scenarios) {
    const BoundModel& model = *scenario.model;
    if (model.refusal) {
      Diagnostic diagnostic = *model.refusal;
      if (plan.scenarios.size() > 1) diagnostic.message += ", in scenario " + Quoted(scenario.name);
      if (refusal != nullptr) *refusal = diagnostic;
      return SpecError("{}{}{}", diagnostic.message, diagnostic.hint.empty() ? "" : "; ",
                       diagnostic.hint);
    }
    metrics += model.metrics->size();
    if (metrics > limits.metrics)
      return LimitError("metrics over all its scenarios", limits.metrics);

    const int64_t series = model.series->size();
    series_values += series * plan.settings.series_points;
    if (series_values > limits.series_values) {
      return LimitError("series points over all its scenarios", limits.series_values);
    }
    const int points =
        std::max(plan.settings.series_points, plan.spec.auto_warmup ? kFewestPilotPoints : 0);
    if (series * points > limits.series_values_per_scenario) {
      return LimitError("series points in one scenario, for series or warmup: auto",
                        limits.series_values_per_scenario);
    }
  }
  return absl::OkStatus();
}

// Scenarios that share their metrics share their figures.
void ListFigures(Plan& plan) {
  absl::flat_hash_map<const MetricList*, std::shared_ptr<const Figures>> figures_of;
  for (Scenario& scenario : plan.scenarios) {
    std::shared_ptr<const Figures>& figures = figures_of[scenario.model->metrics.get()];
    if (figures == nullptr) {
      figures = std::make_shared<Figures>(scenario.model->metrics, plan.scenarios[0].figures.get());
    }
    scenario.figures = figures;
  }
}

absl::Status UnknownMetricError(std::string_view place, std::string_view name,
                                const Figures& figures) {
  std::vector<std::string> names;
  for (size_t i = 0; i < figures.size(); ++i) names.push_back(figures[i].name);
  return UnknownNameError(place, "metric", name, names);
}

// Scenarios may differ in their metrics. Each must have one of those named, and each name must
// occur in some scenario.
absl::Status FindTargets(std::string_view key, std::span<const std::string> names, Plan& plan) {
  const absl::flat_hash_set<std::string> wanted(names.begin(), names.end());
  absl::flat_hash_set<std::string> found;
  absl::flat_hash_map<const Figures*, std::vector<int>> targets_of;
  const Scenario* without = nullptr;
  for (Scenario& scenario : plan.scenarios) {
    // Its list of metrics may be incomplete, so report no unknown name. The experiment will fail
    // with the real cause.
    if (scenario.model->startup_error) found = wanted;
    const Figures& figures = *scenario.figures;
    const auto [targets, is_new] = targets_of.try_emplace(&figures);
    for (size_t i = 0; is_new && i < figures.size(); ++i) {
      if (!wanted.contains(figures[i].name)) continue;
      found.insert(figures[i].name);
      targets->second.push_back(i);
    }
    scenario.targets = targets->second;
    if (!without && scenario.targets.empty() && !scenario.model->startup_error) without = &scenario;
  }
  for (const std::string& name : names) {
    if (!found.contains(name)) return UnknownMetricError(key, name, *plan.scenarios[0].figures);
  }
  if (without == nullptr) return absl::OkStatus();
  return UnknownMetricError(fmt::format("{}: in scenario {}", key, Quoted(without->name)), names[0],
                            *without->figures);
}

absl::Status FindTargets(Plan& plan) {
  if (plan.spec.precision)
    return FindTargets("precision.metrics", plan.spec.precision->metrics, plan);
  if (plan.spec.sensitivity)
    return FindTargets("sensitivity.metrics", plan.spec.sensitivity->metrics, plan);
  if (const auto& optimize = plan.spec.optimize) {
    return optimize->minimize.empty()
               ? FindTargets("optimize.maximize", {&optimize->maximize, 1}, plan)
               : FindTargets("optimize.minimize", {&optimize->minimize, 1}, plan);
  }
  if (!plan.spec.select) return absl::OkStatus();
  const SelectSpec& select = *plan.spec.select;
  absl::Status status = select.minimize.empty()
                            ? FindTargets("select.maximize", {&select.maximize, 1}, plan)
                            : FindTargets("select.minimize", {&select.minimize, 1}, plan);
  if (plan.scenarios.size() < 2) {
    status.Update(SpecError("select: needs two or more scenarios to choose from"));
  }
  return status;
}

// Each must occur in some scenario.
absl::Status CheckLeadingMetricsExist(const Plan& plan) {
  for (const std::string& name : plan.spec.leading_metrics) {
    absl::flat_hash_set<const Figures*> checked;
    const auto may_have = [&](const Scenario& scenario) {
      return scenario.model->startup_error ||
             (checked.insert(scenario.figures.get()).second && scenario.figures->Find(name));
    };
    if (std::ranges::none_of(plan.scenarios, may_have))
      return UnknownMetricError("leading_metrics", name, *plan.scenarios[0].figures);
  }
  return absl::OkStatus();
}

// Every scenario must have each metric that a constraint names.
absl::Status CheckConstrainedMetrics(const Plan& plan) {
  absl::flat_hash_set<const Figures*> checked;
  for (const Scenario& scenario : plan.scenarios) {
    const Figures& figures = *scenario.figures;
    if (scenario.model->startup_error || !checked.insert(&figures).second) continue;
    for (const Constraint& constraint : plan.constraints) {
      for (const Constraint::Term& term : constraint.metrics) {
        if (figures.Find(term.name)) continue;
        std::vector<std::string> names;
        for (const ParameterInfo& parameter : plan.model->parameters())
          names.push_back(parameter.name);
        for (size_t i = 0; i < figures.size(); ++i) names.push_back(figures[i].name);
        return UnknownNameError(constraint.place, "metric or parameter", term.name, names);
      }
    }
  }
  for (const Constraint& constraint : plan.constraints) {
    if (constraint.metrics.empty() || plan.spec.select || plan.spec.optimize) continue;
    return SpecError("{}: {} names a metric, and so needs select or optimize", constraint.place,
                     Quoted(constraint.text));
  }
  return absl::OkStatus();
}

// Removes the scenarios that break a constraint on parameters alone. `sum_of` gives the sum of a
// constraint's terms in a scenario, or NaN if that is not known yet.
template <typename SumOf>
absl::Status RemoveExcluded(Design& design, Plan& plan, SumOf sum_of) {
  if (plan.constraints.empty() || plan.spec.optimize) return absl::OkStatus();
  std::vector<size_t> kept;
  std::vector<Scenario> scenarios;
  std::vector<std::string> causes;
  for (size_t i = 0; i < design.size(); ++i) {
    const auto broken = std::ranges::find_if(plan.constraints, [&](const Constraint& constraint) {
      if (!constraint.metrics.empty()) return false;
      const double sum = sum_of(i, constraint);
      return !std::isnan(sum) && !constraint.Allows(sum);
    });
    if (broken == plan.constraints.end()) {
      kept.push_back(i);
      scenarios.push_back(plan.scenarios[i]);
    } else if (std::ranges::count(causes, broken->text) == 0) {
      causes.push_back(broken->text);
    }
  }
  if (kept.empty())
    return SpecError("subject_to: no scenario meets {}", ListNames(causes, causes.size(), 8));
  design.Keep(std::move(kept));
  plan.scenarios = std::move(scenarios);
  return absl::OkStatus();
}

// Judges by the values that the spec gives, so that the model never sees a point that is excluded.
absl::Status RemoveExcludedBySpec(Design& design, Plan& plan) {
  return RemoveExcluded(design, plan, [&](size_t scenario, const Constraint& constraint) {
    const std::vector<std::optional<ParameterValue>> given = design.Given(scenario);
    double sum = 0;
    for (const Constraint::Term& term : constraint.parameters) {
      const double* const number =
          given[term.index] ? std::get_if<double>(&*given[term.index]) : nullptr;
      sum += number != nullptr ? term.coefficient * *number : std::nan("");
    }
    return sum;
  });
}

// Judges by the model's defaults too.
absl::Status RemoveExcludedByModel(Design& design, Plan& plan) {
  absl::Status status;
  status.Update(RemoveExcluded(design, plan, [&](size_t scenario, const Constraint& constraint) {
    const absl::StatusOr<double> sum = plan.SumOfParameters(static_cast<int>(scenario), constraint);
    if (!plan.scenarios[scenario].model->startup_error) status.Update(sum.status());
    return sum.value_or(std::nan(""));
  }));
  return status;
}

// Gives a plan that has its model, spec and constraints the rest, except for its targets.
absl::Status LayOut(Plan& plan, std::vector<Mention> mentions, Executor& executor,
                    const std::atomic<bool>& cancelled, Diagnostic* refusal) {
  for (const OverRange& range : plan.spec.over) mentions.push_back({"over", range.parameter});
  for (const std::string& name : plan.spec.bootstrap) mentions.push_back({"bootstrap", name});
  for (const Constraint& constraint : plan.constraints) {
    for (const auto& term : constraint.parameters)
      mentions.push_back({constraint.place, term.name});
  }
  absl::StatusOr<Design> made =
      Design::Make(plan.spec, plan.model->parameters(), plan.model->clock(), mentions);
  if (!made.ok()) return made.status();
  const auto design = std::make_shared<Design>(*std::move(made));
  for (Constraint& constraint : plan.constraints) {
    for (Constraint::Term& term : constraint.parameters) term.index = *design->Find(term.name);
  }
  plan.design = design;
  plan.settings = SettingsOf(plan.spec);
  plan.max_replications = MaxReplicationsOf(plan.spec);
  plan.varied_parameters = design->varied_parameters();
  plan.part_names = design->PartNames();
  if (absl::Status status = NameScenarios(*design, plan); !status.ok()) return status;
  if (absl::Status status = RemoveExcludedBySpec(*design, plan); !status.ok()) return status;

  BindScenarios(*design, executor, cancelled, plan);
  if (cancelled) return absl::CancelledError("cancelled while the scenarios were being set up");
  if (absl::Status status = CheckBoundModels(plan, refusal); !status.ok()) return status;
  if (absl::Status status = RemoveExcludedByModel(*design, plan); !status.ok()) return status;
  ListFigures(plan);
  return absl::OkStatus();
}

absl::StatusOr<PresentValue> FindPresentValue(const Plan& plan, const Mention& mention,
                                              Executor& executor,
                                              const std::atomic<bool>& cancelled,
                                              Diagnostic* refusal) {
  Plan first{.model = plan.model, .spec = plan.spec};
  first.spec.scenarios.resize(std::min<size_t>(first.spec.scenarios.size(), 1));
  first.spec.sweep.clear();
  first.spec.sample.reset();
  first.spec.over.clear();
  if (absl::Status status = LayOut(first, {mention}, executor, cancelled, refusal); !status.ok())
    return status;
  const int index = *first.design->Find(mention.name);
  const ParameterValue& value = first.ValueAt(0, index);
  // A model that fails before it declares a parameter leaves a number in its place.
  if (const auto& error = first.scenarios[0].model->startup_error;
      error && std::holds_alternative<double>(value)) {
    if (refusal != nullptr) *refusal = *error;
    return SpecError("{}", error->message);
  }
  return PresentValue{value, *first.design->PartAt(index).type};
}

}  // namespace

absl::StatusOr<int> Plan::FindScenario(std::string_view name) const {
  std::vector<std::string> names;
  for (const Scenario& scenario : scenarios) {
    if (scenario.name == name) return static_cast<int>(names.size());
    names.push_back(scenario.name);
  }
  return UnknownNameError("scenario", "name", name, names);
}

std::optional<int> Plan::Objective(int scenario) const {
  const std::vector<int>& targets = scenarios[scenario].targets;
  if (!spec.select || targets.empty()) return std::nullopt;
  if (scenarios[scenario].figures->pooled(targets[0]) != nullptr) return std::nullopt;
  return targets[0];
}

const ParameterValue& Plan::ValueAt(int scenario, int index) const {
  const BoundModel& bound = *scenarios[scenario].model;
  const size_t wholes = bound.parameters.size();
  return std::cmp_less(index, wholes) ? bound.parameters[index] : bound.parts[index - wholes];
}

absl::StatusOr<double> Plan::SumOfParameters(int scenario, const Constraint& constraint) const {
  double sum = 0;
  for (const Constraint::Term& term : constraint.parameters) {
    const ParameterValue& value = ValueAt(scenario, term.index);
    if (const std::optional<double> number = NumberFor(term, value)) {
      sum += term.coefficient * *number;
    } else if (AsDatum(value, Datum::kNone) != nullptr) {
      return SpecError("{}: there is no {}, or it is None", constraint.place, Quoted(term.name));
    } else {
      return SpecError("{}: {} is {}, not a number{}", constraint.place, Quoted(term.name),
                       ValueText(value),
                       !term.is_sum && ItemsOf(value)
                           ? fmt::format("; name an item, or write sum({})", term.name)
                           : "");
    }
  }
  return sum;
}

bool Plan::constrains_metrics() const {
  return std::ranges::any_of(constraints,
                             [](const Constraint& each) { return !each.metrics.empty(); });
}

bool Plan::AllowsWarmup(double warmup) const {
  return spec.auto_warmup ? warmup >= 0 && warmup < settings.until : warmup == settings.warmup;
}

absl::StatusOr<std::shared_ptr<const Plan>> MakePlan(ExperimentSpec spec,
                                                     std::shared_ptr<const Model> model,
                                                     Executor& executor,
                                                     const std::atomic<bool>& cancelled,
                                                     Diagnostic* refusal) {
  if (absl::Status status = CheckSpec(spec); !status.ok()) return status;
  if (spec.auto_warmup && model->depends_on_warmup()) {
    return SpecError(
        "warmup: cannot be auto, as the model's processes read a Counter or a Tally, which the "
        "warm-up resets; give its length, or keep the figure in a variable");
  }
  auto constraints = ParseConstraints(spec.subject_to, model->parameters());
  if (!constraints.ok()) return constraints.status();
  auto plan = std::make_shared<Plan>();
  plan->model = std::move(model);
  plan->spec = std::move(spec);
  plan->constraints = *std::move(constraints);

  absl::Status status = ExpandWildcards(plan->spec, plan->constraints, [&](const Mention& mention) {
    return FindPresentValue(*plan, mention, executor, cancelled, refusal);
  });
  if (status.ok()) status = LayOut(*plan, {}, executor, cancelled, refusal);
  if (status.ok()) status = CheckConstrainedMetrics(*plan);
  if (status.ok()) status = FindTargets(*plan);
  if (status.ok()) status = CheckLeadingMetricsExist(*plan);
  if (!status.ok()) return status;
  return plan;
}

}  // namespace manyrun
