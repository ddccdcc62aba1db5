#include "engine/fit/arrival_fit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

namespace manyrun::fit {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;

constexpr ArrivalOptions kHoursOfADay = {.step = 1, .period = 24, .day = 24};

ArrivalFit FitTimes(const std::vector<double>& times, const ArrivalOptions& options) {
  return FitArrivals(times, FindWindow(times, options).value());
}

// Poisson arrivals from 8 to 18 o'clock, by thinning, at up to 20 an hour.
std::vector<double> OpenDays(int days, const std::function<double(int)>& rate_on) {
  std::mt19937_64 random(days);
  const auto uniform = [&] { return (static_cast<double>(random() >> 11) + 0.5) * 0x1p-53; };
  std::vector<double> times;
  for (double time = 0; (time -= std::log(uniform()) / 20) < 24 * days;) {
    const double hour = std::fmod(time, 24);
    if (hour >= 8 && hour < 18 && 20 * uniform() < rate_on(static_cast<int>(time / 24)))
      times.push_back(time);
  }
  return times;
}

TEST(ArrivalFitTest, RatesAreCountsOverTheTimeWatched) {
  // Two periods have the counts 1, 3 and 3, 1.
  const ArrivalFit fit = FitTimes({41, 45, 46, 47, 50, 51, 52, 59}, {.step = 5, .period = 10});
  EXPECT_EQ(fit.fitted.expression, "Schedule([0.4, 0.4], step=5, period=10)");
  EXPECT_NEAR(fit.fitted.log_likelihood, 8 * std::log(0.4) - 8, 1e-12);
  EXPECT_EQ(fit.dispersion, 1);
  EXPECT_EQ(FitTimes({41, 45, 46, 57}, {.step = 5}).fitted.expression,
            "Schedule([0.2, 0.4, 0, 0.2, 0], step=5)");
  EXPECT_EQ(FitTimes({10, 11, 18}, {}).fitted.expression, "0.25");
}

TEST(ArrivalFitTest, AnExportThatStartsAtNoonDoesNotHalveTheMorning) {
  std::vector<double> times;
  for (int i = 120; i < 480; ++i) times.push_back(i / 10.0);
  EXPECT_THAT(FitTimes(times, kHoursOfADay).rates, testing::Each(10));
}

TEST(ArrivalFitTest, SaysHowTheCountsCompareWithPoissons) {
  const ArrivalFit steady = FitTimes(OpenDays(28, [](int) { return 10; }), kHoursOfADay);
  EXPECT_THAT(steady.verdict, HasSubstr("consistent with Poisson"));
  EXPECT_THAT(steady.notes, testing::IsEmpty());

  const ArrivalFit closing =
      FitTimes(OpenDays(28, [](int day) { return day % 7 < 5 ? 10 : 0; }), kHoursOfADay);
  EXPECT_THAT(closing.verdict, HasSubstr("vary more than Poisson's"));
  EXPECT_THAT(closing.verdict, HasSubstr("period of 1w"));
  EXPECT_THAT(closing.notes, Contains(Field(&Note::kind, "gaps")));

  std::vector<double> booked(500);
  std::ranges::generate(booked, [time = 0.0]() mutable { return time += 0.25; });
  EXPECT_THAT(FitTimes(booked, kHoursOfADay).verdict, HasSubstr("more regular"));
}

TEST(ArrivalFitTest, NoticesGrowthAndBatches) {
  const std::vector<double> times = OpenDays(20, [](int day) { return 5 + day / 2.0; });
  EXPECT_THAT(FitTimes(times, kHoursOfADay).notes, Contains(Field(&Note::kind, "trend")));
  std::vector<double> pairs;
  for (const double time : times) pairs.insert(pairs.end(), 2, time);
  EXPECT_THAT(FitTimes(pairs, kHoursOfADay).notes, Contains(Field(&Note::kind, "batches")));
}

TEST(ArrivalFitTest, RefusesWhatMakesNoSchedule) {
  const std::vector<double> times = {1, 2, 1e6};
  EXPECT_FALSE(FindWindow(times, {.step = 7, .period = 24}).ok());
  EXPECT_FALSE(FindWindow(times, {.step = 1}).ok());
  EXPECT_FALSE(FindWindow(std::vector<double>{3, 3}, {}).ok());
}

}  // namespace
}  // namespace manyrun::fit
