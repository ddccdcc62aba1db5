#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Recursion, KeepsEachCallsVariablesAndPauses) {
  const ModelRun run = RunModel(R"(
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
x = fib(25)
print(x))");
  EXPECT_FALSE(run.ExpectLog("0 75025").pauses.empty());
}

TEST(Recursion, MayBeMutualWithDifferentArities) {
  RunModel(R"(
def even(n): return odd("odd", "!", n - 1) if n else "even"
def odd(word, mark, n): return even(n - 1) + mark if n else word
print(even(6), even(5)))")
      .ExpectLog("0 even!!! odd!!");
}

TEST(Recursion, GoesAThousandDeepAndNoFurther) {
  const ModelRun run = RunModel(R"(
def triangle(n): return n + triangle(n - 1) if n else 0
print(triangle(1000))
triangle(1001))");
  run.ExpectLog("0 500500 | error in line 1: this recursion is more than 1000 calls deep");
  ASSERT_TRUE(run.error);
  // The top level and 1,001 calls are under way.
  int calls = 0;
  for (const CallSite& call : run.error->calls) calls += 1 + call.omitted_calls;
  EXPECT_EQ(calls, 1002);
  EXPECT_EQ(run.error->calls.size(), 20U);
}

TEST(Recursion, IsLimitedThroughSmallFunctionsAndFunctionValues) {
  EXPECT_THAT(RunModel("def inner(): outer()\ndef outer(): inner()\nouter()").Log(),
              testing::ElementsAre(testing::HasSubstr("more than 1000 calls deep")));
  RunModel(R"(
def wrap(f): return lambda: f() + 1
f = lambda: 0
for i in range(2000): f = wrap(f)
f())")
      .ExpectError(1, "more than 1000 calls deep");
}

TEST(Recursion, KeepsWhatSavedFramesReferTo) {
  RunModel(R"(
def total(n):
    if n == 0:
        for i in range(20000): garbage = [i] * 2
        return 0
    kept = [n] * 2
    return total(n - 1) + kept[1]
x = total(100)
print(x))")
      .ExpectLog("0 5050");
}

TEST(Recursion, MayBlockInSeveralProcessesAtOnce) {
  RunModel(R"(
def visit(n):
    if n:
        delay(1)
        visit(n - 1)
        print(n)
spawn(visit, 3)
spawn(visit, 2))")
      .ExpectLog("2 1 | 2 2 | 3 1 | 3 2 | 3 3")
      .ExpectMetrics({{"visit.time.mean", 2.5}});
}

TEST(Recursion, MaySpawnItself) {
  RunModel(R"(
class Part:
    def __init__(self, time, parts=None):
        self.time = time
        self.parts = parts or []
    def build(self):
        for p in [spawn(part.build) for part in self.parts]: p.join()
        delay(self.time)
        print(self.time)
spawn(Part(1, [Part(2, [Part(3)]), Part(4)]).build))")
      .ExpectLog("3 3 | 4 4 | 5 2 | 6 1");
}

TEST(Recursion, ReleasesEachLevelsUnitsWhenInterrupted) {
  RunModel(R"(
pool = Resource(5)
def dive(n):
    with pool.seize():
        try:
            delay(1 if n else 10)
            return dive(n - 1) + 1 if n else 0
        finally:
            print(n, pool.busy)
def main():
    try: dive(2)
    except Interrupt as e: print("left", e.remaining, pool.busy)
    depth = dive(1)
    print("depth", depth)
def interrupt(p):
    delay(5)
    p.interrupt()
spawn(interrupt, spawn(main)))")
      .ExpectLog("5 0 3 | 5 1 2 | 5 2 1 | 5 left 7 0 | 16 0 2 | 16 1 1 | 16 depth 1");
}

TEST(Recursion, UnwindsToTheCallThatCatchesAndMayBlockOnTheWay) {
  RunModel(R"(
bell = Signal()
def dive(n):
    try:
        if n: dive(n - 1)
        else: bell.wait(timeout=2)
    except Timeout:
        print("caught", n)
        if n < 1: raise
    finally:
        delay(1)
        print("left", n)
spawn(dive, 2))")
      .ExpectLog("2 caught 0 | 3 left 0 | 3 caught 1 | 4 left 1 | 5 left 2");
}

}  // namespace
}  // namespace manyrun
