#include "engine/vm/values/comparison.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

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
