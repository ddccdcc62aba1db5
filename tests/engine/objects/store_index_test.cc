// A large store indexes its items and its gets, unless there is a trace. RunModel runs each model
// with a trace and without, so it compares the index, bit for bit, with trying every item.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// The store swells and drains, so that first items and then gets pile up.
constexpr char kDepot[] = R"(
from dataclasses import dataclass
@dataclass(order=True)
class Rank:
    major: int
    minor: int
class Job:
    def __init__(self, n):
        self.n = n
        self.kind = randint(0, kinds)
        self.name = "a part of kind " + str(self.kind)
        self.due = randint(-20, 20)
        self.ready = bernoulli(0.9)
        self.rank = Rank(randint(0, 3), randint(0, 3))
        self.owner = choice(owners)
class Owner:
    def __init__(self):
        self.kind = randint(0, 5)
owners = [Owner() for _ in range(5)]
kinds = choice([9, 40])
weights = [randint(0, 3) for _ in range(41)]
wanted = 1
churn = choice([0.03, 0.1])
depot = Store(choice([inf, inf, 240]))
jobs = []
digest = 0.0
def note(x):
    global digest
    digest = (digest * 31 + x) % 1000003
def supply():
    global wanted
    jobs.append(Job(len(jobs)))
    job = jobs[max(0, len(jobs) - randint(1, 200))]
    if bernoulli(churn):
        job.due = randint(-20, 20)
        job.ready = not job.ready
        job.rank.minor = randint(0, 3)
        job.kind = randint(0, kinds)
    if bernoulli(churn / 10):
        wanted = randint(0, kinds)
        weights[wanted] += 1
        choice(owners).kind = wanted
    depot.put(jobs[-1], priority=int(bernoulli(0.1)))
takers = []
def demand():
    try:
        note(choice(takers)(randint(0, kinds), choice(owners), exponential(40)).n + now())
    except Timeout:
        note(1)
def hurried():
    try:
        note(depot.get(timeout=1).n)
    except Timeout:
        note(2)
arrivals(hurried, rate=0.3)
arrivals(supply, rate=Schedule([(0, 50), (5, 8), (35, 0), (60, 14)]))
arrivals(demand, rate=Schedule([(0, 0), (5, 8), (35, 22), (60, 8)]))
@output
def order():
    return digest
)";

constexpr std::array kTakers = {
    R"(
def by_due(k, owner, patience):
    return depot.get(key=lambda job: job.due, timeout=patience)
def by_tuple(k, owner, patience):
    return depot.get(key=lambda job: (-weights[job.kind], job.name, job.due), timeout=patience)
takers.extend([by_due, by_tuple])
)",
    R"(
def by_rank(k, owner, patience):
    return depot.get(where=lambda j: j.ready and k == j.kind, key=lambda j: j.rank, timeout=patience)
def by_slack(k, owner, patience):
    return depot.get(where=lambda j: j.owner is owner, key=lambda j: abs(j.due - now() % 9),
                     timeout=patience)
takers.extend([by_rank, by_slack])
)",
    R"(
def by_name(k, owner, patience):
    name = f"a part of kind {k}"
    return depot.get(where=lambda j: j.due - k < 15 and j.name == name and j.n > k,
                     timeout=patience)
def as_wanted(k, owner, patience):
    return depot.get(where=lambda j: (j.kind, j.ready) == (wanted, True), timeout=patience)
def as_owner(k, owner, patience):
    return depot.get(where=lambda j: j.kind == owner.kind, timeout=patience)
takers.extend([by_name, as_wanted, as_owner])
)",
    R"(
def nearest(k, owner, patience):
    side = k % 2
    return depot.get(where=lambda j: j.kind % 3 > side, key=lambda j: abs(j.due - 9 * side),
                     timeout=patience)
def when_long(k, owner, patience):
    return depot.get(where=lambda j: j.kind == (k + len(depot)) % 4, timeout=patience / 200)
takers.extend([nearest, when_long])
)",
    R"(
