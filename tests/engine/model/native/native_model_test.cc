#include "engine/experiment/native_model.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "engine/random/site_key.h"
#include "examples/cpp/bank.h"

namespace manyrun::native {
namespace {

// A model whose constructor is `body`.
template <typename Lambda>
std::shared_ptr<const Model> ModelOf(Lambda /*body*/, std::vector<Parameter> parameters = {}) {
  return MakeModel(std::move(parameters), [](Simulation& sim) {
    Lambda()(sim);
    return std::shared_ptr<void>();
  });
}

// A model, its bound form and a replicator.
class Rig {
 public:
  Rig(std::shared_ptr<const Model> model, const RunSettings& settings,
      std::vector<std::optional<ParameterValue>> values = {})
      : model_(std::move(model)), settings_(settings), replicator_(model_->NewReplicator()) {
    values.resize(model_->parameters().size());
    bound_ = model_->NewBinder(settings)(values, cancelled);
  }

  const BoundModel& bound() const { return *bound_; }
  Replicator& replicator() { return *replicator_; }
  const Outcome& outcome() const { return replicator_->outcome(); }

  void Start(uint64_t replication, const TraceSink* trace = nullptr) {
    replicator_->Start(*bound_, settings_, replication, trace);
  }

  Progress Run(uint64_t replication = 0, const TraceSink* trace = nullptr) {
    Start(replication, trace);
    Progress progress = Progress::kPaused;
    while (progress == Progress::kPaused) progress = replicator_->Advance(cancelled);
    return progress;
  }

  std::map<std::string, double> Metrics(uint64_t replication = 0) {
    EXPECT_EQ(Run(replication), Progress::kFinished) << replicator_->error().message;
    EXPECT_EQ(outcome().metrics.size(), bound_->metrics->size());
    std::map<std::string, double> metrics;
    for (const double value : outcome().metrics) {
      metrics.emplace(bound_->metrics->at(metrics.size()).name, value);
    }
    return metrics;
  }

  std::string Error(uint64_t replication = 0) {
    return Run(replication) == Progress::kFailed ? replicator_->error().message : "no error";
  }

  std::atomic<bool> cancelled = false;

