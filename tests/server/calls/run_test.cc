#include <gmock/gmock.h>
#include <google/protobuf/util/message_differencer.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <tuple>
#include <vector>

#include "server/calls/snapshot_schedule.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using ::google::protobuf::util::MessageDifferencer;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Joins the batches, and checks that each starts where the last one ended.
v1::OutcomeBatch OutcomesOf(const Transcript<v1::RunResponse>& run) {
  v1::OutcomeBatch all;
  for (const v1::RunResponse& reply : run.replies) {
    if (!reply.has_outcomes()) continue;
    EXPECT_EQ(reply.outcomes().position(), all.scenario_size());
    all.MergeFrom(reply.outcomes());
  }
  all.clear_position();
  return all;
}

template <typename Scenarios>
std::vector<std::string> NamesOf(const Scenarios& scenarios) {
  std::vector<std::string> names;
  for (const auto& scenario : scenarios) names.push_back(scenario.name());
  return names;
}

class EitherTransport : public testing::TestWithParam<Transport> {};
INSTANTIATE_TEST_SUITE_P(, EitherTransport,
                         testing::Values(Transport::kInProcess, Transport::kLoopback));

TEST_P(EitherTransport, StreamsHeaderOutcomesAndResult) {
  const v1::RunRequest request = RequestFor(kJobs, R"("name": "Jobs", "replications": 2)");
  const auto run = Harness(GetParam()).Call(request);
  ASSERT_EQ(run.status, absl::OkStatus());

  const v1::Header& header = run.replies.front().header();
  EXPECT_FALSE(header.id().empty());
  ASSERT_THAT(NamesOf(header.scenarios()), ElementsAre("base"));
  EXPECT_EQ(header.scenarios(0).parameters().at("jobs").number_value(), 3);
  const auto& names = header.metric_lists(0).names();
  const int column = std::find(names.begin(), names.end(), "job.time.mean") - names.begin();

  const v1::OutcomeBatch outcomes = OutcomesOf(run);
  EXPECT_THAT(outcomes.replication(), ElementsAre(0, 1));
  EXPECT_THAT(outcomes.end_time(), ElementsAre(6, 6));
  EXPECT_THAT(outcomes.stop_reason(), testing::Each(v1::STOP_REASON_QUEUE_EMPTY));
  ASSERT_EQ(outcomes.values_size(), 2 * names.size());
  EXPECT_EQ(outcomes.values(column), 4);
  EXPECT_EQ(outcomes.values(names.size() + column), 4);

  const v1::Result& result = run.replies.back().result();
  EXPECT_EQ(result.name(), "Jobs");
  EXPECT_EQ(result.state(), v1::Result::DONE);
  EXPECT_EQ(result.scenarios(0).events(), outcomes.events(0) + outcomes.events(1));
  EXPECT_EQ(MetricOf(result.scenarios(0), "machine.wait.max").source(), v1::METRIC_SOURCE_RESOURCE);
  EXPECT_EQ(MetricOf(result.scenarios(0), "machine.wait.max").spread().p50(), 4);
  EXPECT_TRUE(MessageDifferencer::Equals(result.provenance().spec(), request.spec()));
  EXPECT_FALSE(result.provenance().version().empty());
  EXPECT_NE(result.provenance().fingerprint(), 0U);
}

TEST(RunTest, JsonShowsZerosAndLeavesOutWhatIsUndefined) {
  const v1::Result result = Harness().ResultOf(RequestFor("c = Counter()\nt = Tally()\n"));
  const std::string json = ToJson(result);
  EXPECT_THAT(json, HasSubstr(R"("name":"base","replications":30,)"));
  EXPECT_THAT(json,
              HasSubstr(R"({"name":"c","n":30,"mean":0,"sd":0,"half_width":0,"min":0,"max":0,)"));
  EXPECT_THAT(json, HasSubstr(R"({"name":"t.mean","n":0,"source")"));
}

