// The order of events within one instant.

#include <gtest/gtest.h>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Instant, HasFiveStages) {
  RunModel(R"(
plan = Schedule([0, 1], step=5)
never = Signal()
n = Counter()
flag = 0
def child(k):
    print("child", k)
    n.add()
def impatient(k):
    global flag
    try:
        never.wait(timeout=5)
    except Timeout:
        print("timeout", k)
        flag += 1
        spawn(child, k)
def wait(least):
    wait_until(lambda: plan.value + flag >= least)
    print("condition", least)
def ordinary(k):
    delay(5)
    print("ordinary", k, plan.value)
    delay(0)
    print("behind", k)
spawn(impatient, 1)
spawn(impatient, 2)
spawn(wait, 2)
spawn(wait, 1)
spawn(ordinary, 1)
spawn(ordinary, 2)
)",
           {.until = 6, .warmup = 5})
      .ExpectLog(
          "5 ordinary 1 1 | 5 ordinary 2 1 | 5 behind 1 | 5 behind 2 | 5 condition 1 | "
          "5 timeout 1 | 5 child 1 | 5 condition 2 | 5 timeout 2 | 5 child 2")
      .ExpectMetrics({{"n", 0}});
}

TEST(Instant, ADelayTooShortToMoveTheClockGoesBehindWhatIsDue) {
  RunModel(R"(
def tick(k, t):
    delay(1e9)
    delay(t)
    print(k)
spawn(tick, 1, 1e-12)
spawn(tick, 2, 0)
spawn(tick, 3, 1e-12)
)")
      .ExpectLog("1000000000 1 | 1000000000 2 | 1000000000 3");
}

}  // namespace
}  // namespace manyrun
