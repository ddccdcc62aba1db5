// Resources without eviction, with a fixed capacity or a schedule.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// Runs `model` after a process that prints its number and its wait when it has used `r`.
ModelRun RunJobs(const std::string& model, const RunSettings& settings = {}) {
  return RunModel(R"(
def job(n, at, work, priority=0, amount=1, patience=inf):
    delay(at)
    try:
        waited = r.use(work, amount, priority, timeout=patience)
        print(n, waited)
    except Timeout:
        print(n, "left")
)" + model,
                  settings);
}

// Without a trace, the event that ends such a delay releases the unit.
TEST(Resource, AReleaseAfterADelayGivesBackWhatItNames) {
  RunModel(R"(
a = Resource(2)
b = Resource(1)
current = a
def older_first():
    a.seize()
    b.seize()
    delay(1)
    a.release()
    delay(1)
    b.release()
def piecemeal():
    delay(10)
    a.seize(2)
    for i in range(2):
        delay(2)
        a.release()
def whichever():
    delay(20)
    b.seize()
    a.seize()
    delay(8)
    current.release()
    delay(8)
    a.release()
def switch():
    global current
    delay(21)
    current = b
def interrupted():
    delay(40)
    try:
        with b.seize():
            delay(100)
    except Interrupt:
        print(b.busy)
def interrupter(victim):
    delay(45)
    victim.interrupt()
    print(b.busy)
spawn(older_first)
spawn(piecemeal)
spawn(whichever)
spawn(switch)
spawn(interrupter, spawn(interrupted))
@output
def a_time():
    return a.busy_time
@output
def b_time():
    return b.busy_time)")
      .ExpectLog("45 1 | 45 0")
      .ExpectMetrics({{"a_time", 1 + 6 + 16}, {"b_time", 2 + 8 + 5}});
}

TEST(Resource, RanksThePlainRequestsThatCameBeforeAnyOther) {
  RunJobs(R"(
r = Resource(1)
def plain(n, at):
    delay(at)
    with r.seize():
        delay(10)
    print(n)
spawn(plain, 1, 0)
spawn(plain, 2, 1)
spawn(plain, 3, 2)
spawn(job, 4, 3, 1, 1)
spawn(job, 5, 4, 1, 0)
spawn(job, 6, 5, 1, -1)
spawn(plain, 7, 6)
)")
      .ExpectLog("10 1 | 11 6 5 | 21 2 | 31 3 | 32 5 27 | 42 7 | 43 4 39")
      .ExpectMetrics({{"r.wait.mean", (10.0 + 19 + 39 + 27 + 5 + 26) / 7}, {"r.queue.max", 6}});
}

TEST(Resource, ServesByPriorityThenTimeOfRequest) {
  RunJobs(R"(
r = Resource(1)
spawn(job, 1, 0, 10, 9)
spawn(job, 2, 1, 1, 2)
spawn(job, 3, 2, 1, 0.5)
spawn(job, 4, 3, 1, 2)
spawn(job, 5, 4, 1, -1)
spawn(job, 6, 4, 1, 0.5)
)")
      .ExpectLog("10 1 0 | 11 5 6 | 12 3 9 | 13 6 8 | 14 2 12 | 15 4 11")
      .ExpectMetrics({{"r.wait.mean", 46.0 / 6},
                      {"r.wait.max", 12},
                      {"r.queue.mean", 46.0 / 15},
                      {"r.queue.max", 5},
                      {"r.queue.final", 0},
                      {"r.granted", 6},
                      {"r.utilization", 1}});
}

TEST(Resource, NobodyOvertakesButAMoreUrgentRequestIsAhead) {
  RunJobs(R"(
r = Resource(3)
spawn(job, 1, 0, 10, 0, 2)
spawn(job, 2, 1, 1, 0, 3)
spawn(job, 3, 2, 1)
spawn(job, 4, 3, 1, -1)
)")
      .ExpectLog("4 4 0 | 10 1 0 | 11 2 9 | 12 3 9");
}

