// One evaluation answers for many waiters. That must change nothing but the work.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "engine/process/keyed_claims.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(KeyedClaims, FindWhatASearchInOrderFinds) {
  struct Waiting {
    FullClaim claim;
    KeyedClaims::Entry entry;
    bool is_in = false;
  };
  std::mt19937 random(1);
  for (const KeyTest test : {KeyTest::kEqual, KeyTest::kAtMost}) {
    KeyedClaims claims;
    claims.set_test(test);
    std::deque<Waiting> all(60);
    for (int round = 0; round < 5000; ++round) {
      const uint64_t serial = random() % all.size();
      Waiting& changed = all[serial];
      changed.claim.serial = serial;
      if (changed.is_in) claims.Erase(changed.entry);
      changed.entry.key = {random() % (1 + round / 500)};
      if (!changed.is_in) claims.Insert(changed.claim, changed.entry);
      changed.is_in = !changed.is_in;

      const uint64_t from = random() % all.size();
      const SortKey pivot = {random() % 11};
      const bool passes = random() % 2 == 0;
      const auto first = std::ranges::find_if(all, [&](const Waiting& each) {
        return each.is_in && each.claim.serial >= from &&
               Passes(test, each.entry.key, pivot) == passes;
      });
      ASSERT_EQ(claims.First(from, pivot, passes), first != all.end() ? &first->claim : nullptr);
    }
  }
}

// A part of a condition, and statements that change what it reads.
struct Clause {
  std::string_view test;
  std::vector<std::string_view> changes;
};

const std::vector<Clause>& Clauses() {
  static const std::vector<Clause> clauses = {
      {"serving == t", {"serving = k()"}},
      {"t != serving", {"serving = k()"}},
      {"serving >= t", {"serving = k()", "serving = -0.0", "serving = inf - inf"}},
      {"t > serving", {"serving = k()"}},
      {"serving >= t + 1", {"serving = k()"}},
      {"serving / 10 + t / 10 <= 0.3", {"serving = k()", "serving = inf"}},
      {"shop.stock < serving - c.ticket",
       {"serving = k()", "shop.stock = k() - 2", "pick().ticket = k()"}},
      {"t - c.shop.stock < n", {"shops[k() % 2].stock = k()"}},
      {"serving > 1", {"serving = k()"}},
      {"serving - shop.stock > n", {"serving = k()", "shop.stock = k()"}},
      {"not is_busy", {"is_busy = not is_busy"}},
      {"n > 1", {}},
      {"c.flag", {"pick().flag = k() > 1"}},
      {"c.shop.stock > 1", {"shops[k() % 2].stock = k()", "pick().shop = shops[k() % 2]"}},
      {"c.ticket <= c.shop.stock", {"shop.stock = k()", "pick().ticket = k()"}},
      {"c.is_next()", {"shops[k() % 2].serving = k()", "pick().ticket = k()"}},
      {"c.opt is not None", {"pick().opt = k() if k() > 1 else None"}},
      {"c.opt == serving", {"serving = k()", "pick().opt = k() if k() > 1 else None"}},
      {"name == c.name", {"name = f'n{k()}'", "pick().name = f'n{k()}'"}},
      {"pair == (t, n % 2)", {"pair = (k(), k() % 2)"}},
      {"chosen is c", {"chosen = pick()"}},
      {"runner == me()", {"runner = members[randint(0, N - 1)]"}},
      {"flags[t]", {"flags[k()] = k() > 2"}},
      {"t in table", {"table[k()] = 1", "table.pop(k(), 0)"}},
      {"table.get(c.ticket) is None", {"table[k()] = 1", "table.clear()", "pick().ticket = k()"}},
      {"(len(q) > 0 and q[-1] == c.ticket)", {"q.append(k())", "q[:2] = []"}},
      {"any(x == t for x in q)", {"q.append(k())", "q[:2] = []"}},
      {"padded(t) > 3", {"q.append(k())", "q[:2] = []"}},
      {"done.value % 4 == t", {"done.add(1)"}},
      {"12 / (serving + t + shop.stock + 1) > 3", {"serving = k()", "shop.stock = k() - 1"}},
  };
  return clauses;
}

// A condition that calls `alone` is in no group, as a function that is not inlined may use `me()`.
constexpr std::string_view kRandomModel = R"(
N = {count}
def alone(depth):
    return alone(depth - 1) if depth > 0 else me() is not None
def k():
    return randint(0, 3)
class Shop:
    def __init__(self):
        self.serving = 0
        self.stock = 0
shops = [Shop(), Shop()]
shop = shops[0]
class Customer:
    def __init__(self, i):
        self.shop = shops[0 if i % 5 else 1]
        self.ticket = i % 4
        self.flag = False
        self.name = f"n{{i % 4}}"
        self.opt = None if i % 2 else 1
    def is_next(self):
        return self.shop.serving == self.ticket
customers = [Customer(i) for i in range(N)]
def pick():
    return customers[randint(0, N - 1)]
serving = 0
is_busy = False
name = "n0"
pair = (0, 0)
chosen = customers[0]
flags = [False] * 4
table = {{9: 1}}
q = [1]
done = Counter()
history = 0
def padded(t):
    items = [t]
    while len(items) < min(len(q), 4):
        items.append(0)
    return len(items) + t
