#include "bench/calibrate/studies.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>
#include <vector>

#include "engine/language/compiler.h"
#include "engine/model/script/script_model.h"
#include "engine/stats/moments.h"

namespace manyrun::calibration {
namespace {

constexpr std::string_view kQueue = R"(
service = param(1)
server = Resource(1)
waited = Tally(quantiles=[0.9])

def customer():
    waited.observe(server.use(exponential(service)))

arrivals(customer, rate=0.9)

@output
def in_system():
    return metric("customer.population.mean")
)";

// Scenarios of different `skip` take different draws, and so are independent.
std::string OutputModel(const Output& output) {
  return fmt::format(R"(
mean = param({})
skip = param(0)
x = 0
for i in range(skip + 1):
    x = {}

@output
def value():
    return x
)",
                     output.mean, output.draw);
}

std::vector<ScenarioSpec> IndependentScenarios(const std::vector<double>& means) {
  std::vector<ScenarioSpec> scenarios;
  for (const double mean : means) {
    const double index = scenarios.size();
    scenarios.push_back({fmt::format("{}", index), {{"mean", mean}, {"skip", index}}});
  }
  return scenarios;
}

CompletedExperiment RunOrThrow(const ExperimentSpec& spec, std::shared_ptr<const Model> model,
                               Executor& executor) {
  auto done = RunExperiment(spec, std::move(model), executor);
  if (!done.ok()) throw std::runtime_error(done.status().ToString());
  if (done->result.failure) throw std::runtime_error(done->result.failure->diagnostic.message);
  return *std::move(done);
}

size_t IndexOf(std::string_view figure, const Plan& plan) {
  const Figures& figures = *plan.scenarios.back().figures;
  for (size_t i = 0; i < figures.size(); ++i) {
    if (figures[i].name == figure) return i;
  }
  throw std::runtime_error(fmt::format("the model has no {}", figure));
}

// A different kind for each remainder of `seed`.
ExperimentSpec ReproducibilitySpec(int seed) {
  ExperimentSpec spec{.until = 40,
                      .auto_warmup = seed % 5 == 0,
                      .seed = static_cast<uint64_t>(seed),
                      .antithetic = seed % 2 == 0,
                      .controls = seed % 4 < 2,
                      .series_every = 10,
                      .sweep = {{"service", SweepRange{0.4, 0.7, 0.1}}}};
  if (seed % 3 == 0) spec.replications = 64;
  if (seed % 3 == 1) spec.precision = {.metrics = {"in_system"}, .relative = 0.1};
  if (seed % 3 == 2) spec.select = {.minimize = "in_system", .tolerance = 0.02};
  return spec;
}