 private:
  std::shared_ptr<const Model> model_;
  RunSettings settings_;
  std::shared_ptr<const BoundModel> bound_;
  std::unique_ptr<Replicator> replicator_;
};

// At each of the times 1 to 6 it observes the time, sets the level to it, and counts one.
class Stairs {
 public:
  explicit Stairs(Simulation& sim) {
    sim.NewOutput("rate", [&] { return sim.Metric("steps") / sim.Window(); });
    const Tally seen = sim.NewTally("seen", {0.5});
    const Level height = sim.NewLevel("height", 10);
    const Counter steps = sim.NewCounter("steps");
    sim.NewOutput("clock", [&] { return sim.now() + 0 * sim.Metric("rate"); });
    for (int time = 1; time <= 6; ++time) {
      sim.At(time, [=, &sim] {
        seen.Observe(time);
        height.Set(time);
        steps.Add();
        if (time <= 3) sim.Print("step " + std::to_string(time));
      });
    }
  }
};

void Tick(Simulation& sim, double delay) {
  sim.After(delay, [&sim, delay] { Tick(sim, delay); });
}

TEST(NativeModel, ReportsTheWindowFromWarmupToUntil) {
  Rig rig(MakeModel<Stairs>(), {.until = 5, .warmup = 2});
  const std::map<std::string, double> expected = {
      {"seen.count", 3}, {"seen.mean", 4},    {"seen.sd", 1},     {"seen.min", 3},
      {"seen.max", 5},   {"seen.p50", 4},     {"height.mean", 3}, {"height.min", 2},
      {"height.max", 4}, {"height.final", 5}, {"steps", 3},       {"rate", 1},
      {"clock", 5}};
  EXPECT_EQ(rig.Metrics(0), expected);
  EXPECT_EQ(rig.Metrics(1), expected);
  EXPECT_EQ(rig.outcome().stop_reason, StopReason::kTimeLimit);
  EXPECT_EQ(rig.outcome().events, 5);
}

TEST(NativeModel, EndsWhenEventsRunOutOrAtMaxEvents) {
  EXPECT_EQ(Rig(MakeModel<Stairs>(), {}).Metrics()["clock"], 6);
  EXPECT_EQ(Rig(MakeModel<Stairs>(), {.until = 8}).Metrics()["clock"], 8);
  Rig cut(MakeModel<Stairs>(), {.until = 8, .max_events = 2});
  EXPECT_EQ(cut.Metrics()["height.mean"], 5.5);
  EXPECT_EQ(cut.outcome().stop_reason, StopReason::kEventLimit);
}

TEST(NativeModel, OrdersCancelsAndStops) {
  const auto body = [](Simulation& sim) {
    const Level digits = sim.NewLevel("digits");
    const auto append = [=](int digit) { return [=] { digits.Set(digits.value() * 10 + digit); }; };
    sim.At(1, append(2));
    sim.After(1, append(1), /*priority=*/-1);
    sim.After(kInfinity, append(9));
    EXPECT_TRUE(sim.Cancel(sim.At(1, append(9))));
    sim.At(3, [&] { sim.Stop(); });
    sim.At(3, append(9));
  };
  Rig rig(ModelOf(body), {.until = 10});
  EXPECT_EQ(rig.Metrics()["digits.final"], 12);
  EXPECT_EQ(rig.outcome().stop_reason, StopReason::kRequested);
  EXPECT_EQ(rig.outcome().end_time, 3);
}

TEST(NativeModel, GivesSeriesOfLevels) {
  Rig rig(MakeModel<Stairs>(), {.until = 5, .warmup = 1, .series_every = 2, .series_points = 3});
  ASSERT_EQ(rig.Run(), Progress::kFinished);
  ASSERT_EQ(rig.bound().series->size(), 1);
  EXPECT_EQ(rig.bound().series->front().name, "height");
  EXPECT_EQ(rig.outcome().series, std::vector<double>({5.5, 2.5, 4}));
}

TEST(NativeModel, TracesPrints) {
  std::vector<std::pair<double, std::string>> lines;
  const TraceSink sink = {[&](const TraceEvent& e) { lines.emplace_back(e.time, e.text); }};
  Rig(MakeModel<Stairs>(), {.warmup = 2.5}).Run(0, &sink);
  EXPECT_EQ(lines,
            decltype(lines)({{1, "step 1"}, {2, "step 2"}, {2.5, "warm-up ends"}, {3, "step 3"}}));
}

TEST(NativeModel, ReadsParametersOrTheirDefaults) {
  const auto model = ModelOf(
      [](Simulation& sim) {
        sim.NewCounter("sum").Add(sim.Number("n") + sim.List("l")[1] +
                                  sim.Table("t")[1].numbers[0]);
      },
      {NumberParameter("n", 1), ListParameter("l", {0, 20}), TableParameter("t", {{0}, {300, 0}})});
  EXPECT_EQ(Rig(model, {}).Metrics()["sum"], 321);
  EXPECT_EQ(Rig(model, {}, {7.0, ListParameter("", {0, 50}).value}).Metrics()["sum"], 357);
  const auto twice =
      ModelOf([](Simulation&) {}, {NumberParameter("n", 1), NumberParameter("n", 2)});
  EXPECT_EQ(Rig(twice, {}).bound().refusal.value().message, "two parameters are called `n`");
}

TEST(NativeModel, ScenariosShareTheirListOfMetricsIfItIsTheSame) {
  const auto model = ModelOf(
      [](Simulation& sim) {
        sim.NewOutput(sim.Number("x") < 2 ? "low" : "high", [] { return 0; });
      },
      {NumberParameter("x", 0)});
  const Binder binder = model->NewBinder({});
  const auto metrics_for = [&](double x) {
    const std::optional<ParameterValue> values[] = {x};
    return binder(values, /*cancelled=*/false)->metrics;
  };
  const auto first = metrics_for(0);
  EXPECT_EQ(metrics_for(1), first);
  EXPECT_EQ(metrics_for(2)->at(0).name, "high");
}

TEST(NativeModel, DrawsFromNamedStreamsThatAntitheticPairsMirror) {
  const auto model = ModelOf([](Simulation& sim) {
    sim.NewCounter("first").Add(sim.NewSampler<dist::Random>("u")());
    sim.NewCounter("second").Add(sim.NamedStream("u", "random").Uniform());
  });
  Stream stream({.seed = 9, .replication = 3, .site = NamedSiteKey("u", "random")});
  const std::map<std::string, double> expected = {{"first", stream.Uniform()},
                                                  {"second", stream.Uniform()}};
  EXPECT_EQ(Rig(model, {.seed = 9}).Metrics(3), expected);
  Rig paired(model, {.seed = 9, .antithetic = true});
  EXPECT_EQ(paired.Metrics(6), expected);
  EXPECT_EQ(paired.Metrics(7)["first"], 1 - expected.at("first"));
}

// With 2 tellers at a load of 3/4, Erlang's formula has 9/14 of the customers wait, on average 12.
TEST(NativeModel, TheExampleAgreesWithTheory) {
  Rig rig(MakeModel<example::Bank>(), {.until = 1e6, .warmup = 1000});
  std::map<std::string, double> metrics = rig.Metrics();
  EXPECT_NEAR(metrics["wait.mean"], 12 * 9.0 / 14, 0.6);
  EXPECT_NEAR(metrics["wait.p95"], 12 * std::log(9.0 / 14 / 0.05), 2.5);
  EXPECT_NEAR(metrics["utilization"], 0.75, 0.01);
}

TEST(NativeModel, AnyThreadCarriesOnAfterAPause) {
  Rig rig(MakeModel<example::Bank>(), {.until = 2e5});
  ASSERT_EQ(rig.Run(4), Progress::kFinished);
  const std::vector<double> expected = rig.outcome().metrics;

  rig.Start(5);  // Abandoned part of the way.
  rig.replicator().Advance(rig.cancelled);
  rig.Start(4);
  for (Progress progress = Progress::kPaused; progress == Progress::kPaused;) {
    std::thread([&] { progress = rig.replicator().Advance(rig.cancelled); }).join();
  }
  EXPECT_EQ(rig.outcome().metrics, expected);
}

TEST(NativeModel, AnEndlessRunPausesAndStopsWhenCancelled) {
  Rig rig(ModelOf([](Simulation& sim) { Tick(sim, 1); }), {.until = 1e18});
  rig.Start(0);
  EXPECT_EQ(rig.replicator().Advance(rig.cancelled), Progress::kPaused);
  const double reached = rig.replicator().now();
  EXPECT_GT(reached, 0);
  rig.cancelled = true;
  EXPECT_EQ(rig.replicator().Advance(rig.cancelled), Progress::kPaused);
  EXPECT_EQ(rig.replicator().now(), reached);
}

TEST(NativeModel, AMistakeFailsTheReplication) {
  const auto error_of = [](auto body) {
    const RunLimits limits = {.live_processes = 50,
                              .objects = 5,
                              .metrics = 12,
                              .steps_per_instant = 5000,
                              .events_without_end = 300};
    return Rig(ModelOf(body, {NumberParameter("n", 1)}), {.limits = limits}).Error();
  };
#define EXPECT_FAILS(code, message) \
  EXPECT_EQ(error_of([]([[maybe_unused]] Simulation& sim) { code; }), message)
  EXPECT_FAILS(throw std::runtime_error("no"), "the model threw an exception: no");
  EXPECT_FAILS(sim.At(1, [] { throw 7; }),
               "the model threw something that is not a std::exception");
  EXPECT_FAILS(sim.NewOutput("o", []() -> double { Fail("{} is bad", 2); }), "2 is bad");
  EXPECT_FAILS(sim.After(-1, [] {}), "a delay must be 0 or more, but is -1");
  EXPECT_FAILS(sim.At(NAN, [] {}), "cannot schedule for the time nan: the clock is at 0");
  EXPECT_FAILS(sim.Number("m"), "there is no parameter `m`");
  EXPECT_FAILS(sim.List("n"), "the parameter `n` is a number, not a list");
  EXPECT_FAILS(sim.NewSampler<dist::Bernoulli>("b", 2),
               "bernoulli(p=2) needs a probability p from 0 to 1");
  EXPECT_FAILS(sim.NewTally("t").Observe(NAN), "`t` cannot observe nan");
  EXPECT_FAILS(sim.NewCounter("c").Add(NAN), "`c` cannot add nan");
  EXPECT_FAILS(sim.NewLevel("v", NAN), "`v` cannot be set to nan");
  EXPECT_FAILS(sim.NewTally("t", {95}), "the quantiles of `t` must be from 0 to 1, but one is 95");
  EXPECT_FAILS(sim.NewCounter(""), "a metric needs a name");
  EXPECT_FAILS(sim.NewTally("t"); sim.NewCounter("t.max"), "two metrics are called `t.max`");
  EXPECT_FAILS(sim.At(0, [&] { sim.NewCounter("c"); }), "the metric `c` is made too late");
  EXPECT_FAILS(sim.Metric("c"), "only an output can read the metric `c`");
  EXPECT_FAILS(sim.Window(), "only an output can read the window's length");
  EXPECT_FAILS(sim.NewOutput("o", [&] { return sim.Metric("o"); }),
               "there is no metric or earlier output called `o`");
  EXPECT_FAILS(Tick(sim, 0), "time has not advanced in 101 events");
  EXPECT_FAILS(Tick(sim, 1), "the replication has not ended after 300 events");
  EXPECT_FAILS(for (;;) Tick(sim, 1), "more than the limit of 50 events are pending");
  EXPECT_FAILS(for (;;) sim.NewCounter("c"), "the model makes more than the limit of 5 objects");
  EXPECT_FAILS(for (int i = 0; i < 3; ++i) sim.NewTally(std::to_string(i)),
               "the model has more than the limit of 12 metrics");
#undef EXPECT_FAILS
}

TEST(NativeModel, AFailureHasItsTimeAndSparesTheNextReplication) {
  const auto body = [](Simulation& sim) {
    const bool unlucky = sim.NamedStream("luck").Uniform() < 0.5;
    sim.At(3, [=] {
      if (unlucky) throw std::runtime_error("unlucky");
    });
    sim.At(4, [] {});
  };
  Rig rig(ModelOf(body), {.antithetic = true});
  for (const uint64_t pair : {0, 1, 2}) {
    std::map<Progress, double> ends;
    for (const uint64_t replication : {2 * pair, 2 * pair + 1}) {
      const Progress progress = rig.Run(replication);
      ends[progress] = rig.replicator().now();
    }
    EXPECT_EQ(ends, decltype(ends)({{Progress::kFailed, 3}, {Progress::kFinished, 4}}));
  }
}

TEST(NativeModel, MetricsMustNotDependOnTheReplication) {
  const auto body = [](Simulation& sim) {
    sim.NewCounter(sim.NamedStream("coin").Uniform() < 0.5 ? "heads" : "tails");
  };
  Rig rig(ModelOf(body), {.antithetic = true});
  EXPECT_EQ(rig.Error(0), "no error");
  EXPECT_EQ(rig.Error(1), "the model makes other metrics than it did in replication 0");
}

}  // namespace
}  // namespace manyrun::native
