// Times and waits are worked out by hand. Each model runs interpreted, as machine code and traced.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>

#include "tests/engine/vm/run_model.h"
#include "tests/infinity.h"

namespace manyrun {
namespace {

// "TIME: WAITS", or "none".
std::string DeadlockOf(const std::string& model, double until = 100) {
  const ModelRun run = RunModel(model, {.until = until});
  if (run.error) return fmt::format("line {}: {}", run.error->span.line, run.error->message);
  const std::optional<Deadlock>& deadlock = run.outcome.deadlock;
  return deadlock ? fmt::format("{}: {}", deadlock->time, deadlock->waits) : "none";
}

std::string WhenOf(const std::string& model) {
  const std::string found = DeadlockOf(model);
  return found.starts_with("line") ? found : found.substr(0, found.find(':'));
}

// These keep the clock going, and help nobody.
constexpr const char* kBystanders = R"(
ticks = 0
lobby = Resource(1)
def monitor():
    global ticks
    while True:
        delay(1)
        ticks += 1
def visitor():
    lobby.use(0.5)
spawn(monitor)
arrivals(visitor, rate=1)
)";

void ExpectDeadlock(const std::string& model, std::string_view expected) {
  EXPECT_EQ(DeadlockOf(model), expected);
  EXPECT_EQ(DeadlockOf(model + kBystanders), expected) << "while the clock goes on";
}

void ExpectNoDeadlock(const std::string& model) { ExpectDeadlock(model, "none"); }

const std::string kCrossedLocks = R"(
r = [Resource(1), Resource(1)]
def job(i):
    with r[i].seize():
        delay(1 + i)
        with r[1 - i].seize():
            delay(1)
first = spawn(job, 0)
spawn(job, 1)
)";

TEST(Deadlock, AmongResources) {
  const std::string expected =
      "2: `job` (line 5) holds `r[0]` and waits for `r[1]`; "
      "`job` (line 5) holds `r[1]` and waits for `r[0]`";
  ExpectDeadlock(kCrossedLocks, expected);
  EXPECT_EQ(DeadlockOf(kCrossedLocks, kInf), expected);
  EXPECT_EQ(DeadlockOf(kCrossedLocks + "arrivals(job, 0, rate=5)"), expected);
  EXPECT_EQ(DeadlockOf(kCrossedLocks, 1.5), "none");
}

TEST(Deadlock, IsNotHiddenByBreakdownsOrShifts) {
  EXPECT_EQ(WhenOf(kCrossedLocks + R"(
def trouble():
    while True:
        delay(7)
        r[0].down()
        r[1].set_capacity(0)
        delay(4)
        r[0].up()
        r[1].set_capacity(1)
spawn(trouble))"),
            "2");
}

TEST(Deadlock, NeedsEveryUnitToBeHeldByTheStuck) {
  const auto model = [](std::string_view capacity, std::string_view more = "") {
    return fmt::format(R"(
crane = Resource({})
def lift(start):
    delay(start)
    with crane.seize():
        delay(5)
        crane.use(1000)
for i in range(3):
    spawn(lift, i)
{})",
                       capacity, more);
  };
  ExpectDeadlock(model("3"), "7: each of 3 `lift` (line 6) holds `crane` and waits for `crane`");
  ExpectNoDeadlock(model("4"));
  ExpectNoDeadlock(model("Schedule([(0, 3), (500, 4)])"));
  EXPECT_EQ(WhenOf(model("Schedule([(0, 4), (4, 3)])")), "7");
  ExpectNoDeadlock(
      model("3", "def hire():\n    delay(500)\n    crane.set_capacity(4)\nspawn(hire)"));
}

TEST(Deadlock, BehindALargerRequest) {
  ExpectDeadlock(R"(
crew = Resource(3)
def small():
    with crew.seize():
        delay(2)
        crew.use(1)
def large():
    delay(1)
    crew.use(1, amount=3)
spawn(small)
spawn(large))",
                 "2: `small` (line 5) holds `crew` and waits for `crew`");
}

