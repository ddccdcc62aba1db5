#include "client/text/names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/format/metric_patterns.h"

namespace manyrun::client {
namespace {

using testing::ElementsAre;

TEST(NamesTest, ListsSplitOnlyOutsideBrackets) {
  EXPECT_THAT(SplitNames("wards[St Mary's, North].beds, links[Ash,Bray][1,2] ,,cost[Zürich]"),
              ElementsAre("wards[St Mary's, North].beds", "links[Ash,Bray][1,2]", "cost[Zürich]"));
  EXPECT_THAT(SplitNames("a[x[1],y]*,b[p]q,r].mean,c[open,d"),
              ElementsAre("a[x[1],y]*", "b[p]q,r].mean", "c[open", "d"));
  EXPECT_THAT(SplitNames(R"(Beds\, North.mean,a\b)"), ElementsAre("Beds, North.mean", R"(a\b)"));
}

TEST(NamesTest, APatternDoesNotEndInsideAKey) {
  const char* const name = "wards[St. Mary's, N].beds.wait.mean";
  for (const char* pattern : {"wards", "wards[*]", "wards[St*].beds.*", "*, N].beds", name}) {
    EXPECT_TRUE(Matches(pattern, name)) << pattern;
  }
  for (const char* pattern : {"wards[St", "*St", "wards[*].wait"}) {
    EXPECT_FALSE(Matches(pattern, name)) << pattern;
  }
}

}  // namespace
}  // namespace manyrun::client
