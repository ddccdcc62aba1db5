// Machine code against the interpreter. RunModel runs both, and fails the test if they differ.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <random>
#include <string>
#include <string_view>

#include "engine/language/compiler.h"
#include "engine/vm/executable.h"
#include "tests/engine/vm/run_model.h"
#include "tests/engine/vm/translated.h"

namespace manyrun {
namespace {

constexpr std::array kAwkwardNumbers = {
    "0",     "-0.0", "1",          "-1", "3", "-4", "2.5", "4294967297", "9007199254740994",
    "1e200", "inf",  "(inf - inf)"};

// The output keeps the sign of a zero, and the print what is not finite.
void ExpectNoDifference(std::string_view body, const char* a, const char* b) {
  const std::string model = fmt::format(
      "@output\ndef result():\n a = {}; b = {}; x = 7; xs = [4, 5, 6, 7]\n {}\n print(x, xs)\n "
      "return x",
      a, b, body);
  SCOPED_TRACE(model);
  EXPECT_TRUE(RunModel(model).started);
}

TEST(Jit, AgreesOnOneAwkwardNumber) {
  for (const char* a : kAwkwardNumbers) {
    for (const char* body :
         {"x = -a",
          "x = abs(a)",
          "x = floor(a)",
          "x = ceil(a)",
          "x = int(a)",
          "x = round(a)",
          "x = sqrt(a)",
          "x = a ** 2",
          "x = a ** 0.5",
          "x = xs[a]",
          "x = xs[{0}]",
          "xs[a] = 1",
          "xs[{0}] = 1",
          "x = 5 / {0}",
          "x = a // 2",
          "x = a % 4",
          "x = a // 1",
          "xs[0] = a\n for i in xs:\n  if i: x += abs(i)",
          "for i in range(-5, 5):\n  if i < {0}: x += abs(1)\n  if {0} <= i: x += abs(16)",
          "for i in range(-5, 5):\n  if i: x += abs(1)\n  if len(xs) == i: x += abs(16)",
          "x = 1 if a else 2",
          "x = 1 if not a else 2",
          "if a: x = xs[0]",
          "if not a: x = xs[0]",
          "for x in range(-6, 6, a): pass",
          "for x in range(6, -6, a): pass",
          "for x in range(6, -6, {0}): pass",
          "for x in range({0}, 4): pass",
          "for x in range(a):\n  if x > 5: break"}) {
      ExpectNoDifference(fmt::format(fmt::runtime(body), a), a, "0");
    }
  }
}

TEST(Jit, AgreesOnTwoAwkwardNumbers) {
  // Each comparison both ways round, with a mask and with a branch.
  std::string comparisons = "x = 0";
  for (const char* test : {"a < b", "a <= b", "a == b", "not a < b", "not a <= b", "a != b"}) {
    comparisons += fmt::format("\n x *= 4\n if {0}: x += 1\n if {0}: x += abs(2)", test);
  }
  for (const char* a : kAwkwardNumbers) {
    for (const char* b : kAwkwardNumbers) {
      for (const char* body : {"x = a / b", "x = a // b", "x = a % b", "x = min(a, b)",
                               "x = max(a, b)", comparisons.c_str()}) {
        ExpectNoDifference(body, a, b);
      }
    }
  }
}

// More variables and lists than there are registers, in loops that branch, call out and block.
class Tangle {
 public:
  explicit Tangle(unsigned seed) : random_(seed) {}

  std::string Model() {
    std::string model = "g = 1\nt = Tally()\ndef work():\n global g\n";
    for (int i = 0; i < kVariables; ++i) model += fmt::format(" v{0} = {0}\n", i);
    for (int i = 0; i < kLists; ++i) model += fmt::format(" l{0} = [{0}, 1, 2, 3]\n", i);
    model += " i1 = i2 = i3 = 0\n" + Block(1, false) + Block(1, false);
    for (int i = 0; i < kVariables; ++i) model += fmt::format(" print(v{})\n", i);
    for (int i = 0; i < kLists; ++i) model += fmt::format(" print(l{})\n", i);
    return model + " print(g)\nspawn(work)\n";
  }

 private:
  static constexpr int kVariables = 16;
  static constexpr int kLists = 8;

