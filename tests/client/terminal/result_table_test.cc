// The table that `manyrun run` prints.

#include "client/terminal/result_table.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "absl/strings/str_split.h"
#include "client/text/display_text.h"
#include "tests/client/parse.h"

namespace manyrun::client {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;

std::string Table(const v1::Result& result, int width = 80) {
  return FormatTable(result, {.terminal = {.width = width}});
}

TEST(TableTest, LeadsWithTheModelsOwnMetrics) {
  EXPECT_EQ(Table(Parse<v1::Result>(R"pb(
              name: "Shop"
              confidence: 0.95
              provenance { spec { until: 600 } }
              scenarios {
                replications: 30
                metrics {
                  name: "till.capacity.mean"
                  source: METRIC_SOURCE_RESOURCE
                  n: 30
                  mean: 2
                  sd: 0
                  half_width: 0
                  min: 2
                  max: 2
                }
                metrics {
                  name: "stay.mean"
                  source: METRIC_SOURCE_TALLY
                  n: 30
                  mean: 33.165
                  sd: 3.87
                  half_width: 1.446
                  min: 27.12
                  max: 44.01
                }
                metrics { name: "cost" source: METRIC_SOURCE_OUTPUT n: 0 }
              }
              notes { text: "Look out." })pb")),
            "Shop\n"
            "30 replications, until 600, 95% confidence intervals\n"
            "\n"
            "metric                  mean      sd    min    max\n"
            "───────────────────────────────────────────────────\n"
            "cost                 undefined\n"
            "stay.mean            33.2 ± 1.4   3.9   27.1   44.0\n"
            "\n"
            "till.capacity.mean      2\n"
            "\n"
            "note: Look out.\n");
}

v1::Result ThreeScenarios() {
  return Parse<v1::Result>(R"pb(
    confidence: 0.95
    scenarios {
      name: "a"
      replications: 9
      metrics { name: "m" n: 9 mean: 10 half_width: 1 }
    }
    scenarios {
      name: "b"
      replications: 9
      metrics {
        name: "m"
        n: 9
        mean: 11
        half_width: 1
        difference { mean: 1 half_width: 1.1 }
      }
    }
    scenarios {
      name: "c"
      replications: 9
      metrics {
        name: "m"
        n: 9
        mean: 9
        half_width: 1
        difference { mean: -1 half_width: 0.5 }
      }
    })pb");
}

TEST(TableTest, MarksOnlyRealDifferences) {
  EXPECT_PRED_FORMAT2(IsSubstring,
                      "a          10.0 ± 1.0\n"
                      "b          11.0 ± 1.0      +1.0 ± 1.1\n"
                      "c           9.0 ± 1.0   ▼ -1.00 ± 0.50\n",
                      Table(ThreeScenarios()));
}

TEST(TableTest, NamesAWinnerOnlyIfThereIsOne) {
  v1::Result result = ThreeScenarios();
  *result.mutable_selection() = Parse<v1::Selection>(R"pb(
    metric: "m"
    contenders: [ "a", "c" ]
    dropped { scenario: "b" replications: 1200 })pb");
  EXPECT_PRED_FORMAT2(IsSubstring, "No winner: 2 scenarios still in contention", Table(result));
  EXPECT_PRED_FORMAT2(IsSubstring, "11.0 ± 1.0   dropped after 1,200", Table(result));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "Best", Table(result));
  result.mutable_selection()->MergeFrom(Parse<v1::Selection>("winner: 'c' guarantee: 'Sure.'"));
  EXPECT_PRED_FORMAT2(IsSubstring, "Best: c, for the least m.\nSure.\n", Table(result));
}

v1::Result Design(int scenarios, int stations, const std::string& prefix) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> size(0, 2);
  v1::Result result;
  for (int i = 0; i < scenarios; ++i) {
    v1::ScenarioResult& scenario = *result.add_scenarios();
    scenario.set_name(prefix + "x=" + std::to_string(i));
    scenario.set_replications(30);
    for (int j = 0; j < stations; ++j) {
      v1::MetricSummary& metric = *scenario.add_metrics();
      metric.set_source(v1::METRIC_SOURCE_RESOURCE);
      metric.set_owner(prefix + "station[" + std::to_string(j) + "]");
      metric.set_name(metric.owner() + ".wait.mean");
      metric.set_n(30);
      metric.set_mean(i == scenarios / 2 ? 1e5 : size(random));
      metric.set_half_width(metric.mean() / 50);
      metric.mutable_difference()->set_mean(size(random));
      metric.mutable_difference()->set_half_width(size(random));
    }
  }
  return result;
}

