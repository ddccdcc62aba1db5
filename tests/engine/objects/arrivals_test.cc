// Processes that `arrivals` starts.

#include <gtest/gtest.h>

#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

TEST(Arrivals, FollowTheScheduleAndStopAtUntil) {
  const ModelRun run = RunModel(R"(
seen = [Counter() for _ in range(5)]
def count(weight, places):
    seen[places[floor(now())]].add(weight)
def later():
    delay(1)
    arrivals(count, 2, [0, 1, 2, 3, 4], rate=Schedule([900, 400, 0, 2500], step=1), until=4)
spawn(later)
)");
  run.ExpectMetrics({{"seen[0]", 0}, {"seen[2]", 0}, {"seen[4]", 0}});
  EXPECT_NEAR(run["seen[1]"], 2 * 400, 2 * 5 * 20);  // Five standard deviations.
  EXPECT_NEAR(run["seen[3]"], 2 * 2500, 2 * 5 * 50);
}

TEST(Arrivals, OfRateZeroNeverCome) {
  RunModel(R"(
def never():
    print("came")
arrivals(never, rate=0, until=5)
arrivals(never, rate=Schedule([0, 0], step=1, period=2), until=5)
arrivals(never, rate=100, until=0)
)")
      .ExpectLog("");
}

}  // namespace
}  // namespace manyrun
