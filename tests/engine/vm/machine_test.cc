// Limits, memory, the cost of crowds, parameters, pausing, cancelling and reuse.

#include "engine/vm/machine.h"

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "engine/language/compiler.h"
#include "tests/engine/vm/run_model.h"
#include "tests/engine/vm/same_results.h"

namespace manyrun {
namespace {

std::shared_ptr<const Program> MustCompile(const std::string& text) {
  Compilation compiled = Compile(text);
  if (compiled.program == nullptr) throw std::invalid_argument(compiled.errors.front().message);
  return std::move(compiled.program);
}

// A model on a machine of its own. Its first parameter, if any, can be set.
struct Rig {
  explicit Rig(const std::string& text) : executable(MustCompile(text)) {}

  void Start(const RunSettings& settings = {}, std::optional<ParameterValue> parameter = {},
             const TraceSink* sink = nullptr) {
    vm::Binding fresh;
    fresh.parameters.resize(executable.program().parameters.size());
    if (parameter) fresh.parameters.front().emplace(*parameter);
    fresh.layout = machine.TakeSurvey(fresh, settings, false)->layout;
    binding = std::move(fresh);
    machine.Start(binding, settings, 0, sink);
    slices = 0;
  }

  Progress Finish() {
    Progress progress = Progress::kPaused;
    for (; progress == Progress::kPaused; ++slices) progress = machine.Advance(cancelled);
    return progress;
  }

  double Result(const std::string& metric) {
    if (Finish() == Progress::kFailed) throw std::runtime_error(machine.error().message);
    return machine.outcome().metrics.at(binding.layout->place_of_metric.at(metric));
  }

