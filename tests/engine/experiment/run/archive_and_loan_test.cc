// Rows that come from an archive or a loan, rather than from the experiment's own workers.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "bench/calibrate/studies.h"
#include "engine/experiment/experiment.h"
#include "tests/engine/experiment/fake_model.h"
#include "tests/infinity.h"

namespace manyrun {
namespace {

class MemoryArchive final : public Archive {
 public:
  // Expects them to be the next of their scenarios.
  void Add(const std::vector<OutcomeBlock>& blocks) {
    for (const OutcomeBlock& block : blocks) {
      EXPECT_EQ(block.first_replication, size(block.scenario));
      blocks_[block.scenario].push_back(block);
    }
  }

  int64_t size(int scenario) const override {
    if (!blocks_.contains(scenario)) return 0;
    const OutcomeBlock& last = blocks_.at(scenario).back();
    return last.first_replication + last.size();
  }

  absl::StatusOr<std::vector<OutcomeBlock>> Read(int scenario, int64_t begin,
                                                 int64_t end) const override {
    std::vector<OutcomeBlock> found;
    for (const OutcomeBlock& block : blocks_.at(scenario)) {
      if (block.first_replication >= begin && block.first_replication < end) found.push_back(block);
    }
    return found;
  }

  std::map<int, std::vector<OutcomeBlock>> blocks_;
};

class ArchiveAndLoans : public testing::Test {
 protected:
  static constexpr int kScenarios = 3;

  std::shared_ptr<const Plan> PlanFor(ExperimentSpec spec) {
    spec.sweep = {{"a", SweepRange{0, kScenarios - 1, 1}}};
    return MakePlan(spec, model_, *pool_, never_).value();
  }

  std::string Plain(const ExperimentSpec& spec) {
    return calibration::Transcribe(
        Experiment(PlanFor(spec), *pool_, Experiment::kStatisticsOnly).Finish());
  }

  // Runs on from the archive, and adds to it. `meddle` is called until the end.
  ExperimentResult Continue(const ExperimentSpec& spec, bool local_work = true,
                            const std::function<void(Experiment&, const Plan&)>& meddle = nullptr) {
    const auto plan = PlanFor(spec);
    const MemoryArchive earlier = archive_;
    Experiment experiment(plan, *pool_, Experiment::kWithOutcomes,
                          {.archive = &earlier, .local_work = local_work});
    for (bool ended = false; !ended;) {
      if (meddle) meddle(experiment, *plan);
      ended = experiment.Await(std::chrono::microseconds(50));
      archive_.Add(experiment.TakeOutcomes());
    }
    ExperimentResult result = experiment.Finish();
    for (int i = 0; i < kScenarios && !result.failure; ++i) {
      EXPECT_EQ(result.scenarios[i].replications, archive_.size(i));
    }
    return result;
  }

  Repayment Work(const Plan& plan, const Loan& loan, bool hasty = false) {
    return RunLoan(plan, loan, [hasty] { return hasty; }, never_);
  }

