#include "engine/vm/runtime/distribution_cache.h"

#include <gtest/gtest.h>

#include "engine/random/stream.h"

namespace manyrun::vm {
namespace {

TEST(DistributionCache, DrawAsNewDistributionsDo) {
  DistributionCache setups;
  Stream stream;
  Stream twin;
  // More sets of arguments than there is room for, each used for two distributions.
  for (int i = 0; i < 5000; ++i) {
    const double shape = 1 + i % 37;
    const double scale = 1 + i % 11;
    ASSERT_EQ(setups.Of<dist::Weibull>(shape, scale)(stream), dist::Weibull(shape, scale)(twin));
    if (i % 3 > 0) continue;
    ASSERT_EQ(setups.Of<dist::Pareto>(shape, scale)(stream), dist::Pareto(shape, scale)(twin));
  }
}

TEST(DistributionCache, RefuseBadArgumentsEachTime) {
  DistributionCache setups;
  for (int i = 0; i < 2; ++i) EXPECT_THROW(setups.Of<dist::Weibull>(0.0, 0.0), ModelError);
}

}  // namespace
}  // namespace manyrun::vm