TEST(RunTest, OneAnswerOnAnyThreadsAndTransport) {
  v1::RunRequest request =
      RequestFor(kQueue, R"("until": 20, "replications": 2000, "sweep": {"service": [0.4, 0.6]})");
  const auto first = Harness(Transport::kInProcess, 1).Call(request);
  ASSERT_EQ(OutcomesOf(first).scenario_size(), 4000);
  for (const auto& [transport, threads] :
       {std::pair(Transport::kLoopback, 2), std::pair(Transport::kInProcess, 8)}) {
    const auto other = Harness(transport, threads).Call(request);
    EXPECT_TRUE(OutcomesOf(other).SerializeAsString() == OutcomesOf(first).SerializeAsString());
    EXPECT_TRUE(MessageDifferencer::Equals(other.replies.back(), first.replies.back()));
  }
  request.set_statistics_only(true);
  const auto brief = Harness().Call(request);
  EXPECT_EQ(OutcomesOf(brief).scenario_size(), 0);
  EXPECT_TRUE(MessageDifferencer::Equals(brief.replies.back(), first.replies.back()));
}

TEST(RunTest, SweepsInTheModelsOrderAndComparesWithTheFirst) {
  const v1::Result result = Harness().ResultOf(
      RequestFor("z = param(0)\na = param(0)\npatience = param(inf)\nxs = param([[1], [2, 3]])\n"
                 "@output\ndef y():\n    return 10 * z + a\n",
                 R"("sweep": {"a": [1, 2], "z": {"from": 3, "to": 4}})"));
  EXPECT_THAT(result.varied_parameters(), ElementsAre("z", "a"));
  ASSERT_THAT(NamesOf(result.scenarios()),
              ElementsAre("z=3, a=1", "z=3, a=2", "z=4, a=1", "z=4, a=2"));
  EXPECT_FALSE(MetricOf(result.scenarios(0), "y").has_difference());
  EXPECT_EQ(ToJson(MetricOf(result.scenarios(3), "y").difference()),
            R"({"n":30,"mean":11,"half_width":0})");
  EXPECT_EQ(ToJson(result.scenarios(3).parameters().at("xs")), "[[1],[2,3]]");
  EXPECT_EQ(ToJson(result.scenarios(3).parameters().at("patience")), R"("Infinity")");
}