TEST(Deadlock, OfSeizeAnyNeedsEveryChoiceToBeStuck) {
  const auto model = [](std::string_view second_holder) {
    return fmt::format(R"(
bay = [Resource(1), Resource(1)]
tug = Resource(1)
def arriving():
    with tug.seize():
        delay(1)
        with seize_any(bay):
            delay(1)
def leaving(i):
    with bay[i].seize():
        delay(2 + i)
        tug.use(1)
def staying(i):
    bay[i].use(1000)
spawn(arriving)
spawn(leaving, 0)
spawn({}, 1))",
                       second_holder);
  };
  ExpectDeadlock(model("leaving"),
                 "3: `arriving` (line 6) holds `tug` and waits for `bay[0]` or `bay[1]`; "
                 "`leaving` (line 11) holds `bay[0]` and waits for `tug`; "
                 "`leaving` (line 11) holds `bay[1]` and waits for `tug`");
  ExpectNoDeadlock(model("staying"));
}

TEST(Deadlock, WithAnEvictedHolder) {
  ExpectDeadlock(R"(
machine = Resource(1, preempt="resume")
tool = Resource(1)
def routine():
    with tool.seize():
        machine.use(10, priority=1)
def urgent():
    delay(3)
    with machine.seize():
        tool.use(1)
spawn(routine)
spawn(urgent))",
                 "3: `routine` (line 5) holds `tool` and waits for `machine`; "
                 "`urgent` (line 9) holds `machine` and waits for `tool`");
}

TEST(Deadlock, ThroughAJoin) {
  ExpectDeadlock(R"(
r = Resource(1)
def child():
    delay(2)
    r.use(1)
def parent():
    with r.seize():
        spawn(child).join()
spawn(parent))",
                 "2: `parent` (line 7) holds `r` and waits for `child` to end; "
                 "`child` (line 4) waits for `r`");
}

TEST(Deadlock, NamesAFewOfALongCycle) {
  const std::string found = DeadlockOf(R"(
fork = [Resource(1) for i in range(1000)]
def diner(i):
    with fork[i].seize():
        delay(4)
        fork[(i + 1) % 1000].use(1)
for i in range(1000):
    spawn(diner, i))");
  EXPECT_TRUE(found.starts_with("4: `diner` (line 5) holds `fork[0]` and waits for `fork[1]`; "));
  EXPECT_TRUE(found.ends_with("`fork[6]`; and 994 more likewise")) << found;
}

TEST(Deadlock, IsNotOneIfAWaitCanEndOtherwise) {
  const auto model = [](std::string_view timeout, std::string_view more) {
    return fmt::format(R"(
r = [Resource(1), Resource(1)]
def job(i):
    with r[i].seize():
        delay(1)
        try:
            r[1 - i].use(1, timeout={})
        except Exception:
            pass
first = spawn(job, 0)
spawn(job, 1)
def sleeper():
    try:
        delay(1000)
    except Interrupt:
        pass
other = spawn(sleeper)
def watchdog(victim):
    delay(500)
    victim.interrupt()
{})",
                       timeout, more);
  };
  ExpectNoDeadlock(model("500", ""));
  ExpectNoDeadlock(model("inf", "spawn(watchdog, first)"));
  EXPECT_EQ(WhenOf(model("inf", "spawn(watchdog, other)")), "1");
}

const std::string kAssembly = R"(
a = Store(2)
b = Store(2)
def feeder():
    while True:
        delay(1)
        (a if now() < 50 else b).put(1)
def assembler():
    while True:
        a.get()
        b.get()
spawn(feeder)
spawn(assembler)
)";

TEST(Deadlock, OnAFullStoreAndAnEmptyOne) {
  ExpectDeadlock(kAssembly,
                 "4: `assembler` (line 10) waits for an item from `b`; "
                 "`feeder` (line 6) waits for room in `a`");
  EXPECT_EQ(WhenOf(kAssembly + "def part():\n    a.put(1)\narrivals(part, rate=0.001)"), "4");
  ExpectNoDeadlock(kAssembly + "def spare():\n    b.put(1)\narrivals(spare, rate=0.001)");
  ExpectNoDeadlock(kAssembly + "def spare():\n    delay(500)\n    b.put(1)\nspawn(spare)");
}