class Picker:
    def __init__(self, kind):
        self.kind = kind
    def wants(self, job):
        return job.kind % 4 == self.kind
    def rank(self, job):
        return job.due * (self.kind - 1)
pickers = [Picker(i) for i in range(3)]
def by_methods(k, owner, patience):
    picker = pickers[k % 3]
    if bernoulli(churn / 20):
        picker.kind = k % 4
    return depot.get(where=picker.wants, key=picker.rank, timeout=patience)
def of_kind(k):
    return (lambda job: job.kind == k) if k > 0 else None
def by_closure(k, owner, patience):
    return depot.get(where=of_kind(k), timeout=patience)
takers.extend([by_methods, by_closure])
)",
    R"(
def kit(k, owner, patience):
    return depot.get_batch(3, at_least=2, where=lambda j: j.kind == k, timeout=patience)[-1]
def load(k, owner, patience):
    if k > 0:
        return kit(k, owner, patience)
    return depot.get_batch(4, timeout=patience)[-1]
takers.extend([kit, load])
)",
    R"(
shelves = [Store(1 + i % 3) for i in range(8)] + [depot]
def anywhere(k, owner, patience):
    return get_any(shelves if k % 4 > 0 else shelves[3:], timeout=patience)[1]
def from_shelf(k, owner, patience):
    shelf = shelves[k % 8]
    note(shelf.queue_length)
    return shelf.get(where=lambda j: j.due > 0, timeout=patience)
def shelve():
    choice(shelves).put(Job(0))
    wait_until(lambda: shelves[1].queue_length % 5 == 0)
    note(now())
arrivals(shelve, rate=2)
takers.extend([anywhere, anywhere, from_shelf])
)"};

TEST(StoreIndex, ChoosesWhatAScanWould) {
  for (uint64_t seed = 0; seed < kTakers.size(); ++seed) {
    SCOPED_TRACE(seed);
    const std::string model = std::string(kDepot) + kTakers[seed];
    const RunSettings settings = {.until = 90, .warmup = seed % 5 * 10.0, .seed = seed};
    EXPECT_GT(RunModel(model, settings)["demand.finished"], 100);
  }
}

// Each of 1,000 rounds has one put and one get, with `size` items or gets waiting.
uint64_t StepsWith(int size, std::string_view model) {
  const std::string text = fmt::format(R"(
size = {}
class Job:
    def __init__(self, kind):
        self.kind = kind
        self.due = random()
store = Store()
{}
def drive():
    for _ in range(1000):
        delay(1)
        step(randint(0, size - 1))
spawn(drive)
)",
                                       size, model);
  const ModelRun run = RunModel(text);
  EXPECT_EQ(run["drive.finished"], 1);
  return run.outcome.steps;
}

TEST(StoreIndex, WorkHardlyGrowsWithTheStore) {
  for (const char* model : {R"(
for kind in range(size):
    store.put(Job(kind))
def step(kind):
    job = store.get(key=lambda job: (-job.due, job.kind))
    job.due = random()
    store.put(job)
)",
                            R"(
for kind in range(size):
    store.put(Job(kind))
def step(kind):
    store.put(store.get(where=lambda job: job.due < kind + 1 and job.kind == kind))
)",
                            R"(
def take(kind):
    while True:
        store.get(where=lambda job: kind == job.kind).kind = -1
for kind in range(size):
    spawn(take, kind)
def step(kind):
    store.put(Job(kind))
)",
                            R"(
def take(kind):
    while True:
        store.get_batch(2, where=lambda job: job.kind == kind)
for kind in range(size):
    spawn(take, kind)
def step(kind):
    store.put(Job(kind))
)",
                            R"(
class Worker:
    def rank(self, job):
        return job.due
worker = Worker()
for kind in range(size):
    store.put(Job(kind))
def step(kind):
    store.put(store.get(key=worker.rank))
)"}) {
    EXPECT_LT(StepsWith(300, model), 4 * StepsWith(25, model)) << model;
  }
}

