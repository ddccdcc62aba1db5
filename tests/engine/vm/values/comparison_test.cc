#include "engine/vm/values/comparison.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

class ComparisonTest : public ValuesTest {
 protected:
  std::string Sorted(Value list, bool descending = false) {
    return Repr(Sort(context, CellOf(list), CellOf(list), descending));
  }
};

TEST_F(ComparisonTest, FindsEqualityAsPythonDoes) {
  EXPECT_TRUE(Equal(context, List(Tuple("a", 1)), List(Tuple("a", 1))));
  EXPECT_FALSE(Equal(context, List(1, 2), Tuple(1, 2)));
  EXPECT_FALSE(Equal(context, Value::None(), Value(0.0)));
  EXPECT_TRUE(Equal(context, Object(kPoint, 1, 2, "a"), Object(kPoint, 1, 2, "b")));
  EXPECT_FALSE(Equal(context, Object(kNode, 1, 2), Object(kNode, 1, 2)));
  EXPECT_TRUE(Equal(context, List(Object(kJob, 1, 7)), List(Object(kJob, 2, 7))));
  EXPECT_FALSE(Equal(context, Object(kJob, 1, 7), Value::None()));

  Cell& one = Dict();
  Cell& other = Dict();
  for (int key = 0; key < 10; ++key) {
    Set(one, key, List(key));
    Set(other, 9 - key, List(9 - key));
  }
  EXPECT_TRUE(Equal(context, one.AsValue(), other.AsValue()));
  Set(other, 4, List());
  EXPECT_FALSE(Equal(context, one.AsValue(), other.AsValue()));
}

TEST_F(ComparisonTest, OrdersAsPythonDoes) {
  EXPECT_EQ(Sorted(List("é", "b", "", "B", "ab", "😀", "a")),
            "['', 'B', 'a', 'ab', 'b', 'é', '😀']");
  EXPECT_EQ(Sorted(List(Tuple(2, "a"), Tuple(1, "b"), Tuple(1))), "[(1,), (1, 'b'), (2, 'a')]");
  EXPECT_EQ(Order(context, Object(kPoint, 1, 3, 0), Object(kPoint, 1, 2, 9)), 1);
  EXPECT_EQ(Order(context, Object(kJob, 1, 1), Object(kJob, 1, 2)), 0);
  EXPECT_TRUE(std::isnan(Order(context, Tuple(1, double{NAN}), Tuple(1, 2))));
}

TEST_F(ComparisonTest, SortsStablyByAMethod) {
  const Value jobs =
      List(Object(kJob, 2, 1), Object(kJob, 1, 2), Object(kJob, 2, 3), Object(kJob, 1, 4));
  EXPECT_EQ(Sorted(jobs), "[job2, job4, job1, job3]");
  EXPECT_EQ(Sorted(jobs, /*descending=*/true), "[job1, job3, job2, job4]");
}

TEST_F(ComparisonTest, SortsAsAStableSortThatComparesDoes) {
  std::mt19937 random(1);
  int made = 0;
  const auto below = [&](int end) { return static_cast<double>(random() % end); };
  const auto text = [&] {
    std::string letters(random() % 3 * 5, 'a');
    for (size_t i = random() % 4; i > 0; --i)
      letters += std::vector<std::string>{{'\0'}, "a", "é"}[random() % 3];
    return Str(letters);
  };
  const std::function<Value()> makers[] = {
      [&] { return Value(below(1'000'000) / 7 - 1000); },
      [&] { return Value(below(3) * (below(2) - 0.5)); },  // Zeros of both signs are equal.
      [&] { return Value(std::exp2(below(2000) - 1000)); },
      [&] { return Value(below(50) == 0 ? std::copysign(INFINITY, below(2) - 1) : below(99)); },
      [&] { return Value(++made < 150 ? made : below(200)); },
      [&] { return Value(below(40) * 5e-324); },
      text,
      [&] { return Tuple(below(3), text(), below(9)); },
      [&] { return Tuple(below(2), Tuple(below(3), below(3))); },
      [&] { return below(2) == 0 ? List(below(4)) : List(below(4), below(4)); },
      [&] { return Object(kPoint, below(4), below(30), below(5)); },
  };
  for (const auto& make : makers) {
    for (const int size : {0, 1, 24, 25, 200, 700}) {
      made = 0;
      std::vector<Value> keys;
      std::vector<Value> places;
      for (int i = 0; i < size; ++i) {
        keys.push_back(make());
        places.emplace_back(i);
      }
      const bool descending = random() % 2 == 0;
      const Cell& items = CellOf(Make(kListShape, places));
      const Value sorted = Sort(context, items, CellOf(Make(kListShape, keys)), descending);
      std::ranges::stable_sort(
          places,
          [&](Value a, Value b) { return Less(context, descending ? b : a, descending ? a : b); },
          [&](Value place) { return keys[static_cast<size_t>(place.number())]; });
      EXPECT_TRUE(std::ranges::equal(CellOf(sorted).span(), places, &Value::SameAs))
          << &make - makers << ", " << size;
      roots.clear();
    }
  }
  EXPECT_THAT(ErrorOf([&] { Sorted(List(1, double{NAN}, 2)); }), HasSubstr("a key"));
}