TEST(Deadlock, CountsAllOfALongQueue) {
  ExpectDeadlock(R"(
parts = Store()
orders = Store()
def customer():
    parts.get()
    orders.put(1)
def supplier():
    delay(1)
    orders.get()
    parts.put(1)
for i in range(10000):
    spawn(customer)
spawn(supplier))",
                 "1: each of 10000 `customer` (line 4) waits for an item from `parts`; "
                 "`supplier` (line 8) waits for an item from `orders`");
}

TEST(Deadlock, WhenReworkFindsItsOwnBufferFull) {
  ExpectDeadlock(R"(
buffer = [Store(1), Store(1)]
def source():
    while True:
        buffer[0].put(1)
def station(i):
    while True:
        part = buffer[i].get()
        delay(1 + i)
        buffer[1 - i].put(part)
spawn(source)
spawn(station, 0)
spawn(station, 1))",
                 "3: `station` (line 9) waits for room in `buffer[1]`; "
                 "`station` (line 9) waits for room in `buffer[0]`");
}

TEST(Deadlock, OnContainersWhileMoreArriveAndQueue) {
  ExpectDeadlock(R"(
tool = [Container(1, initial=1), Container(1, initial=1)]
def job(i):
    tool[i].get(1)
    delay(1 + i)
    tool[1 - i].get(1)
    tool[0].put(1)
    tool[1].put(1)
for i in range(2):
    spawn(job, i)
    arrivals(job, i, rate=1))",
                 "2: `job` (line 5) waits for 1 from `tool[1]`; "
                 "`job` (line 5) waits for 1 from `tool[0]`");
}

TEST(Deadlock, OnATankTooSmallForBothBatches) {
  ExpectDeadlock(R"(
tank = Container(10)
def fill():
    while True:
        delay(1)
        tank.put(7)
def drain():
    while True:
        tank.get(8)
spawn(fill)
spawn(drain))",
                 "2: `drain` (line 8) waits for 8 from `tank`; "
                 "`fill` (line 5) waits for room for 7 in `tank`");
}

TEST(Deadlock, WithTooFewCardsForABatch) {
  EXPECT_EQ(WhenOf(R"(
cards = Container(initial=3)
shelf = Store()
def maker():
    while True:
        cards.get(1)
        delay(1)
        shelf.put(1)
def packer():
    while True:
        for i in range(4):
            shelf.get()
        cards.put(4)
spawn(maker)
spawn(packer))"),
            "3");
}

TEST(Deadlock, WhenEachHasPartOfAPool) {
  ExpectDeadlock(R"(
pallets = Container(initial=2)
def job(i):
    pallets.get(1)
    delay(i)
    pallets.get(1)
    pallets.put(2)
spawn(job, 1)
spawn(job, 2))",
                 "2: each of 2 `job` (line 5) waits for 1 from `pallets`");
}

TEST(Deadlock, BetweenAResourceAndAStore) {
  ExpectDeadlock(R"(
forklift = Resource(1)
rack = Store(1)
def deliver():
    while True:
        with forklift.seize():
            delay(1)
            rack.put(1)
def collect():
    delay(5)
    with forklift.seize():
        rack.get()
spawn(deliver)
spawn(collect))",
                 "5: `deliver` (line 7) holds `forklift` and waits for room in `rack`; "
                 "`collect` (line 10) waits for `forklift`");
}

TEST(Deadlock, OnStoresThatNeverHadAToken) {
  EXPECT_EQ(WhenOf(R"(
box = [Store(), Store()]
def player(i):
    while True:
        box[i].get()
        box[1 - i].put(1)
spawn(player, 0)
spawn(player, 1))"),
            "0");
}

TEST(Deadlock, AfterALostSignal) {
  ExpectDeadlock(R"(
ready = Signal()
done = Signal()
def caller():
    while True:
        ready.fire()
        done.wait()
def worker():
    delay(1)
    while True:
        ready.wait()
        done.fire()
spawn(caller)
spawn(worker))",
                 "1: `caller` (line 6) waits for the signal `done`; "
                 "`worker` (line 10) waits for the signal `ready`");
}

