#include <gtest/gtest.h>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <span>
#include <vector>

#include "engine/fit/sample.h"
#include "engine/fit/simplex.h"
#include "engine/fit/special_functions.h"

namespace manyrun::fit {
namespace {

TEST(SpecialFunctionsTest, AgreeWithBoost) {
  for (const double shape : {0.01, 0.5, 1.0, 2.5, 40.0, 400.0, 600.0, 1e5}) {
    for (const double z : {-3.0, -0.9, -0.05, 0.0, 0.3, 2.0, 6.0}) {
      const double x = std::max(shape + z * std::sqrt(shape), 1e-3);
      EXPECT_NEAR(GammaCdf(shape, x), boost::math::gamma_p(shape, x), shape > 500 ? 2e-5 : 1e-11)
          << shape << " " << x;
    }
    for (const double b : {0.3, 1.0, 4.0, 90.0}) {
      for (const double x : {1e-4, 0.2, 0.5, 0.97}) {
        EXPECT_NEAR(BetaCdf(shape, b, x), boost::math::ibeta(shape, b, x), 1e-10)
            << shape << " " << b << " " << x;
      }
    }
  }
  EXPECT_NEAR(ChiSquaredTail(2, 6), std::exp(-3), 1e-14);
}

TEST(SimplexTest, FollowsRosenbrocksValley) {
  const auto objective = [](std::span<const double> p) {
    return -100 * std::pow(p[1] - p[0] * p[0], 2) - std::pow(1 - p[0], 2);
  };
  const std::vector<double> top = Maximize(objective, {-1.2, 1});
  EXPECT_NEAR(top[0], 1, 1e-3);
  EXPECT_NEAR(top[1], 1, 1e-3);
}

TEST(SampleTest, FindsTheGrid) {
  const auto grid_of = [](const std::vector<double>& values) { return Sample(values).grid; };
  EXPECT_EQ(grid_of({0, 15, 40, 25}), 5);
  EXPECT_EQ(grid_of({-0.5, 1.25, 3}), 0.25);
  EXPECT_DOUBLE_EQ(grid_of({7.0 / 60, 1, 131.0 / 60}), 1.0 / 60);
  EXPECT_EQ(grid_of({std::sqrt(2), 1}), 0);
  EXPECT_EQ(grid_of({1e-9, 2e-9}), 0);
  EXPECT_EQ(Sample(std::vector{0.3, 0.1 + 0.2, 0.4}).distinct.size(), 2);
}

TEST(SampleTest, CondensingKeepsTheSumsOfSmoothFunctions) {
  std::vector<double> values;
  for (int i = 1; i <= 20'000; ++i) values.push_back(-std::log(i / 20'001.0));
  const Sample sample(values);
  EXPECT_LT(sample.condensed.size(), 500);
  const auto error_in = [&](auto function) {
    double error = 0;
    for (const double x : values) error += function(x);
    for (const Point& point : sample.condensed) error -= point.weight * function(point.x);
    return std::abs(error) / sample.size;
  };
  EXPECT_LT(error_in([](double x) { return 1 + x * x * x; }), 1e-11);
  EXPECT_LT(error_in([](double x) { return std::log(x); }), 1e-6);
}

}  // namespace
}  // namespace manyrun::fit
