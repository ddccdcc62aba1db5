// Preemption, breakdowns and the ends of shifts.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// Every test that uses Run is run with work done by `use`, and by `with` and `delay`.
class Eviction : public testing::TestWithParam<const char*> {
 protected:
  static ModelRun Run(const std::string& model) {
    return RunModel(std::string(R"(
def work(duration, priority, amount):
    )") + GetParam() +
                    R"(
def job(n, at, duration, priority=0, amount=1):
    delay(at)
    try:
        work(duration, priority, amount)
        print(n)
    except Preempted as e:
        print(n, "dropped", e.remaining)
    except Interrupt as e:
        print(n, "interrupted", e.remaining, r.busy, r.queue_length)
def outage(at, duration):
    delay(at)
    r.down()
    delay(duration)
    r.up()
def poke(p, at):
    delay(at)
    p.interrupt()
)" + model);
  }
};

INSTANTIATE_TEST_SUITE_P(
    Work, Eviction,
    testing::Values("r.use(duration, amount, priority)",
                    "with r.seize(amount, priority):\n        delay(duration)"),
    [](const auto& info) { return info.index == 0 ? "Use" : "With"; });

TEST_P(Eviction, ResumesRestartsOrDrops) {
  const std::string jobs = "spawn(job, 1, 0, 10, 1)\nspawn(job, 2, 4, 2)";
  Run("r = Resource(1, preempt='resume')\n" + jobs)
      .ExpectLog("6 2 | 12 1")
      .ExpectMetrics({{"r.preempted", 1},
                      {"r.granted", 2},
                      {"r.wait.max", 0},
                      {"r.queue.mean", 2.0 / 12},
                      {"r.utilization", 1}});
  Run("r = Resource(1, preempt='restart')\n" + jobs).ExpectLog("6 2 | 16 1");
  Run("r = Resource(1, preempt='drop')\n" + jobs)
      .ExpectLog("4 1 dropped 6 | 6 2")
      .ExpectMetrics({{"r.preempted", 1}, {"r.queue.max", 0}});
  Run("r = Resource(1)\n" + jobs).ExpectLog("10 1 | 12 2");
}

TEST_P(Eviction, NeedsAStrictlyMoreUrgentRequest) {
  Run(R"(
r = Resource(1, preempt="resume")
spawn(job, 1, 0, 10, 1)
spawn(job, 2, 4, 2, 1)
)")
      .ExpectLog("10 1 | 12 2");
}

TEST_P(Eviction, RequeuesInTheOriginalPlace) {
  Run(R"(
r = Resource(1, preempt="resume")
spawn(job, 1, 0, 10, 1)
spawn(job, 2, 1, 1, 1)
spawn(job, 3, 2, 3, 0)
spawn(job, 4, 3, 1, 0.5)
)")
      .ExpectLog("5 3 | 6 4 | 14 1 | 15 2");
}

TEST_P(Eviction, TakesTheLeastUrgentThenTheLatestAndNoMore) {
  Run(R"(
r = Resource(4, preempt="drop")
spawn(job, 1, 0, 10, 2)
spawn(job, 2, 1, 10, 3)
spawn(job, 3, 2, 10, 2)
spawn(job, 4, 3, 10, 1)
spawn(job, 5, 4, 1, 0, 2)
)")
      .ExpectLog("4 2 dropped 7 | 4 3 dropped 8 | 5 5 | 10 1 | 13 4");
}

TEST_P(Eviction, CountsARegrantAsTheLatest) {
  // 1 is regranted at 3, after 2 was granted, though it asked first and is no more urgent.
  Run(R"(
r = Resource(2, preempt="resume")
def lingers():
    with r.seize(priority=1):
        delay(0.5)
        try:
            never.wait(timeout=1.5)
        except Timeout:
            delay(10)
    print(2)
never = Signal()
spawn(job, 1, 0, 10, 1)
def start():
    delay(0.25)
    spawn(lingers)
spawn(start)
spawn(job, 3, 1, 2)
spawn(job, 4, 4, 1)
)")
      .ExpectLog("3 3 | 5 4 | 12.25 2 | 13 1");
}