TEST(Resource, WhoeverGivesUpRunsBeforeThoseItAdmits) {
  RunModel(R"(
r = Resource(2)
def ask(n, amount, patience):
    try:
        with r.seize(amount, timeout=patience) as waited:
            print(n, waited)
            delay(10)
    except Timeout:
        print(n, "left", r.busy)
spawn(ask, 1, 1, inf)
spawn(ask, 2, 2, 3)
spawn(ask, 3, 1, 3)
)")
      .ExpectLog("0 1 0 | 3 2 left 2 | 3 3 3")
      .ExpectMetrics({{"r.timed_out", 1}, {"r.granted", 2}, {"r.wait.mean", 1.5}});
}

TEST(Resource, UnitsChangeHandsAtTheRelease) {
  RunModel(R"(
r = Resource(1)
def greedy():
    r.seize()
    print("kept running")
    delay(2)
    r.release()
    print(r.busy, r.free, r.queue_length)
    waited = r.seize()
    print("again", waited)
    r.release()
def patient():
    print("patient")
    r.use(3)
spawn(greedy)
spawn(patient)
)")
      .ExpectLog("0 kept running | 0 patient | 2 1 0 0 | 5 again 3");
}

TEST(Resource, TheWorkOfAUseStartsAtTheGrant) {
  RunModel(R"(
r = Resource(1)
def user():
    r.use(3, timeout=2)
    print("user")
def holder():
    with r.seize():
        spawn(user)
        delay(2)
    delay(3)
    print("holder")
spawn(holder)
)")
      .ExpectLog("5 user | 5 holder");
}

TEST(Resource, SeveralSeizesAddUpAndAreGivenBackInAnyParts) {
  RunModel(R"(
r = Resource(5)
def main():
    r.seize(2)
    r.seize(2)
    delay(1)
    r.use(1)
    r.release(3)
    delay(2)
    print(r.busy, r.free, r.capacity, r.busy_time)
    r.release()
spawn(main)
)")
      .ExpectLog("4 1 4 5 11")
      .ExpectMetrics({{"r.busy.mean", 2.75}, {"r.utilization", 0.55}, {"r.granted", 3}});
}

TEST(Resource, EveryWayOutOfWithReleases) {
  RunModel(R"(
r = Resource(2)
never = Signal()
def returns():
    with r.seize(), r.seize():
        return r.busy
def main():
    inside = returns()
    print(inside, r.busy)
    for i in range(3):
        with r.seize(amount=2):
            if i == 0:
                continue
            break
    print(r.busy)
    try:
        with r.seize():
            with r.seize(amount=2, timeout=1):
                print("wrong")
    except Timeout:
        print(r.busy)
spawn(main)
)")
      .ExpectLog("0 2 0 | 0 0 | 1 0");
}

TEST(Resource, HoldersFinishWhenCapacityFalls) {
  RunJobs(R"(
r = Resource(3)
def manager():
    delay(1)
    r.set_capacity(1)
    print(r.capacity, r.busy, r.free)
    delay(7)
    r.set_capacity(2)
spawn(manager)
spawn(job, 1, 0, 2)
spawn(job, 2, 0, 4)
spawn(job, 3, 0, 6)
spawn(job, 4, 0, 4)
spawn(job, 5, 0, 2)
)")
      .ExpectLog("1 1 3 0 | 2 1 0 | 4 2 0 | 6 3 0 | 10 4 6 | 10 5 8")
      .ExpectMetrics({{"r.overtime", 2 + 2},
                      {"r.utilization", 1},
                      {"r.capacity.mean", 1.4},
                      {"r.busy.mean", 1.8},
                      {"r.preempted", 0}});
}

TEST(Resource, OfInfiniteCapacityHasNoUtilization) {
  RunJobs(R"(
r = Resource(inf)
spawn(job, 1, 0, 2, 0, 1000)
spawn(job, 2, 0, 4)
print(r.free)
)")
      .ExpectLog("0 inf | 2 1 0 | 4 2 0")
      .ExpectMetrics({{"r.utilization", kUndefined},
                      {"r.capacity.mean", kUndefined},
                      {"r.busy.mean", 501},
                      {"r.overtime", 0}});
}

