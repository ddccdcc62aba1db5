// Each test runs on oneTBB, and on plain threads, which ThreadSanitizer can follow: see
// scripts/test-races.

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "bench/calibrate/studies.h"
#include "engine/experiment/experiment.h"
#include "tests/engine/experiment/fake_model.h"
#include "tests/plain_threads.h"

namespace manyrun {
namespace {

using calibration::Transcribe;

constexpr auto kWhile = std::chrono::milliseconds(5);

class Runner : public testing::TestWithParam<std::string> {
 protected:
  static std::unique_ptr<Executor> Pool(int threads) {
    if (GetParam() == "PlainThreads") return std::make_unique<PlainThreads>(threads);
    return NewThreadPool(threads);
  }
};

std::shared_ptr<const Plan> PlanOf(const ExperimentSpec& spec, const FakeModel::Advance& advance,
                                   Executor& pool) {
  const std::atomic<bool> cancelled = false;
  return MakePlan(spec, std::make_shared<FakeModel>(advance), pool, cancelled).value();
}

std::vector<SweepAxis> Scenarios(int count) { return {{"a", SweepRange{0, count - 1.0, 1}}}; }

// Pauses now and then, so that replications finish out of order.
Progress Uneven(FakeRun& run) {
  if (run.pauses < 3 && run.Uniform(100 + run.a) < 0.1) return Progress::kPaused;
  return run.Report(1 + 0.02 * run.a + (1 + run.a) * (run.Uniform(run.a) - 0.5),
                    run.Uniform(run.a + 50) < 0.2 ? kUndefined : run.Uniform());
}

Progress Endless(FakeRun& /*run*/) {
  std::this_thread::yield();
  return Progress::kPaused;
}

void WaitUntil(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::yield();
}

struct Row {
  int scenario;
  int64_t replication;
  double x;

