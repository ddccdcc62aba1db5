#include "engine/study/sensitivity/sobol.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "engine/random/stream.h"

namespace manyrun::sensitivity {
namespace {

using search::Point;
using Row = std::vector<double>;
using Simulation = std::function<Row(const Point&, Stream&)>;

std::vector<Indices> Finish(SobolStudy& study, const Simulation& simulation) {
  while (!study.Ask().empty()) {
    std::vector<search::Response> responses;
    for (const search::Request& request : study.Ask()) {
      search::Response& response = responses.emplace_back();
      for (int64_t i = request.first; i < request.first + request.count; ++i) {
        Stream stream({.replication = static_cast<uint64_t>(i)});
        for (const double value : simulation(request.point, stream))
          response.values.push_back(value);
      }
    }
    study.Tell(responses);
  }
  return study.Estimate();
}

std::vector<Indices> Study(const Problem& problem, const Simulation& simulation) {
  return Finish(*SobolStudy::Create(problem).value(), simulation);
}

// On [-1, 1], x has a variance of 1/3 and x * y one of 1/9. z only scales the noise.
Row Product(const Point& x, Stream& stream) {
  return {1e6 + x[0] + x[0] * x[1] + x[2] * stream.Normal()};
}
const std::vector<search::Variable> kCube(3, {-1, 1});

TEST(SobolTest, SeparatesEffectsInteractionsAndNoise) {
  const Indices indices = Study({.variables = kCube, .budget = 40'960}, Product)[0];
  ASSERT_TRUE(indices.varies);
  EXPECT_NEAR(indices.mean, 1e6, 0.02);
  EXPECT_NEAR(indices.variance, 4.0 / 9, 0.03);
  EXPECT_NEAR(indices.noise_variance, 1.0 / 3, 0.03);
  const Row first = {0.75, 0, 0};
  const Row total = {1, 0.25, 0};
  for (size_t i = 0; i < 3; ++i) {
    const Effect& effect = indices.effects[i];
    EXPECT_NEAR(effect.first, first[i], 1.5 * effect.first_half_width);
    EXPECT_NEAR(effect.total, total[i], 1.5 * effect.total_half_width);
    EXPECT_LT(effect.first_half_width + effect.total_half_width, 0.12);
  }
  ASSERT_EQ(indices.effects[0].main_effect.size(), 12);
  for (const EffectPoint& point : indices.effects[0].main_effect)
    EXPECT_NEAR(point.mean - 1e6, point.value, 2 * point.half_width);
}

TEST(SobolTest, TakesLevelsChoicesAndSeveralMetrics) {
  // The variances are 2/3 for the first variable and 1 for the second.
  const std::vector<Indices> all =
      Study({.variables = {{1, 3, 1}, {.choices = {0, 2}, .ordered = false}},
             .metrics = 3,
             .budget = 8192},
            [](const Point& x, Stream& stream) {
              return Row{x[0] + x[1], stream.Normal(), x[0] == 3 ? NAN : x[1]};
            });
  EXPECT_NEAR(all[0].effects[0].first, 0.4, 0.04);
  EXPECT_NEAR(all[0].effects[1].total, 0.6, 0.04);
  ASSERT_EQ(all[0].effects[0].main_effect.size(), 3);
  EXPECT_EQ(all[0].effects[0].main_effect[2].value, 3);
  EXPECT_NEAR(all[0].effects[0].main_effect[2].mean, 4, 0.1);
  EXPECT_FALSE(all[1].varies);
  EXPECT_TRUE(std::isnan(all[1].effects[0].total));
  EXPECT_EQ(all[0].rows, 1024);
  EXPECT_NEAR(all[2].rows_left_out, 1024 * 5.0 / 9, 30);
}

TEST(SobolTest, ExtendingIsTheSameAsALargerBudget) {
  const auto study = SobolStudy::Create({.variables = kCube, .budget = 1005}).value();
  Finish(*study, Product);
  EXPECT_EQ(study->replications(), 1000);
  study->Extend(3000);
  EXPECT_EQ(Finish(*study, Product)[0].effects[0].first,
            Study({.variables = kCube, .budget = 3000}, Product)[0].effects[0].first);
}

TEST(SobolTest, RefusesBadProblems) {
  EXPECT_TRUE(SobolStudy::Create({.variables = kCube, .budget = LeastBudget(3)}).ok());
  EXPECT_FALSE(SobolStudy::Create({.variables = kCube, .budget = LeastBudget(3) - 1}).ok());
  EXPECT_FALSE(SobolStudy::Create({.variables = {{1, 0}}, .budget = 10'000}).ok());
  EXPECT_FALSE(SobolStudy::Create({.budget = 10'000}).ok());
}

}  // namespace
}  // namespace manyrun::sensitivity
