// The special methods that the VM calls, and the conditions that read objects and dicts.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/engine/language/back_end/hand_built_model.h"

namespace manyrun::ir {
namespace {

using enum Opcode;

class Methods : public testing::Test, protected HandBuiltModel {
 protected:
  RecordType& Job() { return program().records[0]; }
  ValueId Due(ValueId object) { return Do(kGetField, {object}, {0}); }
  ValueId Text(const std::string& before, ValueId value) {
    return Do(kFormat, {value}, {module.AddFormat({.pieces = {before, ""}, .specs = {""}})});
  }

  void OrderJobsByDue(const Code& first = [] {}) {
    const int32_t less = Callback("Job.__lt__", 2, [&](const Values& p) {
      first();
      If(kJumpIfLess, {Due(p[0]), Due(p[1])}, [&] { Return(Num(1)); });
      Return(Num(0));
    });
    Job().less = less;
  }
  void ShowJobsByDue() {
    Job().repr =
        Callback("Job.__repr__", 1, [&](const Values& p) { Return(Text("j", Due(p[0]))); });
  }

  void Spawn(const Code& code) {
    Do(kSpawn, {}, {Def({.name = "p", .is_process = true}, 0, [&](const Values&) { code(); })});
  }
  void WaitUntil(const std::function<ValueId()>& condition) {
    const int32_t lambda = Callback("lambda", 0, [&](const Values&) { Return(condition()); });
    module.body(lambda).is_watched = true;
    Do(kWaitUntil, {Num(INFINITY)}, {lambda});
  }