  bool operator==(const Row&) const = default;
};

std::vector<Row> ReadAll(Experiment& experiment) {
  std::vector<Row> rows;
  for (bool ended = false; !ended;) {
    ended = experiment.Await(kWhile);
    for (const OutcomeBlock& block : experiment.TakeOutcomes()) {
      for (size_t i = 0; i < block.size(); ++i) {
        rows.push_back(
            {block.scenario, block.first_replication + static_cast<int64_t>(i), block.metrics[i]});
      }
    }
  }
  return rows;
}

TEST_P(Runner, DeliversOutcomesInRoundsAcrossScenarios) {
  const auto pool = Pool(8);
  Experiment experiment(PlanOf({.sweep = Scenarios(3), .replications = 25}, Uneven, *pool), *pool,
                        Experiment::kWithOutcomes);
  std::vector<Row> expected;
  for (const auto& [begin, end] : {std::pair{0, 10}, {10, 20}, {20, 25}}) {
    for (int scenario = 0; scenario < 3; ++scenario) {
      for (int replication = begin; replication < end; ++replication) {
        FakeRun run{.a = 1.0 * scenario, .replication = replication, .pauses = 3};
        Uneven(run);
        expected.push_back({scenario, replication, run.outcome.metrics[0]});
      }
    }
  }
  EXPECT_EQ(ReadAll(experiment), expected);
  EXPECT_EQ(experiment.progress().finished, 75);
  EXPECT_EQ(experiment.progress().expected, 75);
}

TEST_P(Runner, GivesOneAnswerOnAnyNumberOfThreads) {
  const ExperimentSpec specs[] = {
      {.antithetic = true, .sweep = Scenarios(2), .replications = 4000},
      {.sweep = Scenarios(5), .precision = PrecisionSpec{{"x"}, 0.08}},
      {.sweep = Scenarios(20), .select = SelectSpec{"x", "", 1}},
  };
  for (const ExperimentSpec& spec : specs) {
    std::optional<std::pair<std::vector<Row>, std::string>> first;
    for (const int threads : {1, 2, 8}) {
      const auto pool = Pool(threads);
      Experiment experiment(PlanOf(spec, Uneven, *pool), *pool, Experiment::kWithOutcomes);
      const std::jthread watcher([&] {
        while (!experiment.Await(kWhile)) experiment.Snapshot();
      });
      const std::vector<Row> rows = ReadAll(experiment);
      EXPECT_EQ(experiment.progress().finished, rows.size());
      EXPECT_EQ(experiment.progress().expected, rows.size());
      const auto answer = std::pair(rows, Transcribe(experiment.Finish()));
      if (!first) first = answer;
      EXPECT_TRUE(answer == first) << threads << " threads";
    }
  }
}

TEST_P(Runner, SpreadsAFewLongReplicationsOverAllItsThreads) {
  // Each needs all eight to be inside a replication at once.
  std::atomic<int> inside = 0;
  const auto meet = [&](FakeRun& run) {
    if (run.pauses == 0) return Progress::kPaused;
    ++inside;
    WaitUntil([&] { return inside >= 8; });
    return run.Report(1);
  };
  const auto model = std::make_shared<FakeModel>(meet);
  EXPECT_EQ(RunExperiment({.replications = 100}, model, *Pool(8))->result.state,
            ExperimentState::kDone);
  EXPECT_EQ(model->replicators(), 8);
}

TEST_P(Runner, AnswersASmallExperimentBesideEndlessOnes) {
  for (const int threads : {1, 3}) {
    const auto pool = Pool(threads);
    const auto endless = PlanOf({}, Endless, *pool);
    const Experiment first(endless, *pool, Experiment::kStatisticsOnly);
    const Experiment second(endless, *pool, Experiment::kStatisticsOnly);
    const auto small = RunExperiment({.sweep = Scenarios(4), .replications = 30},
                                     std::make_shared<FakeModel>(Uneven), *pool);
    EXPECT_EQ(small->result.scenarios[3].replications, 30);
  }
}

TEST_P(Runner, AnswersASmallExperimentBesideEndlessPlanning) {
  const auto pool = Pool(2);
  std::atomic<bool> cancelled = false;
  std::atomic<bool> second_begun = false;
  const auto endless = std::make_shared<FakeModel>(nullptr, [&](double a, BoundModel& model) {
    model.metrics = nullptr;
    if (a == 1 && !second_begun.exchange(true)) second_begun.notify_all();
  });
  std::vector<std::jthread> planners(2);
  for (std::jthread& planner : planners) {
    planner = std::jthread([&] {
      EXPECT_TRUE(
          absl::IsCancelled(MakePlan({.sweep = Scenarios(4)}, endless, *pool, cancelled).status()));
    });
  }
  second_begun.wait(false);
  const auto small = RunExperiment({.sweep = Scenarios(4), .replications = 30},
                                   std::make_shared<FakeModel>(Uneven), *pool);
  cancelled = true;
  EXPECT_EQ(small->result.scenarios[3].replications, 30);
}

TEST_P(Runner, RestsForASlowReaderAndHoldsUpNobody) {
  const auto pool = Pool(1);
  const auto instant = [](FakeRun& run) { return run.Report(1); };
  Experiment stalled(PlanOf({.replications = 1'000'000'000}, instant, *pool), *pool,
                     Experiment::kWithOutcomes);
  WaitUntil([&] { return stalled.progress().finished > 0; });
  // It has rested once another experiment comes and goes with no progress made.
  int64_t finished = -1;
  while (finished != stalled.progress().finished) {
    finished = stalled.progress().finished;
    ASSERT_LT(finished, 200'000);
    ASSERT_TRUE(RunExperiment({}, std::make_shared<FakeModel>(instant), *pool).ok());
  }
  EXPECT_FALSE(stalled.TakeOutcomes().empty());
  WaitUntil([&] { return stalled.progress().finished > finished; });
}

TEST_P(Runner, RunsOnlySoFarAheadOfAStuckReplication) {
  const auto pool = Pool(2);
  std::atomic<int> pauses = 0;
  const auto first_sticks = [&](FakeRun& run) {
    if (run.replication > 0) {
      pauses = 0;
      return run.Report(1);
    }
    ++pauses;
    return Endless(run);
  };
  Experiment experiment(PlanOf({.replications = 1'000'000'000}, first_sticks, *pool), *pool,
                        Experiment::kStatisticsOnly);
  WaitUntil([&] { return pauses > 100 || experiment.progress().finished > 200'000; });
  EXPECT_LT(experiment.progress().finished, 200'000);
}

TEST_P(Runner, KeepsWhatWasFinishedWhenCancelled) {
  const auto pool = Pool(4);
  const auto sticks = [](FakeRun& run) {
    return run.a == 1 && run.replication == 13 ? Endless(run)
                                               : run.Report(run.replication * (1 + run.a));
  };
  Experiment experiment(PlanOf({.sweep = Scenarios(3)}, sticks, *pool), *pool,
                        Experiment::kWithOutcomes);
  WaitUntil([&] { return experiment.Snapshot().scenarios[1].replications == 13; });
  experiment.Cancel();
  EXPECT_EQ(ReadAll(experiment).size(), 20 + 13 + 10);
  const ExperimentResult result = experiment.Finish();
  EXPECT_EQ(result.state, ExperimentState::kCancelled);
  EXPECT_EQ(result.scenarios[0].replications, 20);
  EXPECT_EQ(result.scenarios[2].replications, 10);
  const ScenarioResult& cut = result.scenarios[1];
  EXPECT_EQ(cut.metrics[0].mean, 12);
  EXPECT_EQ(cut.differences[0].mean, 6);
  EXPECT_EQ(cut.spreads[0].Summarize().quantiles.back(), 24);
}

TEST_P(Runner, CanBeCancelledAmongItsPilots) {
  const auto pool = Pool(2);
  const auto plan = PlanOf({.until = 10, .auto_warmup = true}, Endless, *pool);
  Experiment experiment(plan, *pool, Experiment::kWithOutcomes);
  EXPECT_TRUE(experiment.progress().finding_warmup);
  experiment.Cancel();
  EXPECT_EQ(experiment.Finish().state, ExperimentState::kCancelled);
  EXPECT_EQ(FindWarmup(*plan, *pool, std::atomic<bool>(true)), 0);
}

TEST_P(Runner, ReportsTheFirstFailureInOrderWithoutWaitingForLaterWork) {
  const auto fails = [](FakeRun& run) {
    run.outcome.end_time = 2.5;
    if (run.replication < 10 || run.a == 0) return Uneven(run);
    if (run.a == 2) return run.replication % 2 == 0 ? Progress::kFailed : Endless(run);
    if (run.replication < 14) return Uneven(run);
    return run.replication == 14 && run.pauses < 50 ? Endless(run) : Progress::kFailed;
  };
  for (const int threads : {1, 2, 8}) {
    const ExperimentResult result =
        RunExperiment({.sweep = Scenarios(3)}, std::make_shared<FakeModel>(fails), *Pool(threads))
            ->result;
    ASSERT_EQ(result.state, ExperimentState::kFailed);
    EXPECT_EQ(result.failure->scenario, 1);
    EXPECT_EQ(result.failure->replication, 14);
    EXPECT_EQ(result.failure->time, 2.5);
    EXPECT_EQ(result.failure->diagnostic.message, "it broke");
    EXPECT_EQ(result.scenarios[1].replications, 14);
  }
}

TEST_P(Runner, IgnoresWhatItRanPastTheStoppingPoint) {
  const auto bad_after_twenty = [](FakeRun& run) {
    if (run.replication >= 20) return run.replication % 2 == 0 ? Progress::kFailed : Endless(run);
    return run.pauses < 100 ? Endless(run) : run.Report(100 + run.replication % 2);
  };
  const ExperimentResult result =
      RunExperiment({.precision = PrecisionSpec{{"x"}, 0.1}},
                    std::make_shared<FakeModel>(bad_after_twenty), *Pool(8))
          ->result;
  EXPECT_EQ(result.state, ExperimentState::kDone);
  EXPECT_EQ(result.scenarios[0].replications, 20);
}

TEST_P(Runner, TurnsAModelsMisbehaviourIntoAFailure) {
  const std::pair<FakeModel::Advance, std::string> cases[] = {
      {[](FakeRun&) -> Progress { throw std::bad_alloc(); }, "out of memory"},
      {[](FakeRun&) -> Progress { throw 7; }, "uncaught exception"},
      {[](FakeRun&) { return Progress::kFinished; },
       "the model reported other metrics than it declared"},
      {[](FakeRun& run) { return run.Report(kUndefined); },
       "the objective of select, 'x', is undefined"},
  };
  for (const auto& [advance, message] : cases) {
    const auto done = RunExperiment({.sweep = Scenarios(2), .select = SelectSpec{"x", "", 1}},
                                    std::make_shared<FakeModel>(advance), *Pool(2));
    ASSERT_TRUE(done->result.failure);
    EXPECT_EQ(done->result.failure->diagnostic.message, message);
  }
}

INSTANTIATE_TEST_SUITE_P(, Runner, testing::Values("PlainThreads", "OneTbb"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace manyrun
