#include "engine/experiment/plan/experiment_plan.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/engine/experiment/fake_model.h"

namespace manyrun {
namespace {

using Names = std::vector<std::string>;
using Values = std::vector<ParameterValue>;

ParameterValue List(std::vector<double> numbers) {
  return std::make_shared<const NumberList>(NumberList{.numbers = std::move(numbers)});
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanOf(const ExperimentSpec& spec,
                                                   const FakeModel::Adjust& adjust = nullptr,
                                                   Diagnostic* refusal = nullptr) {
  const std::atomic<bool> cancelled = false;
  return MakePlan(spec, std::make_shared<FakeModel>(nullptr, adjust), *NewThreadPool(4), cancelled,
                  refusal);
}

Names NamesOf(const ExperimentSpec& spec) {
  const auto plan = PlanOf(spec);
  if (!plan.ok()) return {plan.status().ToString()};
  Names names;
  for (const Scenario& scenario : (*plan)->scenarios) names.push_back(scenario.name);
  return names;
}

double Parameter(const Scenario& scenario, int index) {
  return std::get<double>(scenario.model->parameters[index]);
}

TEST(Plan, NamesSweepsAsAPersonWould) {
  const auto sweep = [](SweepRange range) { return NamesOf({.sweep = {{"a", range}}}); };
  EXPECT_EQ(NamesOf({}), Names{"base"});
  EXPECT_EQ(sweep({0.1, 0.3, 0.1}), (Names{"a=0.1", "a=0.2", "a=0.3"}));
  EXPECT_EQ(sweep({0.3, -0.1, -0.1}), (Names{"a=0.3", "a=0.2", "a=0.1", "a=0", "a=-0.1"}));
  EXPECT_EQ(sweep({0, 1, 0.35}), (Names{"a=0", "a=0.35", "a=0.7"}));
  EXPECT_EQ(sweep({5, 5, 1}), Names{"a=5"});
  EXPECT_EQ(sweep({1e6, 2e6, 1e6}), (Names{"a=1000000", "a=2000000"}));
  EXPECT_EQ(sweep({1e9, 1e9 + 0.002, 0.001}).back(), "a=1000000000.002");
  EXPECT_EQ(sweep({0, 1, 1.0 / 3}).back(), "a=1");
  EXPECT_EQ(NamesOf({.sweep = {{"rates", Values{List({1, 2.5}), List(std::vector(99, 1.0))}}}}),
            (Names{"rates=[1, 2.5]", "rates=#2"}));
}

TEST(Plan, MultipliesScenariosAndSweepsOverTheCommonParameters) {
  const ParameterValue rates = List({1, 2});
  const ExperimentSpec spec{.parameters = {{"a", 7.0}, {"b", 1.0}, {"rates", rates}},
                            .scenarios = {{"today"}, {"fast triage", {{"a", 8.0}}}},
                            .sweep = {{"b", Values{4.0, 4.5}}}};
  EXPECT_EQ(NamesOf(spec),
            (Names{"today, b=4", "today, b=4.5", "fast triage, b=4", "fast triage, b=4.5"}));
  const auto plan = *PlanOf(spec);
  EXPECT_EQ(plan->scenarios[1].model->parameters, (Values{7.0, 4.5, rates}));
  EXPECT_EQ(plan->scenarios[2].model->parameters, (Values{8.0, 4.0, rates}));
  EXPECT_EQ(plan->varied_parameters, (std::vector{0, 1}));
  EXPECT_EQ(*plan->FindScenario("fast triage, b=4"), 2);
  EXPECT_EQ(plan->FindScenario("today b=4.5").status().message(),
            "scenario: unknown name 'today b=4.5'; did you mean 'today, b=4.5'?");
}

TEST(Plan, SamplesEachStratumOnceAndTheParametersIndependently) {
  ExperimentSpec spec{.sample = SampleSpec{1000, {{"a", 10, 60}, {"b", -0.001, 0.002}}}};
  const auto plan = *PlanOf(spec);
  std::set<int> strata[2];
  double correlation = 0;
  for (const Scenario& scenario : plan->scenarios) {
    const double a = (Parameter(scenario, 0) - 10) / 50;
    const double b = (Parameter(scenario, 1) + 0.001) / 0.003;
    strata[0].insert(std::floor(1000 * a));
    strata[1].insert(std::floor(1000 * b));
    correlation += 12 * (a - 0.5) * (b - 0.5) / 1000;
    EXPECT_LE(scenario.name.size(), std::size("a=10.123, b=-0.0001234"));
  }
  for (const std::set<int>& seen : strata) {
    EXPECT_EQ(seen.size(), 1000);
    EXPECT_EQ(*seen.begin(), 0);
    EXPECT_EQ(*seen.rbegin(), 999);
  }
  EXPECT_NEAR(correlation, 0, 4 / std::sqrt(1000));
  spec.seed = 2;
  EXPECT_NE(NamesOf(spec)[0], plan->scenarios[0].name);
}

TEST(Plan, CountsSeriesPointsInDecimal) {
  EXPECT_EQ((*PlanOf({.until = 2.1, .series_every = 0.7}))->settings.series_points, 3);
  EXPECT_EQ((*PlanOf({.until = 100, .series_every = 30}))->settings.series_points, 4);
}

TEST(Plan, RefusesABadSpecWithTheCause) {
  const PrecisionSpec precision{.metrics = {"x"}, .relative = 0.1};
  const SelectSpec select{.minimize = "x", .tolerance = 1};
  const SweepAxis axis{"a", SweepRange{1, 1000, 1}};
  const std::pair<ExperimentSpec, std::string> cases[] = {
      {{.until = -1}, "until: must be above 0, not -1"},
      {{.until = NAN}, "until: must be above 0"},
      {{.until = 10, .warmup = 10}, "warmup: 10 must be less than until (10)"},
      {{.warmup = -1}, "warmup: must be"},
      {{.auto_warmup = true}, "warmup: auto needs until"},
      {{.max_events = 0}, "max_events: must be at least 1"},
      {{.confidence = 95}, "confidence: must be between 0 and 1 (0.95 is 95%), not 95"},
      {{.antithetic = true, .replications = 31}, "antithetic: replications come in pairs"},
      {{.series_every = 1}, "series: needs until"},
      {{.until = 9, .series_every = 0}, "series.every: must be"},
      {{.until = 9, .series_every = 1e-300}, "the experiment has too many points in a series"},
      {{.parameters = {{"rate", 1.0}}},
       "parameters.rate: unknown parameter 'rate'; did you mean 'rates'?"},
      {{.parameters = {{"rates", 1.0}}}, "parameters.rates: must be a list of numbers"},
      {{.parameters = {{"a", List({1})}}}, "parameters.a: must be a number"},
      {{.parameters = {{"a", 1.0}, {"a", 2.0}}}, "parameters.a: is set twice"},
      {{.scenarios = {{"s"}, {"s"}}}, "scenarios: two scenarios are named 's'"},
      {{.scenarios = {{"s"}, {""}}}, "scenarios[1]: needs a name"},
      {{.scenarios = {{"s", {{"a", 1.0}}}}, .sweep = {axis}},
       "sweep.a: is already varied by scenarios"},
      {{.sweep = {{"a", Values{}}}}, "sweep.a: has no values"},
      {{.sweep = {{"a", Values{1.0, 1.0}}}}, "sweep: two scenarios are named 'a=1'"},
      {{.sweep = {{"a", SweepRange{2, 1, 1}}}}, "sweep.a: from 2 to 1 by 1 has no values"},
      {{.sweep = {{"a", SweepRange{1, 2, 0}}}}, "sweep.a: from, to and step must be finite"},
      {{.sweep = {{"a", SweepRange{0, 1, 1e-300}}}}, "the experiment has too many scenarios"},
      {{.sweep = {axis}, .sample = SampleSpec{1000, {{"b", 0, 1}}}},
       "the experiment has too many scenarios"},
      {{.sweep = {axis}, .design_limits = {.metrics = 999}}, "the experiment has too many metrics"},
      {{.sample = SampleSpec{0, {{"a", 0, 1}}}}, "sample.points: must be at least 1"},
      {{.sample = SampleSpec{5, {{"a", 1, 1}}}}, "sample.ranges.a: must run from a lower"},
      {{.replications = 0}, "replications: must be from 1"},
      {{.replications = 5, .precision = precision}, "replications: precision also decides"},
      {{.precision = precision, .select = select}, "select: precision also decides"},
      {{.precision = PrecisionSpec{{"x"}}}, "precision: needs either relative or absolute"},
      {{.precision = PrecisionSpec{{"x"}, 5}}, "precision.relative: must be between 0 and 1"},
      {{.precision = PrecisionSpec{{"x"}, 0.1, {}, 19}},
       "precision.max_replications: must be from 20"},
      {{.precision = PrecisionSpec{{"x", "cost"}, 0.1}},
       "precision.metrics: unknown metric 'cost'; the choices are 'x' and 'y'"},
      {{.select = select}, "select: needs two or more scenarios"},
      {{.select = SelectSpec{"x", "y", 1}}, "select: needs either minimize or maximize"},
      {{.select = SelectSpec{"x"}}, "select.tolerance:"},
  };
  for (const auto& [spec, message] : cases) {
    EXPECT_EQ(std::string(PlanOf(spec).status().message().substr(0, message.size())), message);
  }
}

TEST(Plan, NamesTheFirstScenarioThatTheModelRefuses) {
  const ExperimentSpec spec{.sweep = {{"a", SweepRange{0, 999, 1}}}};
  const auto refuse = [](double a, BoundModel& model) {
    if (a >= 500) model.refusal = Diagnostic{.span = {.line = 3}, .message = "it cannot end"};
  };
  Diagnostic refusal;
  EXPECT_EQ(PlanOf(spec, refuse, &refusal).status().message(),
            "it cannot end, in scenario 'a=500'");
  EXPECT_EQ(refusal.span.line, 3);
  EXPECT_EQ(
      PlanOf({}, [](double, BoundModel&) { throw std::runtime_error("no"); }).status().message(),
      "uncaught exception: no");
}

TEST(Plan, NeedsTheObjectiveInEveryScenario) {
  const auto lose_y = [](double a, BoundModel& model) {
    if (a == 2) model.metrics = FakeModel::Outputs({"x"});
  };
  ExperimentSpec spec{.sweep = {{"a", Values{1.0, 2.0}}}, .select = SelectSpec{"y", "", 1}};
  EXPECT_TRUE(std::string(PlanOf(spec, lose_y).status().message())
                  .starts_with("select.minimize: in scenario 'a=2': unknown metric 'y'"));
  spec.select.reset();
  spec.precision = PrecisionSpec{{"y", "x"}, 0.1};
  EXPECT_EQ((*PlanOf(spec, lose_y))->scenarios[1].targets, std::vector{0});
}

}  // namespace
}  // namespace manyrun
