// Deadlocks on events, joint requests and batches, and those that `unless=` rules out.

#include <gtest/gtest.h>

#include <string>

#include "tests/engine/vm/deadlock/deadlock_of.h"

namespace manyrun {
namespace {

TEST(Deadlock, OnEvents) {
  const std::string model = R"(
a = Event()
b = Event()
off = Event()
def side(at, mine, theirs):
    delay(at)
    try:
        theirs.wait(unless=off)
    except Timeout:
        pass
    mine.succeed()
spawn(side, 1, a, b)
spawn(side, 2, b, a)
)";
  ExpectDeadlock(model,
                 "2: `side` (line 7) waits for the event `b`; "
                 "`side` (line 7) waits for the event `a`");
  ExpectNoDeadlock(model + "def late():\n    delay(500)\n    off.succeed()\nspawn(late)");
  ExpectNoDeadlock(model + "def late():\n    delay(500)\n    a.succeed()\nspawn(late)");
}

TEST(Deadlock, OnAJointRequestThoughOneOfItsResourcesIsFree) {
  ExpectDeadlock(R"(
a = Resource(1)
b = Resource(1)
c = Resource(1)
def first():
    with a.seize():
        delay(1)
        with seize_all([b, c]):
            delay(1)
def second():
    with c.seize():
        delay(2)
        a.use(1)
spawn(first)
spawn(second)
)",
                 "2: `first` (line 7) holds `a` and waits for `b` and `c`; "
                 "`second` (line 12) holds `c` and waits for `a`");
}

TEST(Deadlock, OnABatchAndOnSeveralStores) {
  const std::string model = R"(
shelf = Store()
a = Store()
b = Store()
def kiln():
    shelf.get_batch(2)
    a.put(1)
def potter():
    shelf.put(1)
    delay(3)
    get_any([a, b])
    shelf.put(2)
spawn(kiln)
spawn(potter)
)";
  ExpectDeadlock(model,
                 "3: `kiln` (line 5) waits for a batch of 2 from `shelf`; "
                 "`potter` (line 10) waits for an item from `a` or another store");
  ExpectNoDeadlock(model + "def late():\n    delay(500)\n    b.put(1)\nspawn(late)");
}

}  // namespace
}  // namespace manyrun
