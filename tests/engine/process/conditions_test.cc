// When a `wait_until` wakes.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(WaitUntil, DoesNotBlockIfItHoldsAndHoldsOnReturn) {
  RunModel(R"(
tokens = 1
def take(n):
    global tokens
    wait_until(lambda: tokens > 0)
    tokens -= 1
    print(n, tokens)
def give():
    global tokens
    for amount in [1, 2]:
        delay(1)
        tokens += amount
    delay(1)
    tokens = 1
    delay(0)
    tokens = 0
for n in range(5):
    spawn(take, n)
spawn(give)
)")
      .ExpectLog("0 0 0 | 1 1 0 | 2 2 1 | 2 3 0");
}

TEST(WaitUntil, TheLongestWaitingGoesFirstWhateverChangedFirst) {
  RunModel(R"(
flags = [0, 0, 0]
def child():
    print("child")
def wait(n, at):
    delay(at)
    wait_until(lambda: flags[n] > 0)
    print(n)
    spawn(child)
def main():
    delay(5)
    for n in range(3):
        flags[n] = 1
spawn(wait, 0, 2)
spawn(wait, 1, 3)
spawn(wait, 2, 1)
spawn(main)
)")
      .ExpectLog("5 2 | 5 child | 5 0 | 5 child | 5 1 | 5 child");
}

TEST(WaitUntil, LeavesItsProcessRunning) {
  RunModel(R"(
r = Resource(1, preempt="resume")
def wait():
    wait_until(lambda: r.busy > 0)
    waited = r.seize()
    print(waited)
    r.release()
    wait_until(lambda: r.busy > 0)
    me().interrupt(3)
    try:
        delay(1)
    except Interrupt as e:
        print(e.cause, e.remaining)
def use():
    r.use(5)
    delay(1)
    r.use(5)
spawn(wait)
spawn(use)
)")
      .ExpectLog("5 5 | 6 3 1");
}

TEST(WaitUntil, FollowsWhatItReadsNow) {
  RunModel(R"(
which = 0
a = 0
b = 0
def wait():
    wait_until(lambda: (b if which else a) > 0)
    print("woken")
def main():
    global which, a, b
    delay(1)
    which = 1
    delay(1)
    a = 1
    delay(1)
    b = 1
spawn(wait)
spawn(main)
)")
      .ExpectLog("3 woken");
}

TEST(WaitUntil, IsWokenByEachThingThatItCanRead) {
  const struct {
    const char* condition;
    const char* change;  // Made at time 3.
  } cases[] = {
      {"x == 1", "x = 1"},
      {"x == 1", "x += 1"},
      {"x == 1", "x, y = 1, 2"},
      {"x == 1", "for x in range(2): pass"},
      {"x == 7", "x = full.get()"},
      {"x == 3", "x = now()"},
      {"read() == 1", "write()"},
      {"pair[1] == 1", "pair = (0, 1)"},
      {"xs[0] == 9", "alias[0] = 9"},
      {"mine[0] == 9", "xs[-3] += 6"},
      {"xs[0] == 9", "xs = [9]"},
      {"len(xs) == 4", "alias.append(0)"},
      {"len(xs) == 2", "alias.pop()"},
      {"xs[0] == 0", "alias.insert(0, 0)"},
      {"3 not in xs", "alias.remove(3)"},
      {"not xs", "alias.clear()"},
      {"len(xs) == 4", "alias += [1]"},
      {"xs[-1] == 0", "alias.append(0)"},
      {"sum(xs) == 7", "alias[1] = 2"},
      {"max(xs) == 9", "alias[1] = 9"},
      {"min(xs, key=lambda v: -v) == 9", "alias[1] = 9"},
      {"sorted(xs)[0] == 0", "alias[2] = 0"},
      {"any(v > 5 for v in xs)", "alias[2] = 6"},
      {"xs.index(2) == 0", "alias[0] = 2"},
      {"xs == [3, 1, 0]", "alias[2] = 0"},
      {"len(xs + xs) == 8", "alias.append(0)"},
      {"(xs * 2)[3] == 0", "alias[0] = 0"},
      {"grid[1][0] == 1", "row = grid[1]; row[0] = 1"},
      {"grid == [[0], [1]]", "grid[1][0] = 1"},
      {"[1] in grid", "grid[1][0] = 1"},
      {"job.done", "jobs[0].done = True"},
      {"job == Job(True)", "jobs[0].done = True"},
      {"maybe is not None", "maybe = job"},
      {"r.busy == 1", "r.seize()"},
      {"r.free == 0", "r.seize()"},
      {"r.busy == 1", "r.use(9)"},
      {"r.busy == 1", "seize_any([r])"},
      {"r.capacity == 2", "r.set_capacity(2)"},
      {"r.free == 0", "r.down()"},
      {"taken.busy == 0", "child.interrupt()"},
      {"taken.queue_length == 1", "taken.seize()"},
      {"taken.queue_length == 1", "taken.down()"},
      {"shift.capacity == 2", "pass"},
      {"plan.value == 2", "pass"},
      {"tank.level == 2", "tank.put(2)"},
      {"full.size == 0", "full.get()"},
      {"len(full) == 2", "full.put(1)"},
      {"any(v == 1 for v in full)", "full.put(1)"},
      {"level.value == 2", "level.set(2)"},
      {"level.value == 2", "level.add(2)"},
      {"go.queue_length == 1", "go.wait()"},
      {"not child.alive", "child.interrupt()"},
  };
  for (const auto& [condition, change] : cases) {
    SCOPED_TRACE(fmt::format("{} by {}", condition, change));
    RunModel(fmt::format(R"(
@record
class Job:
    done: bool = False
x = 0
y = 0
pair = (0, 0)
xs = [3, 1, 2]
alias = xs
grid = [[0], [0]]
job = Job()
jobs = [job]
maybe: Job | None = None
r = Resource(1)
taken = Resource(1)
plan = Schedule([1, 2], step=3)
shift = Resource(Schedule([1, 2], step=3))
tank = Container()
full = Store()
full.put(7)
level = Level()
go = Signal()
def read():
    return x
def write():
    global x
    x = 1
def occupy():
    try:
        taken.use(50)
    except Interrupt:
        pass
def wait(mine):
    delay(1)
    wait_until(lambda: {})
    print("woken")
def main():
    global x, y, pair, xs, alias, maybe
    delay(3)
    {}
    delay(50)
child = spawn(occupy)
spawn(wait, xs)
spawn(main)
)",
                         condition, change),
             {.until = 10})
        .ExpectLog("3 woken");
  }
}

TEST(WaitUntil, IsWokenWhenAnotherGivesUp) {
  RunModel(R"(
r = Resource(Schedule([0, 1], step=50))
go = Signal()
def seizer():
    try:
        r.seize(timeout=2)
    except Timeout:
        try:
            go.wait(timeout=2)
        except Timeout:
            pass
def wait():
    wait_until(lambda: r.queue_length == 0)
    print("resource")
    wait_until(lambda: go.queue_length == 0)
    print("signal")
spawn(seizer)
spawn(wait)
)")
      .ExpectLog("2 resource | 4 signal");
}

}  // namespace
}  // namespace manyrun
