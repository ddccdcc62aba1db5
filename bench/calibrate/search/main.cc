// Prints the figures of docs/statistics.md for the optimiser and for Sobol indices.
//
//   calibrate_search [SEEDS [NAME]]
//
// NAME keeps only the rows whose names contain it. The rows of percentages get 20 times the seeds.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <numbers>
#include <string_view>

#include "absl/strings/numbers.h"
#include "bench/calibrate/search/problems.h"
#include "engine/random/portable_math.h"
#include "engine/random/stream.h"
#include "engine/stats/moments.h"
#include "engine/study/sensitivity/sobol.h"

namespace manyrun::calibration {
namespace {

struct Score {
  std::vector<double> gaps;  // Sorted. Infinite without a winner, or with one that is not feasible.
  int wrongly_feasible = 0;
  int64_t replications = 0;
  int64_t batches = 0;
  double own_seconds = 0;
};

Score Optimise(const SearchCase& test, int seeds) {
  Score score;
  for (int seed = 1; seed <= seeds; ++seed) {
    search::Problem problem = test.problem;
    problem.seed = seed;
    const auto optimizer = search::Optimizer::Create(problem).value();
    for (; !optimizer->Ask().empty(); ++score.batches) {
      std::vector<search::Response> responses;
      for (const search::Request& request : optimizer->Ask())
        responses.push_back(test.simulate(request, seed));
      const std::clock_t start = std::clock();
      optimizer->Tell(responses);
      score.own_seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    }
    score.replications += optimizer->replications();
    double& gap = score.gaps.emplace_back(INFINITY);
    if (const auto winner = optimizer->answer().winner) {
      const std::vector<double> means = test.means(optimizer->trials()[*winner].point);
      const bool is_feasible =
          std::all_of(means.begin() + 1, means.end(), [](double mean) { return mean <= 0; });
      score.wrongly_feasible += !is_feasible;
      if (is_feasible) gap = means[0] - test.best;
    }
  }
  std::ranges::sort(score.gaps);
  return score;
}

void ShowGaps(const SearchCase& test, int seeds) {
  const Score score = Optimise(test, seeds);
  fmt::print(
      "{:<19} best {:<7.5g} gap: median {:<8.3g} 90% {:<8.3g} infeasible {}  used {:<6} batch "
      "{:<5} own {:.1f} us\n",
      test.name, test.best, score.gaps[seeds / 2], score.gaps[seeds * 9 / 10],
      score.wrongly_feasible, score.replications / seeds, score.replications / score.batches,
      1e6 * score.own_seconds / score.replications);
  std::fflush(stdout);
}

void ShowNearMisses(int seeds) {
  const std::pair<std::string_view, double (*)(double)> noises[] = {
      {"normal", portable::NormalQuantile},
      {"exponential", [](double u) { return -portable::Log(u) - 1; }},
      {"rare", [](double u) { return ((u < 0.01) - 0.01) / std::sqrt(0.0099); }}};
  for (const auto& [name, draw] : noises) {
    for (const int count : {1, 20}) {
      const Score score = Optimise(NearMissCase(count, 1e-4, draw), seeds);
      fmt::print("near miss by {:>2}, {:<12} called feasible {:.1f}%, the right winner {:.1f}%\n",
                 count, name, 100.0 * score.wrongly_feasible / seeds,
                 100.0 * std::ranges::count(score.gaps, 0) / seeds);
    }
  }
}

struct SobolCase {
  std::string name;
  std::vector<search::Variable> variables;
  std::function<double(const search::Point&)> mean;
  double sd = 0;  // Of that mean, over the ranges.
  std::vector<double> first;
  std::vector<double> total;
};

SobolCase Ishigami() {
  constexpr double kPi = std::numbers::pi;
  constexpr double kPi4 = kPi * kPi * kPi * kPi;
  const double v1 = (1 + kPi4 / 50) * (1 + kPi4 / 50) / 2;
  const double v2 = 49.0 / 8;
  const double v13 = 0.01 * kPi4 * kPi4 * 8 / 225;
  const double v = v1 + v2 + v13;
  const auto mean = [](const search::Point& x) {
    return portable::Sin(x[0]) * (1 + 0.1 * x[2] * x[2] * x[2] * x[2]) +
           7 * portable::Sin(x[1]) * portable::Sin(x[1]);
  };
  return {"Ishigami",
          std::vector<search::Variable>(3, {-kPi, kPi}),
          mean,
          std::sqrt(v),
          {v1 / v, v2 / v, 0},
          {(v1 + v13) / v, v2 / v, v13 / v}};
}

SobolCase SobolG() {
  const std::vector<double> a = {0, 1, 4.5, 9, 99, 99, 99, 99};
  SobolCase test = {"Sobol's g", std::vector<search::Variable>(a.size(), {0, 1}),
                    [=](const search::Point& x) {
                      double product = 1;
                      for (size_t i = 0; i < a.size(); ++i)
                        product *= (std::abs(4 * x[i] - 2) + a[i]) / (1 + a[i]);
                      return product;
                    }};
  const auto part = [](double weight) { return 1 / (3 * (1 + weight) * (1 + weight)); };
  double product = 1;
  for (const double weight : a) product *= 1 + part(weight);
  test.sd = std::sqrt(product - 1);
  for (const double weight : a) {
    test.first.push_back(part(weight) / (product - 1));
    test.total.push_back(test.first.back() * product / (1 + part(weight)));
  }
  return test;
}

// The noise is as large as the function's own spread. It is independent at each point, or else
// common to them all but growing along the last variable, which must not count as that variable's
// effect.
void ShowCoverage(const SobolCase& test, bool is_common, int64_t budget, int seeds) {
  Moments covered;
  Moments half_widths;
  for (uint64_t seed = 1; std::cmp_less_equal(seed, seeds); ++seed) {
    const auto study = sensitivity::SobolStudy::Create(
                           {.variables = test.variables, .budget = budget, .seed = seed})
                           .value();
    Stream own({.seed = seed, .site = 1});
    while (!study->Ask().empty()) {
      std::vector<search::Response> responses;
      for (const search::Request& request : study->Ask()) {
        const search::Variable& last = test.variables.back();
        const double growth = 2 * (request.point.back() - last.low) / (last.high - last.low);
        Stream common({seed, static_cast<uint64_t>(request.first)});
        responses.push_back({.values = std::vector(request.count, test.mean(request.point))});
        for (double& value : responses.back().values)
          value += test.sd * (is_common ? growth * (common.Exponential() - 1) : own.Normal());
      }
      study->Tell(responses);
    }
    const std::vector<sensitivity::Effect> effects = study->Estimate()[0].effects;
    for (size_t i = 0; i < effects.size(); ++i) {
      if (std::isnan(effects[i].first)) continue;
      covered.Add(std::abs(effects[i].first - test.first[i]) <= effects[i].first_half_width);
      covered.Add(std::abs(effects[i].total - test.total[i]) <= effects[i].total_half_width);
      half_widths.Add(effects[i].first_half_width);
      half_widths.Add(effects[i].total_half_width);
    }
  }
  fmt::print("sobol, {:<10} {:<11} noise, budget {:<6} covered {:.1f}%, half-width {:.3f}\n",
             test.name, is_common ? "common" : "independent", budget, 100 * covered.mean(),
             half_widths.mean());
}

int Main(int argc, char** argv) {
  int seeds = 101;
  if (argc > 3 || (argc > 1 && !(absl::SimpleAtoi(argv[1], &seeds) && seeds > 0))) {
    fmt::print(stderr, "usage: calibrate_search [SEEDS [NAME]]\n");
    return 2;
  }
  const auto is_wanted = [&](const std::string& name) {
    return argc < 3 || name.find(argv[2]) != std::string::npos;
  };
  for (const auto& [name, make] : ModelCases()) {
    if (is_wanted("model " + name)) ShowGaps(make(), seeds);
  }
  for (const SearchCase& test : FormulaCases()) {
    if (is_wanted("formula " + test.name)) ShowGaps(test, seeds);
  }
  if (is_wanted("near miss")) ShowNearMisses(20 * seeds);
  if (!is_wanted("sobol")) return 0;
  for (const SobolCase& test : {Ishigami(), SobolG()}) {
    const int size = static_cast<int>(test.variables.size());
    for (const int64_t budget :
         {sensitivity::DefaultBudget(size), sensitivity::LeastBudget(size)}) {
      for (const bool is_common : {false, true}) ShowCoverage(test, is_common, budget, 4 * seeds);
    }
  }
  return 0;
}

}  // namespace
}  // namespace manyrun::calibration

int main(int argc, char** argv) { return manyrun::calibration::Main(argc, argv); }
