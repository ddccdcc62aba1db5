// What each pass takes out of the code. tests/engine/differential checks that none changes what a
// model does.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/engine/language/listing.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

using testing::HasSubstr;
using testing::Not;

void ExpectRemoves(Pass pass, const std::string& text, std::string_view model) {
  EXPECT_THAT(IrOf(model, PassSet::All().Without(pass)), HasSubstr(text)) << model;
  EXPECT_THAT(IrOf(model), Not(HasSubstr(text))) << model;
}

TEST(Passes, GiveTheListingInTheReadme) {
  EXPECT_EQ(IrOf("def total(n: int):\n"
                 "    t = 0\n"
                 "    for i in range(n):\n"
                 "        t += i\n"
                 "    return t\n"),
            "top level:\n"
            "  b0:\n"
            "    return None\n"
            "total:\n"
            "  b0(v0: number):\n"
            "    v1: iterator = StartRange 0 v0 1\n"
            "    jump -> b1(0)\n"
            "  b1(v2: whole):\n"
            "    v3: whole = ForRange #1 v1 -> b3 else b2\n"
            "  b2:\n"
            "    v4: whole = Add v2 v3\n"
            "    loop #3 -> b1(v4)\n"
            "  b3:\n"
            "    return v2\n");
}

TEST(Passes, InlineFunctionsAndKeys) {
  ExpectRemoves(Pass::kInlining, "Call", "def twice(x): return 2 * x\ndef f(y): return twice(y)");
  ExpectRemoves(Pass::kInlining, "Call", "def f(y): return min([1, 2], key=lambda x: abs(x - y))");
}

TEST(Passes, PromoteVariables) {
  ExpectRemoves(Pass::kVariablePromotion, "store", "def f(c):\n x = 1\n if c: x = 2\n return x");
}

TEST(Passes, PropagateConstantsThroughVariablesAndCalls) {
  const char* const model =
      "def cost(n, is_urgent):\n if is_urgent: return random()\n return 3 * n\n"
      "def f():\n n = 4\n return cost(n + 1, False)";
  ExpectRemoves(Pass::kConstants, "Random", model);
  EXPECT_THAT(IrOf(model), HasSubstr("return 15"));
}

TEST(Passes, LeaveErrorsToHappenWhenTheModelRuns) {
  RunModel("def f():\n zero = 0\n delay(1)\n unused = 1 / zero\nspawn(f)")
      .ExpectError(4, "division by zero");
}

TEST(Passes, CompareTuplesWithoutBuildingThem) {
  const char* const model = "def f(a, b, c, d): return (a + 0, b + 0) < (c + 0, d + 0)";
  ExpectRemoves(Pass::kTupleComparisons, "NewCell", model);
  ExpectRemoves(Pass::kScalarReplacement, "NewCell", model);
}

TEST(Passes, ReplaceTuplesWithinTuples) {
  ExpectRemoves(Pass::kScalarReplacement, "NewCell",
                "def f(n):\n t = 0\n for i, (a, b) in enumerate(zip(range(n), range(9))):\n"
                "  t += i * a * b\n return t");
}

TEST(Passes, ThreadAJumpPastATestOfWhatItKnows) {
  ExpectRemoves(Pass::kJumpThreading, "JumpIfTrue",
                "def is_late(t): return t > 5\ndef f(t):\n if is_late(t): delay(1)");
}

TEST(Passes, ThreadJumpsThroughTheResultOfAnAnd) {
  ExpectRemoves(Pass::kJumpThreading, "JumpIfTrue",
                "def fits(x): return x > 0 and x < 9\ndef f(x):\n if fits(x): delay(1)");
}

int CountIn(std::string_view model, std::string_view text) {
  const std::string ir = IrOf(model);
  int count = 0;
  for (size_t at = ir.find(text); at != std::string::npos; at = ir.find(text, at + 1)) ++count;
  return count;
}

TEST(Passes, ReuseAReadUntilSomethingMayChangeIt) {
  const auto reads = [](const std::string& between) {
    return CountIn("xs = [1, 2]\nys = xs\nn = 0\ndef f(i):\n global n\n a = xs[i]\n " + between +
                       "\n return a + xs[i]",
                   "GetItem");
  };
  EXPECT_EQ(reads("n += random()"), 1);
  EXPECT_EQ(reads("for j in range(i): n += j"), 1);
  EXPECT_EQ(reads("ys[0] = 3"), 2);
  EXPECT_EQ(reads("if i: ys.clear()"), 2);
  EXPECT_EQ(reads("delay(1)"), 2);
}

