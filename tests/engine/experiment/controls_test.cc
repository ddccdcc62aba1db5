// The controls that replications of a model report.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "bench/calibrate/studies.h"
#include "engine/stats/moments.h"
#include "tests/engine/vm/same_results.h"

namespace manyrun {
namespace {

class Replications {
 public:
  Replications(const std::string& source, RunSettings settings)
      : model_(calibration::CompileModel(source)), settings_(settings) {
    const Binder binder = model_->NewBinder(settings_);
    while (bound_ == nullptr) bound_ = binder({}, cancelled_);
    Forget();
  }

  // Drops what earlier replications taught the engine about how many draws to make ahead.
  void Forget() { replicator_ = model_->NewReplicator(); }

  Outcome Run(int replication, bool controls = true) {
    settings_.controls = controls;
    replicator_->Start(*bound_, settings_, replication, nullptr);
    Progress progress = Progress::kPaused;
    while (progress == Progress::kPaused) progress = replicator_->Advance(cancelled_);
    EXPECT_EQ(progress, Progress::kFinished) << replicator_->error().message;
    return replicator_->outcome();
  }

  void ExpectMeansOfZero(int count) {
    std::vector<Moments> controls(bound_->controls.size);
    for (int replication = 0; replication < count; ++replication) {
      const Outcome outcome = Run(replication);
      ASSERT_EQ(outcome.controls.size(), controls.size());
      for (size_t i = 0; i < controls.size(); ++i) controls[i].Add(outcome.controls[i]);
    }
    EXPECT_TRUE(std::ranges::any_of(controls, [](const Moments& each) { return each.sd() > 0; }));
    for (size_t i = 0; i < controls.size(); ++i) {
      EXPECT_LE(std::abs(controls[i].mean()), 4.5 * controls[i].sd() / std::sqrt(count)) << i;
    }
  }

 private:
  std::atomic<bool> cancelled_ = false;
  std::shared_ptr<const Model> model_;
  RunSettings settings_;
  std::shared_ptr<const BoundModel> bound_;
  std::unique_ptr<Replicator> replicator_;
};

std::string SumOf(const std::string& draw, int count) {
  return fmt::format("@output\ndef total():\n    return sum({} for i in range({}))\n", draw, count);
}

// Its draws depend on its state, on keys and on changing lists, and its sources end and are reused.
constexpr char kShop[] = R"(
desk = Resource(2)
rate = Schedule([(0, 2), (3, 0), (4, 1)], period=7)
weights = [1, 2, 3]

def customer():
    weights[0] = 1 + desk.queue_length
    size = choice([5, 1, 2], weights=weights)
    desk.use(exponential(0.3 if desk.queue_length < 3 else 0.2) * size)
    delay(uniform(0, 1, stream=size))

def bursts():
    while now() < 20:
        arrivals(customer, rate=1, until=now() + 1)
        delay(5)

arrivals(customer, rate=rate, until=30)
spawn(bursts)
)";

const RunSettings kShopSettings[] = {
    {}, {.until = 25}, {.until = 40, .warmup = 32}, {.until = 40, .warmup = 6, .max_events = 90}};

TEST(Controls, ATotalIsTheSumOfTheDrawsLessTheirMeans) {
  for (const auto& [draw, mean] : {std::pair{"exponential(3)", 3.0},
                                   {"choice([10, 0, 2], weights=[1, 2, 1])", 3.0},
                                   {"empirical([0, 2, 10])", 3.5},
                                   {"poisson(4)", 4.0},
                                   {"normal(i, 1)", 249.5}}) {
    const Outcome outcome = Replications(SumOf(draw, 500), {}).Run(0);
    EXPECT_NEAR(outcome.controls.at(0), outcome.metrics.back() - 500 * mean, 1e-5) << draw;
  }
}

TEST(Controls, ThatOfArrivalsIsTheExpectedCountLessTheActualOne) {
  const std::string source = "def visit():\n    pass\n\narrivals(visit, rate={})\n";
  // Two periods of 2 * 3 + 1 * 3, and then 2 * 3 + 1.
  for (const auto& [rate, expected] :
       {std::pair{"1.5", 28.5}, {"Schedule([(0, 2), (3, 0), (4, 1)], period=7)", 25.0}}) {
    const Outcome outcome =
        Replications(fmt::format(fmt::runtime(source), rate), {.until = 19}).Run(0);
    const double started = outcome.metrics.at(0);
    EXPECT_NEAR(outcome.controls.at(0), expected - started, 1e-6) << rate;
  }
}

// The squares among the controls have a mean of 0 only if the variance is right too.
TEST(Controls, EveryDistributionHasItsTrueMeanAndVariance) {
  for (const char* draw : {"random()",
                           "uniform(2, 5)",
                           "randint(1, 4)",
                           "bernoulli(0.3)",
                           "exponential(2)",
                           "exponential(rate=4)",
                           "normal(3, 2)",
                           "normal(1, 2, low=0)",
                           "normal(0, 1, low=2, high=3)",
                           "lognormal(mu=1, sigma=0.4)",
                           "lognormal(mean=3, sd=1)",
                           "triangular(1, 2, 6)",
                           "pert(1, 2, 6)",
                           "beta(a=2, b=5)",
                           "gamma(shape=0.7, scale=2)",
                           "erlang(k=3, mean=6)",
                           "weibull(shape=1.5, scale=2)",
                           "pareto(shape=10, scale=2)",
                           "loglogistic(shape=9, scale=2)",
                           "poisson(3)",
                           "binomial(10, 0.3)",
                           "geometric(0.4)",
                           "choice([7, 1, 3])",
                           "len(choice(['a', 'bb', 'c'], weights=[3, 1, 2]))",
                           "empirical([1, 2, 9, 4])"}) {
    SCOPED_TRACE(draw);
    Replications(SumOf(draw, 8), {}).ExpectMeansOfZero(2500);
  }
}

TEST(Controls, APowerTailGivesNone) {
  for (const char* draw : {"pareto(shape=1.5, scale=1)", "loglogistic(shape=2, scale=1)"}) {
    EXPECT_EQ(Replications(SumOf(draw, 8), {}).Run(0).controls, std::vector<double>(8)) << draw;
  }
}

TEST(Controls, HaveMeansOfZeroHoweverTheRunEnds) {
  for (const RunSettings& settings : kShopSettings) {
    SCOPED_TRACE(&settings - kShopSettings);
    Replications(kShop, settings).ExpectMeansOfZero(1500);
  }
}

TEST(Controls, ChangeNoOutcomeAndDoNotDependOnEarlierReplications) {
  for (const RunSettings& settings : kShopSettings) {
    Replications used(kShop, settings);
    Replications fresh(kShop, settings);
    for (int replication = 0; replication < 30; ++replication) {
      const Outcome plain = used.Run(replication, /*controls=*/false);
      const Outcome controlled = used.Run(replication);
      EXPECT_TRUE(plain.controls.empty());
      EXPECT_TRUE(SameResults(plain, controlled));
      EXPECT_EQ(plain.steps, controlled.steps);
      fresh.Forget();
      EXPECT_EQ(fresh.Run(replication).controls, controlled.controls);
    }
  }
}

}  // namespace
}  // namespace manyrun
