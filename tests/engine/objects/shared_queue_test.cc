// Requests over long lists share queues, unless there is a trace. RunModel runs each model with a
// trace and without, so it compares them, bit for bit, with requests that join every queue.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

constexpr char kShop[] = R"(
shift = Schedule([(0, 2), (7, 0), (9, 1), (15, 3)], period=19)
desks = ([Resource(1 + i % 4 // 3) for i in range(9)] + [Resource(shift), Resource(0)] +
         [Resource(1) for i in range(3)])
lists = [desks, desks[:9], desks[3:], desks[::-1]][:randint(1, 4)]
has_ties = bernoulli(0.5)
most_urgent = randint(0, 2)
patience = choice([inf, 3, 1])
members = []
digest = 0.0
def note(x):
    global digest
    digest = (digest * 31 + x) % 1000003
def some(mean):
    return randint(0, 2 * mean) if has_ties else exponential(mean)
def member(n):
    while True:
        try:
            with seize_any(choice(lists), -randint(0, most_urgent), timeout=patience) as desk:
                note(n + desk.queue_length + desks[n % 14].busy_time)
                delay(some(3))
            if bernoulli(0.5):
                delay(some(2))
        except (Timeout, Interrupt, Preempted):
            note(-n)
for n in range(randint(16, 40)):
    members.append(spawn(member, n))
@output
def order():
    return digest
)";

constexpr std::array kDisturbances = {
    R"(
def visit():
    try:
        desk = choice(desks[:10])
        desk.use(some(1), 2 if desk is desks[3] else 1, randint(-2, 1), timeout=some(4))
    except (Timeout, Preempted):
        note(1)
arrivals(visit, rate=1)
)",
    R"(
def fail():
    desk = choice(desks)
    desk.down()
    delay(some(2))
    desk.up()
arrivals(fail, rate=0.4)
)",
    R"(
def team():
    try:
        with seize_all([desks[randint(0, 3)], desks[randint(4, 9)]], priority=-1, timeout=5):
            delay(some(1))
    except (Timeout, Preempted):
        note(2)
arrivals(team, rate=0.5)
)",
    R"(
def meddle():
    choice(members).set_priority(randint(-4, 1))
    if bernoulli(0.3):
        choice(members[:8]).interrupt()
    note(sum(i * p.id for i, p in enumerate(choice(desks).waiting)))
arrivals(meddle, rate=1)
)",
    R"(
def watch(desk, length):
    try:
        wait_until(lambda: desk.queue_length < length, timeout=4)
        note(now())
    except Timeout:
        note(3)
def watcher():
    watch(choice(desks), randint(1, 15))
arrivals(watcher, rate=0.2)
)",
    R"(
boss = Resource(1, preempt="drop")
night = [Resource(shift, overtime=False, cutoff="drop") for _ in range(2)]
lists.append(night + desks[2:8])
def caller():
    try:
        with seize_any([boss, choice(desks), desks[0]], randint(-3, 0), after=[0, randint(0, 1), 0]):
            delay(some(2))
    except Preempted:
        note(4)
    choice(desks[:3]).set_capacity(randint(0, 2))
    i = randint(0, len(lists[-1]) - 1)
    if bernoulli(0.1):
        lists[-1].append(lists[-1].pop(i))
arrivals(caller, rate=0.7)
)"};

TEST(SharedQueue, DoesWhatAClaimInEachQueueWould) {
  for (uint64_t seed = 0; seed < 2 * kDisturbances.size() + 2; ++seed) {
    SCOPED_TRACE(seed);
    std::string model = kShop;
    for (size_t i = 0; i < kDisturbances.size(); ++i) {
      if (seed == i || (seed > kDisturbances.size() && (seed + i) % 3 != 0)) {
        model += kDisturbances[i];
      }
    }
    const RunSettings settings = {.until = 60, .warmup = seed % 2 * 20.0, .seed = seed};
    EXPECT_GT(RunModel(model, settings)["desks[0].granted"], 0);
  }
}

TEST(SharedQueue, FindsADeadlockAmongItsRequests) {
  const ModelRun run = RunModel(R"(
desks = [Resource(1) for _ in range(8)]
def clerk():
    seize_any(desks)
    delay(1)
    seize_any(desks)
for _ in range(9):
    spawn(clerk)
)");
  EXPECT_TRUE(run.outcome.deadlock);
}

TEST(SharedQueue, WorkHardlyGrowsWithTheList) {
  const auto steps_with = [](int size) {
    const std::string model = "size = " + std::to_string(size) + R"(
desks = [Resource(1, report=False) for _ in range(size)]
trays = [Store(report=False) for _ in range(size)]
def member():
    while True:
        with seize_any(desks):
            delay(exponential(size))
        choice(trays).put(1)
def sorter():
    while True:
        get_any(trays)
for _ in range(size + 2):
    spawn(member)
spawn(sorter)
)";
    return RunModel(model, {.until = 400}).outcome.steps;
  };
  EXPECT_LT(steps_with(100), 2 * steps_with(10));
}

}  // namespace
}  // namespace manyrun
