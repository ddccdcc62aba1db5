// Batches, gets from several stores, and the queues of stores and containers.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(GetBatch, IsPassedUntilThereAreEnough) {
  RunModel(R"(
s = Store()
def batch(name, n, least):
    items = s.get_batch(n, at_least=least)
    print(name, items)
def odd():
    items = s.get_batch(2, where=lambda x: x % 2 == 1)
    print("odd", items)
def feed():
    for i in range(1, 10):
        delay(1)
        s.put(i)
spawn(batch, "big", 5, 4)
spawn(odd)
spawn(batch, "three", 3, 3)
spawn(batch, "one", 2, 1)
spawn(batch, "none", inf, 0)
spawn(feed)
)")
      .ExpectLog("0 none [] | 1 one [1] | 4 three [2, 3, 4] | 7 odd [5, 7]")
      .ExpectMetrics({{"s.final", 3}, {"s.queue.final", 1}, {"s.queue.mean", 21.0 / 9}});
}

TEST(GetBatch, RefusesSizesThatCannotBe) {
  const auto run = [](const std::string& arguments) {
    return RunModel("s = Store(2)\ndef f():\n    s.get_batch(" + arguments + ")\nspawn(f)");
  };
  run("3").ExpectError(3, "`s` can hold only 2");
  run("1, at_least=2").ExpectError(3, "`at_least`");
  run("inf").ExpectError(3, "`at_least`");
  run("1.5").ExpectError(3, "the size of a batch");
}

TEST(GetAny, LeavesTheOtherQueues) {
  RunModel(R"(
a = Store()
b = Store()
def clerk():
    source, form = get_any([a, b, a])
    print(source is b, form.upper(), a.queue_length)
def post():
    delay(3)
    b.put("x")
    a.put("y")
    delay(1)
spawn(clerk)
spawn(post)
)")
      .ExpectLog("3 1 X 0")
      .ExpectMetrics({{"a.queue.mean", 0.75}, {"a.queue.max", 1}, {"b.wait.mean", 3}});
}

// Gets wait over 0-6, 1-3 and 2-10. The window is 4-10.
TEST(StockQueue, CoversOnlyTheWindow) {
  RunModel(R"(
c = Container()
def order(at, patience):
    delay(at)
    try:
        c.get(1, timeout=patience)
    except Timeout:
        pass
def supply():
    delay(6)
    c.put(1)
spawn(order, 0, inf)
spawn(order, 1, 2)
spawn(order, 2, inf)
spawn(order, 5, 0)
spawn(supply)
)",
           {.until = 10, .warmup = 4})
      .ExpectMetrics({{"c.queue.mean", 8.0 / 6}, {"c.queue.max", 2}, {"c.queue.final", 1}});
}

}  // namespace
}  // namespace manyrun
