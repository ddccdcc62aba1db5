#include "engine/vm/values/dict.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

class DictTest : public ValuesTest {
 protected:
  bool Has(const Cell& dict, Value key) { return FindEntry(context, dict, key) != nullptr; }
};

TEST_F(DictTest, BehavesAsAListOfPairsInOrderOfInsertion) {
  using Pair = std::pair<double, double>;
  std::mt19937 random(1);
  for (const int keys : {4, 12, 300}) {
    Cell* dict = &Dict();
    std::vector<Pair> expected;
    for (int step = 0; step < 6000; ++step) {
      const auto key = static_cast<double>(random() % keys);
      const auto found = std::ranges::find(expected, key, &Pair::first);
      ASSERT_EQ(Has(*dict, Value(key)), found != expected.end());
      // It grows and shrinks by turns.
      if (random() % 10 < (step / 1000 % 2 == 0 ? 8 : 1)) {
        Set(*dict, key, step);
        (found != expected.end() ? *found : expected.emplace_back(key, 0)).second = step;
      } else if (found != expected.end()) {
        ASSERT_EQ(PopEntry(context, *dict, Value(key)).number(), found->second);
        expected.erase(found);
      }
      if (step % 50 != 0) continue;
      if (step % 700 == 0) dict = &CellOf(Keep(CopyDict(context, *dict)));
      if (step == 4500) {
        ClearDict(context, *dict);
        expected.clear();
      }
      std::vector<Pair> entries;
      for (auto at = DictIterator::Over(*dict); const DictEntry* entry = at.Next(context);) {
        entries.emplace_back(entry->key.number(), at.value().number());
      }
      ASSERT_EQ(entries, expected);
      ASSERT_TRUE(expected.empty() || LastKey(*dict).number() == expected.back().first);
    }
  }
}

TEST_F(DictTest, FindsTuplesAndDataclassesByValueAndOtherObjectsByIdentity) {
  for (const int others : {0, 50}) {  // Without an index, and with one.
    Cell& set = Dict(kSetShape);
    for (int i = 1; i <= others; ++i) Set(set, i, Value::None());
    const Value node = Object(kNode, 1, 2);
    for (const Value key : {Tuple("a", Tuple(0, 2)), Object(kPoint, 1, 2, "p"), node, Value(0.0)}) {
      Set(set, key, Value::None());
    }
    EXPECT_TRUE(Has(set, Tuple("a", Tuple(-0.0, 2))));
    EXPECT_FALSE(Has(set, Tuple("a", Tuple(2, 0))));
    EXPECT_TRUE(Has(set, Object(kPoint, 1, 2, "not compared")));
    EXPECT_FALSE(Has(set, Tuple(1, 2)));
    EXPECT_TRUE(Has(set, node));
    EXPECT_FALSE(Has(set, Object(kNode, 1, 2)));
    EXPECT_TRUE(Has(set, Value(-0.0)));
    EXPECT_FALSE(Has(set, Value::None()));
  }
}

TEST_F(DictTest, RefusesKeysThatPythonCannotHash) {
  Cell& dict = Dict();
  EXPECT_THAT(ErrorOf([&] { Set(dict, Tuple(List(1)), 0); }), HasSubstr("a list can change"));
  EXPECT_THAT(ErrorOf([&] { Set(dict, Object(kJob, 1, 2), 0); }), HasSubstr("has an `__eq__`"));
  const Value point = Object(kPoint, 0, 0, 0);
  CellOf(point).items[0] = point;
  EXPECT_THAT(ErrorOf([&] { Set(dict, point, 0); }), HasSubstr("contains itself"));
}

TEST_F(DictTest, NamesAMissingKey) {
  EXPECT_EQ(ErrorOf([&] { PopEntry(context, Dict(), Tuple("a", 1)); }),
            "the dict has no key ('a', 1)");
  EXPECT_EQ(ErrorOf([&] { PopEntry(context, Dict(kSetShape, 0), Value(2)); }),
            "HIGH is not in the set");
  EXPECT_EQ(ErrorOf([&] { LastKey(Dict()); }), "cannot pop from an empty dict");
}

TEST_F(DictTest, LetsALoopChangeValuesButNotKeys) {
  const auto after_first_key = [&](const auto& change) {
    Cell& dict = Dict();
    for (int key = 0; key < 3; ++key) Set(dict, key, 0);
    auto at = DictIterator::Over(dict);
    at.Next(context);
    change(dict);
    return ErrorOf([&] {
      while (at.Next(context) != nullptr) continue;
    });
  };
  EXPECT_EQ(after_first_key([&](Cell& dict) { Set(dict, 2, 9); }), "no error");
  EXPECT_THAT(after_first_key([&](Cell& dict) { Set(dict, 3, 9); }), HasSubstr("changed size"));
  EXPECT_THAT(after_first_key([&](Cell& dict) { ClearDict(context, dict); }),
              HasSubstr("changed size"));
  EXPECT_THAT(after_first_key([&](Cell& dict) {
                PopEntry(context, dict, Value(0.0));
                Set(dict, 7, 0);
              }),
              HasSubstr("changed its keys"));
}

TEST_F(DictTest, ServesAsAQueueInLinearWork) {
  constexpr int kRounds = 100'000;
  Cell& dict = Dict();
  for (int i = 0; i < kRounds; ++i) {
    Set(dict, i, 0);
    if (i >= 1000) PopEntry(context, dict, DictIterator::Over(dict).Next(context)->key);
  }
  EXPECT_EQ(dict.dict.count, 1000U);
  EXPECT_LT(world.scheduler().work().spent(), 50 * kRounds);
}

}  // namespace
}  // namespace manyrun::vm
