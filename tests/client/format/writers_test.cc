// Results as JSON and CSV, estimates as text, and the patterns of --metrics.

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "client/format/csv_writers.h"
#include "client/format/estimate_text.h"
#include "client/format/json.h"
#include "client/format/metric_patterns.h"
#include "tests/client/parse.h"

namespace manyrun::client {
namespace {

using testing::IsSubstring;

v1::Result SmallResult() {
  return Parse<v1::Result>(R"pb(
    state: DONE
    varied_parameters: "x"
    scenarios {
      name: "=a \"b\"\n"
      parameters {
        key: "x"
        value { number_value: -1 }
      }
      parameters {
        key: "b"
        value { list_value { values { number_value: 0.5 } } }
      }
      replications: 0
      metrics {
        name: "m"
        n: 2
        mean: 0
        sd: 1e-300
        half_width: 3
        min: -1
        max: 1
        difference { mean: 4 }
      }
      metrics { name: "u" n: 0 }
      series { time: 1 mean: -inf }
    }
    selection { maximize: true }
    provenance {
      fingerprint: 18446744073709551615
      spec { max_events: 5 replications: 3 }
    })pb");
}

TEST(JsonTest, ProtobufReadsItBack) {
  std::string json;
  WriteJson(SmallResult(), [&](std::string_view text) { json += text; });
  v1::Result read;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(json, &read).ok()) << json;
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(read, SmallResult())) << json;
  EXPECT_PRED_FORMAT2(IsSubstring, R"("parameters": {"b": [0.5], "x": -1})", json);
  EXPECT_PRED_FORMAT2(IsSubstring, "\n        {\"name\": \"u\", \"n\": 0}\n", json);
  EXPECT_PRED_FORMAT2(IsSubstring, R"("fingerprint": "18446744073709551615")", json);
}

// Gives every field a value of its own.
void FillIn(google::protobuf::Message& message, int& next) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* field = message.GetDescriptor()->field(i);
    if (field->type() == Field::TYPE_MESSAGE) {
      FillIn(*reflection.MutableMessage(&message, field), next);
      continue;
    }
    std::string value = std::to_string(++next);
    if (field->type() == Field::TYPE_STRING) value = '"' + value + '"';
    if (field->type() == Field::TYPE_ENUM || field->type() == Field::TYPE_BOOL) value = "1";
    for (int count = field->is_repeated() ? 2 : 1; count > 0; --count) {
      ASSERT_TRUE(google::protobuf::TextFormat::ParseFieldValueFromString(value, field, &message));
    }
  }
}

TEST(JsonTest, ProtobufReadsBackEveryFieldOfAMetric) {
  v1::MetricSummary full;
  int next = 0;
  FillIn(full, next);
  for (const v1::MetricSummary& metric :
       {full, v1::MetricSummary(), Parse<v1::MetricSummary>("spread { histogram {} }")}) {
    const std::string line = JsonLine(metric);
    v1::MetricSummary read;
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(line, &read).ok()) << line;
    EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(read, metric)) << line;
  }
}

TEST(JsonTest, ManyScenariosStayInOrderThereAndInCsv) {
  for (const int count : {1, 3000}) {
    v1::Result result;
    std::string rows;
    for (int i = 0; i < count; ++i) {
      result.add_scenarios()->set_name(std::to_string(i));
      result.mutable_scenarios(i)->add_metrics()->set_mean(i + 0.5);
      rows += std::to_string(i) + ",,0," + std::to_string(i) + ".5,,,,,,\r\n";
    }
    std::string json;
    int writes = 0;
    WriteJson(result, [&](std::string_view text) {
      json += text;
      ++writes;
    });
    EXPECT_EQ(writes > 1, count > 1) << "only a large result is written in pieces";
    v1::Result read;
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(json, &read).ok());
    EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(read, result));
    std::string csv;
    SummaryWriter([&](std::string_view text) { csv += text; }).Add(result);
    EXPECT_EQ(csv.substr(csv.find('\n') + 1), rows);
  }
}

