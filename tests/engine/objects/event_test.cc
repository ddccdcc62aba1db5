// Events, `unless=`, and the results of joins.

#include <gtest/gtest.h>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Event, CarriesAValueOfAnyType) {
  RunModel(R"(
word = Event()
pair: Event[tuple[str, float]] = Event()
bare = Event()
def reader():
    print(word.triggered, word.value)
    text = word.wait()
    both = pair.wait()
    nothing = bare.wait()
    print(text.upper(), both[1], nothing, word.value)
def writer():
    delay(2)
    pair.succeed(("a", 4))
    word.succeed("go" + str(2))
    bare.succeed()
spawn(reader)
spawn(writer)
)")
      .ExpectLog("0 0 None | 2 GO2 4 None go2");
}

TEST(Event, IsNamedByItsPath) {
  RunModel(R"(
class Gate:
    def __init__(self):
        self.open = Event()
gates = {"North": Gate()}
gates["North"].open.succeed()
gates["North"].open.succeed()
)")
      .ExpectError(6, "has already happened");
  RunModel(R"(
gates = {"North": Event()}
def twice():
    gates["North"].succeed()
    gates["North"].succeed()
spawn(twice)
)")
      .ExpectError(4, "the event `gates[North]` has already happened");
}

TEST(Event, IsNoCollection) {
  RunModel("e = Event()\nfor x in e:\n    pass").ExpectError(2, "an Event has no items");
  RunModel("s = Signal()\ndef f():\n    s.wait(unless=s)\nspawn(f)")
      .ExpectError(3, "must be an Event");
}

// Each round makes garbage, so the values must survive many collections.
TEST(Event, KeepsItsValueAndAProcessItsResult) {
  RunModel(R"(
total = Counter()
def make(i):
    return [str(i), "x" * 3]
def wrap(p):
    return p
def main():
    kept = []
    for i in range(3000):
        e = Event()
        e.succeed([i] * 20)
        p = spawn(wrap, spawn(make, i))
        delay(1)
        if i % 100 == 0:
            kept.append((e, p))
    for e, p in kept:
        total.add(e.wait()[19] + int(p.join().join()[0]))
spawn(main)
)")
      .ExpectMetrics({{"total", 2 * 100 * 435}});
}

TEST(Unless, LimitsOnlyTheFirstWait) {
  RunModel(R"(
r = Resource(1, preempt="resume")
e = Event()
def job(at, priority, unless):
    delay(at)
    try:
        r.use(4, priority=priority, timeout=50, unless=unless)
        print("done")
    except Timeout:
        print("left")
def call():
    delay(2)
    e.succeed()
spawn(job, 0, 1, e)
spawn(job, 1, 0, None)
spawn(job, 1, 2, e)
spawn(call)
)")
      .ExpectLog("2 left | 5 done | 8 done")
      .ExpectMetrics({{"r.timed_out", 1}, {"r.preempted", 1}});
}

TEST(Unless, DoesNotOutliveItsCall) {
  RunModel(R"(
s = Store()
e = Event()
def taker():
    try:
        s.get(timeout=1, unless=e)
    except Timeout:
        item = s.get(unless=Event())
        print(item)
def other():
    delay(2)
    e.succeed()
    delay(1)
    s.put(7)
spawn(taker)
spawn(other)
)")
      .ExpectLog("3 7");
}

TEST(Join, GivesTheResultOfEachFunction) {
  RunModel(R"(
class Lab:
    def test(self, n):
        delay(n)
        return {"level": n}
def name():
    return "Ada"
def idle():
    delay(1)
def result_of(p):
    return p.join()
def main():
    lab = Lab()
    for p in [spawn(name), spawn(idle), spawn(lab.test, 1)]:
        p.join()
    first = join_any([spawn(lab.test, 3), spawn(lab.test, 2)]).join()
    text = result_of(spawn(name))
    later = result_of(spawn(lab.test, 1))
    nothing = spawn(idle).join()
    print(first["level"], text + "!", later, nothing)
spawn(main)
)")
      .ExpectLog("5 2 Ada! {'level': 1} None");
}

TEST(Join, NeedsOneTypeOfResult) {
  RunModel(R"(
def name():
    return "Ada"
def age_of():
    return 36
def main():
    for p in [spawn(name), spawn(age_of)]:
        x = p.join()
spawn(main)
)")
      .ExpectError(7, "the result of this `join`");
}

TEST(Join, GivesTheResultOfAHolder) {
  RunModel(R"(
r = Resource(1)
def job():
    r.use(2)
    return "mended"
def look():
    text = r.holders[0].join()
    print(text)
spawn(job)
spawn(look)
)")
      .ExpectLog("2 mended");
}

}  // namespace
}  // namespace manyrun
