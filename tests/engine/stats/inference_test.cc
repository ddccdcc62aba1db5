// Figures marked SciPy were computed with SciPy 1.18 and NumPy.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <span>
#include <tuple>
#include <vector>

#include "engine/stats/mser.h"
#include "engine/stats/precision.h"
#include "engine/stats/replication_moments.h"
#include "engine/stats/selector.h"
#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

const std::vector<double> kValues = {12.1, 9.8,  11.4, 10.9, 13.6, 8.7,
                                     10.2, 15.9, 11.1, 9.4,  12.8, 10.5};

Estimate EstimateOf(std::span<const double> values, bool antithetic = false) {
  // In two parts, as the runner has them.
  const size_t cut = values.size() / 4 * 2;
  ReplicationMoments earlier(1, antithetic);
  ReplicationMoments later(1, antithetic);
  earlier.Append(values.first(cut));
  later.Append(values.subspan(cut));
  later.Prepend(earlier);
  Estimate estimate = later.Get(0);
  estimate.half_width = StudentT(0.05).HalfWidth(estimate);
  return estimate;
}

TEST(StudentT, MatchesSciPy) {
  for (const auto& [risk, freedom, value] : {std::tuple{0.05, 1, 12.706204736174694},
                                             {0.05, 2, 4.302652729749462},
                                             {0.05, 29, 2.045229642132703},
                                             {0.1, 9, 1.8331129326562374},
                                             {0.01, 4, 4.604094871349992},
                                             {0.05, 99'999, 1.9599877077718442},
                                             {0.05 / 9999, 9, 9.604712594509024}}) {
    EXPECT_NEAR(StudentT(risk).CriticalValue(freedom), value, 1e-11 * value);
  }
}

TEST(ReplicationMoments, MatchSciPy) {
  const Estimate estimate = EstimateOf(kValues);
  EXPECT_EQ(estimate.n, 12);
  EXPECT_NEAR(estimate.mean, 11.366666666666665, 1e-13);
  EXPECT_NEAR(estimate.sd, 1.9992422807077928, 1e-13);
  EXPECT_NEAR(estimate.half_width, 1.2702579427915044, 1e-12);
  EXPECT_NEAR(estimate.skewness, 0.889627068750036, 1e-12);

  const Estimate paired = EstimateOf(kValues, /*antithetic=*/true);
  EXPECT_EQ(paired.n, 12);
  EXPECT_EQ(paired.observations, 6);
  EXPECT_NEAR(paired.half_width, 0.9876224626492842, 1e-12);
}

TEST(ReplicationMoments, UseTheDefinedSideOfABrokenPair) {
  // Clusters (1, 3), (8) and (5, 3) have the mean 4, and the residual totals -4, 4 and 0.
  const Estimate estimate = EstimateOf(
      std::vector<double>{1, 3, kUndefined, 8, kUndefined, kUndefined, 5, 3}, /*antithetic=*/true);
  EXPECT_EQ(estimate.n, 5);
  EXPECT_EQ(estimate.observations, 3);
  EXPECT_DOUBLE_EQ(estimate.mean, 4);
  EXPECT_DOUBLE_EQ(estimate.standard_error, std::sqrt(32.0 * 3 / 2) / 5);
}

TEST(PrecisionRule, WaitsForEnoughObservations) {
  PrecisionRule rule(/*relative=*/0.1, /*absolute=*/0, 0.95);
  const auto is_met = [&](size_t count, const std::function<double(size_t)>& value) {
    std::vector<double> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = value(i);
    return rule.IsMet(EstimateOf(values));
  };
  const auto tight = [](size_t i) { return 100.0 + i % 2; };
  EXPECT_FALSE(is_met(18, tight));
  EXPECT_TRUE(is_met(20, tight));
  for (const double constant : {0, 5}) {
    EXPECT_FALSE(is_met(999, [=](size_t) { return constant; }));
    EXPECT_TRUE(is_met(1000, [=](size_t) { return constant; }));
  }
  // -1 and 3 in turn have a mean of 1 and an sd of 2, so 10% takes about 1.962^2 * 400 = 1540.
  EXPECT_FALSE(is_met(1536, [](size_t i) { return 4.0 * (i % 2) - 1; }));
  EXPECT_TRUE(is_met(1544, [](size_t i) { return 4.0 * (i % 2) - 1; }));
  // Tight, but on the strength of two exceptions.
  EXPECT_FALSE(is_met(200, [](size_t i) { return i % 100 == 0 ? 0.0 : 1.0; }));
}

TEST(Mser, MatchesNumPy) {
  // x[d:].var() / (20 - d) is 0.0194, 0.0124, 0.00847 and 0.00957 for d from 4 to 7.
  const std::vector<double> points = {1.0, 3.2, 4.9, 6.3, 7.4, 7.9, 8.8, 8.6, 9.4, 8.7,
                                      9.3, 9.1, 8.5, 9.6, 9.0, 8.8, 9.5, 8.9, 9.2, 8.6};
  EXPECT_EQ(Mser(points, 10), 6);
  EXPECT_EQ(Mser(points, 4), 4);
  EXPECT_EQ(Mser(points, 10, /*slack=*/0.5), 5);
}

Settling SettlingOf(const std::function<double(int)>& mean, double noise) {
  std::mt19937_64 generator(1);
  std::vector<double> values;
  for (int point = 0; point < 200; ++point) {
    for (int pilot = 0; pilot < 40; ++pilot) {
      values.push_back(mean(point) + noise * (generator() * 0x1p-64 - 0.5));
    }
  }
  return FindSettling(values, 40, 4);
}

TEST(FindSettling, TellsATransientFromNoiseAndFromADrift) {
  const Settling step = SettlingOf([](int point) { return point < 10 ? 0 : 5; }, 1);
  EXPECT_TRUE(step.settled);
  EXPECT_EQ(step.points, 30);
  for (const double noise : {0, 1}) {
    EXPECT_EQ(SettlingOf([](int) { return 3; }, noise).points, 0);
    const Settling drift = SettlingOf([](int point) { return point / 50.0; }, noise);
    EXPECT_FALSE(drift.settled);
    EXPECT_EQ(drift.points, 100);
  }
  EXPECT_EQ(SettlingOf([](int) { return kUndefined; }, 0).points, 0);
  EXPECT_TRUE(SettlingOf([](int point) { return 1 + point * 1e-16; }, 0).settled);
}

TEST(FindSettling, AllowsForALongMemory) {
  // MSER would drop one point. But each keeps 0.9 of the one before, which is a memory of
  // (1 + 0.9) / (1 - 0.9) / 2 = 9.5 points.
  std::mt19937_64 generator(1);
  std::vector<double> values(200 * 40);
  for (size_t i = 40; i < values.size(); ++i) {
    values[i] = 0.9 * values[i - 40] + generator() * 0x1p-64 - 0.5;
  }
  for (size_t pilot = 0; pilot < 40; ++pilot) values[pilot] = -100;
  EXPECT_NEAR(FindSettling(values, 40, 4).points, 3 * 9.5, 15);
}

// How many observations, in rounds of two, it takes to choose between two candidates.
int ObservationsToSelect(double tolerance, const std::function<double(int, int)>& value,
                         int winner) {
  Selector selector(2, tolerance, 0.95);
  int count = 0;
  for (; selector.contenders().size() > 1; count += 2) {
    for (const int i : {0, 1}) selector.Observe(i, {value(i, count), value(i, count + 1)});
  }
  EXPECT_EQ(selector.contenders()[0], winner);
  EXPECT_EQ(selector.dropped_by(1 - winner), winner);
  return count;
}

TEST(Selector, CrossesItsBoundaryWhereWorkedByHand) {
  // The differences are 0.1 +- 1, so at n the boundary is crossed if
  // (0.1 + 0.2 / 2) * 2 * 0.2 >= 0.045^(-2 / (n - 1)) - 1, that is from n = 81.59.
  const auto noisy = [](int i, int n) { return i * (n % 2 == 0 ? 1.1 : -0.9); };
  EXPECT_EQ(ObservationsToSelect(0.2, noisy, 1), 82);
  EXPECT_EQ(ObservationsToSelect(50, noisy, 1), 20);
}

TEST(Selector, DecidesNoPairEarlyWhileItsDifferencesAreEqual) {
  EXPECT_EQ(ObservationsToSelect(1, [](int i, int n) { return 5.0 * i + n; }, 1), 1000);
  EXPECT_EQ(ObservationsToSelect(1, [](int i, int n) { return 0.1 * i + std::sin(n); }, 1), 1000);
  EXPECT_EQ(ObservationsToSelect(1, [](int, int n) { return n; }, 0), 1000);
}

}  // namespace
}  // namespace manyrun