TEST(Passes, ReadAgainInALoopThatChangesTheValueLater) {
  EXPECT_EQ(CountIn("xs = [1, 2]\ndef f():\n a = xs[0]\n for i in range(3):\n  a += xs[0]\n"
                    "  for j in range(2): xs[j] = a\n return a",
                    "GetItem"),
            2);
}

TEST(Passes, MakeATestOnlyOnce) {
  ExpectRemoves(Pass::kValueNumbering, "Delay",
                "def f(x):\n if x < 1:\n  random()\n  if not x < 1: delay(1)");
}

// The constructor puts the object where `look` finds it, does `between`, and then sets `x`.
std::string ModelWithConstructor(const std::string& between) {
  return "made = []\ndef look(): return made[-1].x\ndef look_far(n): return look_far(n - 1) if n "
         "else look()\nclass A:\n def __init__(self, c):\n  made.append(self)\n  " +
         between + "\n  self.x = 1\ndef make(c):\n A(c)\n A(c)\ndef peek():\n delay(1)\n look()\n" +
         "spawn(make, 1)\nspawn(peek)";
}

TEST(Passes, DropTheCheckOfAnAttributeThatIsSetInTime) {
  // The last is too long to be inlined.
  std::string long_code = "pass";
  for (int i = 0; i < 100; ++i) long_code += "; c += random()";
  for (const std::string& between : std::vector<std::string>{
           "pass", "if c: self.y = 2", "for i in range(c): self.y = i", long_code}) {
    ExpectRemoves(Pass::kAttributeChecks, "CheckAttribute", ModelWithConstructor(between));
  }
}

TEST(Passes, KeepTheCheckOfAnAttributeThatMayBeReadTooSoon) {
  for (const char* between : {"look()", "look_far(2)", "delay(2)", "if c: return",
                              "if not c: self.x = 0\n  look()", "for i in range(c): self.x"}) {
    const ModelRun run = RunModel(ModelWithConstructor(between));
    ASSERT_TRUE(run.error) << between;
    EXPECT_THAT(run.error->message, HasSubstr("`x` has not been assigned")) << between;
  }
}

TEST(Passes, GiveAProcessOnlyTheFieldsThatItReads) {
  const char* const model =
      "@record\nclass Job:\n size: float\n due: float\n cost: float\n"
      "def serve(job): delay(job.due)\nspawn(serve, Job(771, 772, now() * 773))";
  ExpectRemoves(Pass::kDeadArguments, "771", model);
  ExpectRemoves(Pass::kDeadArguments, "Multiply", model);
  EXPECT_THAT(IrOf(model), HasSubstr("Spawn serve 772\n"));
}

TEST(Passes, RemoveDeadCodeButNotDraws) {
  const char* const model = "def f(n):\n unused = 1\n for i in range(n): unused *= random()";
  ExpectRemoves(Pass::kDeadCode, "Multiply", model);
  EXPECT_THAT(IrOf(model), HasSubstr("Random"));
}

TEST(Passes, KnowWhichNumbersAreWhole) {
  const std::string counter = "def f(n):\n i = 0\n while i < n: i += ";
  EXPECT_THAT(IrOf(counter + "2"), HasSubstr("whole = Add"));
  EXPECT_THAT(IrOf(counter + "0.5"), HasSubstr("number = Add"));
}

TEST(Passes, WatchReadsOnlyInConditions) {
  const std::string model = "xs = [0]\ndef first(): return xs[0]\ndef set(): xs[0] = first() + 1\n";
  EXPECT_THAT(IrOf(model), Not(HasSubstr("Watch")));
  const std::string listing = IrOf(model + "def f(): wait_until(lambda: first())");
  EXPECT_THAT(listing, HasSubstr("Watch #"));
  const size_t set = listing.find("set:");
  EXPECT_THAT(listing.substr(set, listing.find("return", set) - set), Not(HasSubstr("Watch")));
}

TEST(Passes, DoNotChangeTheWorkThatIsCounted) {
  const char* const model =
      "def twice(x): return 2 * x\n"
      "def f():\n for i in range(100):\n  unused = twice(i) + 1\n  delay(1)\nspawn(f)";
  const auto work_of_loop = [&](PassSet passes) {
    const std::string listing = IrOf(model, passes);
    return std::stoi(listing.substr(listing.find("loop #") + 6));
  };
  // The next item, a multiplication and a return, an addition, the delay, and going back.
  EXPECT_EQ(work_of_loop(PassSet::None()), 6);
  EXPECT_EQ(work_of_loop(PassSet::All()), 6);
}

}  // namespace
}  // namespace manyrun