  int Below(int end) { return static_cast<int>(random_() % end); }
  std::string Variable() { return Below(10) == 0 ? "g" : fmt::format("v{}", Below(kVariables)); }
  std::string List() { return fmt::format("l{}", Below(kLists)); }

  std::string Item() {
    const std::array<std::string, 4> indices = {fmt::format("i{}", 1 + Below(3)), "i1 - 2", "-1",
                                                fmt::format("int({}) % 4", Variable())};
    return List() + "[" + indices[Below(4)] + "]";
  }

  std::string Term() { return Below(3) == 0 ? Item() : Variable(); }

  std::string Block(int depth, bool in_loop) {
    std::string block;
    for (int count = 2 + Below(6); count > 0; --count) {
      block += std::string(depth, ' ') + Statement(depth, in_loop) + "\n";
    }
    return block;
  }

  std::string Statement(int depth, bool in_loop) {
    const std::array words = {Variable(), Term(), Term(), Item(), List(), List(), Variable()};
    const std::array kinds = {"{0} = ({1} * 3 + {2}) % 101",
                              "{0} = ({1} - {2}) / 2",
                              "{3} = max({1}, {2})",
                              "if {1} < {2}: {0} = {6}",
                              "{0} = {6} + 1 if {1} <= {2} else {0} - 1",
                              "{4}, {5} = {5}, {4}",
                              "{0} = min({4}) + len({5})",
                              "if {1} > {2}: t.observe({0})",
                              "if {1} == {2}: delay(1)",
                              "if {1} < {2}: {8}",
                              "for i{7} in range(4):\n",
                              "for i{7}, {0} in zip(range(4), {4}):\n",
                              "if {1} < {2}:\n",
                              "i{7} = 0\n{9}while i{7} < 3:\n{9} i{7} += 1\n"};
    constexpr int kSimpleKinds = 10;
    const std::string_view kind = kinds[Below(depth < 4 ? kinds.size() : kSimpleKinds)];
    const char* const jump = !in_loop ? "pass" : Below(2) == 0 ? "break" : "continue";
    const std::string text =
        fmt::format(fmt::runtime(kind), words[0], words[1], words[2], words[3], words[4], words[5],
                    words[6], depth, jump, std::string(depth, ' '));
    return kind.ends_with('\n') ? text + Block(depth + 1, in_loop || !kind.starts_with("if"))
                                : text;
  }

  std::mt19937 random_;
};

TEST(Jit, AgreesOnTangledLoops) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    const std::string model = Tangle(seed).Model();
    SCOPED_TRACE(model);
    const ModelRun run = RunModel(model);
    ASSERT_FALSE(run.error) << run.error->message;
  }
}

// Bounds are tested once for a loop, where that can show that every index is within them.
TEST(Jit, AgreesOnLoopsThatIndexByTheirCounter) {
  for (const char* range : {"4", "5", "0", "-2, 3", "1, 4, 2", "3, -1, -1", "-9, 0", "2, 40, 9"}) {
    for (const char* body :
         {"x += xs[i] * ys[i]", "if i < len(xs): x += xs[i]", "xs[i] = ys[i] + xs[i]",
          "x += xs[i]; zs.append(x); zs.extend(ys)", "x += xs[i]; zs.append(x); x += xs[i]",
          "x += xs[i]; zs.pop()", "x += xs[i]; xs = [x]", "i += 1; x += xs[i]",
          "if none is not None: x += none[i]", "x += exp(xs[i]) + xs[i]"}) {
      ExpectNoDifference(fmt::format("ys = [1, 2, 3, 4, 5]; zs = xs; none = xs if a else None\n"
                                     " for i in range({}):\n  {}",
                                     range, body),
                         "window() < 0", "0");
    }
  }
}

TEST(Jit, ReadsTheFieldsOfRecordsAndTuplesOfAnyWidth) {
  for (const int width : {5, 6, 13, 14, 28, 29}) {
    std::string fields;
    std::string values;
    for (int i = 0; i < width; ++i) {
      fields += fmt::format("    f{}: list[float]\n", i);
      values += fmt::format("[n + {}], ", i);
    }
    RunModel(fmt::format(R"(
@record
class Wide:
{0}
def build():
    kept = []
    for n in range(1000):
        pair = (Wide({1}), ({1}))
        pair[0].f1 = [0]
        if n % 100 == 0: kept.append(pair)
    print(sum(a.f1[0] + a.f{2}[0] + b[0][0] + b[{2}][0] - 2 * {2} for a, b in kept))
spawn(build))",
                         fields, values, width - 1))
        .ExpectLog("0 13500");
  }
}

