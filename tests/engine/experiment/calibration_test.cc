// Quick versions of bench/calibrate. With so few experiments, each bound is the promised figure
// less about three standard errors.

#include <gtest/gtest.h>

#include "bench/calibrate/control_cases.h"
#include "bench/calibrate/studies.h"

namespace manyrun::calibration {
namespace {

class Calibration : public testing::Test {
 protected:
  Studies Over(int experiments) const { return {*pool_, experiments}; }

 private:
  std::unique_ptr<Executor> pool_ = NewThreadPool(2);
};

TEST_F(Calibration, IntervalsCover) {
  EXPECT_NEAR(Over(400).FixedCount(kNormal, 30).covered, 0.95, 0.03);
  EXPECT_NEAR(Over(200).FixedCount(kSkewed, 200, /*antithetic=*/true).covered, 0.95, 0.045);
  EXPECT_NEAR(Over(200).JointCoverage(), 0.95, 0.045);
}

TEST_F(Calibration, ControlsCoverWithNarrowerIntervals) {
  for (Case test : ControlCases()) {
    if (test.name != "the largest of three" && test.name != "a capped draw") continue;
    test.spec.replications = 200;
    const Coverage plain = Over(100).Cover(test);
    test.spec.controls = true;
    const Coverage controlled = Over(100).Cover(test);
    EXPECT_GE(controlled.covered, 0.88) << test.name;
    EXPECT_LT(controlled.mean_half_width, 0.7 * plain.mean_half_width) << test.name;
  }
}

TEST_F(Calibration, TooFewReplicationsAreNoted) {
  EXPECT_LT(Over(200).FixedCount(kNormal, 30).noted, 0.03);
  EXPECT_GT(Over(200).FixedCount(kSkewed, 30).noted, 0.5);
  EXPECT_EQ(Over(50).FixedCount(kRare, 30).noted, 1);
}

TEST_F(Calibration, PrecisionCoversAtAFairCost) {
  for (const auto& [output, relative] :
       {std::pair{kNarrowNormal, 0.1}, {kSkewed, 0.1}, {kRare, 0.4}}) {
    const Coverage coverage = Over(100).Precision(output, relative);
    EXPECT_GE(coverage.covered, 0.88) << output.draw;
    EXPECT_LE(coverage.mean_replications, 2 * TheoreticalCount(output, relative)) << output.draw;
  }
}

TEST_F(Calibration, AutoWarmupRemovesMostOfTheBiasOfAnEmptyStart) {
  // The queue's relaxation time is 1 / (1 - sqrt(0.9))^2 = 380.
  Case test = HardCase("busy queue");
  test.spec.replications = 400;
  const Coverage coverage = Over(2).Cover(test);
  EXPECT_GT(coverage.mean_warmup, 200);
  EXPECT_EQ(coverage.noted, 0);
}

TEST_F(Calibration, PrecisionWaitsForALongTail) {
  Case test = HardCase("long tail");
  test.spec.precision = {.metrics = {test.figure}, .relative = 0.5};
  EXPECT_GE(Over(100).Cover(test).covered, 0.88);
}

TEST_F(Calibration, TheDefaultCountFindsARareJump) {
  const Coverage coverage = Over(40).Cover(HardCase("rare jump in a difference"));
  EXPECT_GE(coverage.covered, 0.85);
  EXPECT_EQ(coverage.wrong_sign, 0);
}

TEST_F(Calibration, PooledFiguresCover) {
  for (const char* name :
       {"pooled quantile", "difference of pooled quantiles", "pooled mean of unequal days"}) {
    Case test = HardCase(name);
    test.spec.replications = 100;
    EXPECT_GE(Over(100).Cover(test).covered, 0.88) << name;
  }
}

TEST_F(Calibration, SelectWaitsForARareJumpUnderNoise) {
  EXPECT_GE(Over(60).SelectFirst(RareJumpUnderNoise(), 0.5).correct, 0.87);
}

TEST_F(Calibration, SelectIsRightAndFrugal) {
  for (const Output& output : {kNormal, kSkewed, kRare}) {
    EXPECT_GE(Over(60).Select(output, 3, output.mean, 0).correct, 0.87) << output.draw;
  }
  const SelectionRate spread = Over(3).Select(kNormal, 100, 0.25, 0.25);
  EXPECT_LE(spread.mean_replications, EqualAllocationCount(kNormal, 100, 0.25) / 5);
}

TEST_F(Calibration, CommonRandomNumbersCutTheVariance) {
  EXPECT_GE(Over(20).VarianceReduction(), 5);
}

TEST_F(Calibration, ThreadsChangeNothing) { EXPECT_EQ(Over(6).Reproducibility(), 1); }

}  // namespace
}  // namespace manyrun::calibration
