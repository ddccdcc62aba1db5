#include "engine/vm/values/heap.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

using HeapTest = ValuesTest;

TEST_F(HeapTest, KeepsAChainOfAMillionObjects) {
  constexpr int kLinks = 1'000'000;
  Keep(Value::None());
  for (int i = 0; i < kLinks; ++i) {
    Cell& link = heap.NewCell(kNode, 2);
    link.items[0] = roots[0];
    link.items[1] = Value(i);
    roots[0] = link.AsValue();
  }
  heap.Collect();
  int length = 0;
  for (const Cell* link = &CellOf(roots[0]); link != nullptr;
       link = link->items[0].pointer<Cell>()) {
    if (link->color == Cell::Color::kFree || link->items[1].number() != kLinks - 1 - length) break;
    ++length;
  }
  EXPECT_EQ(length, kLinks);
}

TEST_F(HeapTest, CollectsCycles) {
  Restart({.memory_bytes = 2 << 20});
  // Kept, these would take over 30 MB.
  for (int i = 0; i < 100'000; ++i) {
    Cell& dict = Dict();
    const Value node = Object(kNode, dict.AsValue(), Value::None());
    CellOf(node).items[1] = node;
    Set(dict, 0, node);
    roots.clear();
  }
  EXPECT_LT(BytesInUse(), 1 << 20);
}

TEST_F(HeapTest, KeepsWhatADictHolds) {
  Cell& dict = Dict();
  Set(dict, Tuple("key", 1), List("value"));
  dict.dict.factory = Object(kClosure, "captured");
  roots.resize(1);
  heap.Collect();
  for (int i = 0; i < 100; ++i) List("other", "things");
  EXPECT_EQ(Repr(dict.AsValue()), "{('key', 1): ['value']}");
  EXPECT_EQ(Repr(CellOf(dict.dict.factory).items[0]), "'captured'");
}

TEST_F(HeapTest, KeepsATemporaryOnlyWhileItIsRooted) {
  Cell& cell = heap.NewCell(kListShape, 0);
  {
    const Heap::Root root(heap, cell.AsValue());
    heap.Collect();
    EXPECT_NE(cell.color, Cell::Color::kFree);
  }
  heap.Collect();
  EXPECT_EQ(cell.color, Cell::Color::kFree);
}

TEST_F(HeapTest, GivesEqualStringsOneValue) {
  const Value constant = constants.Add("north", /*is_constant=*/true).AsValue();
  EXPECT_TRUE(strings.Concatenate("nor", "th").SameAs(constant));
  const Value made = Str("south");
  heap.Collect();
  EXPECT_TRUE(strings.Concatenate("sou", "th").SameAs(made));
  EXPECT_FALSE(made.SameAs(constant));
}

TEST_F(HeapTest, CountsStringsOnlyWhileTheyLive) {
  const int64_t before = BytesInUse();
  Str(std::string(10'000, 'x'));
  heap.Collect();
  EXPECT_GE(BytesInUse(), before + 10'000);
  roots.clear();
  heap.Collect();
  EXPECT_EQ(BytesInUse(), before);

  Restart({.memory_bytes = 1 << 20});
  const auto text = [](int i) { return std::string(10'000, 'x') + std::to_string(i); };
  for (int i = 0; i < 1000; ++i) heap.Intern(text(i));
  EXPECT_THAT(ErrorOf([&] {
                for (int i = 0; i < 1000; ++i) Str(text(i));
              }),
              HasSubstr("memory"));
}

// Collections count as work, so when they come must not depend on what ran before.
TEST_F(HeapTest, StartsEachReplicationAfresh) {
  const auto steps_of_replication = [&] {
    Restart({});
    Keep(Value(0.0));
    heap.CountAllocation(100 << 10);
    return world.scheduler().work().spent();
  };
  const int64_t first = steps_of_replication();
  EXPECT_EQ(steps_of_replication(), first);
}

TEST(StringTable, SweepsOnlyWhatWasNotReached) {
  StringTable table;
  const String& kept = table.Add("naïve", /*is_constant=*/false);
  EXPECT_EQ(kept.size, 6U);
  EXPECT_EQ(kept.length, 5U);
  EXPECT_EQ(&table.Add("naïve", /*is_constant=*/false), &kept);
  table.Add("", /*is_constant=*/false);
  kept.AsValue().pointer<String>()->is_reached = true;
  EXPECT_EQ(table.Sweep(), StringTable::BytesFor(""));
  EXPECT_EQ(table.Find(""), nullptr);
  EXPECT_EQ(table.Find("naïve"), &kept);
  EXPECT_EQ(table.Sweep(), StringTable::BytesFor("naïve"));
  EXPECT_EQ(table.size(), 0U);
}

}  // namespace
}  // namespace manyrun::vm
