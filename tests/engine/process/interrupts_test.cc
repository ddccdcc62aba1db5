// Interrupts, and what every blocking call has in common.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Interrupt, TellsTheCauseAndWhatRemains) {
  RunModel(R"(
def sleeper():
    for t in [10, inf]:
        try:
            delay(t)
        except Interrupt as e:
            print(e.cause, e.remaining)
    delay(20)
    print("slept")
def main():
    p = spawn(sleeper)
    delay(3)
    p.interrupt(7)
    print("sent")
    delay(1)
    p.interrupt()
spawn(main)
)")
      .ExpectLog("3 sent | 3 7 7 | 4 0 inf | 24 slept");
}

TEST(Interrupt, AUseReleasesAtOnceAndASeizeKeeps) {
  RunModel(R"(
a = Resource(1)
b = Resource(2)
def worker():
    a.seize()
    try:
        b.use(10, amount=2)
    except Interrupt as e:
        print(e.remaining, a.busy, b.busy)
    a.release()
def next_in_line():
    b.seize()
    print("admitted")
    b.release()
def main():
    p = spawn(worker)
    spawn(next_in_line)
    delay(4)
    p.interrupt()
    print(a.busy, b.busy, b.queue_length)
spawn(main)
)")
      .ExpectLog("4 1 1 0 | 4 6 1 1 | 4 admitted");
}

TEST(Interrupt, PendingOnesRaiseOneCallEachInOrder) {
  RunModel(R"(
r = Resource(1)
def worker():
    for _ in range(4):
        try:
            r.use(5)
            print("done")
        except Interrupt as e:
            print(e.cause, e.remaining, r.busy)
p = spawn(worker)
for cause in [1, 2, 3]:
    p.interrupt(cause)
)")
      .ExpectLog("0 1 5 0 | 0 2 5 0 | 0 3 5 0 | 5 done")
      .ExpectMetrics({{"r.granted", 1}});
}

TEST(Interrupt, ASecondAtOneInstantIsPending) {
  RunModel(R"(
def worker():
    for _ in range(3):
        try:
            delay(5)
        except Interrupt as e:
            print(e.cause, e.remaining)
    me().interrupt(9)
    try:
        delay(1)
    except Interrupt as e:
        print(e.cause, e.remaining)
def main():
    p = spawn(worker)
    delay(2)
    p.interrupt(1)
    p.interrupt(2)
spawn(main)
)")
      .ExpectLog("2 1 3 | 2 2 5 | 7 9 1");
}

TEST(Interrupt, APendingOneDiesWithItsProcess) {
  RunModel(R"(
def brief():
    print("brief")
def sleeper():
    delay(1)
    print("slept")
def main():
    spawn(brief).interrupt()
    delay(1)
    spawn(sleeper)
spawn(main)
)")
      .ExpectLog("0 brief | 2 slept");
}

TEST(Interrupt, ADelayThatEndsNowIsBlockedUntilItRuns) {
  RunModel(R"(
def sleeper(t):
    try:
        delay(t)
    except Interrupt as e:
        print("interrupted", e.remaining)
    delay(1)
    print("slept")
def main():
    p = spawn(sleeper, 5)
    delay(5)
    p.interrupt()
    q = spawn(sleeper, 0)
    delay(0)
    q.interrupt()
spawn(main)
)")
      .ExpectLog("5 interrupted 0 | 5 interrupted 0 | 6 slept | 6 slept");
}

TEST(Interrupt, UnwindsCallsAndBlocksInOrder) {
  RunModel(R"(
a = Resource(1)
b = Resource(1)
def inner():
    with b.seize():
        try:
            delay(10)
        except Timeout:
            print("wrong")
        finally:
            print("inner", a.busy, b.busy)
def outer():
    with a.seize():
        try:
            inner()
        except Interrupt:
            delay(1)
            print("outer", a.busy, b.busy)
            raise
def worker():
    try:
        outer()
    except Interrupt as e:
        print("worker", a.busy, b.busy, e.cause, e.remaining)
def main():
    p = spawn(worker)
    delay(3)
    p.interrupt(4)
spawn(main)
)")
      .ExpectLog("3 inner 1 1 | 4 outer 1 0 | 4 worker 0 0 4 7");
}

// A call that blocks until `serve` is run. `trace` is 1 only if the call took effect.
struct BlockingCall {
  const char* name;
  const char* call;  // Lacks its last argument, the timeout.
  const char* serve;
  const char* trace;
  int remaining = 0;
};

