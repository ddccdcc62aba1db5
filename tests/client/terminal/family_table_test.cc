// Many objects with one shape, in the table that `manyrun run` prints.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "client/terminal/result_table.h"

namespace manyrun::client {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

v1::MetricSummary& AddMean(v1::ScenarioResult& scenario, const std::string& name, double mean,
                           bool leads = true) {
  v1::MetricSummary& metric = *scenario.add_metrics();
  metric.set_name(name);
  metric.set_source(v1::METRIC_SOURCE_RESOURCE);
  metric.set_n(1);
  metric.set_mean(mean);
  if (leads) metric.set_prominence(v1::MetricSummary::LEADING);
  return metric;
}

// Tool i has the utilisation i, and a queue that is the shorter the busier it is.
v1::Result Tools(int count, int scenarios = 1) {
  v1::Result result;
  for (int s = 0; s < scenarios; ++s) {
    v1::ScenarioResult& scenario = *result.add_scenarios();
    scenario.set_name("s" + std::to_string(s));
    scenario.set_replications(1);
    for (int i = 0; i < count; ++i) {
      const std::string tool = "tools[" + std::to_string(i) + "]";
      AddMean(scenario, tool + ".queue.mean", 100 - i);
      AddMean(scenario, tool + ".utilization", i);
      AddMean(scenario, tool + ".granted", 7, /*leads=*/false);
    }
    AddMean(scenario, "crane.utilization", 1);
  }
  return result;
}

std::string Shown(const v1::Result& result, bool all = false) {
  return FormatTable(result, {.all_metrics = all, .terminal = {.width = 100}});
}

TEST(FamilyTableTest, HasARowForEachNameInAnyScript) {
  v1::Result result;
  v1::ScenarioResult& scenario = *result.add_scenarios();
  const std::vector<std::string> keys = {"a.b",  "St Mary's, N", "東京", "Zu\u0308rich",
                                         "x[1]", "p]q",          "\x1b", "Ash,Bray"};
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i != 2) AddMean(scenario, "w[" + keys[i] + "].stay.mean", 9 - i);
    AddMean(scenario, "w[" + keys[i] + "].beds.utilization", i);
  }
  EXPECT_THAT(Shown(result), testing::EndsWith("\n\n"
                                               "w[*]              beds.utilization   stay.mean\n"
                                               "──────────────────────────────────────────────\n"
                                               "w[Ash,Bray]              7               2\n"
                                               "w[\\x1b]                  6               3\n"
                                               "w[p]q]                   5               4\n"
                                               "w[x[1]]                  4               5\n"
                                               "w[Zu\u0308rich]                3               6\n"
                                               "w[東京]                  2               –\n"
                                               "w[St Mary's, N]          1               8\n"
                                               "w[a.b]                   0               9\n"
                                               "Highest beds.utilization first.\n"));
}

TEST(FamilyTableTest, AFewObjectsStayInTheList) {
  EXPECT_THAT(Shown(Tools(7)), HasSubstr("\ntools[0].queue.mean"));
  EXPECT_THAT(Shown(Tools(7)), Not(HasSubstr("[*]")));
}

TEST(FamilyTableTest, ShowsTheBusiestAndSaysWhatItLeftOut) {
  v1::Result result = Tools(50);
  result.mutable_scenarios(0)->mutable_metrics(0)->set_prominence(v1::MetricSummary::NAMED);
  const std::string table = Shown(result);
  EXPECT_THAT(table, ContainsRegex("\ntools.0..queue.mean +100\ncrane.utilization +1\n"));
  EXPECT_THAT(table, ContainsRegex("─\ntools.49. +49 +51\n"));
  EXPECT_THAT(table, ContainsRegex("\ntools.35. +35 +65\nHighest utilization first. 15 of 50 rows "
                                   "and 2 of 3 columns shown; --metrics 'tools...' has all"));
  EXPECT_THAT(Shown(result, true), ContainsRegex("\ntools.0. +0 +100 +7\nHighest [a-z ]*.\n"));
}

TEST(FamilyTableTest, AComparisonListsThoseThatAreBusiestInAnyScenario) {
  v1::Result result = Tools(50, 2);
  result.mutable_scenarios(1)->mutable_metrics(1)->set_mean(99);
  EXPECT_THAT(Shown(result),
              ContainsRegex("─\ncrane[^\n]*\ntools.0..utilization +0 +99[^\n]*\ntools.49..util"));
  EXPECT_THAT(Shown(result), ContainsRegex("tools.43..utilization[^\n]*\ntools.0..queue.mean"));
  EXPECT_THAT(Shown(result), HasSubstr("17 of 151 metrics shown"));
}

}  // namespace
}  // namespace manyrun::client
