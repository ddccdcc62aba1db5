// The server's limits, and fairness between calls.

#include <google/protobuf/struct.pb.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using testing::HasSubstr;

auto IsPast(const char* limit) { return FailsWith(absl::StatusCode::kResourceExhausted, limit); }

std::string ErrorOf(const v1::Result& result) { return result.failure().diagnostic().message(); }

TEST(LimitsTest, NamesTheLimitThatASpecIsPast) {
  const TemporaryFolder folder;
  Harness server({.data = folder.path(),
                  .limits = {.max_request_mb = 1, .max_scenarios = 2, .max_stored_outcomes = 100}});
  const auto submit = [&](const std::string& model, const std::string& settings) {
    return server.Ask(RequestFor<v1::SubmitRequest>(model, settings));
  };
  EXPECT_THAT(submit(std::string(1'100'000, '\n'), ""), IsPast("--max-request-mb is 1"));
  EXPECT_THAT(submit(kJobs, R"("sweep": {"jobs": [1, 2, 3]})"), IsPast("--max-scenarios"));
  EXPECT_THAT(submit(kJobs, R"("sweep": {"jobs": [1, 2]}, "replications": 51)"),
              IsPast("--max-stored-outcomes is 100"));
  const std::string full = server.Submit(kJobs, R"("sweep": {"jobs": [1, 2]}, "replications": 50)");
  EXPECT_EQ(server.Watch(full).result.state(), v1::Result::DONE);
  EXPECT_THAT(server.Ask(About<v1::ExtendRequest>(full, R"("replications": 51)")),
              IsPast("--max-stored-outcomes"));

  const Watched stopped = server.Watch(server.Submit(kQueue, R"("until": 50, "precision":
      {"metrics": ["desk.wait.mean"], "relative": 1e-9, "max_replications": 1000000000})"));
  EXPECT_THAT(ErrorOf(stopped.result), HasSubstr("--max-stored-outcomes"));
  EXPECT_EQ(stopped.result.scenarios(0).replications(), stopped.outcomes.size());
}

TEST(LimitsTest, QueuesExperimentsInOrderUpToALimit) {
  const TemporaryFolder folder;
  Harness server({.data = folder.path(), .limits = {.max_running = 1, .max_queued = 3}});
  const std::string running = server.Submit(kQueue, kForever);
  const std::string cancelled = server.Submit(kQueue, kForever);
  const std::string next = server.Submit(kJobs);
  const std::string last = server.Submit(kQueue, kForever);
  EXPECT_THAT(server.Ask(RequestFor<v1::SubmitRequest>(kJobs)), IsPast("--max-queued is 3"));

  const v1::Result waiting = server.Call(About<v1::GetRequest>(next)).replies.at(1).result();
  EXPECT_EQ(waiting.state(), v1::Result::QUEUED);
  EXPECT_EQ(MetricOf(waiting.scenarios(0), "machine.wait.mean").n(), 0);
  EXPECT_EQ(server.Ask(About<v1::CancelRequest>(cancelled))->state(), v1::Result::CANCELLED);
  EXPECT_TRUE(server.Ask(About<v1::DeleteRequest>(running)).ok());
  EXPECT_EQ(server.Watch(next).result.state(), v1::Result::DONE);
  EXPECT_TRUE(Eventually([&] { return server.Info(last).state() == v1::Result::RUNNING; }));
}

TEST(LimitsTest, AQueuedExperimentsPlaceFallsAsTheQueueMoves) {
  const TemporaryFolder folder;
  Harness server({.data = folder.path(), .limits = {.max_running = 1}});
  std::vector<std::string> ids;
  for (int place = 0; place < 4; ++place) {
    ids.push_back(server.Submit(kQueue, kForever));
    EXPECT_EQ(server.Info(ids.back()).progress().queue_position(), place);
  }
  const auto stream = server.Open(About<v1::WatchRequest>(ids.back()));
  const auto next_place_but = [&](uint32_t old) {
    while (true) {
      const v1::RunResponse reply = stream->Next().value();
      const uint32_t place = reply.progress().queue_position();
      if (reply.has_progress() && place != old) return place;
    }
  };
  EXPECT_EQ(next_place_but(0), 3);
  for (int place = 3; place > 0; --place) {
    ASSERT_TRUE(server.Ask(About<v1::CancelRequest>(ids[place - 1])).ok());
    EXPECT_EQ(next_place_but(place), place - 1);
  }
}

TEST(LongReplicationTest, ReportsItsSimulatedTime) {
  for (const char* settings : {kForever, R"("until": 1e15, "warmup": "auto")"}) {
    Harness server(Transport::kInProcess, /*threads=*/1);
    const auto stream = server.Open(RequestFor(kQueue, settings));
    std::vector<double> times;
    while (times.size() < 2 || times.back() == times.front()) {
      const v1::Progress progress = stream->Next().value().progress();
      if (!progress.has_simulated_time()) continue;
      EXPECT_EQ(progress.done(), 0);
      EXPECT_EQ(progress.until(), 1e15);
      times.push_back(progress.simulated_time());
    }
    EXPECT_GT(times.front(), 0);
    EXPECT_GT(times.back(), times.front());
  }
}

TEST(LimitsTest, TooManyStreamsStillLeaveRoomToCancel) {
  const TemporaryFolder folder;
  Harness server({.data = folder.path(), .limits = {.max_streams = 1}});
  const auto stream = server.Open(RequestFor(kQueue, kForever));
  const std::string id = stream->Next()->header().id();
  EXPECT_THAT(server.Call(About<v1::WatchRequest>(id)).status, IsPast("--max-streams is 1"));
  EXPECT_EQ(server.Ask(About<v1::CancelRequest>(id))->state(), v1::Result::CANCELLED);
}

TEST(LimitsTest, StopsTheExperimentThatHoldsTheMemoryAndNoOther) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  const TemporaryFolder folder;
  const int64_t limit = (ResidentMemory() >> 20) + 200;
  Harness server({.threads = 4, .data = folder.path(), .limits = {.max_memory_mb = limit}});
  const std::string innocent = server.Submit(kQueue, kForever);
  const std::string hog = server.Submit(R"(def hoard():
    delay(1)
    held = []
    while True:
        delay(1)
        held.append([0] * 100000)
spawn(hoard)
)",
                                        kForever);
  EXPECT_THAT(ErrorOf(server.Watch(hog).result), HasSubstr("--max-memory-mb"));
  EXPECT_EQ(server.Info(innocent).state(), v1::Result::RUNNING);
  EXPECT_EQ(server.Watch(server.Submit(kJobs)).result.state(), v1::Result::DONE);
}

