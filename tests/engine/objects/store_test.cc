// Puts into a store, and gets from it, with priorities, `where` and `key`.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Store, ItemsLeaveByPriorityThenEntry) {
  RunModel(R"(
s = Store()
for item, priority in [(1, 0), (2, 1), (3, -1), (4, 0), (5, 1), (6, -1)]:
    s.put(item, priority=priority)
print(s.size, [x for x in s])
items = [s.get(where=lambda x: x < 3), s.get(key=lambda x: x % 2)]
print(items)
items = [s.get(where=lambda x: x != 4, key=lambda x: -x), s.get(), s.get(), s.get()]
print(items)
)")
      .ExpectLog("0 6 [3, 6, 1, 4, 2, 5] | 0 [1, 6] | 0 [5, 3, 4, 2]");
}

TEST(Store, AChoosyGetHoldsUpNobody) {
  RunModel(R"(
s = Store()
def take(n, least):
    item = s.get(where=lambda x: x >= least)
    print(n, item)
def give():
    for x in [1, 0, 5, 9]:
        delay(1)
        s.put(x)
        print("size", s.size)
spawn(take, 1, 9)
spawn(take, 2, 1)
spawn(take, 3, 1)
spawn(give)
)")
      .ExpectLog("1 size 0 | 1 2 1 | 2 size 1 | 3 size 1 | 3 3 5 | 4 size 1 | 4 1 9")
      .ExpectMetrics(
          {{"s.mean", 0.5}, {"s.max", 1}, {"s.min", 0}, {"s.wait.mean", 8.0 / 3}, {"s.final", 1}});
}

TEST(Store, AWaitingGetSeesOldItemsAgainAtTheNextPutAndNotBefore) {
  for (const char* test : {"x == wanted", "x == box[0]", "matches(x)", "x == level.value"}) {
    SCOPED_TRACE(test);
    RunModel(fmt::format(R"(
s = Store()
level = Level()
wanted = 0
box = [0]
def matches(x):
    return x == wanted
def take():
    item = s.get(where=lambda x: {})
    print(item)
def main():
    global wanted
    s.put(5)
    delay(1)
    wanted = 5
    box[0] = 5
    level.set(5)
    delay(1)
    s.put(6)
spawn(take)
spawn(main)
)",
                         test))
        .ExpectLog("2 5");
  }
}

TEST(Store, AWaitingGetSeesAnItemThatChangedInside) {
  RunModel(R"(
@record
class Job:
    id: int
    ready: bool = False
s = Store()
def take():
    item = s.get(where=lambda job: job.ready, key=lambda job: job.id).id
    print(item)
def main():
    first = Job(1)
    s.put(first)
    delay(1)
    first.ready = True
    s.put(Job(2, True))
spawn(take)
spawn(main)
)")
      .ExpectLog("1 1");
}

TEST(Store, BlockedPutsEnterInOrderOfCall) {
  RunModel(R"(
s = Store(capacity=1)
def give(x, priority, patience):
    try:
        s.put(x, priority, timeout=patience)
        print("gave", x)
    except Timeout:
        print("kept", x)
def take():
    for _ in range(3):
        delay(2)
        item = s.get()
        print(item, s.size)
spawn(give, 1, 5, inf)
spawn(give, 2, 0, 1)
spawn(give, 3, 9, inf)
spawn(give, 4, 0, inf)
spawn(take)
)")
      .ExpectLog("0 gave 1 | 1 kept 2 | 2 1 1 | 2 gave 3 | 4 3 1 | 4 gave 4 | 6 4 0");
}

TEST(Store, ABlockedPutThatEntersIsOfferedToWaitingGets) {
  RunModel(R"(
s = Store(capacity=1)
def give(x):
    s.put(x)
def take(at, wanted):
    delay(at)
    item = s.get(where=lambda x: x == wanted)
    print(item, s.size)
for x in [1, 2, 3, 4]:
    spawn(give, x)
spawn(take, 1, 3)
spawn(take, 2, 2)
spawn(take, 3, 1)
)")
      .ExpectLog("3 1 1 | 3 2 1 | 3 3 1");
}

// A key that reads the clock has no index. The last scan is longer than a slice of work.
TEST(Store, TriesEachItemForTheFirstOfTheLeastKeys) {
  const std::string model = R"(
s = Store()
for i in range(10_000):
    s.put((i % 1000, i))
def take():
    delay(500)
    a = s.get(key=lambda x: abs(x[0] - now()))
    b = s.get(where=lambda x: x[1] > 5000, key=lambda x: abs(x[0] - now()))
    c = s.get(key=lambda x: now() - sum(x[1] for _ in range(100)))
    print(a[1], b[1], c[1])
spawn(take)
)";
  RunModel(model).ExpectLog("500 500 5500 9999");
  RunModel(model + "s.get(key=lambda x: now() / (x[1] - 7))").ExpectError(11, "division by zero");
}

TEST(Store, HoldsItemsOfAnyType) {
  RunModel(R"(
pairs = Store()
lists = Store()
tools = Store()
r = Resource(3)
def take():
    a, b = pairs.get()
    xs = lists.get()
    units = tools.get().capacity
    print(a, b, xs, units)
def give():
    delay(1)
    pairs.put((1, 2))
    lists.put([3, 4])
    tools.put(r)
spawn(take)
spawn(give)
)")
      .ExpectLog("1 1 2 [3, 4] 3");
}

}  // namespace
}  // namespace manyrun
