// A change to a dict, a set, a string, an object or a captured variable is seen by the conditions
// that read it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

struct Change {
  const char* condition;  // False until the statement has run.
  const char* statement;
};

// `set_up` must assign `x`. The change comes at time 3, which wakes a `wait_until` at once. A
// `where=` is tried again at the next put, and then takes the item that it refused before.
void ExpectSeen(std::string_view set_up, std::initializer_list<Change> changes) {
  for (const auto& [condition, statement] : changes) {
    SCOPED_TRACE(fmt::format("{} after {}", condition, statement));
    RunModel(fmt::format(R"({0}
store = Store()
def wait():
    wait_until(lambda: {1})
    print("woken")
def select():
    store.put("old")
    item = store.get(where=lambda item: {1})
    print(item)
def change():
    global x
    store.put("early")
    delay(3)
    {2}
    delay(1)
    store.put("new")
spawn(wait)
spawn(select)
spawn(change))",
                         set_up, condition, statement))
        .ExpectLog("3 woken | 4 old");
  }
}

TEST(WatchedValues, Dicts) {
  ExpectSeen("x = {'a': 1}", {{"'b' in x", "x['b'] = 1"},
                              {"x['a'] > 1", "x['a'] += 1"},
                              {"not x", "del x['a']"},
                              {"len(x) == 0", "x.clear()"},
                              {"x == {}", "x.pop('a')"},
                              {"x.get('b', 0)", "x.setdefault('b', 2)"},
                              {"sum(x.values()) > 2", "x.update({'c': 4})"},
                              {"any(v > 1 for k, v in x.items())", "x['a'] = 2"},
                              {"len(x.copy()) > 1", "x |= {'b': 2}"}});
  ExpectSeen("x = {'a': [1]}",
             {{"'2' in str(x)", "x['a'].append(2)"}, {"x == {'a': [2]}", "x['a'][0] = 2"}});
  ExpectSeen("from collections import defaultdict\nx = defaultdict(list)",
             {{"x['a']", "x['a'].append(1)"}});
}

TEST(WatchedValues, AnEntryThatMovesAsItsDictGrows) {
  RunModel(R"(
stock = {"old": 0, "a": 0}
def wait():
    wait_until(lambda: stock["a"])
    print("woken")
def change():
    del stock["old"]
    delay(1)
    for i in range(20): stock[str(i)] = 0
    delay(1)
    stock["a"] = 1
spawn(wait)
spawn(change))")
      .ExpectLog("2 woken");
}

TEST(WatchedValues, SetsAndStrings) {
  ExpectSeen("x = {1}", {{"2 in x", "x.add(2)"},
                         {"not x", "x.discard(1)"},
                         {"{1, 2} <= x", "x.update([2])"},
                         {"x.isdisjoint({1})", "x -= {1}"}});
  ExpectSeen("x = 'a'", {{"x == 'ab'", "x += 'b'"}, {"x.startswith('A')", "x = x.upper()"}});
}

TEST(WatchedValues, ListsAndDeques) {
  ExpectSeen("import heapq\nx = [2, 1]", {{"x[0] == 1", "x.sort()"},
                                          {"x[0] == 1", "x.reverse()"},
                                          {"x[0] == 1", "del x[:1]"},
                                          {"x[1:] == [5]", "x[1:] = [5]"},
                                          {"x.count(5)", "x.extend([5])"},
                                          {"x[0] == 0", "heapq.heappush(x, 0)"}});
  ExpectSeen("from statistics import mean\nx = [2]", {{"mean(x) == 3", "x.append(4)"}});
  ExpectSeen("from collections import deque\nx = deque([1], maxlen=1)",
             {{"x[0] == 2", "x.append(2)"}, {"not x", "x.popleft()"}});
}

TEST(WatchedValues, Objects) {
  ExpectSeen(R"(
class Tank:
    alarms = 0
    def __init__(self, level):
        self.level = level
        self.owner = None
    @property
    def is_full(self): return self.level > 5
    def fill(self): self.level = 9
    def is_ready(self): return False
    def __len__(self): return self.level
    def __lt__(self, other): return self.level < other.level
    def __eq__(self, other): return self.level + Tank.alarms == other.level
    def __repr__(self): return str(self.level)
class Vat(Tank):
    def is_ready(self): return self.is_full
x = Vat(0)
tanks = [Tank(1), x])",
             {{"x.owner is not None", "x.owner = 'Ann'"},
              {"x.is_full", "x.fill()"},
              {"x.alarms", "Tank.alarms += 1"},
              {"x.alarms", "x.alarms = 1"},
              {"any(tank.is_ready() for tank in tanks)", "x.fill()"},
              {"isinstance(tanks[0], Vat)", "tanks[0] = x"},
              {"x", "x.fill()"},
              {"min(tanks) is not x", "x.fill()"},
              {"[x] == [Tank(1)]", "x.level = 1"},
              {"[x] == [Tank(1)]", "Tank.alarms = 1"},
              {"'9' in str(tanks)", "x.fill()"}});
}

TEST(WatchedValues, FunctionValuesAndCapturedVariables) {
  ExpectSeen(R"(
def make_count():
    n = 0
    def add():
        nonlocal n
        n += 1
    return add, lambda: n
add, read = make_count()
def deep(n): return deep(n - 1) if n else read()
readers = {"n": read}
x = lambda: 0)",
             {{"read()", "add()"},
              {"readers['n']()", "add()"},
              {"deep(3)", "add()"},
              {"x()", "x = lambda: 1"}});
}

TEST(WatchedValues, ASpecialMethodInAConditionCannotReadTheClock) {
  RunModel(R"(
class Job:
    def __lt__(self, other): return now() > 3
jobs = [Job(), Job()]
def wait(): wait_until(lambda: jobs[:1] < jobs[1:])
spawn(wait))")
      .ExpectError(4, "reads the clock");
}

TEST(WatchedValues, ABoundMethodIsACondition) {
  RunModel(R"(
class Gate:
    def __init__(self): self.state = "shut"
    def is_open(self): return self.state == "open"
    def pass_through(self):
        wait_until(self.is_open)
        print("through")
    def open(self):
        delay(2)
        self.state = "open"
gate = Gate()
spawn(gate.pass_through)
spawn(gate.open))")
      .ExpectLog("2 through");
}

}  // namespace
}  // namespace manyrun
