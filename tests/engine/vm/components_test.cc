// Classes and function values in a simulation: as processes, with objects of their own, and with
// the special methods that the VM calls.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <tuple>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

using testing::Field;

TEST(Components, HaveTheirOwnResourcesAndMetrics) {
  RunModel(R"(
class Ward:
    def __init__(self, beds):
        self.beds = Resource(beds)
        self.stay = Tally()
    def patient(self):
        self.beds.use(4)
        self.stay.observe(age())
wards = {name: Ward(n) for name, n in [("North", 2), ("South", 1)]}
for ward in wards.values():
    spawn(ward.patient)
    spawn(ward.patient))")
      .ExpectMetrics({{"wards[North].beds.utilization", 0.5},
                      {"wards[South].beds.utilization", 1},
                      {"wards[North].stay.mean", 4},
                      {"wards[South].stay.mean", 6},
                      {"Ward.patient.time.mean", 5}});
}

TEST(Components, MayBlockInConstructorsPropertiesAndSuper) {
  RunModel(R"(
class Part:
    def __init__(self):
        delay(1)
        self.begun = now()
    @property
    def tested(self):
        delay(2)
        return now()
class Gear(Part):
    def __init__(self):
        super().__init__()
        delay(1)
def make():
    gears = [Gear() for _ in range(2)]
    tested = {gear.begun: gear.tested for gear in gears}
    print(tested)
spawn(make))")
      .ExpectLog("8 {1: 6, 3: 8}");
}

TEST(Components, OfMixedClassesAreSpawnedWithTheirOwnDefaults) {
  const ModelRun run = RunModel(R"(
class Van:
    def __init__(self): self.dock = Resource(1)
    def go(self, time=1, load="box"):
        self.dock.use(time)
        print(load)
class Truck(Van):
    def go(self, time=2, load="crate"): super().go(time, load)
fleet = {"a": Van(), "b": Truck()}
for vehicle in fleet.values(): spawn(vehicle.go)
spawn(fleet["b"].go, load="log"))");
  run.ExpectLog("1 box | 2 crate | 4 log");
  EXPECT_THAT(run.trace, testing::Contains(testing::AllOf(
                             Field(&KeptEvent::time, 2), Field(&KeptEvent::function, "Truck.go"),
                             Field(&KeptEvent::line, 4), Field(&KeptEvent::kind, TraceKind::kGrant),
                             Field(&KeptEvent::object, "fleet[b].dock"))));
}

TEST(Components, ArriveAsMethodsClosuresAndLambdas) {
  const ModelRun run = RunModel(R"(
class Door:
    def __init__(self): self.came = Counter()
    def enter(self): self.came.add()
def adder(door, n):
    def add(): door.came.add(n)
    return add
doors = [Door() for _ in range(3)]
for f in [doors[0].enter, adder(doors[1], 2), lambda: doors[2].came.add(3)]:
    arrivals(f, rate=1))",
                                {.until = 50});
  for (const auto& [door, process, each] : {std::tuple{"doors[0].came", "Door.enter.started", 1},
                                            {"doors[1].came", "adder.<locals>.add.started", 2},
                                            {"doors[2].came", "<lambda>.started", 3}}) {
    EXPECT_GT(run[process], 0);
    EXPECT_EQ(run[door], each * run[process]);
  }
}

TEST(Components, PassOptionsOnToTheirObjects) {
  const ModelRun run = RunModel(R"(
class Station:
    def __init__(self, preempt=None, report=True):
        self.crew = Resource(1, preempt=preempt, report=report)
        spawn(self.job, 0, 1)
        spawn(self.job, 1, 0)
    def job(self, start, priority):
        delay(start)
        self.crew.use(3, priority=priority)
        if priority: print("done")
plain = Station()
resumes = Station("resume")
hidden = Station("restart", report=False))");
  run.ExpectLog("3 done | 6 done | 7 done")
      .ExpectMetrics({{"plain.crew.preempted", 0}, {"resumes.crew.preempted", 1}});
  EXPECT_FALSE(run.metrics.contains("hidden.crew.preempted"));
}

TEST(Components, DoNotLoseAnUpdateThatWaits) {
  for (const std::string target : {"total", "job.total", "totals['a']"}) {
    SCOPED_TRACE(target);
    RunModel(R"(
desk = Resource(1)
class Job:
    def __init__(self): self.total = 0
def main():
    total, job, totals = 0, Job(), {"a": 0}
    def visit():
        nonlocal total
        )" + target +
             R"( += desk.use(1)
    for i in range(3): spawn(visit)
main())")
        .ExpectError(8, "would be lost");
  }
}

TEST(Components, MayBlockInALoopOverADict) {
  const std::string model = R"(
stops = {"b": 1, "a": 2}
def tour():
    for stop, time in stops.items():
        delay(time)
        print(stop)
spawn(tour)
)";
  RunModel(model).ExpectLog("1 b | 3 a");
  RunModel(model + "spawn(lambda: stops.update({'c': 1}))").ExpectError(3, "changed size");
}

TEST(ObjectsMadeDuringARun, CountOnlyWhileTheyLive) {
  // Only the outer store's items lead to the inner store, and to the list in that.
  constexpr std::string_view kModel = R"(
def fill():
    inner = Store()
    inner.put(["ab" * 2])
    outer = Store()
    outer.put(inner)
    return outer
class Patient:
    def __init__(self):
        self.box = Store()
        self.box.put(self)
def main():
    outer = fill()
    for i in range(1000): Patient()
    items = outer.get().get()
    print(items)
spawn(main))";
  RunModel(kModel, {.limits = {.objects = 10}}).ExpectLog("0 ['abab']");
  RunModel(kModel, {.limits = {.objects = 2}}).ExpectError(9, "more than the limit of 2 objects");
}

