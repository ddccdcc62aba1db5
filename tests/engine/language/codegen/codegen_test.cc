// The bytecode of common shapes of model.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "tests/engine/language/listing.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

std::string LastFunctionOf(std::string_view model, PassSet passes = PassSet::All()) {
  const std::string all = BytecodeOf(model, passes);
  return all.substr(all.rfind("stack "));
}

TEST(Codegen, ACustomerIsThreeInstructionsAndOneRegister) {
  EXPECT_EQ(
      LastFunctionOf("server = Resource(1)\ndef customer():\n  server.use(exponential(2 * 3 - 1))"),
      "stack 1\n"
      "  0  Exponential r0 #0 5\n"
      "  1  Use r0 g2 inf 1 0 r0\n"
      "  2  Return None\n");
}

TEST(Codegen, ALoopKeepsItsVariableInOneRegister) {
  const char* const model =
      "def f(n):\n"
      "  for i in range(n):\n"
      "    if i > 2 and n != 7: continue\n"
      "    n = n * i + [4, 5][i]\n"
      "  return n";
  EXPECT_EQ(LastFunctionOf(model),
            "stack 6\n"
            "  0  StartRange r1 0 r0 1\n"
            "  1  ForRange ->8 r1 r4 #1\n"
            "  2  JumpUnlessLess ->4 2 r4\n"
            "  3  JumpUnlessEqual ->7 r0 7\n"
            "  4  Multiply r5 r0 r4\n"
            "  5  GetItem r4 [4,5] r4\n"
            "  6  Add r0 r5 r4\n"
            "  7  Loop ->1 #7\n"
            "  8  Return r0\n");
  EXPECT_THAT(LastFunctionOf(model, PassSet::All().Without(Pass::kCoalescing)),
              testing::HasSubstr("Move"));
}

TEST(Codegen, WithCostsNoRegistersUnlessItsBodyCanRaise) {
  EXPECT_EQ(LastFunctionOf("r = Resource(1)\ndef f():\n  with r.seize(): delay(1)"),
            "stack 1\n"
            "  0  Seize r0 g2 inf 1 0\n"
            "  1  Delay 1\n"
            "  2  LeaveWith g2 1\n"
            "  3  Return None\n");
}

TEST(Codegen, SmallFunctionsCostNothing) {
  const std::string plain = "def f(x):\n  if x > 1:\n    with r.seize(): delay(exponential(5) + x)";
  const std::string helped =
      "def is_late(t, due=1): return t > due\n"
      "def service(mean):\n  'A docstring.'\n  return exponential(mean)\n"
      "def visit(place, extra):\n  with place.seize(): delay(service(5) + extra)\n"
      "def f(x):\n  if is_late(x): visit(r, x)";
  EXPECT_EQ(LastFunctionOf("r = Resource(1)\n" + helped),
            LastFunctionOf("r = Resource(1)\n" + plain));
}

TEST(Codegen, FusesADelayWithTheReleaseThatFollows) {
  const auto fuses = [](PassSet passes) {
    const Compilation compiled =
        CompileOrFail("r = Resource(1)\ndef f():\n  with r.seize(): delay(1)", passes);
    return std::ranges::count(compiled.program->info, Opcode::kDelayAndRelease,
                              &InstructionInfo::specialized) > 0;
  };
  EXPECT_TRUE(fuses(PassSet::All()));
  EXPECT_FALSE(fuses(PassSet::All().Without(Pass::kCallFusion)));
}

TEST(Codegen, ReadsAGlobalBeforeItChanges) {
  RunModel(R"(
g = 1
def change():
    global g
    g = 5
def main():
    global g
    before = g
    spawn(change)
    delay(1)
    for i in range(2):
        latest = g
        g += 1
        print(before, latest)
spawn(main))")
      .ExpectLog("1 1 5 | 1 1 6");
}

TEST(Codegen, ALoopThatNeverRepeatsStillGivesItsItem) {
  RunModel(R"(
def first(xs):
    for x in xs:
        for i in range(len(xs), 9):
            return 10 * x + i
    return 0
print(first([7, 8])))")
      .ExpectLog("0 72");
}

TEST(Codegen, ACallbackCanBeEvaluatedAgain) {
  RunModel(R"(
level = 0
def steps_to_reach(value, goal):
    while value < goal: value += 1
    return value
def main():
    start = 1
    wait_until(lambda: steps_to_reach(start, level) == 2)
    print(level, start)
def change():
    global level
    for new in [5, 2]:
        delay(1)
        level = new
spawn(main)
spawn(change))")
      .ExpectLog("2 2 1");
}

}  // namespace
}  // namespace manyrun
