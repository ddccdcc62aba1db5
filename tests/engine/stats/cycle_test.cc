#include "engine/stats/cycle.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <random>
#include <vector>

namespace manyrun {
namespace {

// Of 40 pilots that each follow `mean` amid noise, over 2,000 points.
std::optional<double> PeriodOf(const std::function<double(double)>& mean, double until,
                               double known = 0) {
  constexpr int kPoints = 2000;
  constexpr int kSlices = 10;
  std::mt19937_64 generator(1);
  std::vector<double> values;
  for (int point = 0; point < kPoints; ++point) {
    double average = 0;
    for (int i = 0; i < kSlices; ++i) {
      average += mean((point + (i + 0.5) / kSlices) * until / kPoints) / kSlices;
    }
    for (int pilot = 0; pilot < 40; ++pilot) {
      values.push_back(average + generator() * 0x1p-64 - 0.5);
    }
  }
  return CycleFinder(values, 40, until / kPoints).FindPeriod(known);
}

double DayShift(double time) { return std::fmod(time, 24) < 8 ? 1 : 0; }

TEST(CycleFinder, FindsADayInRunsOfAnyLength) {
  for (const double until : {72, 100, 500, 2400}) {
    EXPECT_EQ(PeriodOf(DayShift, until), 24) << until;
    EXPECT_EQ(PeriodOf([](double t) { return std::sin(t * std::numbers::pi / 12); }, until), 24)
        << until;
  }
}

TEST(CycleFinder, FindsWholeDaysWhereADayIsAFewPoints) {
  EXPECT_NEAR(std::remainder(PeriodOf(DayShift, 5000).value(), 24), 0, 0.05);
}

TEST(CycleFinder, PrefersTheCalendarToARounderNumber) {
  EXPECT_EQ(PeriodOf([](double t) { return std::sin(t * std::numbers::pi / 720); }, 4320), 1440);
  EXPECT_EQ(PeriodOf([](double t) { return std::sin(t * std::numbers::pi / 84); }, 504), 168);
}

TEST(CycleFinder, FindsTheWeekAroundTheDays) {
  const auto weekdays = [](double time) { return std::fmod(time, 168) < 120 ? DayShift(time) : 0; };
  EXPECT_EQ(PeriodOf(weekdays, 1000), 168);
  EXPECT_EQ(PeriodOf(weekdays, 1000, /*known=*/24), 168);
}

TEST(CycleFinder, FindsAPeriodThatIsNoRoundNumber) {
  EXPECT_NEAR(PeriodOf([](double t) { return std::sin(t); }, 500).value(), 2 * std::numbers::pi,
              0.01);
}

TEST(CycleFinder, FindsNoneInNoiseATrendOrASlowStart) {
  EXPECT_EQ(PeriodOf([](double) { return 3; }, 100), std::nullopt);
  EXPECT_EQ(PeriodOf([](double t) { return t; }, 100), std::nullopt);
  EXPECT_EQ(PeriodOf([](double t) { return 9 - 9 * std::exp(-t / 30); }, 100), std::nullopt);
  EXPECT_EQ(PeriodOf([](double t) { return t > 70 ? 1 : 0; }, 100), std::nullopt);
}

TEST(FitWholePeriods, HoldsAllOfThemOrSaysHowNearItCame) {
  EXPECT_EQ(FitWholePeriods(std::vector{24.0}, 71).length, 48);
  EXPECT_EQ(FitWholePeriods(std::vector{24.0}, 10).length, 24);
  EXPECT_NEAR(FitWholePeriods(std::vector{0.1}, 0.3).length, 0.3, 1e-15);
  EXPECT_EQ(FitWholePeriods(std::vector{24.0, 168.0}, 500).length, 336);
  EXPECT_EQ(FitWholePeriods(std::vector{24.0, 10.0}, 300).length, 240);
  // 72 leaves 2 of a period of 10, and 96 lacks 4.
  const WholePeriods nearest = FitWholePeriods(std::vector{24.0, 10.0}, 100);
  EXPECT_EQ(nearest.length, 72);
  EXPECT_DOUBLE_EQ(nearest.misfit, 2.0 / 72);
}

}  // namespace
}  // namespace manyrun