TEST(Jit, ReadsEachPropertyOfAnObject) {
  RunModel(R"(
r = Resource(7)
endless = Resource(inf)
c = Container(initial=2.5)
s = Store()
v = Level(-3)
def take(n):
    r.use(5, amount=n)
def look():
    for capacity in (7, 4):
        r.set_capacity(capacity)
        seen = [r.capacity, r.busy, r.free, r.queue_length, endless.capacity, endless.free, c.level, s.size, v.value, now()]
        print(seen)
        delay(1)
s.put(1)
for n in (5, 3, 3, 3):
    spawn(take, n)
spawn(look))")
      .ExpectLog(
          "0 [7, 5, 2, 3, inf, inf, 2.5, 1, -3, 0] | 1 [4, 5, 0, 3, inf, inf, 2.5, 1, -3, 1]");
}

TEST(Jit, NoticesEachChangeOfADrawsArguments) {
  RunModel(R"(
by_top_level = 1
by_function = 1
def draw(x):
    return uniform(x, x)
def inlined_twice():
    total = sum(draw(1) + draw(2) for i in range(20))
    print(total)
def called_and_spawned(depth):
    total = sum(uniform(by_top_level, by_top_level) for i in range(20))
    print(total)
    if depth > 0:
        called_and_spawned(depth - 1)
def sets_a_global():
    global by_function
    total = 0
    for i in range(20):
        total += uniform(by_function, by_function)
        by_function += 1
    print(total)
called_and_spawned(0)
by_top_level = 2
called_and_spawned(0)
by_top_level = 3
spawn(called_and_spawned, 0)
spawn(inlined_twice)
spawn(sets_a_global))")
      .ExpectLog("0 20 | 0 40 | 0 60 | 0 60 | 0 210");
}

TEST(Jit, ReusesTheCellsThatAreCollected) {
  RunModel(R"(
@record
class Link:
    place: float
    items: list[float]
def build():
    kept = []
    for i in range(30_000):
        link = Link(i, [i, 1])
        link.items.append(i)
        if i % 100 == 0: kept.append(link)
    print(sum(link.place + sum(link.items) for link in kept), kept[1])
spawn(build))")
      .ExpectLog("0 13455300 Link(place=100, items=[100, 1, 100])");
}

TEST(Jit, PausesAndStopsWhereTheInterpreterDoes) {
  const ModelRun run = RunModel(R"(
def count():
    for round in range(4):
        total = 0
        for i in range(300_000):
            for x in (1, 2):
                total += x
        print(total)
        delay(1)
    n = 0
    while True:
        n += 1
        if n % 100_000 == 0: print(n)
spawn(count))",
                                {.limits = {.steps_per_instant = 5'000'000}});
  run.ExpectError(10, "time does not advance");
  EXPECT_EQ(run.Log().at(3), "3 900000");
  EXPECT_GT(run.pauses.size(), 10);
}

TEST(Jit, IsUsedUnlessItIsOffOrTheProgramIsHuge) {
  const auto program = Compile("def f(): delay(random())\nspawn(f)").program;
  EXPECT_EQ(vm::Executable(program, vm::JitUse::kOn).jit_code().has_value(), kBuildShouldTranslate);
  EXPECT_FALSE(vm::Executable(program, vm::JitUse::kOff).jit_code());

  Program huge = *program;
  huge.code.resize(200'001, {.opcode = Opcode::kMove});
  huge.info.resize(huge.code.size());
  EXPECT_FALSE(vm::Executable(std::make_shared<Program>(huge), vm::JitUse::kOn).jit_code());
}

TEST(Jit, LeavesToTheInterpreterWhatItCannotMakeSenseOf) {
  Program program = *Compile("for i in range(3): pass").program;
  ++program.loops[0].head;
  EXPECT_FALSE(vm::Executable(std::make_shared<Program>(program), vm::JitUse::kOn).jit_code());
}

}  // namespace
}  // namespace manyrun
