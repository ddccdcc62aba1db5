#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "bench/calibrate/studies.h"
#include "engine/experiment/experiment.h"
#include "tests/engine/experiment/fake_model.h"

namespace manyrun {
namespace {

using calibration::CompileModel;
using calibration::Transcribe;
using Kinds = std::vector<NoteKind>;

ExperimentResult ResultOf(const ExperimentSpec& spec, const std::shared_ptr<const Model>& model) {
  return RunExperiment(spec, model, *NewThreadPool(2)).value().result;
}

ExperimentResult ResultOf(const ExperimentSpec& spec, const FakeModel::Advance& advance) {
  return ResultOf(spec, std::make_shared<FakeModel>(advance));
}

std::shared_ptr<const Model> ModelIn(const std::string& path) {
  std::ifstream file(std::filesystem::path(MANYRUN_SOURCE_DIR) / path);
  return CompileModel(std::string(std::istreambuf_iterator<char>(file), {}));
}

Kinds KindsOf(const ExperimentResult& result) {
  Kinds kinds;
  for (const Note& note : result.notes) kinds.push_back(note.kind);
  return kinds;
}

std::vector<SweepAxis> UpTo(double last) { return {{"a", SweepRange{0, last, 1}}}; }

std::shared_ptr<const Model> Queue(const std::string& rate) {
  return CompileModel(
      "server = Resource(1)\n"
      "def customer():\n"
      "    server.use(exponential(1))\n"
      "arrivals(customer, rate=" +
      rate + ")\n");
}

TEST(Differences, MatchSciPysPairedIntervalsAtTheBonferroniLevel) {
  // scipy.stats.ttest_rel(other, first, nan_policy="omit").confidence_interval(0.975)
  static constexpr double kValues[3][12] = {
      {12.1, 9.8, 11.4, 10.9, 13.6, 8.7, 10.2, 15.9, 11.1, 9.4, 12.8, 10.5},
      {11.2, 9.9, 10.1, 10.0, 12.2, 8.8, 9.1, 14.0, 10.6, 9.0, 11.1, 10.1},
      {12.9, 10.1, 11.2, kUndefined, 14.8, 9.9, 10.0, 17.3, 11.9, 9.1, 13.9, 11.6}};
  const ExperimentResult result = ResultOf(
      {.sweep = UpTo(2), .replications = 12},
      [](FakeRun& run) { return run.Report(kValues[static_cast<int>(run.a)][run.replication]); });
  EXPECT_TRUE(result.scenarios[0].differences.empty());
  EXPECT_NEAR(result.scenarios[0].metrics[0].half_width, 1.2702579427915044, 1e-12);
  const Difference& second = result.scenarios[1].differences[0];
  EXPECT_NEAR(second.mean, -0.8583333333333335, 1e-12);
  EXPECT_NEAR(second.half_width, 0.490821280282745, 1e-12);
  const Difference& third = result.scenarios[2].differences[0];
  EXPECT_EQ(third.n, 11);
  EXPECT_NEAR(third.mean, 0.6545454545454547, 1e-12);
  EXPECT_NEAR(third.half_width, 0.5076890588343355, 1e-12);
  ASSERT_EQ(KindsOf(result), Kinds{NoteKind::kUndefinedMetric});
  EXPECT_EQ(result.notes[0].message,
            "In scenario 'a=2', 'x' was undefined in 1 of 12 replications, which its statistics "
            "leave out.");
}

TEST(Differences, MatchMetricsByName) {
  const auto model = std::make_shared<FakeModel>(
      [](FakeRun& run) { return run.a == 0 ? run.Report(1, 10) : run.Report(13, 5); },
      [](double a, BoundModel& bound) {
        if (a == 1) bound.metrics = FakeModel::Outputs({"y", "z"});
      });
  const ScenarioResult second = ResultOf({.sweep = UpTo(1)}, model).scenarios[1];
  EXPECT_EQ(second.differences[0].mean, 3);
  EXPECT_EQ(second.differences[1].n, 0);
}

TEST(Precision, StopsEachScenarioOnItsOwnWithTheStatisticsOfAFixedCount) {
  const auto spread_by_a = [](FakeRun& run) {
    return run.Report(10 + (1 + 20 * run.a) * run.Uniform());
  };
  const ExperimentResult result =
      ResultOf({.sweep = UpTo(1), .precision = PrecisionSpec{{"x"}, {}, 0.5}}, spread_by_a);
  EXPECT_EQ(result.scenarios[0].replications, 20);
  const ScenarioResult& wide = result.scenarios[1];
  EXPECT_LE(wide.metrics[0].half_width, 0.5);
  EXPECT_NEAR(wide.replications, std::pow(1.96 * 21 / 0.5, 2) / 12, 100);
  EXPECT_EQ(wide.differences[0].n, 20);
  EXPECT_EQ(KindsOf(result), Kinds{});

  const Estimate fixed =
      ResultOf({.parameters = {{"a", 1.0}}, .replications = wide.replications}, spread_by_a)
          .scenarios[0]
          .metrics[0];
  EXPECT_EQ(fixed.mean, wide.metrics[0].mean);
  EXPECT_EQ(fixed.half_width, wide.metrics[0].half_width);
}

TEST(Precision, SaysWhyItGaveUp) {
  const auto kinds = [](double mean, double range) {
    const ExperimentResult result =
        ResultOf({.precision = PrecisionSpec{{"x"}, 0.001, {}, 500}},
                 [=](FakeRun& run) { return run.Report(mean + range * (run.Uniform() - 0.5)); });
    EXPECT_EQ(result.scenarios[0].replications, 500);
    return KindsOf(result);
  };
  EXPECT_EQ(kinds(0, 1), Kinds{NoteKind::kMeanNearZero});
  EXPECT_EQ(kinds(1, 1), Kinds{NoteKind::kPrecisionNotMet});
  EXPECT_EQ(kinds(1, 0), Kinds{NoteKind::kPrecisionNotMet});
}

TEST(Select, DropsLosersEarlyAndNamesNoWinnerAtTheCap) {
  const auto two_near_the_top = [](FakeRun& run) {
    return run.Report((run.a == 0 ? -50 : 0.2 * run.a) + run.Uniform(run.a));
  };
  ExperimentSpec spec{.sweep = UpTo(2), .select = SelectSpec{"", "x", 0.02}};
  const ExperimentResult result = ResultOf(spec, two_near_the_top);
  EXPECT_EQ(result.selection->winner, 2);
  EXPECT_EQ(result.scenarios[0].replications, 20);
  EXPECT_EQ(result.scenarios[1].dropped_by, 2);
  EXPECT_EQ(result.scenarios[1].replications, result.scenarios[2].replications);

  spec.select->max_replications = 45;
  const ExperimentResult capped = ResultOf(spec, two_near_the_top);
  EXPECT_EQ(capped.selection->winner, std::nullopt);
  EXPECT_EQ(capped.selection->contenders, (std::vector{1, 2}));
  EXPECT_EQ(KindsOf(capped), Kinds{NoteKind::kNoWinner});
}

TEST(Series, HaveBandsAndChangeNothingElse) {
  // The mean population at time t is 100 * (1 - exp(-t)).
  const auto model =
      CompileModel("def visitor():\n    delay(exponential(1))\narrivals(visitor, rate=100)\n");
  ExperimentResult result = ResultOf({.until = 4, .series_every = 1}, model);
  const std::vector<SeriesPoint> series = std::exchange(result.scenarios[0].series, {});
  ASSERT_EQ(series.size(), 4);
  for (int t = 0; t < 4; ++t) {
    EXPECT_LT(series[t].half_width, 5);
    EXPECT_NEAR(series[t].mean, 100 * (1 - std::exp(-t) + std::exp(-t - 1)),
                2 * series[t].half_width);
  }
  EXPECT_EQ(Transcribe(result), Transcribe(ResultOf({.until = 4}, model)));
}

TEST(Warmup, IsTheLongestOfTheScenariosAndActsAsIfGiven) {
  const auto model = CompileModel(R"(
a = param(1)
level = Level()
def switch():
    delay(10 + 40 * a)
    level.set(1 + random())
spawn(switch)
)");
  const auto pool = NewThreadPool(2);
  const auto [plan, result] = *RunExperiment(
      {.until = 1000, .auto_warmup = true, .sweep = UpTo(1), .replications = 30}, model, *pool);
  EXPECT_EQ(result.warmup, 3 * 50);
  EXPECT_EQ(FindWarmup(*plan, *pool, std::atomic<bool>(false)), result.warmup);
  EXPECT_EQ(Transcribe(result),
            Transcribe(ResultOf(
                {.until = 1000, .warmup = 150, .sweep = UpTo(1), .replications = 30}, model)));
  EXPECT_EQ(ResultOf({.until = 1000, .auto_warmup = true, .sweep = UpTo(1)}, model).warmup, 6 * 50);
}

TEST(Warmup, TakesItsPilotsFromNumbersThatNoExperimentReaches) {
  const ExperimentResult result =
      ResultOf({.until = 1, .auto_warmup = true}, [](FakeRun&) { return Progress::kFailed; });
  EXPECT_EQ(result.state, ExperimentState::kFailed);
  EXPECT_EQ(result.failure->replication, 1'000'000'000'000);
}

TEST(Notes, AreAbsentFromHealthyModels) {
  EXPECT_EQ(KindsOf(ResultOf({.until = 600}, ModelIn("examples/clinic.sim"))), Kinds{});
  EXPECT_EQ(KindsOf(ResultOf({.until = 5000, .auto_warmup = true}, Queue("0.9"))), Kinds{});
  EXPECT_EQ(KindsOf(ResultOf({.until = 480, .replications = 2000}, ModelIn("bench/short.sim"))),
            Kinds{});
  const auto unlimited = CompileModel(R"(
room = Resource(inf)
def source():
    while True:
        room.use(1)
spawn(source)
)");
  EXPECT_EQ(KindsOf(ResultOf({.until = 50}, unlimited)), Kinds{});
}

TEST(Notes, SpareTheScenariosThatSelectDropped) {
  // The loser has one outlier, so it is as skewed as can be.
  const auto lopsided = [](FakeRun& run) {
    return run.Report(run.a == 0 ? run.Uniform() : 1000 + (run.replication == 0));
  };
  EXPECT_EQ(KindsOf(ResultOf({.sweep = UpTo(1), .replications = 20}, lopsided)),
            Kinds{NoteKind::kSkewed});
  EXPECT_EQ(KindsOf(ResultOf({.sweep = UpTo(1), .select = SelectSpec{"x", "", 1}}, lopsided)),
            Kinds{});
}

TEST(Notes, TellOfAnOverloadedQueue) {
  using enum NoteKind;
  EXPECT_EQ(KindsOf(ResultOf({.until = 2000}, Queue("1.05"))), Kinds{kGrowingQueue});
  EXPECT_EQ(KindsOf(ResultOf({.until = 500, .replications = 1}, Queue("1.5"))),
            (Kinds{kUnfinished, kGrowingQueue}));
  EXPECT_EQ(KindsOf(ResultOf({.until = 500, .auto_warmup = true}, Queue("1.5"))),
            (Kinds{kUnfinished, kGrowingQueue, kNoSteadyState}));
}

TEST(Notes, TellOfARunTooShortToSettle) {
  // The queue's relaxation time is 1 / (1 - sqrt(0.9))^2 = 380.
  EXPECT_EQ(
      KindsOf(ResultOf({.until = 300, .auto_warmup = true, .replications = 5000}, Queue("0.9"))),
      Kinds{NoteKind::kNoSteadyState});
}

TEST(Notes, TellHowReplicationsEnded) {
  const auto ends_badly = [](FakeRun& run) {
    run.outcome = {.stop_reason = StopReason::kEventLimit, .stranded = run.replication == 3};
    return run.Report(1);
  };
  EXPECT_EQ(KindsOf(ResultOf({.until = 9, .max_events = 5}, ends_badly)),
            (Kinds{NoteKind::kStranded, NoteKind::kEventLimit}));
  EXPECT_EQ(KindsOf(ResultOf({.max_events = 5}, ends_badly)), Kinds{NoteKind::kStranded});
}

TEST(Notes, CountDeadlocksAndDescribeTheFirst) {
  const ExperimentResult result = ResultOf({.replications = 100}, [](FakeRun& run) {
    run.outcome = {};
    if (run.replication % 20 == 17) {
      run.outcome = {.stranded = true, .deadlock = {{run.replication + 0.5, "a waits for b"}}};
    }
    return run.Report(1);
  });
  ASSERT_EQ(KindsOf(result), Kinds{NoteKind::kDeadlock});
  EXPECT_THAT(result.notes[0].message,
              testing::AllOf(testing::StartsWith("5 of 100 replications ended in a deadlock"),
                             testing::HasSubstr("replication 17, from time 17.5: a waits for b.")));
}

TEST(Notes, StayShortForALargeDesign) {
  const ExperimentResult result =
      ResultOf({.sweep = UpTo(9999), .replications = 2},
               [](FakeRun& run) { return run.Report(kUndefined, kUndefined); });
  ASSERT_EQ(result.notes.size(), 1);
  EXPECT_EQ(result.notes[0].scenarios.size(), 10'000);
  EXPECT_TRUE(result.notes[0].message.ends_with(
      "Likewise 'y'. This applies to 10000 of the 10000 scenarios."));
}

}  // namespace
}  // namespace manyrun
