// Text, numbers, JSON, CSV, diagnostics and traces.

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>
#include <gtest/gtest.h>

#include <bit>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <random>
#include <string>

#include "client/format/csv.h"
#include "client/format/estimates.h"
#include "client/format/json.h"
#include "client/format/metric_patterns.h"
#include "client/format/numbers.h"
#include "client/format/text.h"
#include "client/source.h"
#include "client/terminal/diagnostics.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/trace_writer.h"
#include "tests/client/parse.h"

namespace manyrun::client {
namespace {

using testing::IsSubstring;

TEST(TextTest, SpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("é 医 \\"), "é 医 \\");
  EXPECT_EQ(Printable("\x1b[2J\r\n\t\x7f"), "\\x1b[2J\\x0d\\n\\t\\x7f");
  EXPECT_EQ(Printable("\xC2\x9B\xFF"), "\\xc2\\x9b\\xff");
  EXPECT_EQ(Printable(std::string{'\xE2', '\x80', '\xAE'}), "\\xe2\\x80\\xae");
}

TEST(TextTest, MeasuresInColumns) {
  EXPECT_EQ(Width("e\xCC\x81医a"), 4);
  EXPECT_EQ(Head("医者", 3), "医");
  EXPECT_EQ(Tail("医者", 3), "者");
  EXPECT_EQ(Abridge("station[12].mean", 10), "stat….mean");
  EXPECT_EQ(Wrap("a bc defghi j", 4), (std::vector<std::string>{"a bc", "defghi", "j"}));
}

TEST(TextTest, QuotesForTheShell) {
  EXPECT_EQ(ShellQuote("doctors=4,5"), "doctors=4,5");
  EXPECT_EQ(ShellQuote(""), "''");
  EXPECT_EQ(ShellQuote("it's $HOME"), R"('it'\''s $HOME')");
  EXPECT_EQ(ShellQuote("a\n'\\"), R"($'a\n\'\\')");
}

TEST(NumbersTest, ExactDigitsReadBack) {
  EXPECT_EQ(Exact(0.1), "0.1");
  EXPECT_EQ(Exact(1e6), "1000000");
  EXPECT_EQ(Exact(0.1 + 0.2), "0.30000000000000004");
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const double value = i % 2 == 0 ? std::bit_cast<double>(random()) : random() >> i % 64;
    if (std::isnan(value)) continue;
    ASSERT_EQ(std::strtod(Exact(value).c_str(), nullptr), value);
  }
}

TEST(NumbersTest, ExactMeanOfValuesThatVaryKeepsTheirDigits) {
  v1::MetricSummary metric;
  metric.set_mean(1e9 + 0.0005);
  metric.set_sd(0.0003);
  metric.set_half_width(0);
  EXPECT_EQ(EstimateText(metric).mean, "1000000000.00050");
}

TEST(NumbersTest, RoundsToWhatTheUncertaintySupports) {
  const struct {
    double value, uncertainty;
    const char* text;
  } cases[] = {
      {33.165, 1.446, "33.2"},
      {0.77912, 0.026, "0.779"},
      {0.77912, 0.0999, "0.78"},
      {123456, 2345, "123500"},
      {-0.001, 0.5, "0.00"},
      {1e9 + 0.0012, 1e-3, "1000000000.0012"},
      {5, 0, "5"},
      {2.5, 0, "2.5"},
      {1.0 / 3, 0, "0.333333"},
      {0.1 + 0.2, 1e-17, "0.3"},
      {1.234e-9, 2e-11, "1.234e-09"},
      {1.234e20, 2e19, "1.23e+20"},
  };
  for (const auto& [value, uncertainty, text] : cases) {
    EXPECT_EQ(Rounded(value, DecimalsFor(value, uncertainty)), text);
  }
}

TEST(ProgressTest, ShowsShareAndTimeLeft) {
  EXPECT_EQ(ProgressLine(Parse<v1::Progress>("done: 500 expected: 2000"), 75, 60),
            "█████░░░░░░░░░░░░░░░  25%  500 of 2,000  1 min 15 s left");
  const auto large = Parse<v1::Progress>("done: 1000000000 expected: 2000000000");
  EXPECT_LE(Width(ProgressLine(large, 1e5, 39)), 39);
}

TEST(ProgressTest, ShowsThePlaceInTheQueueAndSimulatedTime) {
  const auto line = [](const char* progress) {
    return ProgressLine(Parse<v1::Progress>(progress), std::nullopt, 52);
  };
  EXPECT_EQ(line("expected: 30 queue_position: 3"), "The experiment is queued, at place 3…");
  EXPECT_EQ(line("done: 1 expected: 2 simulated_time: 12.5 until: 480"),
            "█████░░░░░  50%  1 of 2  at time 12.5 of 480");
  EXPECT_EQ(line("piloting: true simulated_time: 1234567.8"),
            "Choosing the warm-up…  at time 1234568");
}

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