TEST_F(ComparisonTest, FindsTheFirstEqualItemAndCountsEachComparison) {
  std::mt19937 random(2);
  const auto part = [&] {
    const Value parts[] = {Value(0.0),    Value(-0.0), Value(1), Value(NAN),
                           Value::None(), Str("a"),    Tuple(1)};
    return parts[random() % std::size(parts)];
  };
  const auto make = [&](size_t kind) {
    const int shapes[] = {kPoint, kNode, kJob, kTupleShape};
    return kind < 4    ? Make(shapes[kind], std::vector{part(), part(), part()})
           : kind == 4 ? List()
                       : part();
  };
  const WorkCounter& work = world.scheduler().work();
  for (size_t round = 0; round < 300; ++round) {
    std::vector<Value> items(30);
    for (Value& item : items) item = make(random() % 8 == 0 ? random() % 6 : round % 6);
    const Value sought = random() % 2 == 0 ? items[random() % items.size()] : make(round % 6);
    const Cell& list = CellOf(Make(kListShape, items));
    const int64_t start = work.spent();
    const auto found =
        std::ranges::find_if(items, [&](Value item) { return EqualItems(context, item, sought); });
    const int64_t middle = work.spent();
    ASSERT_EQ(PositionOfEqual(context, list, sought), found - items.begin()) << round;
    ASSERT_EQ(work.spent() - middle, middle - start) << round;
    roots.clear();
  }
}

TEST_F(ComparisonTest, FailsOnUnorderedObjectsOnlyWhenItReachesThem) {
  const Value a = Object(kNode, 0, 0);
  const Value b = Object(kNode, 0, 0);
  EXPECT_TRUE(Less(context, Tuple(1, 1, a), Tuple(1, 2, b)));
  EXPECT_TRUE(Less(context, Tuple(1, a, 1), Tuple(1, a, 2)));
  EXPECT_EQ(ErrorOf([&] { Less(context, Tuple(1, a), Tuple(1, b)); }),
            "objects of class `Node` have no order");
  EXPECT_EQ(ErrorOf([&] { Less(context, Tuple(Value::None()), Tuple(1)); }),
            "None and a number have no order");
}

TEST_F(ComparisonTest, FailsOnCyclesBeforeTheStackOverflows) {
  const auto cycle = [&] {
    const Value list = List();
    cells.Append(CellOf(list), list);
    return list;
  };
  EXPECT_THAT(ErrorOf([&] { Equal(context, cycle(), cycle()); }), HasSubstr("contains itself"));
  EXPECT_THAT(ErrorOf([&] { Order(context, cycle(), cycle()); }), HasSubstr("contains itself"));
  EXPECT_EQ(context.depth, 0);
}

TEST_F(ComparisonTest, CountsTheWorkOfSharedParts) {
  Restart({.steps_per_instant = 1'000'000});
  const auto tree_of_many_paths = [&] {
    Value tree = Tuple(0);
    for (int level = 0; level < 60; ++level) tree = Tuple(tree, tree);
    return tree;
  };
  EXPECT_THAT(ErrorOf([&] { Equal(context, tree_of_many_paths(), tree_of_many_paths()); }),
              HasSubstr("time does not advance"));
}

TEST_F(ComparisonTest, SurvivesAMethodThatDropsTheList) {
  const auto jobs_that_vanish = [&]() -> Cell& {
    return CellOf(List(Object(kJob, 3, 1), Object(kJob, 2, 2), Object(kJob, 1, 3)));
  };
  in_each_method = [&] {
    roots.clear();
    heap.Collect();
    for (int i = 0; i < 10; ++i) Tuple(9, 9);  // These reuse whatever was freed.
  };
  const Cell& sorted = jobs_that_vanish();
  EXPECT_EQ(Repr(Sort(context, sorted, sorted, false)), "[job3, job2, job1]");
  const Cell& searched = jobs_that_vanish();
  EXPECT_EQ(cells.Find(searched, Object(kJob, 0, 3)), 2U);
}

}  // namespace
}  // namespace manyrun::vm
