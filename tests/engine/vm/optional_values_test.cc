// None where another value is needed is a model error, and never a NaN or a crash.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "engine/language/compiler.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// Runs the statement in a process, on line 1, with an `x` that is None but has the type of `value`.
ModelRun RunWithNone(std::string_view value, std::string_view statement) {
  return RunModel(fmt::format(R"(def use(x): {}
class Job:
    def __init__(self): self.size = 1
    def run(self): pass
def idle(): pass
desk = Resource(2)
tank = Container(10, 5)
store = Store()
seen = Tally()
def main():
    store.put(1)
    use({} if now() > 0 else None)
spawn(main))",
                              statement, value));
}

void ExpectErrors(std::string_view value, std::initializer_list<const char*> statements) {
  for (const char* statement : statements) {
    SCOPED_TRACE(statement);
    RunWithNone(value, statement).ExpectError(1, "None");
  }
}

TEST(OptionalValues, NoneIsNoNumberToTheSimulation) {
  ExpectErrors("1", {"delay(x)", "desk.use(x)", "desk.seize(x)", "desk.seize(priority=x)",
                     "desk.set_capacity(x)", "seize_any([desk], after=[x])", "tank.get(x)",
                     "store.put(1, priority=x)", "seen.observe(x)", "me().interrupt(x)",
                     "Resource(x)", "Schedule([1, x], step=1)", "Schedule([(0, x)])",
                     "arrivals(idle, rate=x)", "wait_until(lambda: x > 1)", "exponential(x)",
                     "normal(0, 1, low=x)", "choice([1, 2], weights=[1, x])"});
}

TEST(OptionalValues, NoneIsNoNumberToPython) {
  ExpectErrors("1", {"x += 1", "y = -x", "y = isnan(x)", "y = 1 <= x < 3", "y = round(1.5, x)",
                     "y = max(1, x)", "y = min([1, x])", "y = sum([1, x])", "y = sorted([1, x])",
                     "y = (1, x) < (1, 2)", "y = list(range(x))", "y = [1][x]", "y = 'a' * x",
                     "y = f'{x:.2f}'"});
}

TEST(OptionalValues, NoneIsNoCollection) {
  ExpectErrors("[1, 2]", {"y = len(x)", "x[0] = 1", "y = x[:1]", "y = [1] + x", "y = 1 in x",
                          "y = sum(x)", "a, b = x", "choice(x)", "Schedule(x, step=1)"});
  ExpectErrors("(1, 2)", {"a, b = x", "y = x[0]", "y = x < (1, 2)"});
  ExpectErrors("'a'", {"y = 'a' + x", "y = x in 'a'", "y = float(x)", "y = ','.join([x])"});
  ExpectErrors("{'a': 1}", {"y = x['a']", "y = x.get('a')", "y = list(x.items())"});
  ExpectErrors("{1}", {"x.add(1)", "y = {1} | x"});
}

TEST(OptionalValues, NoneIsNoObjectOrFunction) {
  ExpectErrors("Job()", {"y = x.size", "x.size = 2", "x.run()", "spawn(x.run)"});
  ExpectErrors("desk", {"x.use(1)", "y = x.busy", "seize_any([x])"});
  ExpectErrors("me()", {"x.join()", "join_any([x])"});
  ExpectErrors("(lambda: 1)", {"x()", "spawn(x)", "arrivals(x, rate=1)", "wait_until(x)"});
}

TEST(OptionalValues, NoneIsNoTimeout) {
  RunWithNone("1", "store.get(timeout=x); store.get(timeout=x)")
      .ExpectMetrics({{"main.unfinished", 1}, {"store.final", 0}});
}

constexpr std::string_view kBoxInALoop = R"(
class Box:
    def __init__(self): self.item = None
def main():
    box = Box()
    box.item = now()
    for i in range(3):
        box.item += i
        print(i)
        {}
    total = box.item
    print(total)
spawn(main))";

TEST(OptionalValues, ANoneFromALaterRoundIsFound) {
  RunModel(fmt::format(kBoxInALoop, "if i == 1: box.item = None"))
      .ExpectLog("0 0 | 0 1 | error in line 7: this uses a value that is None");
}

TEST(OptionalValues, ChecksOfWhatWasJustMadeAreRemovedWithTheObject) {
  const Compilation compiled = Compile(fmt::format(kBoxInALoop, "pass"));
  ASSERT_NE(compiled.program, nullptr);
  RunProgram(compiled.program, {}, 0).ExpectLog("0 0 | 0 1 | 0 2 | 0 3");
  for (const Opcode opcode : {Opcode::kNewCell, Opcode::kCheckNotNone, Opcode::kCheckAttribute}) {
    EXPECT_EQ(std::ranges::count(compiled.program->code, opcode, &Instruction::opcode), 0)
        << FactsOf(opcode).name;
  }
}

TEST(OptionalValues, AnAttributeThatWasNeverSetIsReported) {
  RunModel(R"(
class Box: pass
box = Box()
if now() > 0: box.item = 1
x = box.item)")
      .ExpectError(4, "`item` has not been assigned");
}

}  // namespace
}  // namespace manyrun