TEST(TableTest, AnyDesignFitsTheTerminal) {
  const std::pair<int, int> designs[] = {{1, 1000}, {3, 1000}, {8, 20}, {30, 5}, {1000, 3}};
  for (const auto& [scenarios, stations] : designs) {
    for (const std::string& prefix : {std::string(), "医\x1b" + std::string(90, 'a')}) {
      const v1::Result result = Design(scenarios, stations, prefix);
      for (const int width : {60, 80, 120}) {
        const std::string table = Table(result, width);
        const std::vector<std::string> lines = absl::StrSplit(table, '\n');
        EXPECT_LE(lines.size(), 100U);
        for (const std::string& line : lines) ASSERT_LE(Width(line), width) << table;
        EXPECT_EQ(table.find('\x1b'), std::string::npos);
      }
    }
  }
}

TEST(TableTest, SaysWhatItLeftOut) {
  EXPECT_PRED_FORMAT2(IsSubstring, "15 of 1,000 rows shown", Table(Design(1, 1000, "")));
  const v1::Result many = Design(1000, 1, "");
  EXPECT_PRED_FORMAT2(IsSubstring, "of 1,000 scenarios shown", Table(many));
  EXPECT_PRED_FORMAT2(IsSubstring, "\nx=500 ", Table(many));  // It has the greatest mean.
  EXPECT_PRED_FORMAT2(IsNotSubstring, "shown", FormatTable(many, {.all_scenarios = true}));
}

TEST(TableTest, HistogramsOfOneMetricShareAnAxis) {
  v1::Result result = ThreeScenarios();
  for (int i = 0; i < 2; ++i) {
    v1::Histogram& histogram =
        *result.mutable_scenarios(i)->mutable_metrics(0)->mutable_spread()->mutable_histogram();
    histogram = Parse<v1::Histogram>("width: 1 counts: 9");
    histogram.set_low(3 * i);
  }
  const std::string table = FormatTable(result, {.spread = true, .terminal = {.width = 60}});
  EXPECT_PRED_FORMAT2(IsSubstring, "0     █████                  4\n", table);
  EXPECT_PRED_FORMAT2(IsSubstring, "0                    █████   4\n", table);
}

TEST(TableTest, DrawsSpreadAndSeries) {
  const std::string table = FormatTable(Parse<v1::Result>(R"pb(
                                          scenarios {
                                            replications: 12
                                            metrics {
                                              name: "m"
                                              n: 12
                                              mean: 3
                                              sd: 1
                                              spread {
                                                p5: 1
                                                p25: 2
                                                p50: 3
                                                p75: 4
                                                p95: 5
                                                p99: 6.5
                                                histogram {
                                                  low: 0
                                                  width: 2
                                                  counts: [ 4, 8, 0, 1 ]
                                                }
                                              }
                                            }
                                            series {
                                              name: "q"
                                              time: [ 5, 10 ]
                                              mean: [ 0, 8 ]
                                              half_width: [ 0, 1 ]
                                            }
                                          })pb"),
                                        {.spread = true, .terminal = {.width = 40}});
  EXPECT_PRED_FORMAT2(IsSubstring, "▅▅▅███   ▂▂▂", table);
  EXPECT_PRED_FORMAT2(IsSubstring, "6.5\n", table);
  EXPECT_PRED_FORMAT2(IsSubstring,
                      "       9.0 │              ━━━━━━━━━━━━━━\n"
                      "           │              ░░░░░░░░░░░░░░\n",
                      table);
  EXPECT_PRED_FORMAT2(IsSubstring, "       0.0 │━━━━━━━━━━━━━━\n", table);
}

}  // namespace
}  // namespace manyrun::client