TEST(Deadlock, OnConditionsThatWaitForEachOther) {
  ExpectDeadlock(R"(
loaded = False
docked = False
def truck():
    global docked
    wait_until(lambda: loaded)
    docked = True
def crew():
    global loaded
    delay(3)
    wait_until(lambda: docked)
    loaded = True
spawn(truck)
spawn(crew))",
                 "3: `truck` (line 5) waits for its condition; "
                 "`crew` (line 10) waits for its condition");
}

TEST(Deadlock, OnFlagsUsedAsLocks) {
  const std::string model = R"(
taken = [False, False]
def train(i):
    wait_until(lambda: not taken[i])
    taken[i] = True
    delay(1 + i)
    wait_until(lambda: not taken[1 - i])
    taken[1 - i] = True
    delay(1)
    taken[0] = False
    taken[1] = False
for i in range(2):
    spawn(train, i)
)";
  EXPECT_EQ(WhenOf(model), "2");
  EXPECT_EQ(WhenOf(model + "arrivals(train, 0, rate=1)"), "2");
}

TEST(Deadlock, BetweenTwoThresholds) {
  EXPECT_EQ(WhenOf(R"(
stock = 0
def maker():
    global stock
    while True:
        wait_until(lambda: stock < 5)
        delay(1)
        stock += 1
def shipper():
    global stock
    while True:
        wait_until(lambda: stock >= 8)
        stock -= 8
spawn(maker)
spawn(shipper))"),
            "5");
}

TEST(Deadlock, InsideFunctionsThatAreCalled) {
  // The padding keeps the functions from being inlined.
  std::string padding;
  for (int i = 0; i < 100; ++i) padding += "    n.add(random())\n";
  EXPECT_EQ(WhenOf("n = Counter()\nbox = [Store(), Store()]\ndef take(s):\n" + padding +
                   "    s.get()\ndef give(s):\n" + padding + R"(    s.put(1)
def player(i):
    delay(i)
    take(box[i])
    give(box[1 - i])
    take(box[i])
    give(box[1 - i])
spawn(player, 0)
spawn(player, 1))"),
            "1");
}

TEST(Deadlock, OfSeveralGivesTheEarliest) {
  EXPECT_EQ(WhenOf(R"(
r = [Resource(1) for i in range(3)]
def job(i, time):
    with r[i].seize():
        delay(time)
        r[i].use(1)
spawn(job, 0, 5)
spawn(job, 1, 3)
spawn(job, 2, 4))"),
            "3");
}

// Three stations with small buffers, the last of which may send a part back to the first.
std::string Line(std::string_view supply, double rework) {
  return fmt::format(R"(
buffer = [Store(), Store(2), Store(2)]
def station(i):
    while True:
        part = buffer[i].get()
        delay(0.5)
        if i < 2:
            buffer[i + 1].put(part)
        elif bernoulli({}):
            buffer[0].put(part)
def order():
    buffer[0].put(1)
for i in range(3):
    spawn(station, i)
    spawn(station, i)
{})",
                     rework, supply);
}

TEST(NoDeadlock, InALineThatHasDrained) {
  for (const std::string_view supply : {
           "arrivals(order, rate=1, until=20)",
           "arrivals(order, rate=0)",
           "arrivals(order, rate=5)",
           "for i in range(10):\n    buffer[0].put(1)",
           "for i in range(0):\n    order()",
           "for i in range(10):\n    spawn(order)",
           "def source():\n    while now() < 20:\n        delay(1)\n        order()\nspawn(source)",
           R"(shift = Schedule([(0, 1), (20, 0)])
def source():
    while True:
        wait_until(lambda: shift.value)
        order()
        delay(1)
spawn(source))",
       }) {
    SCOPED_TRACE(supply);
    ExpectNoDeadlock(Line(supply, 0));
    ExpectNoDeadlock(Line(supply, 0.2));
  }
}

