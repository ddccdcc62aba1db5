// Objects named by their path or made during a run, outputs that are dicts, and keyed streams.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "engine/random/site_key.h"
#include "tests/engine/language/back_end/hand_built_model.h"

namespace manyrun::ir {
namespace {

using enum Opcode;

class Objects : public testing::Test, protected HandBuiltModel {
 protected:
  ValueId Counter() { return New(kNewCounter, {}); }
  ValueId Mailbox() { return New(kNewStore, {Num(INFINITY)}); }
  ValueId Dict() { return Do(kNewDict, {}, {kDictShape, -1}); }
  void Put(ValueId store, ValueId item) { Do(kStorePut, {store, Num(INFINITY), item, Num(0)}); }
  ValueId Get(ValueId store) { return Do(kStoreGet, {store, Num(INFINITY)}); }

  int32_t Process(int arity, const std::function<void(const Values&)>& code) {
    return Def({.name = "p", .is_process = true}, arity, code);
  }
  void Output(Function facts, const std::function<ValueId()>& result) {
    const int32_t output = Def(std::move(facts), 0, [&](const Values&) { Return(result()); });
    program().outputs.push_back(output);
  }

  ValueId Draw() {
    program().stream_keys = {1};
    program().sites = {{.stream = 0}};
    return Do(kRandom);
  }
  // Its digits differ between replications.
  ValueId RandomText() {
    return Do(kFormat, {Draw()}, {module.AddFormat({.pieces = {"", ""}, .specs = {""}})});
  }