  const int32_t job = Class({.name = "Job", .fields = {"due"}, .kind = RecordType::Kind::kPlain});
};

TEST_F(Methods, SortAndPrintObjectsWithinLists) {
  // Each comparison makes enough garbage for a collection.
  OrderJobsByDue([&] { Repeat(3000, [&](ValueId i) { Text("", i); }); });
  ShowJobsByDue();
  TopLevel([&] {
    const ValueId jobs =
        Cell(kListShape, {Cell(job, {Num(3)}), Cell(job, {Num(1)}), Cell(job, {Num(2)})});
    Print({Do(kSort, {jobs, jobs, Num(0)}), Text("", jobs)});
  });
  Simulate().ExpectLog("0 [j1, j2, j3] [j3, j1, j2]");
}

TEST_F(Methods, OrderTheKeysOfAGet) {
  OrderJobsByDue();
  const Operand store = Variable("store");
  const int32_t itself = Callback("key", 1, [&](const Values& item) { Return(item[0]); });
  TopLevel([&] {
    Store(store, New(kNewStore, {Num(INFINITY)}));
    Spawn([&] {
      for (const double due : {5, 2, 4}) {
        Do(kStorePut, {Load(store), Num(INFINITY), Cell(job, {Num(due)}), Num(0)});
      }
      Print({Due(Do(kStoreGet, {Load(store), Num(INFINITY), None()}, {kNoFunction, itself}))});
    });
  });
  Simulate().ExpectLog("0 2");
}

TEST_F(Methods, MayChangeAVariableThatItsCallerHasRead) {
  const Operand count = Variable("count");
  OrderJobsByDue([&] { Store(count, Do(kAdd, {Load(count), Num(1)})); });
  TopLevel([&] {
    Store(count, Num(10));
    const ValueId before = Load(count);
    const ValueId order = Do(kOrder, {Cell(job, {Num(1)}), Cell(job, {Num(2)})});
    Print({Do(kMultiply, {before, order}), Load(count)});
  });
  Simulate().ExpectLog("0 -10 11");
}

TEST_F(Methods, NestUpToALimit) {
  ShowJobsByDue();
  const Operand chain = Variable("chain");
  TopLevel([&] {
    Store(chain, None());
    Repeat(200, [&](ValueId) { Store(chain, Cell(job, {Load(chain)})); });
    Print({Do(kStringLength, {Text("", Load(chain))})});
    Text("", Cell(job, {Load(chain)}));
  });
  Simulate().ExpectLog(
      "0 204 | error in line 2: calls of `Job.__repr__` are nested more than 200 deep");
}

TEST_F(Methods, ShowTheirCallerInAnError) {
  OrderJobsByDue([&] { Do(kDivide, {Num(1), Do(kNow)}); });
  TopLevel([&] { Spawn([&] { Do(kOrder, {Cell(job, {Num(1)}), Cell(job, {Num(2)})}); }); });
  EXPECT_THAT(Simulate().ExpectError(2, "division by zero").error->calls,
              testing::ElementsAre(testing::Field(&CallSite::function, "Job.__lt__"),
                                   testing::Field(&CallSite::function, "p")));
}

TEST_F(Methods, MustNotWait) {
  const int32_t rest = Def({.name = "rest"}, 0, [&](const Values&) { Delay(1); });
  OrderJobsByDue([&] { Call(rest, {}); });
  TopLevel([&] { Spawn([&] { Do(kOrder, {Cell(job, {Num(1)}), Cell(job, {Num(2)})}); }); });
  Simulate().ExpectError(4, "`Job.__lt__`, which therefore must not wait");
}

TEST_F(Methods, MustEnd) {
  OrderJobsByDue([&] { Repeat(1e15, [](ValueId) {}); });
  TopLevel([&] { Do(kOrder, {Cell(job, {Num(1)}), Cell(job, {Num(2)})}); });
  Simulate({.limits = {.steps_per_instant = 5'000'000}}).ExpectError(2, "time does not advance");
}

TEST_F(Methods, WakeAConditionByWhatTheyRead) {
  const Operand offset = Variable("offset");
  const Operand first = Variable("first");
  Job().equals = Callback("Job.__eq__", 2, [&](const Values& p) {
    If(kJumpIfEqual, {Do(kAdd, {Due(p[0]), Load(offset)}), Due(p[1])}, [&] { Return(Num(1)); });
    Return(Num(0));
  });
  TopLevel([&] {
    Store(offset, Num(0));
    Store(first, Cell(job, {Num(0)}));
    Spawn([&] {
      for (const double due : {1, 2}) {
        WaitUntil([&] { return Do(kEquals, {Load(first), Cell(job, {Num(due)})}); });
        Print({Num(due)});
      }
    });
    Spawn([&] {
      Delay(3);
      Store(offset, Num(1));
      Delay(3);
      Do(kSetField, {Load(first), Num(1)}, {0});
    });
  });
  Simulate().ExpectLog("3 1 | 6 2");
}

using Dicts = Methods;

TEST_F(Dicts, WakeTheConditionsThatReadThem) {
  const Operand dict = Variable("dict");
  const auto wait = [&](const char* name, const std::function<ValueId()>& condition) {
    Spawn([&] {
      WaitUntil(condition);
      Print({Str(name)});
    });
  };
  TopLevel([&] {
    Store(dict, Do(kNewDict, {}, {kDictShape, -1}));
    for (const char* key : {"old", "a"}) Do(kDictSet, {Load(dict), Str(key), Num(0)});
    wait("added", [&] { return Do(kDictContains, {Load(dict), Str("b")}); });
    wait("removed",
         [&] { return Do(kSubtract, {Num(1), Do(kDictContains, {Load(dict), Str("old")})}); });
    wait("grown", [&] { return Do(kEquals, {Do(kDictLength, {Load(dict)}), Num(22)}); });
    wait("changed", [&] { return Do(kDictGet, {Load(dict), Str("a")}); });
    wait("looped", [&] {
      For(kStartDict, kForDict, {Load(dict)},
          [&](ValueId key) { If(kJumpIfSame, {key, Str("last")}, [&] { Return(Num(1)); }); });
      return Num(0);
    });
    Spawn([&] {
      Delay(1);
      Do(kDictSet, {Load(dict), Str("b"), Num(0)});
      Delay(1);
      Do(kDictPop, {Load(dict), Str("old")});
      Delay(1);
      Repeat(20, [&](ValueId i) { Do(kDictSet, {Load(dict), i, Num(0)}); });  // This moves "a".
      Delay(1);
      Do(kDictSet, {Load(dict), Str("a"), Num(1)});
      Delay(1);
      Do(kDictSet, {Load(dict), Str("last"), Num(0)});
    });
  });
  Simulate().ExpectLog("1 added | 2 removed | 3 grown | 4 changed | 5 looped");
}

TEST_F(Dicts, ALoopOverOneMayBlock) {
  TopLevel([&] {
    Spawn([&] {
      const ValueId set = Do(kNewDict, {}, {kSetShape, -1});
      for (const char* key : {"b", "a", "b"}) Do(kSetAdd, {set, Str(key)});
      For(kStartDict, kForDict, {set}, [&](ValueId key) {
        Delay(1);
        Print({key});
      });
      Print({set});
    });
  });
  Simulate().ExpectLog("1 b | 2 a | 2 {'b', 'a'}");
}

TEST_F(Dicts, WaitsForOneThatAnotherProcessWillChangeAreNoDeadlock) {
  const Operand dict = Variable("dict");
  const auto wait_then_add = [&](const char* awaited, const char* added) {
    Spawn([&] {
      WaitUntil([&] { return Do(kDictContains, {Load(dict), Str(awaited)}); });
      Do(kSetAdd, {Load(dict), Str(added)});
    });
  };
  TopLevel([&] {
    Store(dict, Do(kNewDict, {}, {kSetShape, -1}));
    wait_then_add("a", "b");
    wait_then_add("b", "a");
    Spawn([&] {
      Delay(10);
      Do(kSetAdd, {Load(dict), Str("a")});
    });
  });
  EXPECT_FALSE(Simulate({.until = 5}).outcome.deadlock);
}

}  // namespace
}  // namespace manyrun::ir
