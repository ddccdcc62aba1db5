// Slices and deques. The expected values are CPython's.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <random>
#include <vector>

#include "engine/vm/values/cell_operations.h"
#include "engine/vm/values/slice.h"
#include "tests/engine/vm/values/values_fixture.h"

namespace manyrun::vm {
namespace {

using testing::HasSubstr;

constexpr double kNone = NAN;

SliceBounds Bounds(double start, double stop, double step = kNone) {
  const auto bound = [](double x) { return std::isnan(x) ? Value::None() : Value(x); };
  return {bound(start), bound(stop), bound(step)};
}

using SequencesTest = ValuesTest;

TEST_F(SequencesTest, SliceListsAndStrings) {
  const struct {
    double start, stop, step;
    const char *of_list, *of_string, *after_del;
  } cases[] = {
      {kNone, kNone, kNone, "[0, 1, 2, 3, 4, 5]", "aé€😀ef", "[]"},
      {1, 4, kNone, "[1, 2, 3]", "é€😀", "[0, 4, 5]"},
      {-2, kNone, kNone, "[4, 5]", "ef", "[0, 1, 2, 3]"},
      {kNone, -2, kNone, "[0, 1, 2, 3]", "aé€😀", "[4, 5]"},
      {4, 1, kNone, "[]", "", "[0, 1, 2, 3, 4, 5]"},
      {-99, 99, kNone, "[0, 1, 2, 3, 4, 5]", "aé€😀ef", "[]"},
      {kNone, kNone, 2, "[0, 2, 4]", "a€e", "[1, 3, 5]"},
      {1, kNone, 3, "[1, 4]", "ée", "[0, 2, 3, 5]"},
      {kNone, kNone, -1, "[5, 4, 3, 2, 1, 0]", "fe😀€éa", "[]"},
      {4, 1, -2, "[4, 2]", "e€", "[0, 1, 3, 5]"},
      {99, -99, -4, "[5, 1]", "fé", "[0, 2, 3, 4]"},
      {-99, kNone, -1, "[]", "", "[0, 1, 2, 3, 4, 5]"},
      {6, kNone, kNone, "[]", "", "[0, 1, 2, 3, 4, 5]"},
  };
  const String& text = *Str("aé€😀ef").pointer<String>();
  for (const auto& [start, stop, step, of_list, of_string, after_del] : cases) {
    SCOPED_TRACE(testing::Message() << start << ':' << stop << ':' << step);
    const SliceBounds bounds = Bounds(start, stop, step);
    Cell& list = CellOf(List(0, 1, 2, 3, 4, 5));
    EXPECT_EQ(Repr(cells.Slice(list, bounds)), of_list);
    EXPECT_EQ(TextOf(strings.Slice(text, bounds)), of_string);
    cells.DeleteSlice(list, bounds);
    EXPECT_EQ(Repr(list.AsValue()), after_del);
  }
}

TEST_F(SequencesTest, AssignToSlices) {
  const auto assigned = [&](const SliceBounds& bounds, Value items) {
    const Value list = List(0, 1, 2, 3);
    cells.SetSlice(CellOf(list), bounds, CellOf(items.Is(Value::Kind::kNone) ? list : items));
    return Repr(list);
  };
  EXPECT_EQ(assigned(Bounds(1, 3), List()), "[0, 3]");
  EXPECT_EQ(assigned(Bounds(3, 1), List(8, 9)), "[0, 1, 2, 8, 9, 3]");
  EXPECT_EQ(assigned(Bounds(kNone, kNone, -2), List(8, 9)), "[0, 9, 2, 8]");
  EXPECT_EQ(assigned(Bounds(1, 2), Value::None()), "[0, 0, 1, 2, 3, 2, 3]");
  EXPECT_EQ(assigned(Bounds(kNone, kNone, -1), Value::None()), "[3, 2, 1, 0]");
  EXPECT_THAT(ErrorOf([&] { assigned(Bounds(0, 4, 2), List(1)); }), HasSubstr("cannot assign 1"));
}

TEST(SliceRange, ChecksItsBounds) {
  EXPECT_EQ(ErrorOf([] { SliceRange(Bounds(0, 1, 0), 3); }), "the step of a slice cannot be 0");
  EXPECT_THAT(ErrorOf([] { SliceRange(Bounds(0.5, 1), 3); }), HasSubstr("a whole number"));
  EXPECT_EQ(SliceRange(Bounds(-1e300, 1e300, 1e300), 3).count, 1U);
}

TEST_F(SequencesTest, ADequeDropsFromTheOtherEndAtItsMaxlen) {
  std::mt19937 random(2);
  for (const double maxlen : {0.0, 1.0, 7.0, 90.0, kNone}) {
    Cell& deque = CellOf(Keep(cells.NewDeque(Bounds(maxlen, 0).start)));
    std::deque<double> expected;
    for (int step = 0; step < 3000; ++step) {
      const bool at_front = random() % 2 == 0;
      if (expected.empty() || random() % 3 != 0) {
        at_front ? cells.PushFront(deque, Value(step)) : cells.Append(deque, Value(step));
        at_front ? expected.push_front(step) : expected.push_back(step);
        if (static_cast<double>(expected.size()) > maxlen) {
          at_front ? expected.pop_back() : expected.pop_front();
        }
      } else {
        ASSERT_EQ(cells.Pop(deque, at_front ? 0 : -1).number(),
                  at_front ? expected.front() : expected.back());
        at_front ? expected.pop_front() : expected.pop_back();
      }
      ASSERT_EQ(deque.size, expected.size());
    }
    EXPECT_TRUE(std::ranges::equal(deque.span(), expected, {}, &Value::number));
    EXPECT_TRUE(deque.is_deque());
  }
}

TEST_F(SequencesTest, ALongListChangesAnywhereAsAVectorDoesAndGetsANewStamp) {
  std::mt19937 random(3);
  Cell& list = CellOf(Keep(cells.Repeat(CellOf(List(1, 2, 3)), 100)));
  std::vector<double> expected(300);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<double>(1 + i % 3);
  for (int step = 0; step < 2000; ++step) {
    const uint64_t stamp = heap.StampOf(list);
    ASSERT_EQ(heap.StampOf(list), stamp);
    const int place = static_cast<int>(random() % (random() % 2 == 0 ? 4 : expected.size() - 3));
    if (expected.size() < 20 || random() % 4 != 0) {
      cells.Insert(list, place, Value(step));
      expected.insert(expected.begin() + place, step);
    } else if (random() % 4 == 0) {
      ASSERT_EQ(cells.Pop(list, place).number(), expected[place]);
      expected.erase(expected.begin() + place);
    } else {
      cells.DeleteSlice(list, Bounds(place, place + 3));
      expected.erase(expected.begin() + place, expected.begin() + place + 3);
    }
    ASSERT_NE(heap.StampOf(list), stamp);
    if (step % 20 == 19) {
      ASSERT_TRUE(std::ranges::equal(list.span(), expected, {}, &Value::number));
    }
  }
}

TEST_F(SequencesTest, AViewOfARangeOutlastsLongerOnesAndCollections) {
  const Value first = Keep(heap.ViewOfRange(3, 10, 1).AsValue());
  for (int stop = 20; stop < 100'000; stop *= 3) heap.ViewOfRange(0, stop, 1);
  heap.Collect();
  cells.Repeat(CellOf(List(-1)), 10);
  EXPECT_EQ(Repr(first), "[3, 4, 5, 6, 7, 8, 9]");
  EXPECT_EQ(Repr(heap.ViewOfRange(9, -3, -4).AsValue()), "[9, 5, 1]");
}

TEST_F(SequencesTest, ADequeShowsWhatItIs) {
  Cell& deque = CellOf(Keep(cells.NewDeque(Value(3))));
  cells.Extend(deque, CellOf(List(1, 2, 3, 4, 5)));
  EXPECT_EQ(Repr(deque.AsValue()), "deque([3, 4, 5], maxlen=3)");
  EXPECT_THAT(ErrorOf([&] { cells.Insert(deque, 1, Value(0.0)); }), HasSubstr("at its maxlen"));
}

}  // namespace
}  // namespace manyrun::vm
