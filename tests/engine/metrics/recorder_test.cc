// The ways that a replication ends, and its warm-up, metrics, outputs and series.

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "tests/engine/vm/run_model.h"
#include "tests/engine/vm/same_results.h"

namespace manyrun {
namespace {

constexpr const char* kTicker = R"(
ticks = Counter()
v = Level(1)
def tick():
    for _ in range(4):
        delay(2)
        ticks.add()
        v.add(1)
spawn(tick)
@output
def length():
    return window()
@output
def clock():
    return now()
)";

TEST(End, AtUntilIncludesThatInstant) {
  RunModel(kTicker, {.until = 4})
      .ExpectEnd(StopReason::kTimeLimit, 4)
      .ExpectMetrics({{"ticks", 2}, {"v.mean", 1.5}, {"v.max", 2}, {"v.final", 3}, {"length", 4}});
  RunModel(kTicker, {.until = 5})
      .ExpectEnd(StopReason::kTimeLimit, 5)
      .ExpectMetrics({{"v.mean", 1.8}, {"v.max", 3}, {"tick.unfinished", 1}, {"clock", 5}});
}

TEST(End, OfEventsClosesTheWindowUnlessUntilIsSet) {
  RunModel(kTicker)
      .ExpectEnd(StopReason::kQueueEmpty, 8)
      .ExpectMetrics({{"v.mean", 2.5}, {"length", 8}});
  RunModel(kTicker, {.until = 10})
      .ExpectEnd(StopReason::kQueueEmpty, 10)
      .ExpectMetrics({{"v.mean", 3}, {"v.max", 5}, {"length", 10}, {"tick.population.mean", 0.8}});
}

TEST(End, AtMaxEvents) {
  const ModelRun run = RunModel(kTicker, {.until = 100, .max_events = 3});
  run.ExpectEnd(StopReason::kEventLimit, 4).ExpectMetrics({{"ticks", 2}, {"v.mean", 1.5}});
  EXPECT_EQ(run.outcome.events, 3);
}

TEST(End, AtTheEventLimitCanFallAmongProcessesThatAreReady) {
  RunModel("def f(i):\n    print(i)\nfor i in range(3):\n    spawn(f, i)", {.max_events = 2})
      .ExpectLog("0 0 | 0 1")
      .ExpectEnd(StopReason::kEventLimit, 0);
}

TEST(End, AtStopComesWhenTheCallerBlocks) {
  RunModel(R"(
c = Container(initial=1)
def other():
    delay(3)
    print("other")
def main():
    delay(3)
    stop()
    c.get(1)
    print("still running")
    delay(0)
    print("wrong")
spawn(main)
spawn(other)
)",
           {.until = 10})
      .ExpectLog("3 still running")
      .ExpectEnd(StopReason::kRequested, 3)
      .ExpectMetrics({{"c.mean", 1}, {"c.final", 0}});
  RunModel("def f():\n    print(1)\nspawn(f)\nstop()\nprint(2)")
      .ExpectLog("0 2")
      .ExpectEnd(StopReason::kRequested, 0);
}

TEST(End, IsNotPutOffByWhatWasCancelled) {
  RunModel(R"(
r = Resource(1)
def user():
    try:
        r.use(1, timeout=100)
        delay(200)
    except Interrupt:
        pass
def main():
    ps = [spawn(user), spawn(user)]
    delay(3)
    for p in ps:
        p.interrupt()
spawn(main)
)")
      .ExpectEnd(StopReason::kQueueEmpty, 3);
}

TEST(End, ReportsAProcessStrandedAtAResource) {
  const std::string users = "r = Resource(1)\ndef f():\n    r.use(inf)\nspawn(f)\n";
  EXPECT_FALSE(RunModel(users).outcome.stranded);
  EXPECT_TRUE(RunModel(users + "spawn(f)").outcome.stranded);
}

TEST(WarmUp, ResetsMetricsAndNotVariables) {
  RunModel(kTicker, {.warmup = 3})
      .ExpectMetrics({{"ticks", 3},
                      {"v.mean", (2 + 3 * 2 + 4 * 2) / 5.0},
                      {"v.min", 2},
                      {"length", 5},
                      {"tick.started", 0},
                      {"tick.finished", 1},
                      {"tick.time.mean", 8},
                      {"tick.population.mean", 1}});
  RunModel(kTicker, {.warmup = 4}).ExpectMetrics({{"ticks", 2}, {"v.min", 3}});
}

TEST(WarmUp, OfZeroDiscardsNothing) {
  RunModel("n = Counter()\nn.add(2)\ndef f():\n    n.add()\nspawn(f)")
      .ExpectMetrics({{"n", 3}, {"f.started", 1}, {"f.population.mean", kUndefined}});
}

TEST(WarmUp, ThatOutlastsTheEventsLeavesOnlyTheLastState) {
  RunModel(kTicker, {.until = 30, .warmup = 20})
      .ExpectMetrics({{"ticks", 0}, {"v.mean", 5}, {"v.min", 5}, {"length", 10}});
  RunModel(kTicker, {.warmup = 20})
      .ExpectEnd(StopReason::kQueueEmpty, 8)
      .ExpectMetrics({{"ticks", 0},
                      {"v.mean", kUndefined},
                      {"v.max", kUndefined},
                      {"tick.time.mean", kUndefined},
                      {"length", 0}});
}

