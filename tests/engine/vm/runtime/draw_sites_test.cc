// Which random stream each call in a model draws from.

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// What `model` prints.
std::vector<std::string> Draws(const std::string& model, uint64_t seed = 1, int replication = 0) {
  const ModelRun run = RunModel(model, {.seed = seed}, replication);
  EXPECT_FALSE(run.error) << run.error->message;
  return run.Log();
}

TEST(Sites, DependOnSeedAndReplication) {
  const std::string model = "x = random()\nprint(x)";
  EXPECT_NE(Draws(model), Draws(model, 2));
  EXPECT_NE(Draws(model), Draws(model, 1, 1));
  EXPECT_NE(Draws(model, 2, 1), Draws(model, 1, 2));
}

TEST(Sites, AreKeyedByFunctionDistributionAndRank) {
  const auto plain = Draws("def f():\n    print(0)\n    x = random()\n    print(x)\nf()");
  EXPECT_EQ(plain, Draws(R"(
def g():
    return random()
def f():
    y = g() + exponential(1)
    print(0)
    x = random()
    y = random()
    print(x)
z = random()
f()
)"));
  EXPECT_NE(plain,
            Draws("def f():\n    print(0)\n    y = random()\n    x = random()\n    print(x)\nf()"));
  EXPECT_NE(plain, Draws("def g():\n    print(0)\n    x = random()\n    print(x)\ng()"));
}

TEST(Sites, OfOneNameShareASequence) {
  EXPECT_EQ(Draws("xs = [random(stream='s') for _ in range(3)]\nprint(xs)"), Draws(R"(
def f():
    return random(stream="s")
xs = [f(), random(stream="s"), f()]
print(xs)
)"));
}

TEST(Sites, EachArrivalsCallMadeHasItsOwn) {
  const std::string show = "def f(n):\n    if n == shown:\n        print()\n";
  const std::string two = "for n in range(2):\n    arrivals(f, n, rate=1, until=20)\n";
  const std::string one = "for n in range(1):\n    arrivals(f, n, rate=1, until=20)\n";
  EXPECT_EQ(Draws("shown = 0\n" + show + two), Draws("shown = 0\n" + show + one));
  EXPECT_NE(Draws("shown = 0\n" + show + two), Draws("shown = 1\n" + show + two));
}

TEST(Sites, AntitheticReplicationsMirror) {
  const char* model = "v = Level(random())";
  const RunSettings settings = {.antithetic = true};
  EXPECT_NEAR(RunModel(model, settings, 2)["v.final"] + RunModel(model, settings, 3)["v.final"], 1,
              1e-12);
}

}  // namespace
}  // namespace manyrun