TEST_P(Eviction, HappensOnlyIfTheHeadCanThenStart) {
  Run(R"(
r = Resource(2, preempt="resume")
spawn(job, 1, 0, 10, 5)
spawn(job, 2, 0, 4, 0)
spawn(job, 3, 1, 1, 1, 2)
spawn(job, 4, 2, 1, 2)
)")
      .ExpectLog("4 2 | 5 3 | 6 4 | 11 1")
      .ExpectMetrics({{"r.preempted", 1}});
}

TEST_P(Eviction, TakesAllOfAHoldersUnitsAndTheSpareOnesServeOthers) {
  Run(R"(
r = Resource(3, preempt="resume")
spawn(job, 1, 0, 10, 5, 3)
spawn(job, 2, 2, 4, 0)
spawn(job, 3, 3, 1, 4)
spawn(job, 4, 3, 1, 6)
)")
      .ExpectLog("4 3 | 6 2 | 14 1 | 15 4");
}

TEST_P(Eviction, LeavesWorkThatEndsNow) {
  Run(R"(
r = Resource(1, preempt="restart")
spawn(job, 2, 5, 1, 0)
spawn(job, 1, 0, 5, 1)
)")
      .ExpectLog("5 1 | 6 2")
      .ExpectMetrics({{"r.preempted", 0}});
  Run("r = Resource(1)\nspawn(outage, 5, 3)\nspawn(job, 1, 0, 5)").ExpectLog("5 1");
}

TEST_P(Eviction, ByABreakdownAlwaysResumes) {
  for (const std::string preempt : {"None", "'restart'", "'drop'"}) {
    Run("r = Resource(2, preempt=" + preempt + R"()
spawn(job, 1, 0, 5)
spawn(job, 2, 1, 5)
spawn(job, 3, 1, 1)
spawn(outage, 2, 3)
spawn(outage, 4, 2)
)")
        .ExpectLog("9 1 | 10 2 | 10 3")
        .ExpectMetrics(
            {{"r.preempted", 2}, {"r.granted", 3}, {"r.queue.max", 3}, {"r.overtime", 0}});
  }
}

TEST_P(Eviction, ByABreakdownOfNoLengthLosesNoWork) {
  Run("r = Resource(1, preempt='restart')\nspawn(job, 1, 0, 5)\nspawn(outage, 2, 0)")
      .ExpectLog("5 1");
}

TEST_P(Eviction, ARestartAfterABreakdownTakesTheFullDuration) {
  Run(R"(
r = Resource(1, preempt="restart")
spawn(job, 1, 0, 10, 1)
spawn(outage, 2, 1)
spawn(job, 2, 5, 1, 0)
)")
      .ExpectLog("6 2 | 16 1");
}

TEST_P(Eviction, ARestartRepeatsAUseOfAnotherResourceThatHadToQueue) {
  Run(R"(
r = Resource(1, preempt="restart")
tool = Resource(1)
def borrower():
    tool.use(1)
    tool.use(2)
def holder():
    delay(1.5)
    with r.seize(priority=1):
        tool.use(10)
    print("done")
spawn(borrower)
spawn(holder)
spawn(job, 2, 5, 1, 0)
)")
      .ExpectLog("6 2 | 16 done");
}

TEST_P(Eviction, WithoutOvertimeTakesOnlyTheExcess) {
  Run(R"(
r = Resource(Schedule([(0, 3), (2, 2), (5, 0), (7, 3)]), overtime=False, preempt="drop")
spawn(job, 1, 0, 6, 1)
spawn(job, 2, 0, 5, 0)
spawn(job, 3, 1, 4, 1)
)")
      .ExpectLog("5 2 | 8 1 | 10 3")
      .ExpectMetrics({{"r.preempted", 2}, {"r.overtime", 0}});
}

TEST_P(Eviction, ThenAnInterruptLeavesNothingHeldOrQueued) {
  Run(R"(
r = Resource(1, preempt="resume")
spawn(poke, spawn(job, 1, 0, 10, 1), 5)
spawn(job, 2, 4, 2)
)")
      .ExpectLog("5 1 interrupted 6 1 0 | 6 2");
  Run(R"(
r = Resource(1, preempt="restart")
spawn(poke, spawn(job, 1, 0, 10, 1), 7)
spawn(job, 2, 4, 2)
)")
      .ExpectLog("6 2 | 7 1 interrupted 9 0 0");
}