  const std::vector<ExperimentSpec> specs_ = {
      {.replications = 777},
      {.antithetic = true, .replications = 500},
      {.precision = PrecisionSpec{.metrics = {"x"}, .relative = 0.03, .max_replications = 4000}},
      {.select = SelectSpec{.minimize = "x", .tolerance = 0.02, .max_replications = 4000}},
  };
  const std::atomic<bool> never_ = false;
  std::atomic<int64_t> runs_ = 0;
  std::atomic<int64_t> failing_replication_ = -1;
  const std::shared_ptr<Model> model_ = std::make_shared<FakeModel>([this](FakeRun& run) {
    if (run.pauses < 2 && run.Uniform(100 + run.a) < 0.1) return Progress::kPaused;
    if (run.replication == failing_replication_ && run.a > 0) return Progress::kFailed;
    ++runs_;
    run.outcome.stranded = run.Uniform(7) < 0.1;
    run.outcome.deadlock.reset();
    if (run.Uniform(8) < 0.05) run.outcome.deadlock = {run.Uniform(9), "`a` waits for `b`"};
    return run.Report(1 + 0.05 * run.a + (1 + run.a) * (run.Uniform(run.a) - 0.5),
                      run.Uniform(run.a + 50) < 0.2 ? kUndefined : run.Uniform());
  });
  const std::unique_ptr<Executor> pool_ = NewThreadPool(3);
  MemoryArchive archive_;
  std::mt19937 random_{1};
};

TEST_F(ArchiveAndLoans, ResumingAfterAnyNumberOfCancelsGivesThePlainResult) {
  for (const ExperimentSpec& spec : specs_) {
    archive_ = {};
    // Each run gets one loan further, so it stops in the middle of a batch.
    for (int cancels = 0; cancels < 20; ++cancels) {
      Continue(spec, /*local_work=*/false, [&](Experiment& experiment, const Plan& plan) {
        const Loan loan = experiment.Lend(1 + random_() % 25, 1 << 20);
        EXPECT_TRUE(experiment.Settle(loan, Work(plan, loan)).ok());
        if (!loan.spans.empty() || random_() % 4 == 0) experiment.Cancel();
      });
    }
    EXPECT_EQ(calibration::Transcribe(Continue(spec)), Plain(spec));
  }
}

TEST_F(ArchiveAndLoans, ExtendingRunsOnlyWhatIsMissing) {
  Continue({.replications = 25});
  EXPECT_EQ(runs_.exchange(0), kScenarios * 25);
  const ExperimentResult longer = Continue({.replications = 1000});
  EXPECT_EQ(runs_.exchange(0), kScenarios * 975);
  Continue({.replications = 1000});
  EXPECT_EQ(runs_, 0);
  EXPECT_EQ(calibration::Transcribe(longer), Plain({.replications = 1000}));
}

TEST_F(ArchiveAndLoans, ACancelledExtensionStillCoversTheWholeArchive) {
  const ExperimentResult before = Continue({.precision = PrecisionSpec{{"x"}, 0.05}});
  ASSERT_LT(archive_.size(0), archive_.size(2));
  // With nobody to run scenario 0 further, it never reaches the rest of scenario 2.
  const ExperimentResult after =
      Continue({.precision = PrecisionSpec{{"x"}, 0.001}}, /*local_work=*/false,
               [](Experiment& experiment, const Plan&) { experiment.Cancel(); });
  EXPECT_EQ(after.scenarios[2].metrics[0].mean, before.scenarios[2].metrics[0].mean);
  EXPECT_EQ(after.scenarios[2].differences[0].n, archive_.size(0));
  EXPECT_EQ(after.scenarios[2].differences[0].mean, before.scenarios[2].differences[0].mean);
}

TEST_F(ArchiveAndLoans, AGapInTheArchiveIsAFailureOfNoReplication) {
  Continue({.replications = 100});
  archive_.blocks_[1].erase(archive_.blocks_[1].begin());
  const ExperimentFailure failure = Continue({.replications = 100}).failure.value();
  EXPECT_FALSE(failure.replication.has_value());
  EXPECT_EQ(failure.diagnostic.message,
            "the stored outcome of replication 0 is missing or damaged");
}

TEST_F(ArchiveAndLoans, LostLateRepeatedAndPartialLoansChangeNothing) {
  std::vector<ExperimentSpec> specs = specs_;
  specs.push_back({.until = 10, .auto_warmup = true, .replications = 100});
  for (const ExperimentSpec& spec : specs) {
    for (const bool local_work : {false, true}) {
      archive_ = {};
      std::vector<Loan> loans;
      const auto meddle = [&](Experiment& experiment, const Plan& plan) {
        const Loan fresh = experiment.Lend(1 + random_() % 60, 1 << 20);
        if (!fresh.spans.empty()) loans.push_back(fresh);
        if (loans.empty() || (!fresh.spans.empty() && random_() % 3 == 0)) return;
        const auto loan = loans.begin() + random_() % loans.size();
        const Repayment repayment =
            random_() % 4 == 0 ? Repayment() : Work(plan, *loan, /*hasty=*/random_() % 4 == 0);
        EXPECT_EQ(experiment.Settle(*loan, repayment), absl::OkStatus());
        if (random_() % 4 > 0) loans.erase(loan);
      };
      EXPECT_EQ(calibration::Transcribe(Continue(spec, local_work, meddle)), Plain(spec));
    }
  }
}

TEST_F(ArchiveAndLoans, ARenewedLoanIsNotLentAgain) {
  const auto plan = PlanFor({.replications = 2});
  Experiment experiment(plan, *pool_, Experiment::kStatisticsOnly, {.local_work = false});
  const Loan loan = experiment.Lend(3, 1 << 20);
  EXPECT_TRUE(experiment.Settle(loan, {}).ok());
  EXPECT_TRUE(experiment.Renew(loan));
  // The loan has both replications of the first scenario, and the first of the second.
  const Loan::Span next = experiment.Lend(1, 1 << 20).spans.at(0);
  EXPECT_EQ(next.scenario, 1);
  EXPECT_EQ(next.first_replication, 1);

  EXPECT_TRUE(experiment.Settle(loan, Work(*plan, loan)).ok());
  EXPECT_EQ(experiment.progress().finished, 3);
  EXPECT_FALSE(experiment.Renew(loan));
}

TEST_F(ArchiveAndLoans, MalformedRepaymentsAreRefusedAndLentAgain) {
  std::vector<std::function<void(Repayment&)>> faults = {
      [](Repayment& r) { r.blocks.push_back(r.blocks[0]); },
      [](Repayment& r) { ++r.blocks[0].scenario; },
      [](Repayment& r) { ++r.blocks[0].first_replication; },
      [](Repayment& r) { r.blocks[0].metrics.pop_back(); },
      [](Repayment& r) { r.blocks[0].events.clear(); },
      [](Repayment& r) { r.blocks[0].series = {1}; },
      [](Repayment& r) { r.blocks[0].metrics.back() = kInf; },
      [](Repayment& r) { r.blocks[0].metrics[0] = kUndefined; },  // The objective.
      [](Repayment& r) { r.blocks[0].end_times[0] = kUndefined; },
      [](Repayment& r) { r.failure = {.replication = 5}; },
      [](Repayment& r) { r = {.failure = ExperimentFailure{.replication = 0}}; },
  };
  const ExperimentSpec& spec = specs_.back();
  const auto meddle = [&](Experiment& experiment, const Plan& plan) {
    const Loan loan = experiment.Lend(faults.empty() ? 100 : 5, 1 << 20);
    Repayment repayment = Work(plan, loan);
    if (!faults.empty()) faults.back()(repayment);
    EXPECT_EQ(experiment.Settle(loan, repayment).ok(), faults.empty()) << faults.size();
    if (!faults.empty()) faults.pop_back();
  };
  EXPECT_EQ(calibration::Transcribe(Continue(spec, /*local_work=*/false, meddle)), Plain(spec));
}

TEST_F(ArchiveAndLoans, AFailureOnLoanIsTheFirstInOrder) {
  failing_replication_ = 13;
  const auto backwards = [&](Experiment& experiment, const Plan& plan) {
    std::vector<Loan> loans(20);
    for (Loan& loan : loans) loan = experiment.Lend(7, 1 << 20);
    std::ranges::reverse(loans);
    for (const Loan& loan : loans) EXPECT_TRUE(experiment.Settle(loan, Work(plan, loan)).ok());
  };
  const ExperimentFailure failure = Continue({}, /*local_work=*/false, backwards).failure.value();
  EXPECT_EQ(failure.scenario, 1);
  EXPECT_EQ(failure.replication, 13);
  EXPECT_EQ(archive_.size(1), 13);
}

}  // namespace
}  // namespace manyrun