class EveryBlockingCall : public testing::TestWithParam<BlockingCall> {
 protected:
  // The caller calls at 1 and sleeps from the answer to 20. `script` is run from time 0.
  static ModelRun Run(const std::string& timeout, const std::string& script) {
    return RunModel(fmt::format(R"(
r = Resource(0)
other = Resource(0)
empty = Container()
full = Container(capacity=1, initial=1)
bare = Store()
crammed = Store(capacity=1)
crammed.put(0)
go = Signal()
flag = 0
def sleeper():
    try:
        delay(inf)
    except Interrupt:
        pass
def serve():
    global flag
    {serve}
def caller():
    delay(1)
    try:
        {call}timeout={timeout})
        print("served")
    except Timeout:
        print("timeout")
    except Interrupt as e:
        print("interrupt", e.cause, e.remaining)
    try:
        delay(20 - now())
    except Interrupt:
        print("late")
        delay(20 - now())
    print(int({trace}))
    stop()
    delay(1)
def script():
    {script}
child = spawn(sleeper)
p = spawn(caller)
spawn(script)
def unused():
    other.set_capacity(0)
    bare.put(0)
)",
                                fmt::arg("call", GetParam().call), fmt::arg("timeout", timeout),
                                fmt::arg("serve", GetParam().serve), fmt::arg("script", script),
                                fmt::arg("trace", GetParam().trace)));
  }

  // Ends the log of a call that was given up. Some calls leave no trace either way.
  static std::string NoEffect() { return GetParam().trace == std::string("1") ? "20 1" : "20 0"; }
};

TEST_P(EveryBlockingCall, ServedInTimeHearsNoMoreOfItsTimeout) {
  Run("5", "delay(3); serve()").ExpectLog("3 served | 20 1");
  Run("inf", "delay(3); serve()").ExpectLog("3 served | 20 1");
}

TEST_P(EveryBlockingCall, IsServedAtItsDeadline) {
  Run("5", "delay(6); delay(0); delay(0); serve()").ExpectLog("6 served | 20 1");
  Run("0", "delay(1); delay(0); serve()").ExpectLog("1 served | 20 1");
}

TEST_P(EveryBlockingCall, TimesOutAndLeavesItsQueue) {
  Run("5", "delay(7); serve()").ExpectLog("6 timeout | " + NoEffect());
  Run("0", "delay(7); serve()").ExpectLog("1 timeout | " + NoEffect());
}

TEST_P(EveryBlockingCall, GivesUpAtTheMomentOfAnInterrupt) {
  const std::string rest = fmt::format(" interrupt 8 {} | {}", GetParam().remaining, NoEffect());
  Run("5", "delay(3); p.interrupt(8); serve()").ExpectLog("3" + rest);
  Run("5", "delay(6); p.interrupt(8); serve()").ExpectLog("6" + rest);
}

TEST_P(EveryBlockingCall, RaisesAPendingInterruptEvenIfItCouldBeServed) {
  // The caller's first delay is made to end, so that it is woken and not blocked.
  const BlockingCall& call = GetParam();
  const std::string script = fmt::format(
      "serve(); delay(0.5); me().interrupt(8)\n"
      "    try:\n        {}timeout=5)\n"
      "    except Interrupt as e:\n        print(e.cause, e.remaining, int({})); stop()",
      call.call, call.trace);
  Run("5", script).ExpectLog(fmt::format("0.5 8 {} {}", call.remaining, NoEffect().back()));
}

INSTANTIATE_TEST_SUITE_P(
    Calls, EveryBlockingCall,
    testing::Values(
        BlockingCall{"Seize", "r.seize(", "r.set_capacity(1)", "r.busy"},
        BlockingCall{"SeizeAny", "seize_any([other, r], ", "r.set_capacity(1)", "r.busy"},
        BlockingCall{"SeizeAnyAfter", "seize_any([r, other], after=[0, 3], ", "r.set_capacity(1)",
                     "r.busy + other.queue_length"},
        BlockingCall{"Use", "r.use(0, ", "r.set_capacity(1)", "1"},
        BlockingCall{"ContainerGet", "empty.get(1, ", "empty.put(1, timeout=0)", "1 - empty.level"},
        BlockingCall{"ContainerPut", "full.put(1, ", "full.get(1)", "full.level"},
        BlockingCall{"StoreGet", "bare.get(", "bare.put(3)", "1 - bare.size"},
        BlockingCall{"StoreGetWhere", "bare.get(where=lambda x: x > 2, ", "bare.put(3)",
                     "1 - bare.size"},
        BlockingCall{"StorePut", "crammed.put(5, ", "crammed.get()", "crammed.size"},
        BlockingCall{"Signal", "go.wait(", "go.fire()", "1"},
        BlockingCall{"WaitUntil", "wait_until(lambda: flag > 0, ", "flag = 1", "1"},
        BlockingCall{"Join", "child.join(", "child.interrupt()", "1"},
        BlockingCall{"JoinAny", "join_any([child, p], ", "child.interrupt()", "1"}),
    [](const auto& info) { return info.param.name; });

TEST(Interrupt, ComesLateToAProcessThatWasJustWoken) {
  RunModel(R"(
r = Resource(1)
s = Store()
def seizer():
    with r.seize():
        print("got")
        try:
            delay(5)
        except Interrupt as e:
            print("seizer", e.remaining, r.busy)
def getter():
    item = s.get()
    print("item", item)
    try:
        s.put(1)
    except Interrupt:
        print("getter", s.size)
def main():
    with r.seize():
        a = spawn(seizer)
        b = spawn(getter)
        delay(2)
    s.put(7)
    a.interrupt()
    b.interrupt()
spawn(main)
)")
      .ExpectLog("2 got | 2 seizer 5 1 | 2 item 7 | 2 getter 0");
}

}  // namespace
}  // namespace manyrun
