// A function that is generated in place of its calls behaves as if it were called.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// A statement that does nothing, but makes its function too large to inline.
std::string Ballast() {
  std::string ballast = "pass";
  for (int i = 0; i < 400; ++i) ballast += "; pass";
  return ballast;
}

// Runs the model with each `PAD` as `pass`, and as ballast.
std::vector<ModelRun> RunBothWays(const std::string& model) {
  std::vector<ModelRun> runs;
  for (const std::string& pad : {std::string("pass"), Ballast()}) {
    std::string text = model;
    for (size_t at = 0; (at = text.find("PAD", at)) != text.npos;) text.replace(at, 3, pad);
    runs.push_back(RunModel(text, {.until = 1000}));
  }
  return runs;
}

TEST(Inlining, ArgumentsKeepTheValuesThatTheyHadAtTheCall) {
  for (const ModelRun& run : RunBothWays(R"(
g = 1
def later(x):
    PAD; delay(1)
    return x
def doubled(x):
    PAD; x *= 2
    return x
def less(a, b):
    PAD; return a - b
def change():
    global g
    g = 5
def main():
    spawn(change)
    n = later(g)
    print(n, doubled(n), n, less(less(9, n), less(n, 3)))
spawn(main))")) {
    run.ExpectLog("1 1 2 1 10");
  }
}

TEST(Inlining, ReturnsAndExceptionsLeaveOnlyTheirOwnBlocks) {
  for (const ModelRun& run : RunBothWays(R"(
r = Resource(3)
s = Signal()
def hold(units):
    PAD
    with r.seize(units):
        if units == 2: return r.busy + 10
        return s.wait(timeout=1)
def main():
    for n in (2, 1):
        with r.seize():
            try:
                n = hold(n)
            except Timeout:
                print("late")
            print(n, r.busy)
spawn(main))")) {
    run.ExpectLog("0 13 1 | 1 late | 1 1 1");
  }
}

TEST(Inlining, AnErrorShowsTheCallsThatLedToIt) {
  for (const ModelRun& run : RunBothWays(R"(
def inverse(x):
    return 1 / x
def middle(x):
    PAD; return inverse(x)
def outer(x):
    return middle(x - 1)
def main():
    outer(2)
    outer(1)
spawn(main))")) {
    run.ExpectError(2, "division by zero");
    std::string route;
    for (const auto& [function, span, omitted] : run.error->calls) {
      route += function + ":" + std::to_string(span.line) + " ";
    }
    EXPECT_EQ(route, "inverse:2 middle:4 outer:6 main:9 ");
  }
}

TEST(Inlining, ASiteKeepsOneStreamWhereverItStands) {
  const std::vector<ModelRun> runs = RunBothWays(R"(
t = Tally()
def steady():
    PAD; return exponential(2)
def varied(mean):
    PAD; return exponential(mean)
def main():
    while True:
        t.observe(steady() + 3 * steady() + varied(1) - varied(50))
        delay(1)
spawn(main))");
  EXPECT_EQ(runs[0]["t.count"], 1001);
  EXPECT_EQ(runs[0]["t.mean"], runs[1]["t.mean"]);
}

}  // namespace
}  // namespace manyrun
