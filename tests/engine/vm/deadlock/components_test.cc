// Deadlocks, and idle lines that are none, whose objects are reached through dicts and attributes.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/deadlock/deadlock_of.h"

namespace manyrun {
namespace {

// `stages` makes a line of idle workers, and `closing` joins its end to its start.
void ExpectOnlyTheRingIsDeadlocked(const std::string& stages, const std::string& closing) {
  ExpectNoDeadlock(stages);
  EXPECT_EQ(WhenOf(stages + closing), "0");
}

TEST(Deadlock, OfStoresInADict) {
  ExpectOnlyTheRingIsDeadlocked(R"(
boxes = {name: Store() for name in "abc"}
def work(source, target):
    while True:
        boxes[target].put(boxes[source].get() + 1)
spawn(work, "a", "b")
spawn(work, "b", "c")
)",
                                "spawn(work, 'c', 'a')");
}

TEST(Deadlock, OfObjectsLinkedAfterTheyWereMade) {
  ExpectOnlyTheRingIsDeadlocked(R"(
class Stage:
    def __init__(self):
        self.box = Store()
        self.next = None
        self.done = 0
        spawn(self.run)
    def run(self):
        while True:
            item = self.box.get()
            self.done += 1
            if self.next: self.next.box.put(item + 1)
line = [Stage() for _ in range(4)]
for stage, following in zip(line, line[1:]): stage.next = following
)",
                                "line[-1].next = line[0]");
}

TEST(Deadlock, OfObjectsThatLoopOverADictOfNeighbours) {
  ExpectOnlyTheRingIsDeadlocked(R"(
class Stage:
    def __init__(self):
        self.box = Store()
        self.outputs = {}
        spawn(self.run)
    def run(self):
        while True:
            item = self.box.get()
            for output in self.outputs.values(): output.box.put(item + 1)
line = [Stage() for _ in range(4)]
for stage, following in zip(line, line[1:]): stage.outputs["on"] = following
)",
                                "line[-1].outputs['back'] = line[0]");
}

TEST(Deadlock, OfConditionsOnAttributes) {
  ExpectOnlyTheRingIsDeadlocked(R"(
class Stage:
    def __init__(self):
        self.is_ready = False
        self.next = None
        spawn(self.run)
    def run(self):
        wait_until(lambda: self.is_ready)
        if self.next: self.next.is_ready = True
line = [Stage() for _ in range(3)]
for stage, following in zip(line, line[1:]): stage.next = following
)",
                                "line[-1].next = line[0]");
}

TEST(Deadlock, IsNotSuspectedOfStoresThatCannotBeToldApart) {
  ExpectNoDeadlock(R"(
boxes = {f"stage {i}": Store() for i in range(100)}
def work(i):
    while True:
        item = boxes[f"stage {i}"].get()
        boxes[f"stage {i + 1}"].put(item + 1)
for i in range(3): spawn(work, i)
)");
}

TEST(Deadlock, NamesMethodsAndPaths) {
  ExpectDeadlock(R"(
class Site:
    def __init__(self): self.crane = Resource(1)
    def job(self, other):
        with self.crane.seize():
            delay(1)
            self.borrow(other)
    def borrow(self, other): other.crane.use(1)
class Port(Site):
    def borrow(self, other): other.crane.use(2)
sites = {"N": Site(), "S": Port()}
spawn(sites["N"].job, sites["S"])
spawn(sites["S"].job, sites["N"]))",
                 "1: `Site.job` (line 7) holds `sites[N].crane` and waits for `sites[S].crane`; "
                 "`Site.job` (line 9) holds `sites[S].crane` and waits for `sites[N].crane`");
}

TEST(Deadlock, IsAvertedByAFunctionValue) {
  const std::string model = R"(
class Player:
    def __init__(self): self.box = Store()
    def play(self, other): other.box.put(self.box.get() + 1)
    def serve(self): self.box.put(1)
a = Player()
b = Player()
spawn(a.play, b)
spawn(b.play, a)
)";
  EXPECT_EQ(WhenOf(model), "0");
  ExpectNoDeadlock(model + R"(
tasks = [a.serve, lambda: None]
def later():
    delay(1000)
    for task in tasks: task()
spawn(later))");
}

TEST(Deadlock, OfConditionsOnADict) {
  const std::string model = R"(
done = {"a": False, "b": False}
def job(awaited, own):
    wait_until(lambda: done[awaited])
    done[own] = True
spawn(job, "a", "b")
spawn(job, "b", "a")
)";
  EXPECT_EQ(WhenOf(model), "0");
  ExpectNoDeadlock(model + "def later():\n    delay(1000)\n    done['a'] = True\nspawn(later)");
}

TEST(Deadlock, WithinRecursion) {
  ExpectDeadlock(R"(
locks = [Resource(1), Resource(1)]
def take(order):
    if order:
        with locks[order[0]].seize():
            delay(1)
            take(order[1:])
spawn(take, [0, 1])
spawn(take, [1, 0]))",
                 "1: `take` (line 4) holds `locks[0]` and waits for `locks[1]`; "
                 "`take` (line 4) holds `locks[1]` and waits for `locks[0]`");
}

}  // namespace
}  // namespace manyrun
