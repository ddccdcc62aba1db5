// Experiments, plans and loans that share one memory budget.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "bench/calibrate/studies.h"
#include "engine/experiment/experiment.h"
#include "engine/language/compiler.h"
#include "engine/model/script/script_model.h"
#include "engine/parallel/shared_memory_budget.h"

namespace manyrun {
namespace {

constexpr int64_t kMb = int64_t{1} << 20;

// Each replication makes a list of between 1 and `mb` MB, and keeps it through many pauses.
constexpr const char* kHoarder = R"(
mb = param(1)
at_top = param(0)
table = [0] * (at_top * 131072)
total = Counter()
def hoard():
    held = [random()] * (randint(1, mb) * 131072)
    for i in range(100000):
        delay(1)
    total.add(held[-1] * len(held))
spawn(hoard)
)";

std::unique_ptr<Executor> PoolSharing(SharedMemoryBudget& memory, int threads) {
  std::unique_ptr<Executor> pool = NewThreadPool(threads);
  pool->ShareMemory(&memory);
  return pool;
}

ExperimentSpec HoarderSpec(double mb, double at_top = 0) {
  return {.parameters = {{"mb", mb}, {"at_top", at_top}}, .replications = 20};
}

CompletedExperiment RunHoarder(const ExperimentSpec& spec, Executor& executor) {
  return RunExperiment(spec, NewScriptModel(Compile(kHoarder).program), executor).value();
}

std::string UnlimitedResult(const ExperimentSpec& spec) {
  const ExperimentResult result = RunHoarder(spec, *NewThreadPool(1)).result;
  EXPECT_EQ(result.state, ExperimentState::kDone);
  return calibration::Transcribe(result);
}

TEST(SharedMemoryBudget, ExperimentsThatFitOnlyInTurnGiveTheUsualResults) {
  const std::string expected = UnlimitedResult(HoarderSpec(12));
  for (const int threads : {1, 4}) {
    SharedMemoryBudget memory({.capacity = 14 * kMb});
    const auto pool = PoolSharing(memory, threads);
    std::vector<std::jthread> clients;
    for (int i = 0; i < 3; ++i) {
      clients.emplace_back([&] {
        EXPECT_EQ(calibration::Transcribe(RunHoarder(HoarderSpec(12), *pool).result), expected);
      });
    }
  }
}

TEST(SharedMemoryBudget, ScenariosArePlannedInTurnToo) {
  ExperimentSpec spec = {.parameters = {{"at_top", 10.0}}, .replications = 2};
  spec.scenarios = {{.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "d"}, {.name = "e"}};
  SharedMemoryBudget memory({.capacity = 14 * kMb});
  EXPECT_EQ(calibration::Transcribe(RunHoarder(spec, *PoolSharing(memory, 4)).result),
            UnlimitedResult(spec));
}

TEST(SharedMemoryBudget, AReplicationThatCannotFitAloneFailsAtItsLine) {
  SharedMemoryBudget memory({.capacity = 14 * kMb, .limit = "the budget"});
  const ExperimentResult result = RunHoarder(HoarderSpec(1, 20), *PoolSharing(memory, 4)).result;
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->replication, 0);
  EXPECT_EQ(result.failure->diagnostic.span.line, 4);
  EXPECT_THAT(result.failure->diagnostic.message, testing::HasSubstr("needs 20 MB"));
  EXPECT_THAT(result.failure->diagnostic.message, testing::HasSubstr("within the budget"));
}

// Another holds most of the memory, and gives it back once something waits for it.
class SharedMemoryInUse : public testing::Test {
 protected:
  SharedMemoryInUse() { other_.Request(10 * kMb, 0); }

  void AwaitWaiter() const {
    while (!other_.BlocksOthers()) std::this_thread::yield();
  }

  const std::atomic<bool> never_ = false;
  SharedMemoryBudget memory_{{.capacity = 14 * kMb}};
  MemoryLease other_{&memory_};
  const std::unique_ptr<Executor> pool_ = PoolSharing(memory_, 2);
  const std::shared_ptr<const Plan> plan_ =
      MakePlan(HoarderSpec(12), NewScriptModel(Compile(kHoarder).program), *pool_, never_).value();
};

TEST_F(SharedMemoryInUse, AnExperimentThatWaitsCanBeCancelled) {
  Experiment experiment(plan_, *pool_, Experiment::kStatisticsOnly);
  AwaitWaiter();
  experiment.Cancel();
  EXPECT_EQ(experiment.Finish().state, ExperimentState::kCancelled);
  EXPECT_FALSE(other_.BlocksOthers());
}

TEST_F(SharedMemoryInUse, ALoanWaitsAndThenGivesTheUsualOutcomes) {
  const Loan loan = {.spans = {{.rows = 10}}};
  const auto never_enough = [] { return false; };
  const std::jthread giver([this] {
    AwaitWaiter();
    other_.Release();
  });
  const Repayment repayment = RunLoan(*plan_, loan, never_enough, never_, {.shared = &memory_});
  EXPECT_FALSE(repayment.failure);
  ASSERT_EQ(repayment.blocks.at(0).size(), 10);
  EXPECT_EQ(repayment.blocks[0].metrics,
            RunLoan(*plan_, loan, never_enough, never_).blocks[0].metrics);
}

}  // namespace
}  // namespace manyrun