TEST_P(Eviction, CountsTheEvictedInTheFinalQueue) {
  Run("r = Resource(1)\nspawn(job, 1, 0, 5)\nspawn(outage, 2, inf)")
      .ExpectLog("")
      .ExpectMetrics({{"r.queue.final", 1}, {"job.unfinished", 1}});
}

TEST_P(Eviction, KeepsWhatElseIsHeldAndResumesWhenAllIsBack) {
  Run(R"(
r = Resource(1)
operator = Resource(1, preempt="resume")
def operate():
    with operator.seize(priority=1):
        job(1, 0, 10)
def call_away():
    delay(3)
    waited = operator.use(4)
    print("waited", waited)
spawn(operate)
spawn(outage, 2, 3)
spawn(call_away)
)")
      // Paused from 2 to 5, it keeps the operator; as it resumes, it loses him until 9.
      .ExpectLog("9 waited 2 | 17 1")
      .ExpectMetrics({{"r.busy.mean", 14.0 / 17}, {"operator.preempted", 1}});
}

TEST_P(Eviction, SparesAWaitingHolderUntilItStartsWork) {
  Run(R"(
r = Resource(1, preempt="resume")
go = Signal()
def holder():
    with r.seize(priority=1):
        go.wait()
        print("woken", r.busy)
        delay(2)
        print("holder")
def fire():
    delay(5)
    go.fire()
spawn(holder)
spawn(fire)
spawn(job, 2, 1, 3)
)")
      .ExpectLog("5 woken 1 | 8 2 | 10 holder");
}

TEST_P(Eviction, TakesAHolderThatStartsWorkDuringABreakdown) {
  Run(R"(
r = Resource(1)
tank = Container()
def holder():
    with r.seize():
        tank.get(1)
        delay(0)
        print("no work")
        delay(2)
        print("holder")
def fill():
    delay(3)
    tank.put(1)
spawn(holder)
spawn(fill)
spawn(outage, 1, 5)
)")
      .ExpectLog("3 no work | 8 holder")
      .ExpectMetrics({{"r.overtime", 2}, {"r.preempted", 1}});
}

TEST_P(Eviction, RanksAHolderByItsMostUrgentRequest) {
  Run(R"(
r = Resource(2, preempt="resume")
def twice():
    with r.seize(priority=5):
        with r.seize(priority=1):
            delay(4)
        print("one left")
        delay(4)
    print("twice")
spawn(twice)
spawn(job, 2, 1, 1, 3, 2)
)")
      .ExpectLog("4 one left | 5 2 | 9 twice");
}

TEST_P(Eviction, TakesAndReturnsSeveralSeizesTogether) {
  Run(R"(
r = Resource(2, preempt="resume")
def twice():
    with r.seize(priority=5):
        job(1, 0, 4, 4)
        print(r.busy)
spawn(twice)
spawn(job, 2, 1, 2)
)")
      .ExpectLog("3 2 | 6 1 | 6 1")
      .ExpectMetrics({{"r.preempted", 1}, {"r.queue.max", 1}, {"r.busy.mean", 10.0 / 6}});
}

TEST_P(Eviction, ADropLeavesOuterBlocksNothingToRelease) {
  Run(R"(
r = Resource(2, preempt="drop")
def twice():
    with r.seize(priority=5):
        job(1, 0, 4, 4)
    print(r.busy)
spawn(twice)
spawn(job, 2, 1, 2)
)")
      .ExpectLog("1 1 dropped 3 | 1 1 | 3 2");
}

TEST_P(Eviction, ADropEndsAUseOfAnotherResource) {
  Run(R"(
r = Resource(1)
room = Resource(1, preempt="drop")
def tenant():
    with room.seize(priority=1):
        job(1, 0, 10)
def landlord():
    delay(4)
    room.use(1)
spawn(tenant)
spawn(landlord)
spawn(job, 2, 1, 2)
)")
      .ExpectLog("4 1 dropped 6 | 6 2");
}

