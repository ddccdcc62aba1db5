#include "server/base/lru_cache.h"

#include <gmock/gmock.h>

#include <memory>

namespace manyrun::server {
namespace {

TEST(LruCacheTest, EvictsTheLeastRecentlyUsedUntilTheCostsFit) {
  LruCache<int> cache(4);
  cache.Add("a", std::make_shared<int>(1));
  cache.Add("b", std::make_shared<int>(2));
  cache.Add("c", std::make_shared<int>(3));
  EXPECT_THAT(cache.Find("a"), testing::Pointee(1));
  cache.Add("d", std::make_shared<int>(4), /*cost=*/3);
  EXPECT_EQ(cache.Find("b"), nullptr);
  EXPECT_EQ(cache.Find("c"), nullptr);
  EXPECT_THAT(cache.Find("a"), testing::Pointee(1));
  EXPECT_THAT(cache.Find("d"), testing::Pointee(4));
}

TEST(LruCacheTest, ReplacesAValueAndSkipsOneThatCannotFit) {
  LruCache<int> cache(2);
  cache.Add("a", std::make_shared<int>(1));
  cache.Add("b", std::make_shared<int>(2));
  cache.Add("b", std::make_shared<int>(3));
  cache.Add("c", std::make_shared<int>(4), /*cost=*/3);
  EXPECT_THAT(cache.Find("a"), testing::Pointee(1));
  EXPECT_THAT(cache.Find("b"), testing::Pointee(3));
  EXPECT_EQ(cache.Find("c"), nullptr);
}

}  // namespace
}  // namespace manyrun::server
