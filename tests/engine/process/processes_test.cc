// Spawning, joining and signals.

#include <gtest/gtest.h>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Spawn, TheChildRunsOnceTheCallerBlocksOrEnds) {
  RunModel(R"(
def child(n):
    print("child", n, age())
    delay(2)
    print("child", n, age(), now())
def parent():
    delay(1)
    spawn(child, 1)
    print("spawned")
    delay(1)
    spawn(child, 2)
    print("ending")
spawn(parent)
print("top")
)")
      .ExpectLog(
          "0 top | 1 spawned | 1 child 1 0 | 2 ending | 2 child 2 0 | 3 child 1 2 3 | "
          "4 child 2 2 4");
}

TEST(Spawn, HandlesCompareByIdentityEvenAfterTheEnd) {
  RunModel(R"(
selves = []
def child():
    selves.append(me())
def parent():
    a = spawn(child)
    print(int(a.alive))
    delay(1)
    b = spawn(child)
    print(int(a.alive), int(b.alive), int(a == b))
    a.interrupt()
    a.join()
    b.join()
    print(int(selves[0] == a), int(selves[1] == b), int(selves[0] == b))
spawn(parent)
)")
      .ExpectLog("0 1 | 1 0 1 0 | 1 1 1 0");
}

TEST(Join, WakesInOrderOfWaiting) {
  RunModel(R"(
def sleep(t):
    delay(t)
def wait(n, at, p):
    delay(at)
    p.join()
    print(n, int(p.alive))
p = spawn(sleep, 5)
spawn(wait, 1, 2, p)
spawn(wait, 2, 1, p)
spawn(wait, 3, 7, p)
)")
      .ExpectLog("5 2 0 | 5 1 0 | 7 3 0");
}

TEST(Join, AnyReturnsTheFirstToEndAndIsWokenOnce) {
  RunModel(R"(
def sleep(t):
    delay(t)
def main():
    ps = [spawn(sleep, 4), spawn(sleep, 2), spawn(sleep, 2), spawn(sleep, 3)]
    first = ps.index(join_any(ps + ps))
    print(first)
    delay(1.5)
    first = ps.index(join_any([ps[0], ps[3]]))
    print(first)
    delay(5)
    print("slept")
spawn(main)
)")
      .ExpectLog("2 1 | 3.5 3 | 8.5 slept");
}

TEST(Signal, WakesOnlyThoseAlreadyWaiting) {
  RunModel(R"(
go = Signal()
def listen(n, at):
    delay(at)
    value = go.wait()
    print(n, value)
    value = go.wait()
    print(n, value)
def fire():
    go.fire(1)
    delay(3)
    print("waiting", go.queue_length)
    go.fire(7)
    go.fire(8)
    print("waiting", go.queue_length)
    delay(1)
    go.fire()
spawn(listen, 1, 2)
spawn(listen, 2, 1)
spawn(fire)
)")
      .ExpectLog("3 waiting 2 | 3 waiting 0 | 3 2 7 | 3 1 7 | 4 2 0 | 4 1 0");
}

}  // namespace
}  // namespace manyrun
