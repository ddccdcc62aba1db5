#include "engine/metrics/step_log.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

namespace manyrun {
namespace {

// Lengths with few bits make many of the additions ties.
StepLog RandomLog(std::mt19937_64& random, size_t steps, int bits) {
  StepLog log;
  for (size_t i = 0; i < steps; ++i) {
    const double length = std::ldexp(static_cast<double>(random() >> (64 - bits)), -bits);
    log.Append({.length = i % 5 == 0 ? 0 : length, .height = static_cast<double>(random() % 50)});
  }
  return log;
}

TEST(StepLog, GivesTheBitsOfOneAdditionAtATime) {
  std::mt19937_64 random(1);
  for (const int bits : {3, 30, 36, 38, 40, 53}) {
    const StepLog log = RandomLog(random, 1000, bits);
    StepLog::Cache cache;
    cache.Reserve(256);
    int64_t work = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      const size_t first = random() % 1001;
      const auto base = static_cast<double>(random() % 2);
      const double size = std::ldexp(static_cast<double>(random()), -47);
      const double start = trial % 50 == 0 ? 0 : trial % 3 == 0 ? -size : size;
      double sum = start;
      double highest = -1;
      for (size_t i = first; i < log.size(); ++i) {
        sum += (base + log[i].height) * log[i].length;
        if (log[i].length > 0) highest = std::max(highest, log[i].height);
      }
      ASSERT_EQ(log.AddAreas(start, base, first, cache, work), sum);
      ASSERT_EQ(log.MaxHeight(first), highest);
    }
  }
}

TEST(StepLog, SumsOfOneSizeShareTheWork) {
  std::mt19937_64 random(2);
  const StepLog log = RandomLog(random, 10'000, 53);
  StepLog::Cache cache;
  cache.Reserve(10'000);
  int64_t work = 0;
  for (int i = 0; i < 10'000; ++i) log.AddAreas(1e7 + i * 0.1, 1, random() % 10'000, cache, work);
  EXPECT_LT(work, 100 * 10'000);  // One at a time, it would be 5,000 for each.
}

}  // namespace
}  // namespace manyrun
