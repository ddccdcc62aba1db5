// Requests for whichever of several resources serves first.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

ModelRun RunCallers(const std::string& model) {
  return RunModel(R"(
desk = [Resource(1) for _ in range(3)]
def hold(i, at, work, priority=0):
    delay(at)
    desk[i].use(work, priority=priority)
def call(n, at, work, after, priority=0, patience=inf):
    delay(at)
    try:
        with seize_any([desk[0], desk[1]], priority, after=after, timeout=patience) as r:
            print(n, desk.index(r), desk[0].queue_length, desk[1].queue_length)
            delay(work)
    except Timeout:
        print(n, "left")
)" + model);
}

TEST(SeizeAny, TakesTheFirstThatIsFreeElseQueuesAtAll) {
  RunCallers(R"(
spawn(call, 1, 0, 10, [0, 0])
spawn(call, 2, 0, 4, [0, 0])
spawn(call, 3, 1, 6, [0, 0])
spawn(call, 4, 2, 1, [0, 0], 0, 3)
)")
      .ExpectLog("0 1 0 0 0 | 0 2 1 0 0 | 4 3 1 1 1 | 5 4 left")
      .ExpectMetrics({{"desk[0].queue.mean", 0.6},
                      {"desk[1].queue.mean", 0.6},
                      {"desk[0].granted", 1},
                      {"desk[1].granted", 2},
                      {"desk[0].wait.max", 0},
                      {"desk[1].wait.mean", 1.5},
                      {"desk[0].timed_out", 1},
                      {"desk[1].timed_out", 0}});
}

TEST(SeizeAny, JoinsLateInThePlaceThatItsRequestTimeEarns) {
  RunCallers(R"(
spawn(hold, 0, 0, 20)
spawn(hold, 1, 0, 6)
spawn(call, 1, 1, 1, [0, 4])
spawn(hold, 1, 2, 3)
)")
      .ExpectLog("6 1 1 0 1")
      .ExpectMetrics({{"desk[1].queue.mean", (1 + 5) / 20.0},
                      {"desk[0].queue.mean", 5 / 20.0},
                      {"desk[1].wait.max", 5}});
}

TEST(SeizeAny, OverflowsToAnIdleResourceOnlyAfterItsWait) {
  RunCallers(R"(
spawn(hold, 0, 0, 20)
spawn(call, 1, 1, 1, [0, 4], 0, 4)
spawn(call, 2, 7, 1, [0, 4], 0, 3)
spawn(call, 3, 21, 1, [3, 2])
spawn(call, 4, 30, 1, [2, 2])
spawn(call, 5, 40, 1, [2, inf], 0, 1)
)")
      .ExpectLog("5 1 1 0 0 | 10 2 left | 23 3 1 0 0 | 32 4 0 0 0 | 41 5 left")
      .ExpectMetrics({{"desk[0].timed_out", 2}})
      .ExpectEnd(StopReason::kQueueEmpty, 41);
}

TEST(SeizeAny, HonoursPriority) {
  RunCallers(R"(
spawn(hold, 0, 0, 20)
spawn(hold, 1, 0, 5)
spawn(hold, 1, 1, 5)
spawn(call, 1, 2, 1, [0, 0], 1)
spawn(call, 2, 3, 1, [0, 0], -1)
)")
      .ExpectLog("5 2 1 1 2 | 11 1 1 0 0");
}

TEST(SeizeAny, TakesOneUnitOfAResourceListedTwice) {
  RunModel(R"(
r = Resource(2)
def hold():
    r.use(3, amount=2)
def call():
    with seize_any([r, r]):
        print(r.busy, r.queue_length)
spawn(hold)
spawn(call)
)")
      .ExpectLog("3 1 0")
      .ExpectMetrics({{"r.granted", 2}, {"r.queue.max", 1}});
}

TEST(SeizeAny, KeepsItsChoicesWhenTheListChanges) {
  RunModel(R"(
a = Resource(1)
b = Resource(1)
choices = [a, b]
after = [0, 2]
def call():
    with seize_any(choices, after=after) as r:
        print(int(r == b))
def main():
    with a.seize():
        spawn(call)
        delay(1)
        choices.clear()
        after.clear()
        delay(5)
spawn(main)
)")
      .ExpectLog("2 1");
}

}  // namespace
}  // namespace manyrun
