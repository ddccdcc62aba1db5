// The names of objects, processes and outputs, and the streams that names and keys select.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/language/compiler.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::vector<std::string> NamesOf(const ModelRun& run) {
  if (run.error) return {run.error->message};
  std::vector<std::string> names;
  for (const auto& [name, value] : run.metrics) names.push_back(name);
  return names;
}

TEST(Naming, TakesTheShortestPathAndThenTheFirstAssigned) {
  EXPECT_THAT(NamesOf(RunModel(R"(
class Pair:
    def link(self):
        self.a = self.z
    def __init__(self):
        self.z = Counter()
        self.link()
class Box:
    def __init__(self):
        self.inner = Pair()
box = Box()
short = box.inner
zz = Pair()
aa = zz
keyed = {"z": Counter()}
keyed["a"] = keyed["z"]
far = Pair()
near = far.a)")),
              UnorderedElementsAre("short.z", "zz.z", "keyed[z]", "near"));
}

TEST(Naming, AllowsAnOptionalObject) {
  EXPECT_THAT(NamesOf(RunModel(R"(
has_lift = param(1)
if has_lift: lift = Counter()
else: lift = None
)")),
              testing::ElementsAre("lift"));
}

TEST(Naming, IgnoresTheVariablesOfLoops) {
  EXPECT_THAT(NamesOf(RunModel(R"(
class Till:
    def __init__(self):
        self.sales = Counter()
tills = []
for i in range(2):
    till = Till()
    sales = till.sales
    tills.append(till)
while len(tills) < 3:
    extra = Till()
    tills.append(extra)
for last in tills:
    pass)")),
              UnorderedElementsAre("tills[0].sales", "tills[1].sales", "tills[2].sales"));
}

TEST(Naming, WritesEachKindOfKey) {
  EXPECT_THAT(
      NamesOf(RunModel(R"(
from collections import defaultdict, deque
from enum import Enum, auto
class Colour(Enum):
    RED = auto()
class Shop:
    opened = Counter()
a = {colour: Counter() for colour in Colour}
b = {x: Counter() for x in [1.0, 2.5, -3]}
c = {("Ash", "Bray"): Counter(), ("a b", "é"): Counter()}
d = {(Colour.RED, 2): Counter()}
e = (Counter(), {"k": [Counter()]})
f = deque([Counter()])
g = defaultdict(Counter)
g["x"].add())")),
      UnorderedElementsAre("Shop.opened", "a[RED]", "b[1]", "b[2.5]", "b[-3]", "c[Ash,Bray]",
                           "c[a b,é]", "d[RED,2]", "e[0]", "e[1][k][0]", "f[0]", "g[x]"));
}

TEST(Naming, PrefersAGivenName) {
  RunModel(R"(
class Ward:
    def __init__(self, name):
        self.came = Counter(name=None)
        self.left = Counter(name=name + ", at last")
wards = {"North": Ward("left")}
wards["North"].came.add(2)
wards["North"].left.add(3)
print(wards["North"].came)
@output
def both():
    return metric("left, at last") + metric("wards[North].came"))")
      .ExpectMetrics({{"wards[North].came", 2}, {"left, at last", 3}, {"both", 5}})
      .ExpectLog("0 wards[North].came");
}

TEST(Naming, PutsTheModuleFirst) {
  const Compilation compiled = Compile(R"(
import wards as w
from wards import Ward, total
own = Ward()
spawn(own.admit)
spawn(w.main.admit))",
                                       {.modules = {{.name = "wards", .text = R"(
total = Counter()
class Ward:
    def __init__(self):
        self.came = Counter()
    def admit(self):
        self.came.add()
        total.add()
main = Ward())"}}});
  ASSERT_NE(compiled.program, nullptr) << compiled.errors.front().message;
  RunProgram(compiled.program, {}, 0)
      .ExpectMetrics({{"own.came", 1},
                      {"wards.main.came", 1},
                      {"wards.total", 2},
                      {"wards.Ward.admit.started", 2}});
}

TEST(Naming, FailsForAnObjectWithMetricsAndNoPath) {
  const std::string definitions = R"(
def make(): return Counter()
class Till:
    def __init__(self): self.sales = make()
    def sell(self): self.sales.add()
def capture(counter): return lambda: counter.add()
)";
  for (const char* use : {"make()", "x = {make()}", "x = {make(): 1}", "x = {Till(): 1}",
                          "x = capture(make())", "x = Till().sell", "for i in [1]: x = make()"}) {
    SCOPED_TRACE(use);
    const ModelRun run = RunModel(definitions + use);
    run.ExpectError(1, "has metrics but no name");
    ASSERT_TRUE(run.error);
    EXPECT_THAT(run.error->hint, testing::AllOf(HasSubstr("name="), HasSubstr("report=False")));
    EXPECT_EQ(run.error->calls.back().span.line, 6);
  }
  EXPECT_THAT(NamesOf(RunModel("x = {Counter(report=False), Counter(name='kept')}")),
              UnorderedElementsAre("kept"));
}

TEST(Naming, FailsForTwoObjectsWithOneName) {
  RunModel("a = Counter(name='b')\nb = Counter()").ExpectError(2, "two objects are named `b`");
  RunModel("d = {('a,b', 'c'): Counter(), ('a', 'b,c'): Counter()}")
      .ExpectError(1, "two objects are named `d[a,b,c]`");
}

TEST(Naming, FailsForANameThatCannotBeShown) {
  RunModel("c = Counter(name='')").ExpectError(1, "is empty");
  RunModel("c = Counter(name='a\\nb')").ExpectError(1, "has a control character");
  RunModel("c = Counter(name='a' * 201)").ExpectError(1, "longer than the limit of 200");
}

TEST(Naming, MustBeTheSameInEveryReplication) {
  const std::string till = "class Till:\n    def __init__(self): self.sales = Counter()\n";
  for (const char* use : {"x = {random(): Till()}", "x = [Till() for _ in range(randint(1, 999))]",
                          "x = Counter(name=str(random()))"}) {
    SCOPED_TRACE(use);
    EXPECT_FALSE(RunModel(till + use, {}, 0).error);
    EXPECT_THAT(RunModel(till + use, {}, 1).Log(),
                testing::ElementsAre(HasSubstr("names differ between replications")));
  }
}

TEST(Naming, FollowsTheObjectWhateverTheOrderOfMaking) {
  std::set<std::string> orders;
  for (int replication = 0; replication < 8; ++replication) {
    const ModelRun run = RunModel(R"(
def make(n):
    counter = Counter()
    counter.add(n)
    return counter
order = [1, 2] if random() < 0.5 else [2, 1]
print(order)
made = {n: make(n) for n in order})",
                                  {}, replication);
    orders.insert(run.ExpectMetrics({{"made[1]", 1}, {"made[2]", 2}}).Log().at(0));
  }
  EXPECT_EQ(orders.size(), 2U);
}

TEST(Naming, GivesAProcessItsQualifiedName) {
  RunModel(R"(
class Base:
    def kept(self): delay(1)
    def changed(self): delay(2)
    @staticmethod
    def alone(): delay(7)
class Derived(Base):
    def changed(self): delay(3)
def make(time):
    def run(): delay(time)
    return run
for x in [Base(), Derived()]:
    spawn(x.kept)
    spawn(x.changed)
spawn(Base.alone)
spawn(make(5))
spawn(make(7))
spawn(lambda: delay(2))
spawn(lambda: delay(8)))")
      .ExpectMetrics({{"Base.kept.started", 2},
                      {"Base.changed.time.mean", 2},
                      {"Derived.changed.time.mean", 3},
                      {"Base.alone.time.mean", 7},
                      {"make.<locals>.run.time.mean", 6},
                      {"<lambda>.time.mean", 5},
                      {"<lambda>.time.max", 8},
                      {"<lambda>.population.mean", 10.0 / 8}});
}

TEST(DictOutputs, GiveAMetricForEachKey) {
  const ModelRun run = RunModel(R"(
@output
def cost(): return {"North": 4, "South": None}
@output
def trips(): return {("Ash", 2): 2 * metric("cost[North]")})");
  run.ExpectMetrics({{"cost[North]", 4}, {"cost[South]", kUndefined}, {"trips[Ash,2]", 8}});
  EXPECT_EQ(run.metrics.size(), 3U);
}

TEST(DictOutputs, LoseEveryKeyToADivisionByZero) {
  int undefined = 0;
  for (int replication = 0; replication < 8; ++replication) {
    const ModelRun run = RunModel(R"(
came = {"a": bernoulli(0.5), "b": 2}
@output
def a_came(): return came["a"]
@output
def each(): return {key: 1 / n for key, n in came.items()})",
                                  {}, replication);
    undefined += run["a_came"] == 0;
    run.ExpectMetrics({{"each[b]", run["a_came"] == 0 ? kUndefined : 0.5}});
  }
  EXPECT_THAT(undefined, testing::AllOf(testing::Gt(0), testing::Lt(8)));
}

TEST(DictOutputs, KeepTheirKeysInEveryReplication) {
  constexpr std::string_view kModel = "@output\ndef cost(): return {random(): 1}";
  EXPECT_FALSE(RunModel(kModel, {}, 0).error);
  RunModel(kModel, {}, 1).ExpectError(2, "the keys of `cost` differ between replications");
}

std::vector<std::string> LogOf(const std::string& model) {
  const ModelRun run = RunModel(model, {.until = 100});
  EXPECT_FALSE(run.error) << run.error->message;
  EXPECT_FALSE(run.Log().empty());
  return run.Log();
}

TEST(KeyedStreams, AStringContinuesTheStreamOfThatName) {
  const auto draws = [](int written_out) {
    return LogOf("fixed = " + std::to_string(written_out) + R"(
def draw(key): return random(stream=key)
for i in range(40):
    draw(("life", i))
    x = random(stream="life") if i < fixed else draw("life")
    print(x))");
  };
  EXPECT_EQ(draws(0), draws(40));
  EXPECT_EQ(draws(15), draws(40));
}

TEST(KeyedStreams, GiveAMachineTheSameTimesHoweverManyThereAre) {
  const auto times = [](const std::string& machines) {
    return LogOf(R"(
class Machine:
    def __init__(self, i):
        self.i = i
        arrivals(self.fail, rate=0.1, stream=("life", i))
    def fail(self):
        repair = exponential(2, stream=("repair", self.i))
        if self.i == 2: print(repair)
machines = [Machine(i) for i in )" +
                 machines + "]");
  };
  EXPECT_EQ(times("[2]"), times("range(5)"));
}

TEST(Streams, DifferBetweenFunctionsWithOneShortName) {
  RunModel(R"(
class A:
    def draw(self): return random()
class B:
    def draw(self): return random()
def draw(): return random()
draws = [A().draw, B().draw, draw, lambda: random(), lambda: random()]
values = {f() for f in draws}
print(len(values)))")
      .ExpectLog("0 5");
}

TEST(Streams, OfAFunctionAreSharedByAllItsTypesOfArgument) {
  const std::string draw = "def draw(x): return random()\n";
  EXPECT_EQ(LogOf(draw + "x = [draw(1), draw('a')]\nprint(x)"),
            LogOf(draw + "x = [draw(1), draw(2)]\nprint(x)"));
}

}  // namespace
}  // namespace manyrun
