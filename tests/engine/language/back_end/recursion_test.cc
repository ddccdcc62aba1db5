#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/engine/language/back_end/hand_built_model.h"

namespace manyrun::ir {
namespace {

using enum Opcode;

class Recursion : public testing::Test, protected HandBuiltModel {
 protected:
  ValueId Less1(ValueId n) { return Do(kSubtract, {n, Num(1)}); }

  // def name(n): if n <= 0: return base(); else: return step(n, name(n - 1))
  int32_t CountDown(Function facts, const std::function<ValueId()>& base,
                    const std::function<ValueId(ValueId, int32_t)>& step) {
    const int32_t self = Declare(std::move(facts));
    Define(self, 1, [&](const Values& n) {
      If(kJumpIfAtMost, {n[0], Num(0)}, [&] { Return(base()); });
      Return(step(n[0], self));
    });
    return self;
  }

  int32_t Triangle() {
    return CountDown(
        {.name = "triangle"}, [&] { return Num(0); },
        [&](ValueId n, int32_t self) { return Do(kAdd, {n, Call(self, {Less1(n)})}); });
  }
};

TEST_F(Recursion, KeepsEachCallsVariablesAndPauses) {
  const int32_t fib = Declare({.name = "fib"});
  Define(fib, 1, [&](const Values& n) {
    If(kJumpIfLess, {n[0], Num(2)}, [&] { Return(n[0]); });
    const ValueId last = Call(fib, {Less1(n[0])});
    Return(Do(kAdd, {last, Call(fib, {Do(kSubtract, {n[0], Num(2)})})}));
  });
  TopLevel([&] { Print({Call(fib, {Num(25)})}); });
  EXPECT_FALSE(Simulate().ExpectLog("0 75025").pauses.empty());
}

TEST_F(Recursion, MayBeMutualWithDifferentArities) {
  const int32_t even = Declare({.name = "even"});
  const int32_t odd = Def({.name = "odd"}, 3, [&](const Values& p) {
    If(kJumpIfAtMost, {p[2], Num(0)}, [&] { Return(p[0]); });
    Return(Do(kStringConcatenate, {Call(even, {Less1(p[2])}), p[1]}));
  });
  Define(even, 1, [&](const Values& n) {
    If(kJumpIfAtMost, {n[0], Num(0)}, [&] { Return(Str("even")); });
    Return(Call(odd, {Str("odd"), Str("!"), Less1(n[0])}));
  });
  TopLevel([&] { Print({Call(even, {Num(6)}), Call(even, {Num(5)})}); });
  Simulate().ExpectLog("0 even!!! odd!!");
}

TEST_F(Recursion, GoesAThousandDeepAndNoFurther) {
  const int32_t triangle = Triangle();
  TopLevel([&] {
    Print({Call(triangle, {Num(1000)})});
    Call(triangle, {Num(1001)});
  });
  const ModelRun run = Simulate();
  run.ExpectLog("0 500500 | error in line 2: this recursion is more than 1000 calls deep");
  // The top level and 1,001 calls are under way.
  int calls = 0;
  for (const CallSite& call : run.error->calls) calls += 1 + call.omitted_calls;
  EXPECT_EQ(calls, 1002);
  EXPECT_EQ(run.error->calls.size(), 20U);
}

TEST_F(Recursion, ThroughSmallFunctionsIsStillLimited) {
  const int32_t outer = Declare({.name = "outer"});
  const int32_t inner = Def({.name = "inner"}, 0, [&](const Values&) { Call(outer, {}); });
  Define(outer, 0, [&](const Values&) { Call(inner, {}); });
  module.body(inner).is_small = module.body(outer).is_small = true;
  TopLevel([&] { Call(outer, {}); });
  Simulate().ExpectError(2, "more than 1000 calls deep");
}

TEST_F(Recursion, MayBlockInAProcessOfItsOwn) {
  const int32_t visit = CountDown(
      {.name = "visit", .is_process = true}, [&] { return None(); },
      [&](ValueId n, int32_t self) {
        Delay(1);
        Call(self, {Less1(n)});
        Print({n});
        return None();
      });
  TopLevel([&] {
    Do(kSpawn, {Num(3)}, {visit});
    Do(kSpawn, {Num(2)}, {visit});
  });
  Simulate().ExpectLog("2 1 | 2 2 | 3 1 | 3 2 | 3 3").ExpectMetrics({{"visit.time.mean", 2.5}});
}

TEST_F(Recursion, KeepsWhatSavedFramesReferTo) {
  const int32_t sum = CountDown(
      {.name = "sum"},
      [&] {
        Repeat(20'000, [&](ValueId i) { Do(kRepeat, {Cell(kListShape, {i}), Num(2)}); });
        return Num(0);
      },
      [&](ValueId n, int32_t self) {
        const ValueId list = Cell(kListShape, {n});
        const ValueId rest = Call(self, {Less1(n)});
        return Do(kAdd, {rest, Do(kGetItem, {list, Num(0)})});
      });
  TopLevel([&] { Print({Call(sum, {Num(100)})}); });
  Simulate().ExpectLog("0 5050");
}

TEST_F(Recursion, UnwindsToTheCallThatCatches) {
  const Operand signal = Variable("signal");
  const int32_t descend = CountDown(
      {.name = "descend"}, [&] { return Do(kSignalWait, {Load(signal), Num(5)}); },
      [&](ValueId n, int32_t self) {
        If(kJumpIfEqual, {n, Num(3)}, [&] {
          TryExceptTimeout([&] { Call(self, {Less1(n)}); }, [&] { Print({Str("caught"), n}); });
          Return(None());
        });
        Call(self, {Less1(n)});
        Print({n});
        return None();
      });
  const int32_t main =
      Def({.name = "main", .is_process = true}, 0, [&](const Values&) { Call(descend, {Num(5)}); });
  TopLevel([&] {
    Store(signal, New(kNewSignal, {}));
    Do(kSpawn, {}, {main});
  });
  Simulate().ExpectLog("5 caught 3 | 5 4 | 5 5");
}

TEST_F(Recursion, IsWatchedWithinACondition) {
  const Operand flag = Variable("flag");
  const int32_t read = CountDown(
      {.name = "read"}, [&] { return Load(flag); },
      [&](ValueId n, int32_t self) { return Call(self, {Less1(n)}); });
  const int32_t holds = Callback("holds", 0, [&](const Values&) { Return(Call(read, {Num(3)})); });
  module.body(holds).is_watched = true;
  const int32_t waiter = Def({.name = "waiter", .is_process = true}, 0, [&](const Values&) {
    Do(kWaitUntil, {Num(INFINITY)}, {holds});
    Print({Str("woken")});
  });
  const int32_t setter = Def({.name = "setter", .is_process = true}, 0, [&](const Values&) {
    Delay(4);
    Store(flag, Num(1));
  });
  TopLevel([&] {
    Store(flag, Num(0));
    Do(kSpawn, {}, {waiter});
    Do(kSpawn, {}, {setter});
  });
  Simulate().ExpectLog("4 woken");
}

}  // namespace
}  // namespace manyrun::ir