TEST(NoDeadlock, WhenAProcessLoadedTheJobs) {
  ExpectNoDeadlock(Line("def load():\n    for i in range(10):\n        order()\nspawn(load)", 0.2));
}

TEST(NoDeadlock, AmongWorkersWhoWaitForWork) {
  for (const std::string_view supply :
       {"", "arrivals(order, rate=1, until=20)", "for i in range(10):\n    order()"}) {
    SCOPED_TRACE(supply);
    ExpectNoDeadlock(fmt::format(R"(
raw = []
cut = []
idle = 0
def order():
    raw.append(1)
def cutter():
    global idle
    while True:
        idle += 1
        wait_until(lambda: len(cut) < 3 and len(raw) > 0)
        idle -= 1
        part = raw.pop(0)
        delay(1)
        cut.append(part)
def checker():
    while True:
        wait_until(lambda: len(cut) > 0 and idle >= 0)
        part = cut.pop(0)
        delay(1)
        if bernoulli(0.2):
            raw.append(part)
for i in range(2):
    spawn(cutter)
    spawn(checker)
{})",
                                 supply));
  }
}

TEST(NoDeadlock, WhenADispatcherAndItsWorkersAreDone) {
  ExpectNoDeadlock(R"(
jobs = Store()
ready = Store()
inbox = [Store(1) for i in range(3)]
def worker(i):
    while True:
        ready.put(i)
        job = inbox[i].get()
        delay(1)
        if bernoulli(0.2):
            jobs.put(job)
def dispatcher():
    while True:
        job = jobs.get()
        inbox[ready.get()].put(job)
for i in range(3):
    spawn(worker, i)
    jobs.put(i)
spawn(dispatcher))");
}

TEST(NoDeadlock, WhenAProducerIsBlockedAfterDemandCloses) {
  ExpectNoDeadlock(R"(
cards = Container(initial=4)
shelf = Store(2)
orders = Store()
def producer():
    while True:
        cards.get(1)
        delay(1)
        shelf.put(1)
def picker():
    while True:
        orders.get()
        shelf.get()
        cards.put(1)
def customer():
    orders.put(1)
spawn(producer)
spawn(picker)
arrivals(customer, rate=0.5, until=20))");
}

TEST(NoDeadlock, WhenStockHasRunOut) {
  ExpectNoDeadlock(R"(
stock = 3
line = []
counter = Resource(2)
no_cars = Container()
def buyer(i):
    global stock
    line.append(i)
    with counter.seize():
        wait_until(lambda: line[0] == i and stock > 0)
        line.pop(0)
        stock -= 1
def driver():
    no_cars.get(1)
    delay(1)
    no_cars.put(1)
for i in range(10):
    spawn(buyer, i)
    spawn(driver))");
}

TEST(NoDeadlock, WhenTooFewAreLeftToFillABatch) {
  ExpectNoDeadlock(R"(
waiting = 0
trips = 0
def rider(time):
    global waiting, trips
    delay(time)
    waiting += 1
    trip = trips
    wait_until(lambda: waiting >= 4 or trips > trip)
    if trips == trip:
        trips += 1
        waiting = 0
for i in range(10):
    spawn(rider, i))");
}

TEST(NoDeadlock, InALongQueueOrAtADeskOffShift) {
  for (const std::string_view doctors :
       {"1", "Schedule([(0, 1), (20, 0)])", "Schedule([(0, 1), (20, 0)], period=500)"}) {
    ExpectNoDeadlock(fmt::format(R"(
bed = Resource(3)
doctor = Resource({})
def patient():
    with bed.seize():
        doctor.use(2)
arrivals(patient, rate=5))",
                                 doctors));
  }
}

TEST(NoDeadlock, WhileAProcessThatCanHelpStillWorks) {
  ExpectNoDeadlock(R"(
pallets = Container(initial=3)
def job(work):
    pallets.get(1)
    delay(work)
    pallets.get(1)
    pallets.put(2)
def slow():
    pallets.get(1)
    delay(1000)
    pallets.put(1)
spawn(slow)
spawn(job, 1)
spawn(job, 1))");
}

}  // namespace
}  // namespace manyrun
