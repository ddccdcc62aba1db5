#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "engine/stats/order.h"
#include "engine/stats/pooled_means.h"
#include "engine/stats/pooled_quantiles.h"
#include "engine/stats/weighted_sample.h"

namespace manyrun {
namespace {

using Quantile = std::function<double(double uniform)>;

WeightedSample Drawn(size_t count, const Quantile& draw, std::mt19937_64& generator) {
  WeightedSample sample(count);
  for (WeightedValue& x : sample) x.value = draw((generator() >> 11) * 0x1p-53 + 0x1p-54);
  return sample;
}

double Exponential(double uniform) { return -std::log(uniform); }

Estimate QuantileOf(const PooledObservations& observations, double share) {
  StudentT t(0.05);
  Estimate estimate{.observations = PooledObservations::kGroups};
  PooledQuantiles(observations).Get(share, t).Summarize(estimate);
  estimate.half_width = t.HalfWidth(estimate);
  return estimate;
}

TEST(PooledMeans, WeighReplicationsByTheirCounts) {
  // Totals of 2, 12 and 6 over counts of 1, 3 and 1 have the mean 4. Without each in turn the mean
  // is 4.5, 4 and 3.5, so the jackknife's variance is 2 / 3 * 0.5.
  PooledMeans means(1);
  means.Reserve(4);
  means.Add(0, 0, 2, 1);
  means.Add(0, 1, 4, 3);
  means.Add(0, 2, kUndefined, 0);
  means.Add(0, 3, 6, 1);
  const Jackknife mean = means.Get(0);
  EXPECT_EQ(mean.value, 4);
  EXPECT_EQ(mean.groups, 3);
  EXPECT_DOUBLE_EQ(mean.StandardError(), std::sqrt(1.0 / 3));
}

TEST(PooledMeans, CancelWhatTwoScenariosShare) {
  PooledMeans means(2);
  means.Reserve(3);
  for (const int group : {0, 1, 2}) {
    means.Add(0, group, 100 * group, 5);
    means.Add(1, group, 101 * group, 5);
  }
  // The differences are 0, 1 and 2.
  const Jackknife difference = means.Get(1) - means.Get(0);
  EXPECT_EQ(difference.value, 1);
  EXPECT_NEAR(difference.StandardError(), 1 / std::sqrt(3.0), 1e-12);
}

TEST(PooledQuantiles, AreExactWhileTheValuesFitAndCloseAfterThat) {
  const std::vector<Quantile> draws = {
      Exponential, [](double u) { return 1000 + u; },
      [](double u) { return std::tan(3 * (u - 0.5)); },
      [](double u) { return std::floor(10 * u) * 0.7; },
      [](double u) { return u < 0.6 ? 0 : Exponential((u - 0.6) / 0.4); }};
  for (size_t kind = 0; kind < draws.size(); ++kind) {
    for (const size_t count : {10, 2000}) {
      std::mt19937_64 generator(kind);
      PooledObservations observations(2048);
      std::vector<double> all;
      for (size_t group = 0; group < PooledObservations::kGroups; ++group) {
        const WeightedSample sample = Drawn(count, draws[kind], generator);
        observations.Add(group, sample);
        for (const WeightedValue& x : sample) all.push_back(x.value);
      }
      std::ranges::sort(all);
      for (const double share : {0.05, 0.55, 0.95}) {
        const Estimate quantile = QuantileOf(observations, share);
        EXPECT_NEAR(quantile.mean, all[QuantileRank(share, std::ssize(all)) - 1],
                    count == 10 ? 0 : quantile.half_width / 4)
            << kind << " " << share;
      }
    }
  }
}

TEST(PooledQuantiles, HaveTheErrorThatTheoryGives) {
  // For independent exponentials it is sqrt(p / (1 - p) / n). 32 groups know it to about 13%.
  std::mt19937_64 generator(1);
  PooledObservations observations(2048);
  for (size_t group = 0; group < PooledObservations::kGroups; ++group) {
    observations.Add(group, Drawn(3000, Exponential, generator));
  }
  EXPECT_NEAR(QuantileOf(observations, 0.9).standard_error / std::sqrt(9 / 96'000.0), 1, 0.35);
}

TEST(PooledQuantiles, CoverARepeatedValueThatSharesItsBucket) {
  // Most take just 2.7, and the rest wait too.
  std::mt19937_64 generator(1);
  PooledObservations observations(64);
  for (size_t group = 0; group < PooledObservations::kGroups; ++group) {
    observations.Add(
        group, Drawn(500, [](double u) { return 2.7 + 30 * std::max(0.0, u - 0.7); }, generator));
  }
  const Estimate median = QuantileOf(observations, 0.5);
  EXPECT_NEAR(median.mean, 2.7, median.half_width);
  EXPECT_NEAR(median.mean, 2.7, 0.001);
}

TEST(PooledQuantiles, KnowWhenTooFewLieBeyondAndBearInfinities) {
  std::mt19937_64 generator(1);
  PooledObservations observations(32);
  for (size_t group = 0; group < 30; ++group) {
    observations.Add(group, Drawn(20, Exponential, generator));
  }
  observations.Add(30, {{std::numeric_limits<double>::infinity()}});
  StudentT t(0.05);
  const PooledQuantiles quantiles(observations);
  EXPECT_TRUE(quantiles.Get(0.99, t).has_few_beyond);
  EXPECT_FALSE(quantiles.Get(0.5, t).has_few_beyond);
  EXPECT_NEAR(quantiles.Get(0.5, t).value, std::log(2), 0.15);
}

TEST(Thin, KeepsTheWeightAndIsRightOnAverage) {
  std::mt19937_64 generator(1);
  const WeightedSample sample = Drawn(1000, Exponential, generator);
  const auto weight_below = [](const WeightedSample& some, double limit) {
    double weight = 0;
    for (const WeightedValue& x : some) weight += x.value <= limit ? x.weight : 0;
    return weight;
  };
  constexpr int kOffsets = 360;
  for (const double limit : {0.01, 0.7, 4.6, 1e9}) {
    const double wanted = weight_below(sample, limit);
    double average = 0;
    for (int i = 0; i < kOffsets; ++i) {
      const WeightedSample thinned = Thin(sample, (i + 0.5) / kOffsets);
      ASSERT_LE(thinned.size(), 4 * std::sqrt(1000));
      // Within the standard deviation of the count itself.
      ASSERT_NEAR(weight_below(thinned, limit), wanted, std::sqrt(wanted * (1 - wanted / 1000)));
      average += weight_below(thinned, limit) / kOffsets;
    }
    EXPECT_NEAR(average, wanted, 0.05);
  }
  const WeightedSample few = Drawn(128, Exponential, generator);
  EXPECT_EQ(Thin(few, 0.5), few);
}

}  // namespace
}  // namespace manyrun