// Assigning `wanted` again must not count as a change that makes every get look at every item.
TEST(StoreIndex, AFilterInAVariableCostsAboutWhatOneInTheCallDoes) {
  static constexpr char kModel[] = R"(
def take():
    while True:
        wanted = random()
        {}
for _ in range(20):
    spawn(take)
def step(kind):
    store.put(Job(kind))
    if store.size > 25:
        store.get()
)";
  for (const std::string test : {"abs(job.due - wanted) < 0.01", "job.kind == wanted // 0.02"}) {
    const std::string in_call = "store.get(where=lambda job: " + test + ")";
    const std::string in_variable = "fits = lambda job: " + test + "; store.get(where=fits)";
    EXPECT_LT(StepsWith(50, fmt::format(kModel, in_variable)),
              2 * StepsWith(50, fmt::format(kModel, in_call)))
        << test;
  }
}

constexpr char kBacklog[] = R"(
class Job:
    def __init__(self, kind, due):
        self.kind = kind
        self.due = due
store = Store()
for i in range(100):
    store.put(Job(0, i))
def work(due, kind):
    for i in range(300):
        if i == 200:
            store.put(Job(kind, due))
        job = store.get(where=lambda job: job.kind == 0, key=lambda job: 1 / (1000 - job.due))
        job.due += 100
        store.put(job)
        delay(1)
)";

TEST(StoreIndex, AKeyFailsJustWhenAScanWouldMeetIt) {
  const std::string model = kBacklog;
  EXPECT_EQ(RunModel(model + "spawn(work, 1000, 0)").ExpectError(12, "zero").error_time, 200);
  EXPECT_EQ(RunModel(model + "spawn(work, inf - inf, 0)").ExpectError(12, "a key").error_time, 200);
  RunModel(model + "spawn(work, 1000, 1)").ExpectEnd(StopReason::kQueueEmpty, 300);
}

// A scan stops at the first item of kind 1, and never comes to those for which `ends` does not.
TEST(StoreIndex, GivesUpOnALambdaThatIsEndlessForItemsThatNoGetComesTo) {
  const ModelRun run = RunModel(R"(
def ends(kind):
    while kind != 0:
        kind -= 1
    return True
store = Store()
for i in range(200):
    store.put(i % 2, priority=i % 2)
for i in range(50):
    store.put(-1, priority=2)
def work():
    for i in range(200):
        store.put(store.get(where=lambda kind: ends(kind) and kind == 1), priority=1)
        delay(1)
spawn(work)
)");
  run.ExpectEnd(StopReason::kQueueEmpty, 200);
  EXPECT_LT(run.outcome.steps, 30'000'000);
}

// The count is 1 until time 10, and then 0.
TEST(StoreIndex, TheEndOfTheWarmUpChangesWhatAFilterHasRead) {
  RunModel(R"(
seen = Counter()
seen.add()
store = Store()
store.put(0)
def take():
    store.get(where=lambda item: item == seen.value)
def give():
    for i in range(5):
        delay(3)
        store.put(7)
spawn(take)
spawn(give)
)",
           {.warmup = 10})
      .ExpectMetrics({{"store.wait.max", 12}});
}

// Item 0 passes from time 100 on, so the gets at times 101 to 200 succeed.
TEST(StoreIndex, ForgetsWhatAMethodReadOfAStatisticInTheWarmUp) {
  RunModel(R"(
seen = Counter()
seen.add()
class Job:
    def __init__(self, size):
        self.size = size
    def __eq__(self, other):
        return self.size + seen.value == other.size
wanted = [Job(0)]
store = Store()
for i in range(100):
    store.put(Job(i))
taken = Counter()
def work():
    for i in range(200):
        delay(1)
        try:
            store.put(store.get(where=lambda job: job in wanted, timeout=0))
            taken.add()
        except Timeout:
            pass
spawn(work)
)",
           {.warmup = 100})
      .ExpectMetrics({{"taken", 100}});
}

}  // namespace
}  // namespace manyrun