TEST(RunTest, EachScenarioHasItsOwnObjectsThoughItsTopLevelPauses) {
  const char* model = R"(desks = param(1)
total = 0
for i in range(1000000):
    total += i % desks
desk = [Resource(1) for i in range(desks)]
@output
def remainders():
    return total
)";
  const v1::Result result =
      Harness().ResultOf(RequestFor(model, R"("replications": 1, "sweep": {"desks": [1, 2, 4]})"));
  ASSERT_EQ(result.scenarios_size(), 3);
  for (const auto& [scenario, last, total] :
       {std::tuple(0, "desk[0]", 0), {1, "desk[1]", 500'000}, {2, "desk[3]", 1'500'000}}) {
    EXPECT_EQ(MetricOf(result.scenarios(scenario), last + std::string(".granted")).mean(), 0);
    EXPECT_EQ(MetricOf(result.scenarios(scenario), "remainders").mean(), total);
  }
}

TEST(RunTest, SelectNamesTheWinnerAndTheDropped) {
  const v1::Result result = Harness().ResultOf(
      RequestFor("m = param(0)\n@output\ndef y():\n    return m + m * random()\n",
                 R"("sweep": {"m": [1, 50]}, "select": {"maximize": "y", "tolerance": 1})"));
  const v1::Selection& selection = result.selection();
  EXPECT_EQ(selection.metric(), "y");
  EXPECT_EQ(selection.winner(), "m=50");
  ASSERT_EQ(selection.dropped_size(), 1);
  EXPECT_EQ(selection.dropped(0).scenario(), "m=1");
  EXPECT_EQ(selection.dropped(0).beaten_by(), "m=50");
  EXPECT_EQ(selection.dropped(0).replications(), result.scenarios(0).replications());
}

TEST(RunTest, PrecisionSaysWhenItGivesUp) {
  const v1::Result result = Harness().ResultOf(
      RequestFor("@output\ndef y():\n    return random()\n",
                 R"("precision": {"metrics": ["y"], "absolute": 1e-6, "max_replications": 100})"));
  EXPECT_EQ(result.scenarios(0).replications(), 100U);
  ASSERT_EQ(result.notes_size(), 1);
  EXPECT_EQ(result.notes(0).kind(), "precision_not_met");
  EXPECT_THAT(result.notes(0).scenarios(), ElementsAre("base"));
}

TEST(RunTest, SeriesAreTimeAveragesOverIntervals) {
  const v1::Result result =
      Harness().ResultOf(RequestFor(kJobs, R"("until": 5, "series": {"every": 3})"));
  const auto& all = result.scenarios(0).series();
  const auto queue = std::ranges::find(all, "machine.queue", &v1::Series::name);
  ASSERT_NE(queue, all.end());
  EXPECT_THAT(queue->time(), ElementsAre(3, 5));
  // Two wait until time 2, then one until time 4.
  EXPECT_THAT(queue->mean(), ElementsAre(testing::DoubleEq(5.0 / 3), 0.5));
}

TEST(RunTest, AFailureIsAResultThatSaysWhereAndWhen) {
  const v1::Result result = Harness().ResultOf(
      RequestFor("\uFEFFd = param(1)\r\ndef wait():\r\n    delay(d)\r\ndef p():\r\n    delay(7)\r\n"
                 "    wait()\r\nspawn(p)\r\n",
                 R"("scenarios": [{"name": "fine"}, {"name": "bad", "parameters": {"d": -1}}])"));
  EXPECT_EQ(result.state(), v1::Result::FAILED);
  const v1::Failure& failure = result.failure();
  EXPECT_EQ(failure.scenario(), "bad");
  EXPECT_TRUE(failure.has_replication());
  EXPECT_EQ(failure.time(), 7);
  EXPECT_EQ(failure.diagnostic().source_line(), "    delay(d)");
  ASSERT_EQ(failure.diagnostic().calls_size(), 2);
  EXPECT_EQ(failure.diagnostic().calls(1).function(), "p");
  EXPECT_EQ(failure.diagnostic().calls(1).span().line(), 6);
}

TEST(RunTest, RunsAPluginsModelAndRecordsItsHash) {
  const v1::Result result = Harness(Transport::kInProcess, 2, {EXAMPLE_PLUGIN})
                                .ResultOf(RequestFor("", R"("native": "bank", "until": 10)"));
  EXPECT_EQ(result.scenarios(0).replications(), 30U);
  EXPECT_THAT(result.provenance().plugin_hash(), testing::MatchesRegex("[0-9a-f]{64}"));
}

// The harness checks the size of every message, so these tests need only check the contents.

TEST(SizeTest, TenThousandScenarios) {
  const std::string name(500, 'x');  // Makes the header need parts too.
  const auto run = Harness(Transport::kLoopback)
                       .Call(RequestFor("m = param(0)\n@output\ndef y():\n    return m\n",
                                        R"("replications": 2, "scenarios": [{"name": ")" + name +
                                            R"("}], "sweep": {"m": {"from": 1, "to": 10000}})"));
  ASSERT_EQ(run.status, absl::OkStatus());
  EXPECT_EQ(run.replies.front().header().scenarios_size(), 10'000);
  EXPECT_EQ(OutcomesOf(run).scenario_size(), 20'000);
  const v1::Result& result = run.replies.back().result();
  ASSERT_EQ(result.scenarios_size(), 10'000);
  for (int i = 0; i < 10'000; ++i) ASSERT_EQ(result.scenarios(i).metrics(0).mean(), i + 1);
}

TEST(SizeTest, FragmentsMergeIntoTheResultWithOrWithoutAStore) {
  const TemporaryFolder folder;
  for (const std::string& data : {std::string(), folder.path()}) {
    Harness server(ServerOptions{.data = data});
    v1::RunRequest request = RequestFor(
        kJobs, R"("replications": 2, "sweep": {"work": {"from": 1, "to": 200, "step": 1}})");
    const v1::Result whole = server.ResultOf(request);
    request.set_in_fragments(true);
    const Transcript<v1::RunResponse> run = server.Call(request);
    v1::Result merged;
    for (const v1::RunResponse& reply : run.replies) merged.MergeFrom(reply.fragment());
    EXPECT_GT(merged.scenarios_size(), 100);
    merged.MergeFrom(run.replies.back().result());
    EXPECT_EQ(Differences(merged, whole), "");
  }
}

TEST(SizeTest, AHundredThousandMetricsInOneScenario) {
  v1::RunRequest request = RequestFor(
      "c = [Counter() for i in range(100000)]\nfor i in range(100000):\n    c[i].add(i)\n",
      R"("replications": 6)");
  const auto run = Harness(Transport::kLoopback).Call(request);
  ASSERT_EQ(run.status, absl::OkStatus());
  EXPECT_EQ(OutcomesOf(run).values_size(), 600'000);
  ASSERT_EQ(run.replies.back().result().scenarios(0).metrics_size(), 100'000);
  EXPECT_EQ(MetricOf(run.replies.back().result().scenarios(0), "c[99999]").mean(), 99'999);
}

TEST(SizeTest, AMillionNumbersAreSentBackOnce) {
  v1::RunRequest request =
      RequestFor("xs = param([0])\nm = param(0)\n@output\ndef y():\n    return xs[m]\n",
                 R"("replications": 2, "sweep": {"m": {"from": 999900, "to": 999999}})");
  auto& list = *(*request.mutable_spec()->mutable_parameters())["xs"].mutable_list_value();
  for (int i = 0; i < 1'000'000; ++i) list.add_values()->set_number_value(2 * i);

  const v1::Result result = Harness(Transport::kLoopback).ResultOf(request);
  ASSERT_EQ(result.scenarios_size(), 100);
  EXPECT_EQ(result.scenarios(99).metrics(0).mean(), 1'999'998);
  EXPECT_EQ(result.scenarios(99).parameters().at("xs").string_value(), "list of 1000000");
  EXPECT_EQ(result.provenance().spec().parameters().at("xs").list_value().values_size(), 1'000'000);
}

TEST(SizeTest, LongSeries) {
  const v1::Result result =
      Harness(Transport::kLoopback)
          .ResultOf(RequestFor("v = [Level(i) for i in range(20)]\n",
                               R"("until": 10000, "replications": 2, "series": {"every": 1})"));
  ASSERT_EQ(result.scenarios(0).series_size(), 20);
  ASSERT_EQ(result.scenarios(0).series(19).mean_size(), 10'000);
  EXPECT_EQ(result.scenarios(0).series(19).mean(9'999), 19);
}

constexpr char kEndlessReplications[] = R"("until": 1e15)";
constexpr char kEndlessExperiment[] = R"("until": 1, "replications": 1000000000)";

v1::RunResponse ReadUntil(Stream<v1::RunResponse>& stream,
                          const std::function<bool(const v1::RunResponse&)>& wanted) {
  while (const auto reply = stream.Next()) {
    if (wanted(*reply)) return *reply;
  }
  ADD_FAILURE() << "the stream ended: " << stream.Finish();
  return {};
}

TEST(SnapshotTest, ComesBeforeAnyReplicationEnds) {
  Harness harness;
  const auto stream = harness.Open(RequestFor(kQueue, kEndlessReplications));
  const v1::Result snapshot = ReadUntil(*stream, &v1::RunResponse::has_snapshot).snapshot();
  EXPECT_EQ(snapshot.state(), v1::Result::RUNNING);
  EXPECT_EQ(MetricOf(snapshot.scenarios(0), "desk.wait.mean").n(), 0U);
  EXPECT_FALSE(snapshot.provenance().has_spec());
  EXPECT_EQ(ReadUntil(*stream, &v1::RunResponse::has_progress).progress().expected(), 30U);
}

TEST(SnapshotTest, KeepsUpWithTheExperiment) {
  Harness harness;
  v1::RunRequest request = RequestFor(kQueue, kEndlessExperiment);
  request.set_statistics_only(true);
  const auto stream = harness.Open(request);
  const auto next_count = [&] {
    return ReadUntil(*stream, &v1::RunResponse::has_snapshot)
        .snapshot()
        .scenarios(0)
        .replications();
  };
  const uint32_t first = next_count();
  EXPECT_GT(next_count(), first);
}

TEST(SnapshotTest, PaceFollowsAgeAndCost) {
  using std::chrono_literals::operator""ms;
  EXPECT_EQ(TimeToFirstSnapshot(/*metrics=*/20), 10ms);
  EXPECT_EQ(TimeToFirstSnapshot(/*metrics=*/4'000'000), 1000ms);
  EXPECT_EQ(TimeToNextSnapshot(/*age=*/10ms, /*cost=*/1ms), 30ms);
  EXPECT_EQ(TimeToNextSnapshot(/*age=*/60'000ms, /*cost=*/1ms), 250ms);
  EXPECT_EQ(TimeToNextSnapshot(/*age=*/60'000ms, /*cost=*/300ms), 6'000ms);
}

TEST_P(EitherTransport, AStalledReaderRestsItsOwnExperimentOnly) {
  Harness harness(GetParam(), /*threads=*/1);
  const auto stalled = harness.Open(RequestFor(kQueue, kEndlessExperiment));
  ReadUntil(*stalled, &v1::RunResponse::has_outcomes);
  EXPECT_TRUE(BecomesIdle());
  EXPECT_EQ(harness.ResultOf(RequestFor(kJobs)).state(), v1::Result::DONE);

  // Reading far more than the buffers hold shows that the experiment was paused and had not ended.
  ReadUntil(*stalled, [](const auto& reply) { return reply.outcomes().position() > 150'000; });
}

TEST_P(EitherTransport, AReaderThatLeavesFreesTheCores) {
  const struct {
    const char* when;
    v1::RunRequest request;
  } cases[] = {
      {"running", RequestFor(kQueue, kEndlessReplications)},
      {"piloting", RequestFor(kQueue, R"("until": 1e15, "warmup": "auto")")},
      {"planning", RequestFor("n = param(0)\nx = 0\nwhile x < 1e8 + n:\n    x += 1\n",
                              R"("sweep": {"n": {"from": 1, "to": 10000}})")},
  };
  Harness harness(GetParam());
  for (const auto& [when, request] : cases) {
    auto stream = harness.Open(request);
    EXPECT_TRUE(BecomesBusy()) << when;
    stream.reset();
    EXPECT_TRUE(BecomesIdle()) << when;
  }
}

TEST_P(EitherTransport, StoppingTheServerEndsItsCalls) {
  Harness harness(GetParam());
  const auto running = harness.Open(RequestFor(kQueue, kEndlessReplications));
  const auto stalled = harness.Open(RequestFor(kQueue, kEndlessExperiment));
  ReadUntil(*running, &v1::RunResponse::has_snapshot);
  ReadUntil(*stalled, &v1::RunResponse::has_outcomes);
  harness.StopServer();
  for (auto* stream : {running.get(), stalled.get()}) {
    while (const auto reply = stream->Next()) EXPECT_FALSE(reply->has_result());
    EXPECT_FALSE(stream->Finish().ok());
  }
}

std::vector<v1::TraceEvent> EventsOf(const Transcript<v1::TraceResponse>& trace) {
  EXPECT_EQ(trace.status, absl::OkStatus());
  std::vector<v1::TraceEvent> events;
  for (const v1::TraceResponse& reply : trace.replies) {
    events.insert(events.end(), reply.batch().events().begin(), reply.batch().events().end());
  }
  return events;
}

TEST(TraceTest, EndsAsTheReplicationDidInTheExperiment) {
  Harness harness;
  const v1::RunRequest request = RequestFor(kQueue, R"("until": 200, "warmup": "auto", "seed": 5,
      "antithetic": true, "replications": 4, "sweep": {"service": [0.5, 0.9]})");
  const auto run = harness.Call(request);
  ASSERT_EQ(run.status, absl::OkStatus());
  const v1::OutcomeBatch outcomes = OutcomesOf(run);
  const v1::Result& result = run.replies.back().result();
  const int width = outcomes.values_size() / outcomes.scenario_size();

  for (int row = 0; row < outcomes.scenario_size(); ++row) {
    v1::TraceRequest replay;
    *replay.mutable_spec() = request.spec();
    replay.set_scenario(result.scenarios(outcomes.scenario(row)).name());
    replay.set_replication(outcomes.replication(row));
    if (row % 4 != 0) replay.set_warmup(result.warmup());
    const v1::TraceEnd end = harness.Call(replay).replies.back().end();
    EXPECT_EQ(end.warmup(), result.warmup());
    EXPECT_EQ(end.events(), outcomes.events(row));
    const double* values = outcomes.values().data() + row * width;
    EXPECT_THAT(end.values(), testing::Pointwise(testing::NanSensitiveDoubleEq(),
                                                 std::vector(values, values + width)));
  }
}

TEST(TraceTest, FiltersByTimeAndProcess) {
  const struct {
    const char* filter;
    std::vector<std::string> printed;
  } cases[] = {
      {"{}", {"a1", "b2", "a3"}},
      {R"({"from_time": 2})", {"b2", "a3"}},
      {R"({"from_time": 1.5, "to_time": 2})", {"b2"}},
      {R"({"functions": ["a"]})", {"a1", "a3"}},
      {R"({"processes": [3], "functions": ["b"]})", {"b2", "a3"}},
  };
  Harness harness;
  for (const auto& [filter, expected] : cases) {
    v1::TraceRequest request;
    ParseJson(filter, request);
    request.mutable_spec()->set_model(
        "def a(t):\n    delay(t)\n    print(f'a{t}')\ndef b():\n    delay(2)\n    print('b2')\n"
        "spawn(a, 1)\nspawn(b)\nspawn(a, 3)\n");
    std::vector<std::string> printed;
    for (const v1::TraceEvent& event : EventsOf(harness.Call(request))) {
      if (event.kind() == v1::TraceEvent::PRINT) printed.push_back(event.text());
    }
    EXPECT_EQ(printed, expected) << filter;
  }
}

TEST(TraceTest, SendsGaugesOnlyWhenAsked) {
  auto request = RequestFor<v1::TraceRequest>(kJobs);
  for (const bool gauges : {false, true}) {
    request.set_gauges(gauges);
    const std::vector<v1::TraceEvent> events = EventsOf(Harness().Call(request));
    EXPECT_EQ(std::ranges::count(events, v1::TraceEvent::GAUGE, &v1::TraceEvent::kind) > 0, gauges);
    EXPECT_EQ(std::ranges::count(events, v1::TraceEvent::GRANT, &v1::TraceEvent::kind), 3);
  }
}

TEST(TraceTest, ShowsWhatLedToAFailure) {
  auto request = RequestFor<v1::TraceRequest>(kJobs, R"("parameters": {"work": -1})");
  request.set_replication(7);
  const auto trace = Harness().Call(request);
  EXPECT_FALSE(EventsOf(trace).empty());
  const v1::Failure& failure = trace.replies.back().end().failure();
  EXPECT_EQ(failure.replication(), 7U);
  EXPECT_EQ(failure.diagnostic().span().line(), 5);
}

TEST_P(EitherTransport, ATraceWaitsForItsReaderAndEndsWhenItLeaves) {
  Harness harness(GetParam());
  auto request = RequestFor<v1::TraceRequest>(kQueue, kEndlessReplications);
  auto stream = harness.Open(request);
  ASSERT_TRUE(stream->Next());
  EXPECT_TRUE(BecomesIdle());

  request.set_to_time(1);  // With nothing to send, no failed write reveals the disconnection.
  stream = harness.Open(request);
  ASSERT_TRUE(stream->Next());
  stream.reset();
  EXPECT_TRUE(BecomesIdle());
}

}  // namespace
}  // namespace manyrun::server
