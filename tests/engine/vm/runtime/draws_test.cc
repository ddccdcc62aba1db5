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

// The twin draws from a copy, for which no table can have been kept.
TEST(Draws, FromAListFollowEachKindOfChangeToIt) {
  const std::string model = R"(
from collections import deque
rows = [deque([1 + k % 7 for k in range(80 + r)]) for r in range(3)]
def change(row, i):
    how = i // 12 % 9
    if how == 0: row[3] = 40 + i
    if how == 1: row.append(50)
    if how == 2: row.pop(1)
    if how == 3: row.insert(2, 60)
    if how == 4: row.reverse()
    if how == 5: row.appendleft(70)
    if how == 6: row[4:6] = [80, 0]
    if how == 7: del row[:2]
    if how == 8: row.sort()
for i in range(330):
    row = rows[i % 3 if i % 60 < 30 else 0]
    if i % 12 == 0:
        change(row, i)
    for _ in range(1 + 25 * (i % 50 == 0)):
        drawn = choice(AS(AS(range(len(row)))), weights=AS(row)), choice(row, weights=AS(row))
        print(drawn)
    drawn2 = empirical(AS(row))
    print(drawn2))";
  const auto log = [&](const char* function) {
    return RunModel(absl::StrReplaceAll(model, {{"AS", function}})).Log();
  };
  const std::vector<std::string> kept = log("");
  EXPECT_EQ(kept.size(), 2 * 330 + 25 * 7);
  EXPECT_EQ(kept, log("list"));
}

TEST(Draws, FromARangeAreThoseFromItsList) {
  for (const char* range :
       {"range(i + 3)", "range(i, 3 * i + 9)", "range(-4, i)", "range(900, 0, -7)",
        "range(10 ** 9, 10 ** 9 + 20)", "range(5, 700 + i, 2)"}) {
    const auto log = [](const std::string& values) {
      const std::string model = R"(
for i in range(0, 1000, 20):
    drawn = choice(VALUES), sample(VALUES, 3)
    print(drawn))";
      return RunModel(absl::StrReplaceAll(model, {{"VALUES", values}})).Log();
    };
    EXPECT_EQ(log(range).size(), 50);
    EXPECT_EQ(log(range), log(std::string("[k for k in ") + range + "]")) << range;
    EXPECT_EQ(log(range), log(std::string("list(") + range + ")")) << range;
  }
  RunModel("d = {1: 2, 3: 4}\nprint(len(range(2, 30)), len(range(9, 0, -4)), len(d.items()))")
      .ExpectLog("0 28 3 2");
  RunModel("x = choice(range(9, 3))").ExpectError(1, "at least one value");
  RunModel("x = choice(range(2.5))").ExpectError(1, "a whole number");
}

// Each pick takes one draw, so a short sample is the start of a long one, which is made otherwise.
TEST(Draws, ASmallSampleIsTheStartOfALargeOne) {
  for (uint64_t replication = 0; replication < 10; ++replication) {
    const auto log = [&](const char* size) {
      const std::string model = "taken = sample(range(60_000), SIZE)\nprint(taken[:290])";
      return RunModel(absl::StrReplaceAll(model, {{"SIZE", size}}), {}, replication).Log();
    };
    EXPECT_EQ(log("290").size(), 1);
    EXPECT_EQ(log("290"), log("310"));
  }
}

TEST(Draws, FromListsThatDoNotChangeCountNoWorkForEachItem) {
  const auto steps_for_draws = [](int size) {
    const auto steps = [&](const char* draws) {
      const std::string model = R"(
rows = [[1] * SIZE for _ in range(4)]
for i in range(DRAWS):
    x = choice(range(SIZE), weights=rows[i % 4]) + empirical(rows[i % 4]) + sample(range(SIZE), 2)[0])";
      return RunModel(
                 absl::StrReplaceAll(model, {{"SIZE", std::to_string(size)}, {"DRAWS", draws}}))
          .outcome.steps;
    };
    return steps("120") - steps("20");
  };
  EXPECT_LT(steps_for_draws(30'000), 2 * steps_for_draws(30));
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
