// `seize_all`, and changes to a request or to who holds it.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

const std::string kPair = R"(
a = Resource(1)
b = Resource(2)
def both(name, at, length, amounts=[1, 1]):
    delay(at)
    with seize_all([a, b], amounts) as waited:
        print(name, waited)
        delay(length)
def one(name, at, r, length, amount=1):
    delay(at)
    with r.seize(amount):
        print(name)
        delay(length)
)";

TEST(SeizeAll, NeverPassesAnOrdinaryRequest) {
  RunModel(kPair + R"(
spawn(one, "p", 0, b, 5)
spawn(one, "q", 1, b, 1, 2)
spawn(both, "j", 2, 1)
)")
      .ExpectLog("0 p | 5 q | 6 j 4")
      .ExpectMetrics({{"a.queue.mean", 4.0 / 7}, {"b.queue.max", 2}, {"a.wait.max", 4}});
}

TEST(SeizeAll, ReleasesAllBeforeAnyServes) {
  RunModel(kPair + R"(
spawn(both, "j", 0, 5, [1, 2])
spawn(both, "k", 1, 1)
spawn(one, "p", 2, a, 1)
)")
      .ExpectLog("0 j 0 | 5 k 4 | 6 p");
}

TEST(SeizeAll, CountsATimeoutInEachResource) {
  RunModel(kPair + R"(
def hasty():
    try:
        seize_all([b, a], timeout=2)
    except Timeout:
        print(a.queue_length, b.queue_length, b.busy)
spawn(one, "p", 0, a, 4)
spawn(one, "q", 1, b, 1)
def start():
    spawn(hasty)
spawn(start)
)")
      .ExpectLog("0 p | 1 q | 2 0 0 0")
      .ExpectMetrics({{"a.timed_out", 1}, {"b.timed_out", 1}, {"b.queue.mean", 0.5}});
}

TEST(SeizeAll, ReleasesWhatItTookThoughTheListChanges) {
  RunModel(kPair + R"(
def job():
    needs = [a, b]
    with seize_all(needs):
        needs.clear()
    print(a.busy, b.busy)
spawn(job)
)")
      .ExpectLog("0 0 0");
}

TEST(SeizeAll, RefusesBadLists) {
  const auto run = [](const std::string& arguments) {
    return RunModel("a = Resource(1)\ndef f():\n    seize_all(" + arguments + ")\nspawn(f)");
  };
  run("[a, a]").ExpectError(3, "`a` more than once");
  run("[]").ExpectError(3, "at least one resource");
  run("[a, None]").ExpectError(3, "None");
  run("[a], [1, 1]").ExpectError(3, "1 resources but 2 amounts");
  run("[a], [0.5]").ExpectError(3, "a whole number from 1 up");
  run("[a], [2]").ExpectError(3, "never has more than 1");
}

TEST(SetPriority, EvictsIfAllowed) {
  RunModel(R"(
r = Resource(1, preempt="resume")
def job(name):
    r.use(4, priority=1)
    print(name)
def main():
    spawn(job, "first")
    second = spawn(job, "second")
    second.set_priority(-5)
    delay(1)
    second.set_priority(0)
    print(r.holders == [second])
spawn(main)
)")
      .ExpectLog("1 1 | 5 second | 8 first");
}

TEST(HandOver, LeavesAWithWhatIsLeft) {
  RunModel(R"(
r = Resource(5)
def heir(amount):
    delay(2)
    r.release(amount)
def job():
    with r.seize():
        with r.seize(3):
            p = spawn(heir, 2)
            r.hand_over(p, 2)
            print(r.holders == [me(), p])
        print(r.busy)
        with r.seize():
            r.hand_over(spawn(heir, 1))
        print(r.busy)
    print(r.busy)
spawn(job)
)")
      .ExpectLog("0 1 | 0 3 | 0 4 | 0 3")
      .ExpectMetrics({{"r.granted", 3}, {"r.busy.mean", 3}});
}

TEST(HandOver, NeedsTheUnitsAndALiveProcess) {
  const std::string model = R"(
r = Resource(2)
def heir():
    pass
def job(wait, amount):
    p = spawn(heir)
    r.seize()
    if wait: delay(1)
    r.hand_over(p, amount)
)";
  RunModel(model + "spawn(job, 1, 1)").ExpectError(8, "a `heir` that has ended");
  RunModel(model + "spawn(job, 0, 2)").ExpectError(8, "but the process holds 1");
  RunModel(model + "spawn(job, 0, 1)").ExpectError(2, "`heir` ends while it still holds 1");
}

}  // namespace
}  // namespace manyrun