TEST(ObjectsMadeDuringARun, LiveWhileAProcessWaitsForThem) {
  constexpr std::string_view kModel = R"(
bell = None
def wait():
    try: bell.wait(timeout=5)
    except Timeout: print("gave up")
def replace():
    global bell
    for i in range(3):
        bell = Signal()
        spawn(wait)
        delay(1)
spawn(replace))";
  RunModel(kModel, {.limits = {.objects = 3}}).ExpectLog("5 gave up | 6 gave up | 7 gave up");
  RunModel(kModel, {.limits = {.objects = 2}}).ExpectError(8, "more than the limit of 2 objects");
}

TEST(ObjectsMadeDuringARun, MayFollowAScheduleAndHaveANameButNoMetrics) {
  const ModelRun run = RunModel(R"(
def visit():
    shifts = Schedule([0, 1], step=4)
    for i in range(100): Resource(shifts)
    desk = Resource(shifts, name="desk".upper())
    desk.use(2)
    print(desk)
spawn(visit))",
                                {.limits = {.objects = 5}});
  run.ExpectLog("6 DESK");
  EXPECT_FALSE(run.metrics.contains("DESK.utilization"));
}

TEST(ObjectsMadeDuringARun, CannotBeMetricObjects) {
  for (const std::string type : {"Counter", "Tally", "Level"}) {
    RunModel("def late(): " + type + "()\nspawn(late)")
        .ExpectError(1, "a " + type + " cannot be made during a run");
  }
}

TEST(SpecialMethods, OrderAndPrintObjectsWhileGarbageIsCollected) {
  RunModel(R"(
class Job:
    def __init__(self, due): self.due = due
    def __lt__(self, other):
        garbage = [str(i) for i in range(3000)]
        return self.due + len(garbage) < other.due + 3000
    def __repr__(self): return f"j{self.due}"
store = Store()
def main():
    jobs = [Job(3), Job(1), Job(2)]
    for job in jobs: store.put(job)
    first = store.get(key=lambda job: job)
    print(sorted(jobs), jobs, first)
spawn(main))")
      .ExpectLog("0 [j1, j2, j3] [j3, j1, j2] j1");
}

TEST(SpecialMethods, FailWithTheirCallerShown) {
  const auto run = [](const std::string& body) {
    return RunModel("class Job:\n    def __lt__(self, other):\n        " + body +
                        "\ndef main(): return sorted([Job(), Job()])\nspawn(main)",
                    {.limits = {.steps_per_instant = 5'000'000}});
  };
  const ModelRun divided = run("return 1 / len([]) > 0");
  ASSERT_TRUE(divided.ExpectError(3, "division by zero").error);
  EXPECT_EQ(divided.error->calls.front().function, "Job.__lt__");
  EXPECT_EQ(divided.error->calls.back().function, "main");
  run("while True: pass").ExpectError(3, "time does not advance");
  run("return [self] < [other]").ExpectError(3, "`Job.__lt__` are nested more than 200 deep");
  run("return delay(1) is None").ExpectError(3, "can block");
}

TEST(Limits, ALongChainSurvivesCollectionsOfCyclicGarbage) {
  RunModel(R"(
class Link:
    def __init__(self, next): self.next = next
def main():
    head = None
    for i in range(1000000): head = Link(head)
    for i in range(1000000):
        ring = Link(None)
        ring.next = Link(ring)
    length = 0
    while head:
        length += 1
        head = head.next
    print(length)
spawn(main))")
      .ExpectLog("0 1000000");
}

TEST(Limits, CountTheMemoryOfEachKindOfValueWhileItLives) {
  const auto run = [](const std::string& statement) {
    return RunModel(R"(
def dive(n): return dive(n - 1) + 1 if n else delay(inf) or 0
def wrap(f): return lambda: f()
def main():
    table, f = {0: ""}, wrap(lambda: 0)
    for i in range(300000): )" +
                        statement + "\n    return f\nspawn(main)",
                    {.limits = {.memory_bytes = 8 << 20}});
  };
  for (const char* grows : {"table[i] = ''", "table[i % 100] = str(i) * 100000", "f = wrap(f)",
                            "random(stream=i)", "spawn(dive, 900); delay(1)"}) {
    EXPECT_THAT(run(grows).Log(), testing::ElementsAre(testing::HasSubstr("MB of memory")))
        << grows;
  }
  for (const char* churns : {"table[i] = ''; del table[i]", "table[0] = str(i) * 20"}) {
    EXPECT_THAT(run(churns).Log(), testing::IsEmpty()) << churns;
  }
}

TEST(Limits, AreModelErrorsForHugeValues) {
  const std::string chains = R"(
from dataclasses import dataclass
@dataclass(frozen=True)
class Link:
    next: "Link | None"
a = b = None
for i in range(2000): a, b = Link(a), Link(b)
)";
  for (const char* use : {"x = a == b", "x = {a}", "x = str(a)"}) {
    RunModel(chains + use).ExpectError(7, "nested more than 1000 deep");
  }
  for (const char* use : {"while True: s += s", "s *= 1e15", "s = s.replace('a', s)"}) {
    RunModel(std::string("s = 'a' * 2000\n") + use).ExpectError(2, "limit of 1000000 bytes");
  }
}

}  // namespace
}  // namespace manyrun