// Only a metric that stands alone is written by reflection.
TEST(JsonTest, AMetricHasEveryFieldThatReflectionFinds) {
  v1::MetricSummary full;
  int next = 0;
  FillIn(full, next);
  for (const v1::MetricSummary& metric :
       {full, v1::MetricSummary(), Parse<v1::MetricSummary>("spread { histogram {} }")}) {
    std::string reflected;
    WriteJson(metric, [&](std::string_view text) { reflected += text; });
    std::string line = JsonLine(metric);
    for (std::string* json : {&reflected, &line}) std::erase_if(*json, isspace);
    EXPECT_EQ(line, reflected);
  }
}

TEST(JsonTest, ManyScenariosStayInOrderThereAndInCsv) {
  for (const int count : {12, 13, 1000}) {
    v1::Result result;
    std::string rows;
    for (int i = 0; i < count; ++i) {
      result.add_scenarios()->set_name(std::to_string(i));
      result.mutable_scenarios(i)->add_metrics()->set_mean(i + 0.5);
      rows += std::to_string(i) + ",,0," + std::to_string(i) + ".5,,,,,,\r\n";
    }
    std::string json;
    WriteJson(result, [&](std::string_view text) { json += text; });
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

std::string Rendered(const std::string& line, int column, int length, int width) {
  Diagnostics diagnostics{.file = "m.sim"};
  v1::Diagnostic& diagnostic = *diagnostics.list.add_diagnostics();
  diagnostic = Parse<v1::Diagnostic>("span { line: 12 } message: 'bad' hint: 'mend it'");
  diagnostic.set_source_line(line);
  diagnostic.mutable_span()->set_column(column);
  diagnostic.mutable_span()->set_length(length);
  return FormatError(diagnostics.ToStatus(), {.width = width});
}

TEST(DiagnosticsTest, UnderlinesPastTabsAndWideCharacters) {
  EXPECT_EQ(Rendered("\t医 = 者x + 1", 6, 2, 80),
            "m.sim:12:6: error: bad\n"
            "   12 |     医 = 者x + 1\n"
            "      |          ^~~\n"
            "  hint: mend it\n");
}

TEST(DiagnosticsTest, ClipsLongLinesAroundTheSpan) {
  EXPECT_PRED_FORMAT2(IsSubstring,
                      "   12 | …aaaaaaaaaaaaaaaXYbbbbbbbbbbbbb…\n"
                      "      |                 ^~\n",
                      Rendered(std::string(100, 'a') + "XY" + std::string(100, 'b'), 101, 2, 40));
}

TEST(DiagnosticsTest, FailureShowsTheCallsAndTheReplay) {
  const auto failure = Parse<v1::Failure>(R"pb(
    diagnostic {
      span { line: 2 column: 5 }
      message: "bad\033"
      calls {
        function: "inner"
        span { line: 2 column: 5 }
      }
      calls { span { line: 9 column: 1 } }
    }
    scenario: "base"
    replication: 3
    time: 1.5)pb");
  EXPECT_EQ(FormatFailure(failure, "m.sim", "manyrun trace m.sim", {}),
            "m.sim:2:5: error: bad\\x1b\n"
            "  in inner() at m.sim:2:5\n"
            "  called from the top level at m.sim:9:1\n"
            "  at time 1.5 in replication 3 of scenario 'base'\n"
            "To replay it:\n"
            "  manyrun trace m.sim\n");
}

v1::TraceBatch SmallTrace() {
  return Parse<v1::TraceBatch>(R"pb(
    events { kind: WAIT process: 1 function: "job" line: 4 object: "r" text: "waits" }
    events { time: 2 kind: WORK process: 1 function: "job" line: 4 text: "works" }
    events { time: 12.5 kind: PRINT text: "hi\033" })pb");
}

TEST(TraceTest, LinesAreAligned) {
  EXPECT_EQ(NewTextTraceWriter({})->Add(SmallTrace()),
            "      time  process  line  event\n"
            "    0.0000  job#1       4  waits\n"
            "    2.0000  job#1       4  works\n"
            "   12.5000                 prints: hi\\x1b\n");
}

TEST(TraceTest, ChromeSlicesRunFromOneStateToTheNext) {
  const auto writer = NewChromeTraceWriter(20);
  const auto end = Parse<v1::TraceEnd>("end_time: 30");
  std::string json = writer->Add(SmallTrace());
  json += writer->Finish(&end);
  google::protobuf::Struct trace;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(json, &trace).ok()) << json;
  std::string slices;
  for (const auto& event : trace.fields().at("traceEvents").list_value().values()) {
    const auto& fields = event.struct_value().fields();
    const std::string& phase = fields.at("ph").string_value();
    if (phase != "B" && phase != "E") continue;
    slices += phase == "B" ? fields.at("name").string_value() + " " : "-";
    slices += Exact(fields.at("ts").number_value() / 1e6) + (phase == "E" ? "; " : "");
  }
  EXPECT_EQ(slices, "wait for r 0-2; delay 2-20; ");
}

}  // namespace
}  // namespace manyrun::client