TEST(JsonTest, FragmentsGiveTheTextOfTheWhole) {
  for (const std::vector<int>& sizes : {std::vector<int>{}, {0}, {2}, {0, 1, 0, 3, 1, 1, 1, 1}}) {
    std::string text;
    ResultJsonWriter writer([&](std::string_view piece) { text += piece; });
    v1::Result whole = SmallResult();
    whole.clear_scenarios();
    for (const int size : sizes) {
      v1::Result fragment = SmallResult();
      fragment.clear_scenarios();
      for (int i = 0; i < size; ++i) {
        fragment.add_scenarios()->set_events(whole.scenarios_size());
        *whole.add_scenarios() = fragment.scenarios(i);
      }
      writer.Add(fragment);
    }
    writer.End(SmallResult());
    *whole.add_scenarios() = SmallResult().scenarios(0);
    std::string expected;
    WriteJson(whole, [&](std::string_view piece) { expected += piece; });
    EXPECT_EQ(text, expected);
  }
}

TEST(JsonTest, EscapesControlCharacters) {
  EXPECT_EQ(JsonString("\x1b\x7f\xC2\x9B£\\"), R"("\u001b\u007f\u009b£\\")");
}

TEST(CsvTest, TextStaysText) {
  const std::pair<const char*, const char*> cases[] = {
      {"plain", "plain"},     {"=1+1", "'=1+1"},    {" @x", "' @x"},
      {"-a,b", "\"'-a,b\""},  {"a;=1", "\"a;=1\""}, {"a\"b\nc", "\"a\"\"b\nc\""},
      {"\x1b[0m", "\\x1b[0m"}};
  for (const auto& [text, cell] : cases) EXPECT_EQ(CsvText(text), cell);
}

TEST(CsvTest, SummaryHasARowForEachMetric) {
  std::string csv;
  SummaryWriter([&](std::string_view text) { csv += text; }).Add(SmallResult());
  EXPECT_EQ(csv,
            "scenario,x,metric,n,mean,sd,half_width,min,max,difference,difference_half_width\r\n"
            "\"'=a \"\"b\"\"\n\",-1,m,2,0,1e-300,3,-1,1,4,\r\n"
            "\"'=a \"\"b\"\"\n\",-1,u,0,,,,,,,\r\n");
}

TEST(CsvTest, RunsHaveAColumnForEachMetricOfAnyScenario) {
  std::string csv;
  RunsWriter writer(Parse<v1::Header>(R"pb(
                      scenarios { name: "one" }
                      scenarios { name: "two" metric_list: 1 }
                      metric_lists { names: [ "a", "b", "events" ] }
                      metric_lists { names: [ "c", "a" ] })pb"),
                    [&](std::string_view text) { csv += text; });
  writer.Add(Parse<v1::OutcomeBatch>(R"pb(
    scenario: [ 0, 1 ]
    replication: [ 7, 8 ]
    stop_reason: [ STOP_REASON_TIME_LIMIT, STOP_REASON_QUEUE_EMPTY ]
    end_time: [ 10, 2.5 ]
    events: [ 3, 4 ]
    values: [ 0.1, nan, 2, 3, 4 ])pb"));
  EXPECT_EQ(csv,
            "scenario,replication,stop_reason,end_time,events,a,b,metric:events,c\r\n"
            "one,7,time_limit,10,3,0.1,,2,\r\n"
            "two,8,queue_empty,2.5,4,4,,,3\r\n");
}

TEST(PatternsTest, MatchWholeNamesOrTheirOwners) {
  for (const char* pattern :
       {"bed[2].wait.mean", "bed", "bed[2]", "bed[*].wait", "*.mean", "*wait*", "*"}) {
    EXPECT_TRUE(Matches(pattern, "bed[2].wait.mean")) << pattern;
  }
  for (const char* pattern : {"", "be", "bed2", "bed[1]", "wait", "*.max", "bed*bed*"}) {
    EXPECT_FALSE(Matches(pattern, "bed[2].wait.mean")) << pattern;
  }
}

TEST(EstimateTextTest, ExactMeanOfValuesThatVaryKeepsTheirDigits) {
  v1::MetricSummary metric;
  metric.set_mean(1e9 + 0.0005);
  metric.set_sd(0.0003);
  metric.set_half_width(0);
  EXPECT_EQ(EstimateText(metric).mean, "1000000000.00050");
}

}  // namespace
}  // namespace manyrun::client
