// Limits, fairness, logs and metrics.

#include <google/protobuf/struct.pb.h>
#include <netdb.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/address.h"
#include "server/files.h"
#include "server/log.h"
#include "server/resources.h"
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

TEST(QuotaTest, TakesTheTightestGroupOfEitherVersion) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& path, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root / path).parent_path());
    WriteFile(root / path, text);
  };
  EXPECT_FALSE(ReadQuota(root.path()).cores);

  write("proc/self/cgroup", "0::/pods/a\n");
  write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/pods/a/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pods/memory.max", "9000\n");
  write("sys/fs/cgroup/pods/a/memory.max", "7000\n");
  EXPECT_EQ(ReadQuota(root.path()).cores, 3);
  EXPECT_EQ(ReadQuota(root.path()).memory_bytes, 7000);

  write("proc/self/cgroup", "4:memory:/docker/b\n3:cpu,cpuacct:/docker/b\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  EXPECT_FALSE(ReadQuota(root.path()).cores);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(ReadQuota(root.path()).cores, 1);
  EXPECT_EQ(ReadQuota(root.path()).memory_bytes, 5000);

  write("proc/self/cgroup", "3:cpuacct,cpu:/docker/b\n");
  EXPECT_EQ(ReadQuota(root.path()).cores, 1);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpuacct,cpu/docker/b/cpu.cfs_quota_us", "200000\n");
  write("sys/fs/cgroup/cpuacct,cpu/docker/b/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ReadQuota(root.path()).cores, 2);
}

TEST(LogTest, UsersTextCannotForgeALineAndTheTokenIsInNone) {
  const TemporaryFolder folder;
  const std::string name = "a\"}\n{\"event\":\"forged\"}\r\x1b[2J";
  {
    const File log = File::OpenPrivate(folder / "log").value();
    Harness server(
        {.listen = "127.0.0.1:0", .data = folder / "data", .token = "sesame", .log_fd = log.fd()});
    auto request = RequestFor<v1::SubmitRequest>(kJobs);
    request.mutable_spec()->set_name(name);
    server.Watch(server.Ask(request)->id());
    EXPECT_FALSE(server.Ask(About<v1::DeleteRequest>(name)).ok());
  }
  const std::string text = ContentsOf(folder / "log");
  EXPECT_EQ(text.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_THAT(text, testing::Not(HasSubstr("sesame")));
  std::vector<std::string> events;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    google::protobuf::Struct object;
    ParseJson(std::string(line), object);
    events.push_back(object.fields().at("event").string_value());
    if (events.back() != "submitted") continue;
    EXPECT_EQ(object.fields().at("name").string_value(), name);
  }
  EXPECT_THAT(events, testing::UnorderedElementsAre("started", "submitted", "ended", "refused",
                                                    "stopping"));
}

TEST(LogTest, DropsAndCountsLinesWhileNobodyReads) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  Log log(ends[1]);
  for (int line = 0; line < 5000; ++line) log.Info("filler");
  std::string text(1 << 20, '\0');
  ASSERT_GT(read(ends[0], text.data(), text.size()), 0);
  log.Info("later");
  text.resize(read(ends[0], text.data(), text.size()));
  EXPECT_THAT(text, HasSubstr(R"("event":"later","lost_lines":)"));
  for (const int end : ends) close(end);
}

std::string Scrape(const std::string& text) {
  const Address address = Address::Parse(text).value();
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.BareHost().c_str(), std::to_string(address.port).c_str(), &hints,
                  &found) != 0)
    return "";
  const int connection = socket(found->ai_family, SOCK_STREAM, 0);
  EXPECT_EQ(connect(connection, found->ai_addr, found->ai_addrlen), 0);
  freeaddrinfo(found);
  const std::string request = "GET /metrics HTTP/1.0\r\n\r\n";
  EXPECT_GT(write(connection, request.data(), request.size()), 0);
  std::string page(1 << 16, '\0');
  page.resize(recv(connection, page.data(), page.size(), MSG_WAITALL));
  close(connection);
  return page;
}

TEST(MetricsTest, AreServedOverIpv6) {
  if (!Address::Parse("[::1]:0")->CheckBindable().ok()) GTEST_SKIP() << "there is no IPv6 here";
  const Harness server({.threads = 3, .metrics_listen = "[::1]:0"});
  EXPECT_THAT(server.metrics_address(), testing::MatchesRegex(R"(\[::1\]:[1-9][0-9]*)"));
  EXPECT_THAT(Scrape(server.metrics_address()), HasSubstr("\nmanyrun_threads 3\n"));
}

TEST(MetricsTest, CountsWorkOnlyIfAsked) {
  EXPECT_EQ(Harness(Transport::kLoopback).metrics_address(), "");
  const TemporaryFolder folder;
  Harness server({.threads = 1,
                  .data = folder.path(),
                  .limits = {.max_running = 1},
                  .metrics_listen = "127.0.0.1:0"});
  const uint64_t events = server.ResultOf(RequestFor(kJobs)).scenarios(0).events();
  server.Submit(kQueue, kForever);
  server.Submit(kJobs);
  for (const std::string& line : std::vector<std::string>{
           "replications_total 30", "events_total " + std::to_string(events),
           "experiments_running 1", "experiments_queued 1", "threads 1", "threads_busy 1"}) {
    EXPECT_TRUE(Eventually([&] {
      return Scrape(server.metrics_address()).find("\nmanyrun_" + line + "\n") != std::string::npos;
    })) << line;
  }
}

}  // namespace
}  // namespace manyrun::server
