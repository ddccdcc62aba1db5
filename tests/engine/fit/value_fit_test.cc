#include "engine/fit/value_fit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <vector>

namespace manyrun::fit {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// Evenly spaced quantiles, shuffled: a sample with no luck in its shape.
std::vector<double> SampleOf(int size, const std::function<double(double)>& quantile) {
  std::vector<double> values(size);
  for (int i = 0; i < size; ++i) values[i] = quantile((i + 0.5) / size);
  std::shuffle(values.begin(), values.end(), std::mt19937_64(size));
  return values;
}

double WeibullAt(double p) { return 6 * std::pow(-std::log1p(-p), 1 / 1.5); }

ValueFit Fit(const std::vector<double>& values, const ValueOptions& options = {}) {
  return FitValues(values, options, [] { return true; });
}

std::vector<std::string> KindsOf(const ValueFit& fit) {
  std::vector<std::string> kinds(fit.notes.size());
  std::ranges::transform(fit.notes, kinds.begin(), &Note::kind);
  return kinds;
}

Fitted Named(const ValueFit& fit, const std::string& name) {
  const auto found = std::ranges::find(fit.fits, name, &Fitted::distribution);
  return found == fit.fits.end() ? Fitted() : *found;
}

TEST(ValueFitTest, LikelihoodsAreThoseWorkedOutByHand) {
  const double e = std::numbers::e;
  const ValueFit fit = Fit({e, 2 * e, 3 * e, 4 * e, 10 * e});
  const Fitted exponential = Named(fit, "exponential");
  EXPECT_NEAR(exponential.log_likelihood, -5 * (std::log(4 * e) + 1), 1e-12);
  EXPECT_NEAR(exponential.bic, std::log(5) - 2 * exponential.log_likelihood, 1e-12);
  EXPECT_EQ(exponential.expression, "exponential(10.87)");
  EXPECT_NEAR(exponential.distance, 1 - std::exp(-0.25), 1e-12);
  EXPECT_NEAR(Named(fit, "uniform").log_likelihood, -5 * std::log(9 * e), 1e-12);
  EXPECT_TRUE(std::ranges::is_sorted(fit.fits, {}, &Fitted::bic));
  EXPECT_THAT(KindsOf(fit), Contains("few"));
}

TEST(ValueFitTest, FindsTheFamilyAndItsArguments) {
  const ValueFit fit = Fit(SampleOf(3000, WeibullAt));
  ASSERT_EQ(fit.distribution, "weibull");
  EXPECT_NEAR(fit.fits[0].parameters[0].second, 1.5, 0.003);
  EXPECT_NEAR(fit.fits[0].parameters[1].second, 6, 0.003);
  EXPECT_THAT(KindsOf(fit), IsEmpty());
  EXPECT_EQ(Fit(SampleOf(1000, [](double p) { return 9 + WeibullAt(p); })).distribution,
            "shifted weibull");
}

TEST(ValueFitTest, SeesThroughRounding) {
  const auto check = [](double (*round)(double), const char* words) {
    const ValueFit fit =
        Fit(SampleOf(20'000, [&](double p) { return 2 * round(WeibullAt(p) / 2); }));
    ASSERT_EQ(fit.distribution, "weibull") << words;
    EXPECT_NEAR(fit.fits[0].parameters[0].second, 1.5, 0.01);
    EXPECT_NEAR(fit.fits[0].parameters[1].second, 6, 0.01);
    EXPECT_THAT(fit.notes.at(0).message, HasSubstr(words));
  };
  check([](double x) { return std::round(x); }, "rounded to steps of 2");
  check([](double x) { return std::floor(x); }, "rounded down to steps of 2");
  check([](double x) { return std::max(std::round(x), 1.0); }, "never to 0");
  const auto in_hours = [](double p) {
    return std::round(std::round(3 * WeibullAt(p)) / 0.6) / 100;
  };
  EXPECT_EQ(Fit(SampleOf(5000, in_hours)).distribution, "weibull");
}

TEST(ValueFitTest, SetsZerosApart) {
  const ValueFit fit =
      Fit(SampleOf(1000, [](double p) { return p < 0.2 ? 0 : WeibullAt((p - 0.2) / 0.8); }));
  EXPECT_THAT(fit.expression, StartsWith("(0 if bernoulli(0.2) else weibull("));
  EXPECT_THAT(KindsOf(fit), Contains("zeros"));
}

TEST(ValueFitTest, NoneFitsAMixtureAndTheListKeepsItsMean) {
  const ValueFit fit = Fit(SampleOf(
      2000, [](double p) { return p < 0.5 ? WeibullAt(2 * p) : 30 * std::pow(2 - 2 * p, -0.4); }));
  EXPECT_THAT(fit.verdict, StartsWith("None fits. Use empirical"));
  const std::vector<double>& list = fit.empirical_values;
  ASSERT_EQ(list.size(), 101);
  double mean = 0;
  for (int i = 0; i < 100; ++i) mean += (list[i] + list[i + 1]) / 200;
  EXPECT_NEAR(mean, fit.mean, 0.01 * fit.mean);
}

TEST(ValueFitTest, ASmallDepartureDoesNotSpoilALargeSample) {
  const ValueFit fit = Fit(SampleOf(
      60'000, [](double p) { return WeibullAt(p + 0.005 * std::sin(8 * std::numbers::pi * p)); }));
  EXPECT_EQ(fit.distribution, "weibull");
  EXPECT_THAT(fit.verdict, HasSubstr("measurably off"));
}

TEST(ValueFitTest, NoticesACap) {
  const ValueFit fit = Fit(SampleOf(1000, [](double p) { return std::min(WeibullAt(p), 10.0); }));
  EXPECT_EQ(fit.distribution, "empirical");
  EXPECT_THAT(KindsOf(fit), Contains("spike"));
}

TEST(ValueFitTest, TellsATrendFromDependence) {
  const std::vector<double> plain = SampleOf(1000, WeibullAt);
  std::vector<double> rising = plain;
  std::vector<double> linked = plain;
  for (int i = 1; i < 1000; ++i) {
    rising[i] += i / 200.0;
    linked[i] += linked[i - 1] / 2;
  }
  EXPECT_EQ(KindsOf(Fit(rising)), std::vector<std::string>{"trend"});
  EXPECT_EQ(KindsOf(Fit(linked)), std::vector<std::string>{"dependence"});
  std::ranges::sort(linked);
  EXPECT_EQ(KindsOf(Fit(linked)), std::vector<std::string>{"sorted"});
}

TEST(ValueFitTest, WholeNumbersAreCountsUnlessTheyAreTimes) {
  const std::vector<double> dice = SampleOf(600, [](double p) { return std::ceil(6 * p); });
  EXPECT_EQ(Fit(dice).expression, "randint(1, 6)");
  EXPECT_EQ(Fit(dice, {.are_times = true}).distribution, "uniform");
  EXPECT_EQ(Fit({0, 1, 0, 0, 1, 0, 0, 0}).expression, "bernoulli(0.25)");
}

TEST(ValueFitTest, DataWithNothingToFitStillGiveCode) {
  EXPECT_EQ(Fit({2.5, 2.5, 2.5}).expression, "2.5");
  EXPECT_EQ(Fit({0}).expression, "0");
  EXPECT_EQ(Fit({3, 1.5}).expression, "empirical([1.5, 3])");
  EXPECT_EQ(Fit({5, 30, 5, 5, 30, 5}).expression, "choice([5, 30], weights=[4, 2])");
}

TEST(ValueFitTest, StopsWhenAsked) {
  EXPECT_THAT(FitValues(SampleOf(100, WeibullAt), {}, [] { return false; }).fits, IsEmpty());
}

}  // namespace
}  // namespace manyrun::fit
