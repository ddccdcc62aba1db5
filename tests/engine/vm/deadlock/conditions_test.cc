// Deadlocks on signals and conditions, inside called functions, and several at once.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/deadlock/deadlock_of.h"

namespace manyrun {
namespace {

TEST(Deadlock, AfterALostSignal) {
  ExpectDeadlock(R"(
ready = Signal()
done = Signal()
def caller():
    while True:
        ready.fire()
        done.wait()
def worker():
    delay(1)
    while True:
        ready.wait()
        done.fire()
spawn(caller)
spawn(worker))",
                 "1: `caller` (line 6) waits for the signal `done`; "
                 "`worker` (line 10) waits for the signal `ready`");
}

TEST(Deadlock, OnConditionsThatWaitForEachOther) {
  ExpectDeadlock(R"(
loaded = False
docked = False
def truck():
    global docked
    wait_until(lambda: loaded)
    docked = True
def crew():
    global loaded
    delay(3)
    wait_until(lambda: docked)
    loaded = True
spawn(truck)
spawn(crew))",
                 "3: `truck` (line 5) waits for its condition; "
                 "`crew` (line 10) waits for its condition");
}

TEST(Deadlock, OnFlagsUsedAsLocks) {
  const std::string model = R"(
taken = [False, False]
def train(i):
    wait_until(lambda: not taken[i])
    taken[i] = True
    delay(1 + i)
    wait_until(lambda: not taken[1 - i])
    taken[1 - i] = True
    delay(1)
    taken[0] = False
    taken[1] = False
for i in range(2):
    spawn(train, i)
)";
  EXPECT_EQ(WhenOf(model), "2");
  EXPECT_EQ(WhenOf(model + "arrivals(train, 0, rate=1)"), "2");
}

TEST(Deadlock, BetweenTwoThresholds) {
  EXPECT_EQ(WhenOf(R"(
stock = 0
def maker():
    global stock
    while True:
        wait_until(lambda: stock < 5)
        delay(1)
        stock += 1
def shipper():
    global stock
    while True:
        wait_until(lambda: stock >= 8)
        stock -= 8
spawn(maker)
spawn(shipper))"),
            "5");
}

TEST(Deadlock, InsideFunctionsThatAreCalled) {
  // The padding keeps the functions from being inlined.
  std::string padding;
  for (int i = 0; i < 100; ++i) padding += "    n.add(random())\n";
  EXPECT_EQ(WhenOf("n = Counter()\nbox = [Store(), Store()]\ndef take(s):\n" + padding +
                   "    s.get()\ndef give(s):\n" + padding + R"(    s.put(1)
def player(i):
    delay(i)
    take(box[i])
    give(box[1 - i])
    take(box[i])
    give(box[1 - i])
spawn(player, 0)
spawn(player, 1))"),
            "1");
}

TEST(Deadlock, OfSeveralGivesTheEarliest) {
  EXPECT_EQ(WhenOf(R"(
r = [Resource(1) for i in range(3)]
def job(i, time):
    with r[i].seize():
        delay(time)
        r[i].use(1)
spawn(job, 0, 5)
spawn(job, 1, 3)
spawn(job, 2, 4))"),
            "3");
}

}  // namespace
}  // namespace manyrun