def change():
    global serving, is_busy, name, pair, chosen, runner
    choice = randint(0, {change_count})
    if choice == 0:
        victim = members[randint(0, N - 1)]
        if victim != me() and victim.alive:
            victim.interrupt()
{changes}
def member(i):
    global history
    c = customers[i]
    for _ in range(20):
        t = k()
        n = k()
        try:
            if k() > 0:
                wait_until(lambda: {guard}{first})
            else:
                wait_until(lambda: {guard}{second}, timeout={timeout})
            history = (history * 31 + i + now()) % 1000003
            for _ in range(randint(0, 2)):
                change()
            if k() > 1:
                delay(k())
        except (Timeout, Interrupt):
            history = (history * 37 + i) % 1000003
members = [spawn(member, i) for i in range(N)]
runner = members[0]
def driver():
    for _ in range(80):
        delay(randint(0, 1))
        for _ in range(randint(1, 3)):
            change()
spawn(driver)
@output
def order():
    return history
)";

std::string RandomModel(unsigned seed, std::string_view guard) {
  std::mt19937 random(seed);
  std::string changes;
  int change_count = 0;
  const auto condition = [&] {
    std::string text;
    for (auto left = 1 + random() % 3; left-- > 0;) {
      const Clause& clause = Clauses()[random() % Clauses().size()];
      text += clause.test;
      if (left > 0) text += random() % 3 == 0 ? " or " : " and ";
      for (const std::string_view change : clause.changes) {
        changes += fmt::format("    elif choice == {}:\n        {}\n", ++change_count, change);
      }
    }
    return "(" + text + ")";
  };
  const std::string first = condition();
  const std::string second = condition();
  const auto count = 6 + random() % 24;
  return fmt::format(kRandomModel, fmt::arg("count", count), fmt::arg("changes", changes),
                     fmt::arg("change_count", change_count), fmt::arg("guard", guard),
                     fmt::arg("first", first), fmt::arg("second", second),
                     fmt::arg("timeout", seed % 2 == 0 ? "k()" : "inf"));
}

TEST(ConditionGroups, WakeTheSameProcessesAtTheSameEventsAsEvaluatingEach) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    const std::string model = RandomModel(seed, "");
    SCOPED_TRACE(model);
    const ModelRun grouped = RunModel(model, {.warmup = 10});
    const ModelRun naive = RunModel(RandomModel(seed, "alone(1) and "), {.warmup = 10});
    ASSERT_TRUE(grouped.started) << grouped.error->message;
    ASSERT_EQ(grouped.error.has_value(), naive.error.has_value());
    if (grouped.error) {
      EXPECT_EQ(grouped.error->message, naive.error->message);
      EXPECT_EQ(grouped.error_time, naive.error_time);
      continue;
    }
    EXPECT_EQ(grouped["order"], naive["order"]);
    EXPECT_EQ(grouped.outcome.events, naive.outcome.events);
  }
}

// Customers take numbered tickets, and one is let through in each unit of time.
constexpr std::string_view kQueueModel = R"(
from enum import Enum
class Door(Enum):
    OPEN = 1
    SHUT = 2
class Shop:
    def __init__(self):
        self.serving = -1
        self.stock = 0
        self.slack = 0
    def is_turn_of(self, ticket):
        return ticket == self.serving
the_shop = Shop()
serving = -1
stock = 0
called = ""
door = Door.SHUT
issued = 0
ready = {{-1}}
served = Counter()
class Customer:
    def __init__(self):
        self.shop = the_shop
        self.has_left = False
        self.ticket = 0
    def run(self):
        global stock, door, issued
        shop = self.shop
        while True:
            ticket = self.ticket = issued
            name = f"no. {{ticket}}"
            issued += 1
            wait_until(lambda: {condition})
            stock = shop.stock = 0
            door = Door.SHUT
            served.add(1)
for _ in range({count}):
    spawn(Customer().run)
def clerk():
    global serving, stock, called, door
    while True:
        delay(1)
        serving = the_shop.serving = serving + 1
        stock = the_shop.stock = 1
        called = f"no. {{serving}}"
        door = Door.OPEN
        ready.add(serving)
spawn(clerk)
)";

TEST(ConditionGroups, TakeNoMoreWorkWithMoreWaiters) {
  for (const std::string_view condition :
       {"stock > 0", "shop.stock > 0", "self.shop.stock * stock > 0", "door == Door.OPEN",
        "serving == ticket", "ticket <= serving", "called == name", "shop.serving == self.ticket",
        "self.shop.is_turn_of(self.ticket)", "(stock, serving) == (1, ticket)",
        "door == Door.OPEN and serving == ticket", "serving == ticket and stock > 0",
        "self.has_left or serving + 1 > self.ticket", "self.ticket - shop.serving <= 0",
        "ticket in ready", "ticket - shop.serving <= shop.slack"}) {
    const auto steps_for_50_customers = [&](int count) {
      const std::string model =
          fmt::format(kQueueModel, fmt::arg("condition", condition), fmt::arg("count", count));
      const ModelRun longer = RunModel(model, {.until = 55.5});
      EXPECT_EQ(longer["served"], 55) << condition;
      return longer.outcome.steps - RunModel(model, {.until = 5.5}).outcome.steps;
    };
    EXPECT_EQ(steps_for_50_customers(100), steps_for_50_customers(10)) << condition;
  }
}

}  // namespace
}  // namespace manyrun