TEST(WarmUp, AWaitThatEndsInTheWindowCountsWhole) {
  RunModel(R"(
r = Resource(1)
def job(work):
    r.use(work)
spawn(job, 6)
spawn(job, 2)
@output
def busy_time():
    return r.busy_time
)",
           {.until = 14, .warmup = 4})
      .ExpectMetrics({{"r.wait.mean", 6},
                      {"r.granted", 1},
                      {"r.queue.mean", 0.2},
                      {"r.queue.max", 1},
                      {"r.utilization", 0.4},
                      {"job.time.mean", 7},
                      {"job.time.max", 8},
                      {"job.population.mean", 0.6},
                      {"busy_time", 8}});
}

TEST(Outputs, SeeBusyTimeUpToTheEndOfTheWindow) {
  RunModel(R"(
r = Resource(2)
def job():
    r.use(100, amount=2)
spawn(job)
@output
def busy_time():
    return r.busy_time
)",
           {.until = 10})
      .ExpectMetrics({{"busy_time", 20}});
}

TEST(Metrics, IgnoreStatesThatLastNoTime) {
  RunModel(R"(
v = Level(100)
r = Resource(1)
def blink():
    r.use(0)
def main():
    v.set(2)
    delay(1)
    v.set(-50)
    spawn(blink)
    spawn(blink)
    delay(0)
    v.set(4)
    delay(3)
spawn(main)
)")
      .ExpectMetrics({{"v.min", 2}, {"v.max", 4}, {"v.mean", 3.5}, {"r.queue.max", 0}});
}

TEST(Metrics, OfTallies) {
  const ModelRun run = RunModel(R"(
t = Tally(quantiles=[0.25, 0.5, 0.999])
one = Tally()
none = Tally(quantiles=[0.5])
far = Tally()
for x in [4, -2, 0, 10]:
    t.observe(x)
    far.observe(1e9 + x)
one.observe(3)
)");
  run.ExpectMetrics({{"t.count", 4},
                     {"t.mean", 3},
                     {"t.sd", std::sqrt(28.0)},
                     {"t.min", -2},
                     {"t.max", 10},
                     {"t.p50", 0},
                     {"one.sd", kUndefined},
                     {"none.count", 0},
                     {"none.mean", kUndefined},
                     {"none.min", kUndefined},
                     {"none.p50", kUndefined}});
  EXPECT_NEAR(run["t.p25"], -2, 0.01);
  EXPECT_NEAR(run["t.p99.9"], 10, 0.05);
  EXPECT_NEAR(run["far.sd"], std::sqrt(28.0), 1e-6);
}

TEST(Metrics, AreExactlyThoseListed) {
  const ModelRun run = RunModel(R"(
r = Resource(1)
c = Container()
v = Level()
t = Tally()
n = [[Counter()], [Counter(), Counter(report=False)]]
hidden = Resource(1, report=False)
go = Signal()
def helper():
    pass
def f():
    helper()
if pi < 3:
    spawn(f)
)");
  std::string names;
  for (const auto& [name, value] : run.metrics) names += name + " ";
  EXPECT_EQ(names,
            "c.final c.max c.mean c.min c.queue.final c.queue.max c.queue.mean c.wait.max "
            "c.wait.mean f.finished f.population.mean "
            "f.started f.time.max f.time.mean f.unfinished n[0][0] n[1][0] r.busy.mean "
            "r.capacity.mean r.granted r.overtime r.preempted r.queue.final r.queue.max "
            "r.queue.mean r.timed_out r.utilization r.wait.max r.wait.mean t.count t.max t.mean "
            "t.min t.sd v.final v.max v.mean v.min ");
}

TEST(Outputs, ReadMetricsAndSpreadWhatIsUndefined) {
  RunModel(R"(
n = [Counter() for _ in range(2)]
t = Tally()
zero = 0
n[1].add(6)
@output
def total():
    return sum(metric(f"n[{i}]") for i in range(2))
@output
def half():
    return metric("total") / 2
@output
def low():
    return min(1, metric("t.mean"))
@output
def high():
    return max([1, metric("t.mean"), 2])
@output
def ratio():
    return min(1, 1 / zero)
@output
def rounded():
    return round(sqrt(metric("t.mean"))) + floor(metric("low"))
@output
def endless():
    return inf
)")
      .ExpectMetrics({{"total", 6},
                      {"half", 3},
                      {"low", kUndefined},
                      {"high", kUndefined},
                      {"ratio", kUndefined},
                      {"rounded", kUndefined},
                      {"endless", kUndefined}});
}

std::vector<double> Series(const ModelRun& run, const std::string& name) {
  std::vector<double> points;
  for (size_t i = 0; i < run.outcome.series.size(); ++i) {
    const double value = run.outcome.series[i];
    if (run.series_names[i % run.series_names.size()] != name) continue;
    points.push_back(std::isnan(value) ? -1 : value);
  }
  return points;
}

TEST(Series, AverageEachIntervalAndChangeNothingElse) {
  const ModelRun plain = RunModel(kTicker, {.until = 7, .warmup = 1});
  const ModelRun run =
      RunModel(kTicker, {.until = 7, .warmup = 1, .series_every = 4, .series_points = 2});
  EXPECT_EQ(Series(run, "v"), std::vector({1.5, 10.0 / 3}));
  EXPECT_TRUE(SameResults(run.outcome, plain.outcome));
}

TEST(Series, AreUndefinedForAnIntervalThatIsNotRunToItsEnd) {
  const ModelRun run =
      RunModel(kTicker, {.until = 9, .max_events = 3, .series_every = 3, .series_points = 3});
  EXPECT_EQ(Series(run, "v"), std::vector({4.0 / 3, -1.0, -1.0}));
}

}  // namespace
}  // namespace manyrun
