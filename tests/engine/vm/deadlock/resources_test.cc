// Deadlocks among processes that hold and request resources.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tests/engine/vm/deadlock/deadlock_of.h"
#include "tests/infinity.h"

namespace manyrun {
namespace {

const std::string kCrossedLocks = R"(
r = [Resource(1), Resource(1)]
def job(i):
    with r[i].seize():
        delay(1 + i)
        with r[1 - i].seize():
            delay(1)
first = spawn(job, 0)
spawn(job, 1)
)";

TEST(Deadlock, AmongResources) {
  const std::string expected =
      "2: `job` (line 5) holds `r[0]` and waits for `r[1]`; "
      "`job` (line 5) holds `r[1]` and waits for `r[0]`";
  ExpectDeadlock(kCrossedLocks, expected);
  EXPECT_EQ(DeadlockOf(kCrossedLocks, kInf), expected);
  EXPECT_EQ(DeadlockOf(kCrossedLocks + "arrivals(job, 0, rate=5)"), expected);
  EXPECT_EQ(DeadlockOf(kCrossedLocks, 1.5), "none");
}

TEST(Deadlock, IsNotHiddenByBreakdownsOrShifts) {
  EXPECT_EQ(WhenOf(kCrossedLocks + R"(
def trouble():
    while True:
        delay(7)
        r[0].down()
        r[1].set_capacity(0)
        delay(4)
        r[0].up()
        r[1].set_capacity(1)
spawn(trouble))"),
            "2");
}

TEST(Deadlock, NeedsEveryUnitToBeHeldByTheStuck) {
  const auto model = [](std::string_view capacity, std::string_view more = "") {
    return fmt::format(R"(
crane = Resource({})
def lift(start):
    delay(start)
    with crane.seize():
        delay(5)
        crane.use(1000)
for i in range(3):
    spawn(lift, i)
{})",
                       capacity, more);
  };
  ExpectDeadlock(model("3"), "7: each of 3 `lift` (line 6) holds `crane` and waits for `crane`");
  ExpectNoDeadlock(model("4"));
  ExpectNoDeadlock(model("Schedule([(0, 3), (500, 4)])"));
  EXPECT_EQ(WhenOf(model("Schedule([(0, 4), (4, 3)])")), "7");
  ExpectNoDeadlock(
      model("3", "def hire():\n    delay(500)\n    crane.set_capacity(4)\nspawn(hire)"));
}

TEST(Deadlock, BehindALargerRequest) {
  ExpectDeadlock(R"(
crew = Resource(3)
def small():
    with crew.seize():
        delay(2)
        crew.use(1)
def large():
    delay(1)
    crew.use(1, amount=3)
spawn(small)
spawn(large))",
                 "2: `small` (line 5) holds `crew` and waits for `crew`");
}

TEST(Deadlock, OfSeizeAnyNeedsEveryChoiceToBeStuck) {
  const auto model = [](std::string_view second_holder) {
    return fmt::format(R"(
bay = [Resource(1), Resource(1)]
tug = Resource(1)
def arriving():
    with tug.seize():
        delay(1)
        with seize_any(bay):
            delay(1)
def leaving(i):
    with bay[i].seize():
        delay(2 + i)
        tug.use(1)
def staying(i):
    bay[i].use(1000)
spawn(arriving)
spawn(leaving, 0)
spawn({}, 1))",
                       second_holder);
  };
  ExpectDeadlock(model("leaving"),
                 "3: `arriving` (line 6) holds `tug` and waits for `bay[0]` or `bay[1]`; "
                 "`leaving` (line 11) holds `bay[0]` and waits for `tug`; "
                 "`leaving` (line 11) holds `bay[1]` and waits for `tug`");
  ExpectNoDeadlock(model("staying"));
}

TEST(Deadlock, WithAnEvictedHolder) {
  ExpectDeadlock(R"(
machine = Resource(1, preempt="resume")
tool = Resource(1)
def routine():
    with tool.seize():
        machine.use(10, priority=1)
def urgent():
    delay(3)
    with machine.seize():
        tool.use(1)
spawn(routine)
spawn(urgent))",
                 "3: `routine` (line 5) holds `tool` and waits for `machine`; "
                 "`urgent` (line 9) holds `machine` and waits for `tool`");
}

TEST(Deadlock, ThroughAJoin) {
  ExpectDeadlock(R"(
r = Resource(1)
def child():
    delay(2)
    r.use(1)
def parent():
    with r.seize():
        spawn(child).join()
spawn(parent))",
                 "2: `parent` (line 7) holds `r` and waits for `child` to end; "
                 "`child` (line 4) waits for `r`");
}

TEST(Deadlock, NamesAFewOfALongCycle) {
  const std::string found = DeadlockOf(R"(
fork = [Resource(1) for i in range(1000)]
def diner(i):
    with fork[i].seize():
        delay(4)
        fork[(i + 1) % 1000].use(1)
for i in range(1000):
    spawn(diner, i))");
  EXPECT_TRUE(found.starts_with("4: `diner` (line 5) holds `fork[0]` and waits for `fork[1]`; "));
  EXPECT_TRUE(found.ends_with("`fork[6]`; and 994 more likewise")) << found;
}

TEST(Deadlock, IsNotOneIfAWaitCanEndOtherwise) {
  const auto model = [](std::string_view timeout, std::string_view more) {
    return fmt::format(R"(
r = [Resource(1), Resource(1)]
def job(i):
    with r[i].seize():
        delay(1)
        try:
            r[1 - i].use(1, timeout={})
        except Exception:
            pass
first = spawn(job, 0)
spawn(job, 1)
def sleeper():
    try:
        delay(1000)
    except Interrupt:
        pass
other = spawn(sleeper)
def watchdog(victim):
    delay(500)
    victim.interrupt()
{})",
                       timeout, more);
  };
  ExpectNoDeadlock(model("500", ""));
  ExpectNoDeadlock(model("inf", "spawn(watchdog, first)"));
  EXPECT_EQ(WhenOf(model("inf", "spawn(watchdog, other)")), "1");
}

}  // namespace
}  // namespace manyrun
