#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "engine/study/search/matrix.h"
#include "engine/study/search/quadratic.h"
#include "engine/study/search/region.h"

namespace manyrun::search {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Optional;
using ::testing::Pointwise;
using ::testing::UnorderedElementsAre;

TEST(VariableTest, CountsAndFindsLevels) {
  const Variable tenths = {0, 0.3, 0.1};
  EXPECT_EQ(tenths.levels(), 4);
  EXPECT_EQ(tenths.ValueAt(3), 0.3);
  EXPECT_EQ((Variable{1, 10, 4}.levels()), 3);
  EXPECT_EQ((Variable{1, 10, 4}.Quantile(1)), 9);
  EXPECT_EQ((Variable{1, 10}.levels()), 0);
  const Variable sizes = {.choices = {1, 2, 8}};
  EXPECT_EQ(sizes.LevelOf(-5), 0);
  EXPECT_EQ(sizes.LevelOf(4.9), 1);
  EXPECT_EQ(sizes.LevelOf(5.1), 2);
  EXPECT_EQ(sizes.Quantile(0.5), 2);
}

TEST(RegionTest, ProjectsOnToASimplex) {
  const Region region(
      {.variables = std::vector<Variable>(3, {0, 1}), .linear = {{{1, 1, 1}, 1, 1}}});
  EXPECT_THAT(region.Project({0.9, 0.5, 0.1}), Pointwise(DoubleNear(1e-9), {0.7, 0.3, 0.0}));
  EXPECT_THAT(region.Project({-3, -3, -3}), Pointwise(DoubleNear(1e-9), Vector(3, 1.0 / 3)));
}

TEST(RegionTest, TakesTwoInequalitiesAsAnEquality) {
  const Region region({.variables = {{0, 1}, {0, 1}},
                       .linear = {{{1, 1}, -INFINITY, 1}, {{-1, -1}, -INFINITY, -1}}});
  EXPECT_THAT(region.Repair({0.9, 0.5}), Optional(Pointwise(DoubleNear(1e-9), {0.7, 0.3})));
}

TEST(RegionTest, RoundsWithoutBreakingASum) {
  const Region region(
      {.variables = std::vector<Variable>(3, {0, 9, 1}), .linear = {{{1, 1, 1}, 5, 5}}});
  EXPECT_THAT(region.Repair({1.8, 1.55, 1.65}), Optional(ElementsAre(2, 1, 2)));
}

TEST(MatrixTest, SolvesAndDiagonalises) {
  Matrix factor = {{4, 2}, {2, 3}};
  Factorize(factor);
  EXPECT_THAT(SolveFactorized(factor, {8, 8}), Pointwise(DoubleNear(1e-12), {1.0, 2.0}));

  const Matrix chain = {{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}};
  const Spectrum spectrum = SpectrumOf(chain);
  EXPECT_THAT(spectrum.values,
              UnorderedElementsAre(DoubleNear(2 - std::sqrt(2), 1e-12), DoubleNear(2, 1e-12),
                                   DoubleNear(2 + std::sqrt(2), 1e-12)));
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(Dot(spectrum.vectors[i], Times(chain, spectrum.vectors[i])), spectrum.values[i],
                1e-12);
  }
}

TEST(QuadraticTest, IgnoresWhatABlockShares) {
  Stream stream({.seed = 1});
  std::vector<Block> blocks(40);
  for (size_t b = 0; b < blocks.size(); ++b) {
    for (int k = 0; k < 4; ++k) {
      const double x = stream.Normal();
      const double y = stream.Normal();
      blocks[b].places.push_back({x, y});
      blocks[b].values.push_back({(b % 2 == 0 ? 107 : -93) + 2 * x - y + 3 * x * x + x * y});
      blocks[b].weights.push_back(1);
    }
  }
  const QuadraticFit fit = FitQuadratics(blocks);
  EXPECT_NEAR(fit.surfaces[0].level, 7, 1e-3);
  EXPECT_THAT(fit.surfaces[0].slope, Pointwise(DoubleNear(1e-3), {2.0, -1.0}));
  EXPECT_THAT(fit.surfaces[0].curvature[0], Pointwise(DoubleNear(1e-3), {6.0, 1.0}));
  EXPECT_NEAR(fit.block_sd[0], 100, 1e-2);
  EXPECT_EQ(fit.freedom, 120);
}

}  // namespace
}  // namespace manyrun::search