  const vm::Executable executable;
  vm::Binding binding;
  vm::Machine machine{executable};
  std::atomic<bool> cancelled = false;
  int slices = 0;
};

TEST(Limits, OnWorkAtOneInstantNameTheLoop) {
  const RunSettings settings = {.until = 9, .limits = {.steps_per_instant = 1000}};
  const std::string setting = "xs = [0]\ndef spin():\n    while xs[0] == 0:\n        ";
  for (const char* rest : {"pass\nspin()", "pass\nspawn(spin)", "delay(0)\nspawn(spin)",
                           "pass\n    return 1\n@output\ndef o():\n    return spin()",
                           "pass\n    return 1\nwait_until(lambda: spin() > 0)"}) {
    SCOPED_TRACE(rest);
    RunModel(setting + rest, settings).ExpectError(3, "time does not advance");
  }
  RunModel("def f():\n    spawn(f)\nspawn(f)", settings).ExpectError(2, "time does not advance");
}

TEST(Limits, OnWorkSpareALongRunWhoseClockMoves) {
  Rig rig("def f():\n    for _ in range(200000):\n        delay(1)\nspawn(f)");
  rig.Start({.limits = {.steps_per_instant = 1000}});
  EXPECT_EQ(rig.Result("f.time.max"), 200'000);
}

TEST(Limits, OnEventsHoldOnlyWithoutAnEnd) {
  Rig rig("def f():\n    while now() < 1e5:\n        delay(1)\nspawn(f)");
  rig.Start({.limits = {.events_without_end = 10}});
  ASSERT_EQ(rig.Finish(), Progress::kFailed);
  EXPECT_EQ(rig.machine.error().message, "the replication has not ended after 10 events");
  rig.Start({.until = 1e6, .limits = {.events_without_end = 10}});
  EXPECT_EQ(rig.Result("f.finished"), 1);
}

TEST(Limits, OnProcessesObjectsAndMetrics) {
  const std::string three = "def f():\n    delay(1)\nfor _ in range(3):\n    spawn(f)";
  RunModel(three, {.limits = {.live_processes = 3}}).ExpectMetrics({{"f.finished", 3}});
  RunModel(three, {.limits = {.live_processes = 2}}).ExpectError(4, "limit of 2 processes");
  RunModel("def f():\n    delay(inf)\narrivals(f, rate=1)",
           {.until = 1000, .limits = {.live_processes = 5}})
      .ExpectError(3, "limit of 5 processes");

  const std::string counters = "n = [Counter() for _ in range(3)]";
  RunModel(counters, {.limits = {.objects = 3, .metrics = 3}}).ExpectMetrics({{"n[2]", 0}});
  RunModel(counters, {.limits = {.objects = 2}}).ExpectError(1, "limit of 2 objects");
  RunModel(counters, {.limits = {.metrics = 2}}).ExpectError(0, "limit of 2");
}

TEST(Limits, OnMemoryCoverEachThingThatCanGrow) {
  for (const char* growth :
       {"xs.append(1)", "rows.append([1])", "xs += xs", "xs = [0] * 10**15", "s.put(1)",
        "spawn(idle)", "r.seize()", "me().interrupt()", "arrivals(idle, rate=1e-9)",
        "arrivals(idle, rate=Schedule([0] * 100, step=1))"}) {
    SCOPED_TRACE(growth);
    RunModel(std::string(R"(
s = Store()
r = Resource(inf)
def idle():
    delay(inf)
def grow(xs, rows):
    while True:
        )") + growth +
                 "\nspawn(grow, [1], [[1]])\ns.put(1)",
             {.until = 1, .limits = {.memory_bytes = 1 << 20}})
        .ExpectError(7, "limit of 1 MB of memory");
  }
}

TEST(Collector, KeepsWhatAnythingStillHolds) {
  Rig rig(R"(
@record
class Box:
    items: list[float]
def box(n):
    return Box([n + i for i in range(8)])
def churn():
    for i in range(1500):
        junk = box(-i)
full = Store(capacity=1)
handed = Store()
picky = Store()
good = Counter()
kept = [[box(1)]]
def check(b, n):
    good.add(b == box(n))
def hold(b, n):
    delay(5)
    check(b, n)
def nested(n):
    mine = (box(n), 0)
    hold(box(n + 1), n + 1)
    check(mine[0], n)
def walk():
    for b in [box(4), box(4)]:
        delay(2)
        check(b, 4)
def give(n):
    full.put(box(n))
def take():
    b = handed.get()
    check(b, 7)
def key(b):
    churn()
    return [b.items[0], 0, 0, 0, 0, 0]
def arrive(b):
    good.add(0 if b == box(8) else -100)
def brief():
    pass
def main():
    ended = [spawn(brief)]
    delay(1)
    churn()
    handed.put(box(7))
    spawn(hold, box(9), 9)
    churn()
    delay(9)
    check(full.get(), 5)
    check(full.get(), 6)
    check(kept[0][0], 1)
    for n in [11, 10, 12]:
        picky.put(box(n))
    check(picky.get(key=lambda b: key(b)), 10)
    others = [spawn(brief) for _ in range(3000)]
    good.add(not ended[0].alive and ended[0] not in others)
def start():
    arrivals(arrive, box(8), rate=5, until=9)
for n in [5, 6]:
    spawn(give, n)
spawn(nested, 2)
spawn(walk)
spawn(take)
spawn(start)
spawn(main)
)");
  rig.Start({.limits = {.memory_bytes = 4 << 20}});
  EXPECT_EQ(rig.Result("good"), 11);
}

TEST(Collector, LetsARunOfAnyLengthFitInTheSameMemory) {
  Rig rig(R"(
r = Resource(1, preempt="resume")
s = Store()
backlog = [[0]] * 10
def helper(xs):
    s.put(xs + xs)
    delay(0.1)
def job():
    child = spawn(helper, [now()] * 10)
    backlog.append(s.get(where=lambda xs: len(xs) > 0, timeout=1e9))
    backlog.pop(0)
    wait_until(lambda: not child.alive, timeout=1e9)
    r.use(0.1, priority=random(), timeout=1e9)
    arrivals(job, rate=0)
arrivals(job, rate=1)
)");
  for (const double until : {2'000, 20'000}) {
    rig.Start({.until = until, .limits = {.memory_bytes = 512 << 10}});
    EXPECT_GT(rig.Result("job.finished"), 0.9 * until);
  }
}

// Work is counted in slices of a million steps. A quadratic cost here would be 25 or more.
TEST(Crowds, CostNoMoreThanTheirSize) {
  const struct {
    const char* member;
    const char* others;
  } crowds[] = {
      {"with r.seize(priority=1): never.wait()", "r.use(1, timeout=0)"},
      {"with r.seize(): never.wait()", "r.down(); r.up()"},
      {"s.get(where=lambda x: x > 0)", "s.put(1)"},
      {"wait_until(lambda: flags[i] > 0)", "flags[i] = 1"},
      {"wait_until(lambda: closed == 0)", "flags[i] = 1; closed = 1"},
      {"wait_until(lambda: flags[0] > 0)", "flags[0] = 0; r.use(0)"},
  };
  for (const auto& [member, others] : crowds) {
    SCOPED_TRACE(member);
    Rig rig(std::string(R"(
r = Resource(10000, preempt="resume")
never = Signal()
s = Store()
s.put(0)
flags = [0] * 10000
closed = 1
def member(i):
    )") + member +
            R"(
def main():
    global closed
    for i in range(10000):
        delay(1)
        try:
            )" +
            others + R"(
        except Timeout:
            pass
for i in range(10000):
    spawn(member, i)
spawn(main)
)");
    rig.Start();
    EXPECT_EQ(rig.Result("main.finished"), 1);
    EXPECT_LT(rig.slices, 5);
  }
}

TEST(Parameters, TakeTheirValueOrTheirDefault) {
  Rig rig(R"(
sizes = param([[1], [2, 3]])
scale = param(10 * len(sizes))
r = [Resource(sum(row) * scale) for row in sizes]
@output
def last():
    return r[-1].capacity
)");
  rig.Start();
  EXPECT_EQ(rig.Result("last"), 100);
  rig.Start({}, std::make_shared<const NumberList>(NumberList{.lists = {{.numbers = {4, 3}}}}));
  EXPECT_EQ(rig.Result("last"), 70);
  EXPECT_FALSE(rig.binding.layout->place_of_metric.contains("r[1].granted"));
}

TEST(Machine, PausesAtTheTopLevelInAProcessAndInAnOutput) {
  Rig rig(R"(
def count(n):
    total = 0
    for i in range(n):
        total += i
    return total
done = Counter()
def f():
    done.add(count(1500000))
done.add(count(1500000))
spawn(f)
@output
def all_three():
    return metric("done") + count(1500000)
)");
  rig.Start();
  EXPECT_EQ(rig.Result("all_three"), 3 * (1'500'000.0 * 1'499'999 / 2));
  EXPECT_GE(rig.slices, 6);
}

TEST(Machine, StopsWhenCancelledEvenInWorkThatCannotPause) {
  // Any of these would take hours, in one call of Advance, if it did not look.
  for (const char* work :
       {"wait_until(lambda: spin(10**12) > 0)", "print(spin(10**12))",
        "s.get(where=lambda x: spin(10**12) > 0)", "for _ in range(10**5): print(spin(10**5))"}) {
    SCOPED_TRACE(work);
    Rig rig(std::string(R"(
s = Store()
s.put(1)
def spin(n):
    for _ in range(n):
        pass
    return 0
def f():
    )") + work +
            "\nspawn(f)");
    const TraceSink sink = {[](const TraceEvent&) {}};
    rig.Start({.limits = {.steps_per_instant = int64_t{1} << 60}}, {}, &sink);
    rig.cancelled = true;
    EXPECT_EQ(rig.machine.Advance(rig.cancelled), Progress::kPaused);
    EXPECT_EQ(rig.machine.Advance(rig.cancelled), Progress::kPaused);
  }
}

TEST(Machine, IsAsGoodAsNewAfterAFailureOrAnAbandonedRun) {
  const std::string model = R"(
fail_at = param(inf)
r = Resource(Schedule([1, 2], step=3, period=6), preempt="resume", overtime=False)
s = Store()
seen = []
def job():
    s.put([now()] * 9)
    seen.append(me())
    n = len(seen)
    with seize_any([r], priority=random(), after=[0.1]):
        delay(exponential(1))
    wait_until(lambda: len(seen) > n + 2)
    s.get(where=lambda xs: 1 / divisor[0] > 0)
divisor = [1]
def spoil():
    delay(fail_at)
    divisor[0] = 0
spawn(spoil)
arrivals(job, rate=1)
)";
  Rig fresh(model);
  fresh.Start({.until = 100});
  ASSERT_EQ(fresh.Finish(), Progress::kFinished);

  Rig used(model);
  used.Start({.until = 100, .warmup = 70}, 50.0);
  ASSERT_EQ(used.Finish(), Progress::kFailed);
  used.Start({.until = 1e9, .seed = 7});
  ASSERT_EQ(used.machine.Advance(used.cancelled), Progress::kPaused);
  used.Start({.until = 100});
  ASSERT_EQ(used.Finish(), Progress::kFinished);
  EXPECT_TRUE(SameResults(used.machine.outcome(), fresh.machine.outcome()));
  EXPECT_EQ(used.machine.outcome().steps, fresh.machine.outcome().steps);
}

}  // namespace
}  // namespace manyrun