TEST_P(Eviction, NeverTakesFromTheOneWhoAsks) {
  Run(R"(
r = Resource(1, preempt="resume")
def greedy():
    with r.seize(priority=5):
        try:
            r.seize(priority=0, timeout=2)
        except Timeout:
            print("gave up")
spawn(greedy)
)")
      .ExpectLog("2 gave up");
}

TEST_P(Eviction, SeizeAnyPrefersAFreeResourceButMayEvict) {
  Run(R"(
r = Resource(1, preempt="resume")
spare = Resource(1)
def call(at):
    delay(at)
    with seize_any([r, spare]) as got:
        print("got", int(got == r))
        delay(3)
spawn(job, 1, 0, 10, 1)
spawn(call, 1)
spawn(call, 2)
)")
      .ExpectLog("1 got 0 | 2 got 1 | 13 1")
      .ExpectMetrics({{"spare.queue.max", 0}});
}

TEST_P(Eviction, AnEvictedRequestMayEvictInItsTurn) {
  Run(R"(
r = Resource(3, preempt="resume")
spawn(job, 1, 0, 10, 1, 2)
spawn(job, 2, 0, 10, 2)
spawn(job, 3, 1, 2, 0, 2)
)")
      // Both go, in order; 2 would fit in the spare unit, but 1 is ahead of it.
      .ExpectLog("3 3 | 12 1 | 12 2");
}

TEST(Preemption, ATimeoutDoesNotCoverTheWaitToResume) {
  RunModel(R"(
r = Resource(1, preempt="resume")
def job(at, duration, priority):
    delay(at)
    waited = r.use(duration, priority=priority, timeout=2)
    print(priority, waited)
spawn(job, 0, 1, 0)
spawn(job, 0, 3, 1)
spawn(job, 2, 10, 0)
)")
      .ExpectLog("1 0 0 | 12 0 0 | 14 1 1");
}

// `low` holds `a` from 0 to 10, unless `high` evicts it for 2.
ModelRun RunOverflow(const std::string& resources, const std::string& after) {
  return RunModel(resources + R"(
def low():
    a.use(10, priority=5)
    print("low")
def high():
    with seize_any([a, b, c], after=)" +
                  after + R"() as r:
        print(r)
        delay(2)
spawn(low)
spawn(high))");
}

TEST(Preemption, SeizeAnyTakesAnIdleResourceWhoseQueueItJoinsAtTheSameInstant) {
  const std::string a = "a = Resource(1, preempt='resume')\n";
  const std::string idle = a + "b = Resource(1)\nc = Resource(1)";
  RunOverflow(idle, "[1, 1, 1]").ExpectLog("1 b | 10 low");
  RunOverflow(idle, "[1, inf, 1]").ExpectLog("1 c | 10 low");
  RunOverflow(idle, "[1, 2, 2]").ExpectLog("1 a | 12 low");
  RunOverflow(a + "b = Resource(0)\nc = Resource(1)", "[1, 1, 1]").ExpectLog("1 c | 10 low");
  RunOverflow(a + "b = Resource(0)\nc = Resource(0)", "[1, 1, 1]").ExpectLog("1 a | 12 low");
}

TEST(Preemption, SeizeAnyTakesAnIdleResourceWhoseShiftStartsAtTheSameInstant) {
  // It can evict from `a` only once that is back on shift. Another is ahead of it for `b`.
  const auto with_shift_of = [](const std::string& size) {
    return R"(a = Resource(Schedule([(0, 1), (1, 0), (3, 1)]), preempt="resume")
b = Resource(Schedule([(0, 0), (3, )" +
           size + R"()]))
c = Resource(0)
def other(): b.use(20)
spawn(other))";
  };
  RunOverflow(with_shift_of("2"), "[2, 2, 2]").ExpectLog("3 b | 10 low");
  RunOverflow(with_shift_of("1"), "[2, 2, 2]").ExpectLog("3 a | 12 low");
}

TEST(Preemption, ReleasingWhatWasLostIsAnError) {
  RunModel(R"(
r = Resource(1)
def holder():
    r.seize()
    try:
        delay(5)
    except Interrupt:
        r.release()
def main():
    p = spawn(holder)
    delay(1)
    r.down()
    p.interrupt()
spawn(main)
)")
      .ExpectError(7, "hold");
}

}  // namespace
}  // namespace manyrun