  const Operand wards = Variable("wards");
};

TEST_F(Objects, AreNamedByNameOrElseByPath) {
  const int32_t ward = Class({.name = "Ward", .fields = {"in", "out"}});
  TopLevel([&] {
    Draw();  // So each replication has to find the names for itself.
    const ValueId named = Counter();
    const ValueId other = Counter();
    Do(kSetName, {named, Str("left, at last")});
    Do(kSetName, {other, None()});
    Store(wards, Dict());
    Do(kDictSet, {Load(wards), Str("North"), Cell(ward, {other, named})});
    Do(kCounterAdd, {other, Num(2)});
    Do(kCounterAdd, {named, Num(3)});
    Print({other});
  });
  Simulate({}, 1)
      .ExpectMetrics({{"wards[North].in", 2}, {"left, at last", 3}})
      .ExpectLog("0 wards[North].in");
}

TEST_F(Objects, NeedANameOnlyIfTheyHaveMetrics) {
  const int32_t make = Def({.name = "make"}, 0, [&](const Values&) { Counter(); });
  TopLevel([&] {
    New(kNewCounter, {}, /*report=*/false);
    Call(make, {});
  });
  const ModelRun run = Simulate();
  run.ExpectError(2, "has metrics but no name");
  EXPECT_EQ(run.error->calls.size(), 2U);
  EXPECT_THAT(run.error->hint, testing::HasSubstr("report=False"));
}

TEST_F(Objects, CannotShareAName) {
  TopLevel([&] { Repeat(2, [&](ValueId) { Do(kSetName, {Counter(), Str("twin")}); }); });
  Simulate().ExpectError(1, "two objects are named `twin`");
}

TEST_F(Objects, KeepTheirNamesInEveryReplication) {
  TopLevel([&] { Do(kSetName, {Counter(), RandomText()}); });
  EXPECT_FALSE(Simulate({}, 0).error);
  Simulate({}, 1).ExpectError(1, "names differ between replications");
}

TEST_F(Objects, MadeDuringARunCountOnlyWhileTheyLive) {
  const int32_t reader = Process(1, [&](const Values& outer) {
    const ValueId inner = Get(outer[0]);
    Print({Get(inner)});
  });
  const int32_t churn = Process(0, [&](const Values&) {
    Repeat(1000, [&](ValueId) {
      const ValueId box = Mailbox();
      Put(box, Cell(kListShape, {box}));
    });
  });
  // Only the outer store's items lead to the inner store, and to the list in that.
  const int32_t fill = Process(0, [&](const Values&) {
    Store(wards, Mailbox());
    const ValueId inner = Mailbox();
    Put(inner, Cell(kListShape, {Do(kStringRepeat, {Str("ab"), Num(2)})}));
    Put(Load(wards), inner);
  });
  const int32_t read_later =
      Process(0, [&](const Values&) { Do(kSpawn, {Load(wards)}, {reader}); });
  TopLevel([&] {
    for (const int32_t process : {fill, churn, read_later}) Do(kSpawn, {}, {process});
  });
  Simulate({.limits = {.objects = 10}}).ExpectLog("0 ['abab']");
  Simulate({.limits = {.objects = 2}}).ExpectError(4, "more than the limit of 2 objects");
}

TEST_F(Objects, MadeDuringARunLiveWhileAProcessWaitsForThem) {
  const int32_t waiter = Process(0, [&](const Values&) {
    TryExceptTimeout([&] { Do(kStoreGet, {Load(wards), Num(5)}); },
                     [&] { Print({Str("gave up")}); });
  });
  const int32_t replacer = Process(0, [&](const Values&) {
    Repeat(3, [&](ValueId) {
      Store(wards, Mailbox());
      Do(kSpawn, {}, {waiter});
      Delay(1);
    });
  });
  TopLevel([&] { Do(kSpawn, {}, {replacer}); });
  Simulate({.limits = {.objects = 3}}).ExpectLog("5 gave up | 6 gave up | 7 gave up");
  Simulate({.limits = {.objects = 2}}).ExpectError(4, "more than the limit of 2 objects");
}

TEST_F(Objects, MadeDuringARunMayFollowAScheduleAndHaveAName) {
  const int32_t visitor = Process(0, [&](const Values&) {
    const ValueId shifts = Do(kNewSchedule, {Cell(kListShape, {Num(0), Num(1)}), Num(4), None()});
    Do(kSetName, {shifts, Str("shifts")});
    const auto desk = [&] { return New(kNewResource, {shifts, Num(0)}); };
    Repeat(100, [&](ValueId) { desk(); });
    const ValueId kept = desk();
    Do(kSetName, {kept, Do(kUpper, {Str("desk")})});
    Do(kUse, {kept, Num(INFINITY), Num(1), Num(0), Num(2)});
    Print({kept, shifts});
  });
  TopLevel([&] { Do(kSpawn, {}, {visitor}); });
  Simulate({.limits = {.objects = 5}}).ExpectLog("6 DESK shifts");
}

TEST_F(Objects, WithMetricsCannotBeMadeDuringARun) {
  const int32_t late = Process(0, [&](const Values&) { Counter(); });
  TopLevel([&] { Do(kSpawn, {}, {late}); });
  Simulate().ExpectError(2, "a Counter cannot be made during a run");
}

TEST_F(Objects, ProcessesOfOneNameShareTheirMetrics) {
  TopLevel([&] {
    for (const double time : {1, 5})
      Do(kSpawn, {}, {Process(0, [&](const Values&) { Delay(time); })});
  });
  Simulate().ExpectMetrics(
      {{"p.started", 2}, {"p.time.mean", 3}, {"p.time.max", 5}, {"p.population.mean", 1.2}});
}

TEST_F(Objects, AnOutputGivesAMetricForEachKey) {
  TopLevel([] {});
  Output({.name = "cost", .returns_dict = true}, [&] {
    const ValueId costs = Dict();
    Do(kDictSet, {costs, Str("North"), Num(4)});
    Do(kDictSet, {costs, Cell(kTupleShape, {Str("Ash"), Num(2)}), None()});
    return costs;
  });
  Output({.name = "twice"}, [&] {
    const ValueId north = Do(kMetric, {}, {module.AddFormat({.pieces = {"cost[North]"}})});
    return Do(kMultiply, {north, Num(2)});
  });
  const ModelRun run = Simulate();
  run.ExpectMetrics({{"cost[North]", 4}, {"cost[Ash,2]", kUndefined}, {"twice", 8}});
  EXPECT_EQ(run.metrics.size(), 3U);
}

TEST_F(Objects, AnOutputKeepsItsKeysInEveryReplication) {
  TopLevel([] {});
  Output({.name = "cost", .returns_dict = true}, [&] {
    const ValueId costs = Dict();
    Do(kDictSet, {costs, RandomText(), Num(1)});
    return costs;
  });
  EXPECT_FALSE(Simulate({}, 0).error);
  Simulate({}, 1).ExpectError(2, "the keys of `cost` differ between replications");
}

// The draws of the stream "life". All but the first `fixed` are made by a key, among other keys.
std::vector<std::string> DrawsOfLife(int fixed) {
  HandBuiltModel model;
  model.program().stream_keys = {NamedSiteKey("life", "random")};
  model.program().sites = {{.stream = 0}, {.keyed_distribution = "random"}};
  const auto draw_keyed = [&](ValueId key) {
    model.Do(kSelectStream, {key}, {1});
    return model.Do(kRandom, {}, {1});
  };
  model.TopLevel([&] {
    model.Repeat(fixed, [&](ValueId) { model.Print({model.Do(kRandom, {}, {0})}); });
    model.Repeat(40 - fixed, [&](ValueId i) {
      draw_keyed(model.Cell(kTupleShape, {model.Str("life"), i}));
      model.Print({draw_keyed(model.Str("life"))});
    });
  });
  return model.Simulate().Log();
}

TEST(KeyedStreams, AStringContinuesTheStreamOfThatName) {
  const std::vector<std::string> expected = DrawsOfLife(40);
  ASSERT_EQ(expected.size(), 40U);
  EXPECT_EQ(DrawsOfLife(0), expected);
  EXPECT_EQ(DrawsOfLife(15), expected);
}

}  // namespace
}  // namespace manyrun::ir
