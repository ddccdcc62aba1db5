// The progress bar, errors and traces, as a terminal shows them.

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "client/input/file_diagnostics.h"
#include "client/terminal/error_text.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/trace_writer.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"
#include "tests/client/parse.h"

namespace manyrun::client {
namespace {

using testing::IsSubstring;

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

TEST(DiagnosticsTest, ShowsEachPlaceInItsOwnFile) {
  auto failure = Parse<v1::Failure>(R"pb(
    replication: 0
    diagnostic {
      span { file: "wards.sim" line: 3 column: 5 length: 2 }
      source_line: "x = 10"
      message: "clash"
      hint: "mend it"
      related {
        span { line: 7 column: 3 length: 3 }
        source_line: "f('a')"
        message: "from here"
      }
      calls {
        function: "f"
        span { file: "wards.sim" line: 10 }
      }
      calls {
        span { line: 21 }
        omitted_calls: 10
      }
    })pb");
  const std::string text = FormatFailure(failure, "m.sim", "", {.width = 80});
  EXPECT_EQ(text.substr(0, text.find("  in ")),
            "wards.sim:3:5: error: clash\n"
            "    3 | x = 10\n"
            "      |     ^~\n"
            "m.sim:7:3: note: from here\n"
            "    7 | f('a')\n"
            "      |   ^~~\n"
            "  hint: mend it\n");
  EXPECT_PRED_FORMAT2(
      IsSubstring,
      " at wards.sim:10\n  ... 10 more calls ...\n  called from the top level at m.sim:21\n", text);
}

TEST(TraceWriterTest, NamesTheModuleThatALineIsIn) {
  const auto batch = Parse<v1::TraceBatch>(R"pb(
    events { process: 3 function: "W.go" line: 7 text: "runs" }
    events { process: 3 function: "W.go" line: 12 file: "lib/wards.sim" text: "ends" })pb");
  EXPECT_EQ(NewTextTraceWriter({.width = 80})->Add(batch),
            "      time  process          line  event\n"
            "    0.0000  W.go#3              7  runs\n"
            "    0.0000  W.go#3   wards.sim:12  ends\n");
  EXPECT_PRED_FORMAT2(IsSubstring, R"("args": {"file": "lib/wards.sim", "line": 12,)",
                      NewChromeTraceWriter(1)->Add(batch));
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