// That the best of `scenarios` independent normal means has the best average, if it leads by
// `lead` standard errors.
double ChanceOfCorrectSelection(int scenarios, double lead) {
  constexpr double kStep = 0.01;
  double sum = 0;
  for (int i = -800; i <= 800; ++i) {
    const double z = i * kStep;
    const double beats_one = std::erfc(-(z + lead) / std::numbers::sqrt2) / 2;
    sum += std::pow(beats_one, scenarios - 1) * std::exp(-z * z / 2);
  }
  return sum * kStep / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

std::shared_ptr<const Model> CompileModel(std::string_view source) {
  const Compilation compilation = Compile(source);
  if (!compilation.program) throw std::runtime_error(compilation.errors[0].message);
  return NewScriptModel(compilation.program);
}

std::string Transcribe(const ExperimentResult& result) {
  std::string text = fmt::format("{} {}", static_cast<int>(result.state), result.warmup);
  const auto add = [&text](auto... numbers) {
    // The sign of a NaN differs between processors.
    ((text += std::isnan(numbers) ? " -" : fmt::format(" {}", numbers)), ...);
  };
  for (const ScenarioResult& scenario : result.scenarios) {
    text += '\n';
    add(scenario.replications, scenario.events, scenario.dropped_by.value_or(-1));
    for (const Estimate& e : scenario.metrics) add(e.n, e.mean, e.sd, e.half_width, e.min, e.max);
    for (const Estimate& e : scenario.pooled) add(e.n, e.mean, e.half_width);
    for (const Difference& d : scenario.differences) add(d.n, d.mean, d.half_width);
    for (const SeriesPoint& point : scenario.series) add(point.mean, point.half_width);
    for (const Spread& spread : scenario.spreads) {
      if (spread.empty()) continue;
      const SpreadSummary summary = spread.Summarize();
      add(summary.low, summary.width);
      for (const double quantile : summary.quantiles) add(quantile);
      for (const int64_t count : summary.counts) add(count);
    }
  }
  for (const Note& note : result.notes) add(static_cast<int>(note.kind), note.scenarios.size());
  return text;
}

template <typename Visit>
void Studies::Repeat(ExperimentSpec spec, std::string_view source, std::string_view figure,
                     Visit visit) const {
  const std::shared_ptr<const Model> model = CompileModel(source);
  for (spec.seed = 1; std::cmp_less_equal(spec.seed, experiments_); ++spec.seed) {
    const auto [plan, result] = RunOrThrow(spec, model, executor_);
    visit(result, IndexOf(figure, *plan));
  }
}

Coverage Studies::Cover(const Case& test) const {
  Coverage coverage;
  Repeat(test.spec, test.source, test.figure, [&](const ExperimentResult& result, size_t figure) {
    const ScenarioResult& last = result.scenarios.back();
    const Estimate& estimate = last.estimate(figure);
    const Difference found = last.differences.empty()
                                 ? Difference{estimate.n, estimate.mean, estimate.half_width}
                                 : last.differences[figure];
    const bool covered = std::abs(found.mean - test.truth) <= found.half_width;
    coverage.covered += covered;
    coverage.noted += !result.notes.empty();
    coverage.wrong_sign += found.is_real() && found.mean * test.truth < 0;
    coverage.covered_or_noted += covered || !result.notes.empty();
    coverage.mean_replications += last.replications;
    coverage.mean_warmup += result.warmup;
    coverage.mean_half_width += found.half_width;
    coverage.mean_squared_error += (found.mean - test.truth) * (found.mean - test.truth);
  });
  for (double* sum :
       {&coverage.covered, &coverage.noted, &coverage.wrong_sign, &coverage.covered_or_noted,
        &coverage.mean_replications, &coverage.mean_warmup, &coverage.mean_half_width,
        &coverage.mean_squared_error}) {
    *sum /= experiments_;
  }
  return coverage;
}

Coverage Studies::FixedCount(const Output& output, int64_t replications, bool antithetic) const {
  return Cover({.source = OutputModel(output),
                .spec = {.antithetic = antithetic, .replications = replications},
                .figure = "value",
                .truth = output.mean});
}

Coverage Studies::Precision(const Output& output, double relative) const {
  return Cover({.source = OutputModel(output),
                .spec = {.precision = PrecisionSpec{.metrics = {"value"}, .relative = relative}},
                .figure = "value",
                .truth = output.mean});
}

double Studies::JointCoverage() const {
  const std::vector<double> means = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  double covered = 0;
  Repeat({.scenarios = IndependentScenarios(means), .replications = 30}, OutputModel(kNormal),
         "value", [&](const ExperimentResult& result, size_t output) {
           bool all = true;
           for (size_t i = 1; i < means.size(); ++i) {
             const Difference& difference = result.scenarios[i].differences[output];
             all = all && std::abs(difference.mean - means[i]) <= difference.half_width;
           }
           covered += all;
         });
  return covered / experiments_;
}

SelectionRate Studies::Select(const Output& output, int scenarios, double tolerance, double spacing,
                              std::optional<double> lead) const {
  // The best is last, where no tie goes its way.
  std::vector<double> means(scenarios, output.mean);
  for (int i = 0; i < scenarios - 1; ++i) means[i] += lead.value_or(tolerance) + i * spacing;
  SelectionRate sums;
  Repeat({.scenarios = IndependentScenarios(means),
          .select = SelectSpec{.minimize = "value", .tolerance = tolerance}},
         OutputModel(output), "value", [&](const ExperimentResult& result, size_t /*output*/) {
           sums.correct += result.selection->winner == scenarios - 1;
           for (const ScenarioResult& scenario : result.scenarios) {
             sums.mean_replications += scenario.replications;
           }
         });
  return {sums.correct / experiments_, sums.mean_replications / experiments_};
}

SelectionRate Studies::SelectFirst(Case test, double tolerance) const {
  test.spec.select = {.minimize = test.figure, .tolerance = tolerance};
  SelectionRate sums;
  Repeat(test.spec, test.source, test.figure,
         [&](const ExperimentResult& result, size_t /*figure*/) {
           sums.correct += result.selection->winner == 0;
           sums.mean_replications += 2 * result.scenarios[0].replications;
         });
  return {sums.correct / experiments_, sums.mean_replications / experiments_};
}

double Studies::VarianceReduction() const {
  Moments first;
  Moments second;
  Moments difference;
  Repeat({.until = 1000, .sweep = {{"service", SweepRange{0.97, 1, 0.03}}}, .replications = 10},
         kQueue, "in_system", [&](const ExperimentResult& result, size_t output) {
           first.Add(result.scenarios[0].metrics[output].mean);
           second.Add(result.scenarios[1].metrics[output].mean);
           difference.Add(result.scenarios[1].differences[output].mean);
         });
  return std::pow(std::hypot(first.sd(), second.sd()) / difference.sd(), 2);
}

double Studies::Reproducibility() const {
  const std::shared_ptr<const Model> model = CompileModel(kQueue);
  const std::unique_ptr<Executor> pools[] = {NewThreadPool(1), NewThreadPool(2), NewThreadPool(8)};
  double identical = 0;
  for (int seed = 1; seed <= experiments_; ++seed) {
    const auto run = [&](Executor& pool) {
      return Transcribe(RunOrThrow(ReproducibilitySpec(seed), model, pool).result);
    };
    const std::string alone = run(*pools[0]);
    identical += alone == run(*pools[1]) && alone == run(*pools[2]);
  }
  return identical / experiments_;
}

double TheoreticalCount(const Output& output, double relative) {
  return std::pow(1.959964 * output.sd / (relative * output.mean), 2);
}

double EqualAllocationCount(const Output& output, int scenarios, double tolerance) {
  double lead = 0;
  while (ChanceOfCorrectSelection(scenarios, lead) < 0.95) lead += 0.01;
  return scenarios * std::pow(lead * output.sd / tolerance, 2);
}

}  // namespace manyrun::calibration
