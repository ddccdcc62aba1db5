#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "engine/stats/moments.h"
#include "engine/stats/quantile_sketch.h"
#include "engine/stats/spread.h"
#include "tests/infinity.h"

namespace manyrun {
namespace {

// `shape` turns a uniform into a value.
std::vector<double> Draw(size_t count, const std::function<double(double)>& shape) {
  std::mt19937_64 generator(count);
  std::vector<double> values(count);
  for (double& x : values) x = shape(((generator() >> 12) + 0.5) * 0x1p-52);
  return values;
}

const std::function<double(double)> kShapes[] = {
    [](double u) { return -std::log(u); },          [](double u) { return 1 / u; },
    [](double u) { return std::log(u / (1 - u)); }, [](double u) { return 1e9 + 1e-3 * u; },
    [](double u) { return u < 0.4 ? 0 : u; },       [](double u) { return std::floor(-3000 * u); },
};

// In whole numbers, so that no rounding is involved.
double ExactPercentile(const std::vector<double>& sorted, size_t percent) {
  return sorted[(percent * sorted.size() + 99) / 100 - 1];
}

TEST(Moments, AreUndefinedUntilThereAreValuesEnough) {
  Moments moments;
  moments.Add(7);
  EXPECT_EQ(moments.mean(), 7);
  EXPECT_TRUE(std::isnan(moments.sd()));
  moments.Clear();
  EXPECT_EQ(moments.count(), 0);
  for (const double x : {moments.mean(), moments.min(), moments.max()}) EXPECT_TRUE(std::isnan(x));
}

TEST(Moments, OfEqualValuesAreExact) {
  Moments moments;
  for (int i = 0; i < 10'000; ++i) moments.Add(0.1);
  moments.Merge(Moments(moments));
  EXPECT_EQ(moments.mean(), 0.1);
  EXPECT_EQ(moments.sd(), 0);
}

TEST(Moments, MatchTwoPassesWhetherAddedOrMerged) {
  for (const auto& shape : kShapes) {
    const std::vector<double> values = Draw(20'000, shape);
    long double mean = 0;
    long double squares = 0;
    long double cubes = 0;
    for (const double x : values) mean += x - values[0];
    mean = values[0] + mean / values.size();
    for (const double x : values) {
      squares += (x - mean) * (x - mean);
      cubes += (x - mean) * (x - mean) * (x - mean);
    }
    const double sd = std::sqrt(squares / (values.size() - 1));

    SkewMoments added;
    SkewMoments merged;
    SkewMoments part;
    for (const double x : values) {
      added.Add(x);
      part.Add(x);
      if (part.count() < 250) continue;
      merged.Merge(part);
      part.Clear();
    }
    for (const SkewMoments& moments : {added, merged}) {
      EXPECT_NEAR(moments.mean(), mean, 1e-12 * sd + 2e-16 * std::abs(mean));
      EXPECT_NEAR(moments.sd(), sd, 1e-7 * sd);
      EXPECT_NEAR(moments.skewness(), cubes / squares * std::sqrt(values.size() / squares), 1e-3);
      EXPECT_EQ(moments.min(), std::ranges::min(values));
      EXPECT_EQ(moments.max(), std::ranges::max(values));
    }
  }
}

double QuantileOf(QuantileSketch& sketch, double share) {
  double found = 0;
  sketch.ForEachQuantile({&share, 1}, [&found](double, double quantile) { found = quantile; });
  return found;
}

TEST(QuantileSketch, IsExactForFewAndWithinHalfAPercentForMany) {
  QuantileSketch sketch;
  for (const size_t count : {1, 7, 5000, 100, 1023, 1024, 1025}) {
    const double tolerance = count < 1024 ? 0 : 0.004;
    for (const auto& shape : kShapes) {
      sketch.Clear();
      EXPECT_TRUE(std::isnan(QuantileOf(sketch, 0.5)));
      std::vector<double> values = Draw(count, shape);
      for (const double x : values) sketch.Add(x);
      std::ranges::sort(values);
      for (size_t percent = 1; percent <= 100; ++percent) {
        const double exact = ExactPercentile(values, percent);
        ASSERT_NEAR(QuantileOf(sketch, percent / 100.0), exact, tolerance * std::abs(exact));
      }
    }
  }
}

TEST(QuantileSketch, KeepsWholeNumbersZeroAndInfinities) {
  for (const int copies : {1, 300}) {
    QuantileSketch sketch;
    const auto add = [&](double x) {
      for (int i = 0; i < copies; ++i) sketch.Add(x);
    };
    for (int i = 1; i <= 500; ++i) add(i);
    for (int percent = 1; percent <= 100; ++percent) {
      EXPECT_EQ(QuantileOf(sketch, percent / 100.0), 5 * percent);
    }
    for (const double extreme : {kInf, 1e308, 1e-310}) {
      sketch.Clear();
      for (const double x : {extreme, -0.0, -extreme, -1e-312}) add(x);
      EXPECT_EQ(QuantileOf(sketch, 0), -extreme);
      EXPECT_EQ(QuantileOf(sketch, 0.5), -1e-312);
      EXPECT_EQ(QuantileOf(sketch, 0.75), 0);
      EXPECT_EQ(QuantileOf(sketch, 1), extreme);
    }
  }
}

SpreadSummary Summarize(std::span<const double> values, int buckets, size_t chunk) {
  Spread spread(buckets);
  for (size_t i = 0; i < values.size(); i += chunk) {
    spread.Add(values.subspan(i, std::min(chunk, values.size() - i)));
  }
  return spread.Summarize();
}

TEST(Spread, HasAnExactHistogramAndCloseQuantilesInAnyOrder) {
  for (const size_t count : {2, 30, 3000, 20'000}) {
    for (const auto& shape : kShapes) {
      std::vector<double> values = Draw(count, shape);
      const SpreadSummary summary = Summarize(values, 512, 250);
      std::ranges::sort(values);
      const SpreadSummary of_sorted = Summarize(values, 512, 7);
      EXPECT_EQ(summary.quantiles, of_sorted.quantiles);
      EXPECT_EQ(summary.counts, of_sorted.counts);

      const double body = ExactPercentile(values, 90) - ExactPercentile(values, 10);
      for (size_t i = 0; i < kSpreadShares.size(); ++i) {
        const double exact = ExactPercentile(values, std::lround(100 * kSpreadShares[i]));
        EXPECT_NEAR(summary.quantiles[i], exact, count <= 3000 ? 0 : 0.05 * body);
      }
      if (summary.width == 0) continue;
      ASSERT_LE(summary.counts.size(), 32);
      for (size_t bin = 0; bin < summary.counts.size(); ++bin) {
        const double low = summary.low + bin * summary.width;
        EXPECT_EQ(summary.counts[bin], std::ranges::lower_bound(values, low + summary.width) -
                                           std::ranges::lower_bound(values, low));
      }
      EXPECT_EQ(std::reduce(summary.counts.begin(), summary.counts.end()), count);
    }
  }
}

TEST(Spread, SkipsUndefinedValuesAndSurvivesExtremeOnes) {
  Spread spread;
  spread.Add(std::vector{kUndefined});
  EXPECT_TRUE(spread.empty());
  spread.Add(std::vector{2.5, kUndefined, 2.5});
  EXPECT_EQ(spread.Summarize().counts, std::vector<int64_t>{2});
  EXPECT_EQ(spread.Summarize().low, 2.5);

  const std::vector<double> wide =
      Draw(1000, [](double u) { return std::sinh(1420 * (u - 0.5)) * (u < 0.5 ? 1 : 1e-300); });
  for (const auto& values : {wide, {-1.7e308, 1.7e308}, {0, 5e-324}}) {
    const SpreadSummary summary = Summarize(values, 16, 100);
    EXPECT_EQ(std::reduce(summary.counts.begin(), summary.counts.end()), values.size());
    EXPECT_TRUE(std::ranges::is_sorted(summary.quantiles));
  }
}

}  // namespace
}  // namespace manyrun