TEST(LimitsTest, ATraceWaitsForMemoryAndTellsEachEventOnce) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the sanitizers need memory of their own";
#endif
  const std::string model = R"(def hoard():
    print("before")
    held = [0] * (120 * 131072)
    for i in range(5):
        delay(sum(held) + 1)
    print("after")
spawn(hoard)
)";
  Harness server({.threads = 2, .limits = {.max_memory_mb = (ResidentMemory() >> 20) + 200}});
  const auto other = server.Open(RequestFor(model, R"("replications": 100000)"));
  while (other->Next().value().progress().done() == 0) {
  }
  std::vector<std::string> printed;
  const auto transcript = server.Call(RequestFor<v1::TraceRequest>(model));
  for (const v1::TraceResponse& reply : transcript.replies) {
    for (const v1::TraceEvent& event : reply.batch().events()) {
      if (event.kind() == v1::TraceEvent::PRINT) printed.push_back(event.text());
    }
  }
  EXPECT_THAT(printed, testing::ElementsAre("before", "after"));
}

TEST(FairnessTest, OneThreadServesASmallRunBesideEndlessWorkAndAStalledTrace) {
  Harness server({.threads = 1});
  const auto endless = server.Open(RequestFor(kQueue, kForever));
  const auto stalled = server.Open(RequestFor<v1::TraceRequest>(kQueue, kForever));
  auto silent = RequestFor<v1::TraceRequest>(kQueue, kForever);
  silent.add_processes(1);
  const auto filtered = server.Open(silent);
  EXPECT_TRUE(endless->Next() && stalled->Next() && filtered->Next());
  EXPECT_EQ(server.ResultOf(RequestFor(kJobs)).state(), v1::Result::DONE);
}

}  // namespace
}  // namespace manyrun::server