TEST(Resource, DownsAreCountedAndCapacityIsRemembered) {
  RunModel(R"(
r = Resource(Schedule([(0, 1), (3, 4)]))
def main():
    r.down()
    r.down()
    r.set_capacity(2)
    r.up()
    print(r.capacity)
    r.up()
    print(r.capacity)
    r.down()
    delay(5)
    print(r.capacity)
    r.up()
    print(r.capacity)
spawn(main)
)")
      .ExpectLog("0 0 | 0 2 | 5 0 | 5 4");
}

TEST(Schedule, IsAStepFunction) {
  RunModel(R"(
once = Schedule([(0, 1), (2, 5), (3, 2)])
again = Schedule([(0, 1), (2, 5)], period=3)
even = Schedule([7, 8], step=2)
padded = Schedule([7, 8], step=1, period=4)
def watch():
    for _ in range(7):
        print(once.value, again.value, even.value, padded.value)
        delay(1)
spawn(watch)
)")
      .ExpectLog(
          "0 1 1 7 7 | 1 1 1 7 8 | 2 5 5 8 8 | 3 2 1 8 8 | 4 2 1 8 7 | 5 2 5 8 8 | 6 2 1 8 8");
}

TEST(Schedule, SetCapacityLastsUntilTheNextStepEvenOfTheSameValue) {
  RunModel(R"(
r = Resource(Schedule([2, 2, 3], step=2))
def main():
    for _ in range(4):
        print(r.capacity)
        r.set_capacity(9)
        delay(2)
spawn(main)
)")
      .ExpectLog("0 2 | 2 2 | 4 3 | 6 9");
}

TEST(Schedule, StepsComeBeforeEverythingElse) {
  RunJobs(R"(
r = Resource(Schedule([(0, 1), (5, 0), (8, 1)]))
spawn(job, 1, 0, 5)
spawn(job, 2, 1, 1, 0, 1, 7)
)")
      .ExpectLog("5 1 0 | 9 2 7");
}

TEST(Schedule, AllStepsAreAppliedBeforeAnyResourceServes) {
  RunModel(R"(
a = Resource(Schedule([(0, 0), (5, 1)]))
b = Resource(Schedule([(0, 0), (5, 1)]))
def ask(choices):
    with seize_any(choices) as r:
        print(a.capacity, b.capacity)
        stop()
spawn(ask, [b, a])
)")
      .ExpectLog("5 1 1");
}

TEST(Schedule, KeepsARunGoingOnlyWhileARequestWaitsOnIt) {
  const std::string shifts = "r = Resource(Schedule([0, 0, 1], step=10, period=30))\n";
  RunJobs(shifts + "spawn(job, 1, 0, 1)")
      .ExpectLog("21 1 20")
      .ExpectEnd(StopReason::kQueueEmpty, 21);
  RunJobs(shifts + "spawn(job, 1, 35, 1, 0, 1, 2)")
      .ExpectLog("37 1 left")
      .ExpectEnd(StopReason::kQueueEmpty, 37)
      .ExpectMetrics({{"r.capacity.mean", 10.0 / 37}});
  RunJobs(shifts + "spawn(job, 1, 0, 1)", {.until = 90})
      .ExpectMetrics({{"r.capacity.mean", 1.0 / 3}, {"r.utilization", 1.0 / 30}});
}

TEST(Schedule, DoesNotDriftOverManyPeriods) {
  RunModel(R"(
r = Resource(Schedule([1, 0], step=0.1, period=0.2))
def main():
    delay(2000)
    print(r.capacity)
    delay(0.15)
    print(r.capacity)
spawn(main)
)")
      .ExpectLog("2000 1 | 2000.15 0");
}

}  // namespace
}  // namespace manyrun
