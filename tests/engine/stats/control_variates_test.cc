#include "engine/stats/control_variates.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "engine/stats/replication_moments.h"

namespace manyrun {
namespace {

struct Estimates {
  Estimate plain;
  Estimate adjusted;
};

// The response is a function of three independent uniforms of mean 0 and variance 1. The first two
// are controls, and the second is made `shift` too high.
Estimates EstimateOver(int count, const std::function<double(double, double, double)>& response,
                       double shift = 0) {
  constexpr int kRows = 10;
  std::mt19937_64 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto draw = [&] {
    return (static_cast<double>(random() >> 11) * 0x1p-52 - 1) * std::sqrt(3);
  };
  ControlledSample sample;
  std::vector<double> all;
  for (int first = 0; first < count; first += kRows) {
    std::vector<double> columns(size_t{3} * kRows);
    for (int row = 0; row < kRows; ++row) {
      const double a = columns[row] = draw();
      const double b = draw();
      columns[kRows + row] = b + shift;
      all.push_back(columns[2 * kRows + row] = response(a, b, draw()));
    }
    ControlledSample later({2, 2, 1, /*observations_to_keep=*/500}, columns, false);
    later.Prepend(sample);
    sample = later;
  }
  ReplicationMoments moments(1, false);
  moments.Append(all);
  return {moments.Get(0), ControlEstimator(sample).Adjust(0, moments.Get(0))};
}

double Linear(double a, double b, double noise) { return 10 + 2 * a - b + noise; }

TEST(ControlVariates, LeaveOnlyTheNoiseBeforeAndAfterFreezing) {
  for (const int count : {400, 4000}) {
    const auto [plain, adjusted] = EstimateOver(count, Linear);
    EXPECT_NEAR(plain.standard_error * std::sqrt(count), std::sqrt(6), 0.2);
    EXPECT_NEAR(adjusted.standard_error * std::sqrt(count), 1, 0.08);
    EXPECT_NEAR(adjusted.mean, 10, 3 / std::sqrt(count));
    EXPECT_EQ(adjusted.raw_mean, plain.mean);
    EXPECT_EQ(adjusted.sd, plain.sd);
  }
}

TEST(ControlVariates, APerfectFitIsExactButKeepsAnInterval) {
  const auto [plain, adjusted] =
      EstimateOver(1000, [](double a, double b, double) { return 10 + 2 * a - b; });
  EXPECT_NEAR(adjusted.mean, 10, 1e-12);
  EXPECT_DOUBLE_EQ(adjusted.standard_error, plain.standard_error * std::sqrt(40.0 / 1000));
}

TEST(ControlVariates, AreNotUsedWhereTheyCannotBeTrustedOrDoNotPay) {
  for (const auto& [plain, adjusted] : {
           EstimateOver(40, Linear),
           EstimateOver(400, Linear, /*shift=*/1),
           EstimateOver(400, [](double, double, double noise) { return noise; }),
           EstimateOver(400, [](double a, double, double) { return a > 1 ? kUndefined : a; }),
       }) {
    EXPECT_EQ(adjusted.mean, plain.mean);
    EXPECT_EQ(adjusted.standard_error, plain.standard_error);
    EXPECT_TRUE(std::isnan(adjusted.raw_mean));
  }
}

}  // namespace
}  // namespace manyrun
