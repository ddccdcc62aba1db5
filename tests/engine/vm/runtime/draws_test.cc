#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

// The draws of `call`, in which x and the lists change after `steady` draws. If `is_shared`,
// another site names the same stream, so no draw is made ahead.
std::vector<std::string> LogOfDraws(const std::string& call, int steady, bool is_shared) {
  const std::string model = R"(
rows = [[1, 2, 3], [5, 0, 1]]
own = [1, 2, 3]
items = [4, 5, 6]
def main():
    x = 1
    for i in range(STEADY + 40):
        if i == STEADY:
            x = 2
            own[0] = 9
            items.append(7)
        drawn = CALL
        print(drawn)
    if SHARED and x == 0:
        drawn = CALL
spawn(main))";
  return RunModel(absl::StrReplaceAll(model, {{"CALL", call + "stream='s')"},
                                              {"STEADY", std::to_string(steady)},
                                              {"SHARED", is_shared ? "True" : "False"}}))
      .Log();
}

TEST(Draws, AreTheSameWhetherOrNotTheyAreMadeAhead) {
  for (const char* call : {
           "exponential(x, ",
           "uniform(0, x, ",
           "randint(-x, 5, ",
           "randint(0, 2 ** (20 * x), ",
           "normal(0, 1, low=-1, high=x, ",
           "normal(0, 1, low=20 * x, ",
           "lognormal(mean=3, sd=x, ",
           "gamma(shape=x / 2, scale=1, ",
           "pert(0, x, 3, ",
           "geometric(0.2 * x, ",
           "choice(items, ",
           "choice(rows[x - 1], ",
           "choice([4, 5, 6], weights=rows[x - 1], ",
           "choice([4, 5, 6], weights=own, ",
       }) {
    for (const int steady : {1, 16, 500}) {
      const std::vector<std::string> log = LogOfDraws(call, steady, /*is_shared=*/false);
      EXPECT_EQ(log.size(), steady + 40) << call;
      EXPECT_EQ(log, LogOfDraws(call, steady, /*is_shared=*/true)) << call << steady;
    }
  }
}

TEST(Draws, BadArgumentsAreRefusedThoughDrawsAreReady) {
  RunModel(R"(
def main():
    for mean in [1, 1, -1]:
        delay(exponential(mean))
spawn(main))")
      .ExpectError(3, "exponential(mean=-1)");
  RunModel(R"(
items = [1, 2]
def main():
    while True:
        delay(choice(items, weights=[1, 3]))
        items.append(3)
spawn(main))",
           {.until = 100})
      .ExpectError(4, "choice has 3 values but 2 weights");
}

}  // namespace
}  // namespace manyrun
