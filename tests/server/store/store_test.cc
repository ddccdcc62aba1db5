// What becomes of a data folder that is old, new, shared, damaged or full.

#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "server/store/experiment_store.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

class FolderTest : public testing::Test {
 protected:
  Harness Serve(bool local_work = true) {
    return Harness({.threads = 2, .local_work = local_work, .data = folder_.path()});
  }
  absl::Status TryToServe() { return Server::Start({.data = folder_.path()}).status(); }

  void Edit(const std::string& sql) {
    SQLite::Database(folder_ / "store.db", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(sql);
  }

  std::string Finished(const std::string& settings = "", const char* model = kJobs) {
    Harness server = Serve();
    std::string id = server.Submit(model, settings);
    server.Watch(id);
    return id;
  }

  std::map<std::string, std::string> Files() {
    std::map<std::string, std::string> files;
    for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
      files[file.path()] = ContentsOf(file.path());
    }
    return files;
  }

  TemporaryFolder folder_;
};

// The fixture is the dump of a store of schema 1, and must never change.
TEST_F(FolderTest, OpensAllOfTheFirstSchema) {
  Edit(ContentsOf(MANYRUN_SOURCE_DIR "/tests/server/store/fixtures/store_v1.sql"));
  Harness server = Serve();
  const auto infos = server.Ask(v1::ListRequest())->experiments();
  ASSERT_EQ(infos.size(), 3);

  // Two jobs of length 2, and then of length 3, queue for one machine.
  const Watched done = server.Watch(infos[2].id());
  EXPECT_EQ(infos[2].name(), "Two jobs");
  EXPECT_EQ(done.result.state(), v1::Result::DONE);
  ASSERT_EQ(done.outcomes.size(), 6);
  EXPECT_THAT(done.outcomes[5], testing::StartsWith("1/2 "));
  EXPECT_EQ(MetricOf(done.result.scenarios(0), "machine.wait.mean").mean(), 1);
  EXPECT_EQ(MetricOf(done.result.scenarios(1), "machine.wait.mean").difference().mean(), 0.5);
  EXPECT_EQ(MetricOf(done.result.scenarios(1), "machine.wait.mean").spread().p50(), 1.5);
  EXPECT_EQ(done.result.scenarios(1).series(0).time(1), 10);
  EXPECT_THAT(done.result.provenance().spec().model(), HasSubstr("machine.use(work)"));

  EXPECT_EQ(server.Watch(infos[1].id()).result.failure().diagnostic().span().line(), 2);

  const Watched cancelled = server.Watch(infos[0].id());
  EXPECT_EQ(cancelled.result.state(), v1::Result::CANCELLED);
  EXPECT_EQ(cancelled.result.provenance().spec().warmup().string_value(), "auto");

  // Reads directly what resuming needs, since a build with another fingerprint refuses to resume.
  server.StopServer();
  const auto store = ExperimentStore::Open(folder_ / "store.db").value();
  EXPECT_EQ(store->ReadWarmup(3).value()->length, cancelled.result.warmup());
  EXPECT_EQ(store->ReadWarmup(3).value()->drifts.at(0).series, "x");
  const auto archive = store->OpenArchive(store->Find(infos[2].id()).value()).value();
  EXPECT_EQ(archive->size(1), 3);
  EXPECT_THAT(archive->Read(1, 0, 3)->at(0).series, testing::Contains(0.2));  // Busy for 1 of 5.
}

// The fixture is the dump of a store of schema 2, and must never change.
TEST_F(FolderTest, OpensAllOfTheSecondSchema) {
  Edit(ContentsOf(MANYRUN_SOURCE_DIR "/tests/server/store/fixtures/store_v2.sql"));
  Harness server = Serve();
  const auto infos = server.Ask(v1::ListRequest())->experiments();
  ASSERT_EQ(infos.size(), 2);

  // Three jobs of length 2 wait for 0, 2 and 4.
  const Watched extended = server.Watch(infos[1].id());
  EXPECT_EQ(extended.outcomes.size(), 5);
  EXPECT_EQ(MetricOf(extended.result.scenarios(0), "machine.wait.mean").mean(), 2);
  const auto first = About<v1::WatchRequest>(infos[1].id(), R"("revision": 1)");
  EXPECT_EQ(Watched(server.Call(first)).outcomes.size(), 3);

  // Those of length 3 wait for 0, 3 and 6.
  const Watched resumed = server.Watch(infos[0].id());
  EXPECT_EQ(resumed.outcomes.size(), 4);
  EXPECT_EQ(MetricOf(resumed.result.scenarios(0), "machine.wait.mean").mean(), 3);

  // What was stored before there were owners belongs to the server's own token.
  EXPECT_EQ(infos[1].owner(), "");
  auto again = RequestFor<v1::SubmitRequest>(kQueue);
  again.set_request_id("once");
  EXPECT_THAT(server.Ask(again), FailsWith(StatusCode::kAlreadyExists, infos[1].id()));
}

TEST_F(FolderTest, CompletesTheFirstSchemasStatisticsAndReadsItsOutcomesOnce) {
  Edit(ContentsOf(MANYRUN_SOURCE_DIR "/tests/server/store/fixtures/store_v1.sql"));
  const auto get = [](Harness& server) {
    const std::string id = server.Ask(v1::ListRequest())->experiments(2).id();
    // Spreads are left out, as those are computed from the outcomes on each read.
    return server.Call(About<v1::GetRequest>(id, R"("spread_limit": 0)")).replies.at(1).result();
  };
  Harness server = Serve();
  const v1::Result completed = get(server);
  EXPECT_THAT(ToJson(completed), HasSubstr("LEADING"));

  Edit("DELETE FROM blocks");
  EXPECT_EQ(Differences(get(server), completed), "");

  server.StopServer();
  Harness restarted = Serve();
  const std::string incomplete = ToJson(get(restarted));
  EXPECT_THAT(incomplete, HasSubstr("cannot work them out"));
  EXPECT_THAT(incomplete, testing::Not(HasSubstr("LEADING")));
}

TEST_F(FolderTest, RefusesASecondServer) {
  {
    const Harness first = Serve();
    EXPECT_THAT(TryToServe(), FailsWith(StatusCode::kInvalidArgument, "in use by another server"));
  }
  EXPECT_EQ(TryToServe(), absl::OkStatus());
}

TEST_F(FolderTest, LeavesAloneWhatItCannotOpen) {
  Finished();
  const auto expect_untouched = [&](StatusCode code, const char* words) {
    const auto before = Files();
    EXPECT_THAT(TryToServe(), FailsWith(code, words));
    EXPECT_TRUE(Files() == before) << words;
  };
  const std::string whole = ContentsOf(folder_ / "store.db");
  Edit("PRAGMA user_version = 1000");
  expect_untouched(StatusCode::kFailedPrecondition, "newer manyrun");
  Edit("PRAGMA user_version = 1; PRAGMA application_id = 7");
  expect_untouched(StatusCode::kFailedPrecondition, "not a store");
  WriteFile(folder_ / "store.db", whole.substr(0, whole.size() / 2));
  expect_untouched(StatusCode::kDataLoss, "damaged");
  WriteFile(folder_ / "store.db", std::string(5000, 'x'));
  expect_untouched(StatusCode::kDataLoss, "damaged");
  for (const size_t size : {0, 1}) {
    WriteFile(folder_ / "store.db", whole.substr(0, size));
    expect_untouched(StatusCode::kDataLoss, "has been cut to");
  }
  std::filesystem::rename(folder_ / "store.db", folder_ / "store.db-wal");
  expect_untouched(StatusCode::kDataLoss, "is missing");
}

TEST_F(FolderTest, AcknowledgesNothingOnceItsFilesAreGone) {
  const auto expect_refusal = [&](const std::function<void()>& harm, const char* words) {
    std::filesystem::remove_all(folder_.path());
    Harness server = Serve();
    const std::string id = server.Submit(kJobs);
    server.Watch(id);
    harm();
    EXPECT_THAT(server.Ask(RequestFor<v1::SubmitRequest>(kJobs)),
                FailsWith(StatusCode::kDataLoss, words));
    EXPECT_EQ(server.Ask(About<v1::DeleteRequest>(id)).status().code(), StatusCode::kDataLoss);
  };
  const std::string store = folder_ / "store.db";
  expect_refusal([&] { std::filesystem::remove(store); }, "store.db was removed");
  expect_refusal([&] { std::filesystem::remove(store + "-wal"); }, "store.db-wal was removed");
  expect_refusal([&] { std::filesystem::remove_all(folder_.path()); }, "store.db was removed");
  expect_refusal([&] { std::filesystem::resize_file(store, 0); }, "damaged");
  expect_refusal(
      [&] {
        WriteFile(folder_ / "other", std::string(5000, 'x'));
        std::filesystem::rename(folder_ / "other", store);
      },
      "removed or replaced");
}

TEST_F(FolderTest, ExperimentsOutwaitAnotherProgramsLock) {
  Harness server = Serve();
  const std::string id = server.Submit(kQueue, R"("until": 1000, "replications": 90000000)");
  SQLite::Database other(folder_ / "store.db", SQLite::OPEN_READWRITE, /*aBusyTimeoutMs=*/60'000);
  other.exec("BEGIN IMMEDIATE");
  // A call gives up after ten seconds, by when the experiment has been waiting for as long.
  EXPECT_THAT(server.Ask(RequestFor<v1::SubmitRequest>(kJobs)),
              FailsWith(StatusCode::kUnavailable, "another program"));
  const v1::ExperimentInfo waiting = server.Info(id);
  EXPECT_EQ(waiting.state(), v1::Result::RUNNING);
  other.exec("COMMIT");
  server.AwaitOutcomes(id, waiting.outcomes() + 1);
  EXPECT_EQ(server.Info(id).state(), v1::Result::RUNNING);
}

TEST_F(FolderTest, DamageToOneExperimentIsAnErrorAndSparesTheRest) {
  const std::string spoil =
      " SET data = CAST(substr(data, 1, 9) || 'x' || substr(data, 11) AS BLOB)";
  const std::string sound = Finished();
  for (const std::string& damage :
       {"UPDATE blocks" + spoil + " WHERE position = 10 AND",
        std::string("DELETE FROM blocks WHERE position = 10 AND"),
        "UPDATE statistics" + spoil + " WHERE", "UPDATE documents" + spoil + " WHERE"}) {
    const std::string id = Finished();
    Edit(damage + " experiment = (SELECT max(number) FROM experiments)");
    Harness server = Serve();
    EXPECT_THAT(server.Call(About<v1::WatchRequest>(id)).status,
                FailsWith(StatusCode::kDataLoss, "is damaged"))
        << damage;
    EXPECT_EQ(server.Ask(About<v1::DeleteRequest>(id)).status(), absl::OkStatus());
    EXPECT_EQ(server.Watch(sound).outcomes.size(), 30);
  }
}

TEST_F(FolderTest, AnotherBuildNeitherResumesNorExtends) {
  const std::string done = Finished();
  const std::string begun = Finished();
  ASSERT_TRUE(Serve(false).Ask(About<v1::ExtendRequest>(begun, R"("replications": 50)")).ok());
  Edit("UPDATE experiments SET fingerprint = ~fingerprint, version = '0.0.1'");
  {
    Harness server = Serve();
    EXPECT_EQ(server.Watch(done).result.state(), v1::Result::DONE);
    EXPECT_THAT(server.Ask(About<v1::ExtendRequest>(done, R"("replications": 50)")),
                FailsWith(StatusCode::kFailedPrecondition, "begun by manyrun 0.0.1"));
    const Watched halted = server.Watch(begun);
    EXPECT_EQ(halted.outcomes.size(), 30);
    EXPECT_EQ(halted.result.scenarios(0).replications(), 30);
    EXPECT_EQ(halted.result.state(), v1::Result::FAILED);
    EXPECT_THAT(halted.result.failure().diagnostic().message(), HasSubstr("submit --id"));
  }
  Edit("UPDATE experiments SET fingerprint = ~fingerprint");
  EXPECT_EQ(Serve().Watch(begun).outcomes.size(), 50);
}

TEST_F(FolderTest, ARevisionStrandsOnlyTheModelsThatItTouches) {
  const auto finish = [&](const std::string& result) {
    Harness server = Serve();
    const std::string id =
        server.Submit("@output\ndef x(): return " + result, R"("replications": 30)");
    EXPECT_EQ(server.Watch(id).result.state(), v1::Result::DONE);
    return id;
  };
  const std::string spared = finish("random() ** 2");
  const std::string touched = finish("random() ** 3");
  Edit("UPDATE experiments SET fingerprint = 0xa0c9889471d51637");  // As the first release did.

  Harness server = Serve();
  const char* const more = R"("replications": 50)";
  EXPECT_THAT(server.Ask(About<v1::ExtendRequest>(touched, more)),
              FailsWith(StatusCode::kFailedPrecondition, "a model that depends on `**`"));
  EXPECT_EQ(server.Watch(touched).outcomes.size(), 30);
  ASSERT_TRUE(server.Ask(About<v1::ExtendRequest>(spared, more)).ok());
  EXPECT_EQ(server.Watch(spared).outcomes.size(), 50);
}

// As if the server had been killed before it stored any statistics, and then upgraded.
constexpr char kStrand[] =
    "DELETE FROM statistics; UPDATE experiments SET state = 5, edition = 0, "
    "fingerprint = ~fingerprint";

TEST_F(FolderTest, WorksOutTheStatisticsOfWhatCannotBeResumed) {
  for (const std::string goal :
       {R"("replications": 135, "warmup": "auto", "series": {"every": 20})",
        R"("precision": {"metrics": ["desk.wait.mean"], "relative": 0.1})",
        R"("select": {"minimize": "desk.wait.mean", "tolerance": 0.01})"}) {
    const std::string settings = R"("until": 40, "sweep": {"service": [0.5, 0.52, 0.8]}, )" + goal;
    std::filesystem::remove_all(folder_.path());
    const std::string id = Finished(settings, kQueue);
    Edit(kStrand);
    const v1::Result result = Serve().Watch(id).result;
    const v1::Result expected = Harness().ResultOf(RequestFor(kQueue, settings));
    EXPECT_EQ(result.state(), v1::Result::FAILED);
    EXPECT_EQ(result.notes(0).kind(), "failed");
    EXPECT_EQ(result.provenance().fingerprint(), ~expected.provenance().fingerprint());
    EXPECT_EQ(Differences(result.selection(), expected.selection()), "");
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(Differences(result.scenarios(i), expected.scenarios(i)), "") << goal;
    }
  }
}

TEST_F(FolderTest, WorksOutStatisticsFromPartOfARound) {
  const std::string id =
      Finished(R"("until": 10, "sweep": {"work": [2, 3, 4]}, "replications": 30)");
  Edit(kStrand);
  Edit("DELETE FROM blocks WHERE position >= 50; UPDATE experiments SET outcomes = 50");
  const v1::Result result = Serve().Watch(id).result;
  // Rounds have ten replications, and three jobs of length w wait for 0, w and 2w.
  EXPECT_EQ(result.scenarios(1).replications(), 20);
  EXPECT_EQ(result.scenarios(2).replications(), 10);
  EXPECT_EQ(MetricOf(result.scenarios(1), "machine.wait.mean").mean(), 3);
  EXPECT_EQ(MetricOf(result.scenarios(2), "machine.wait.mean").difference().mean(), 2);
}

TEST_F(FolderTest, WorksOutStatisticsWithoutThePlugin) {
  const ServerOptions with_plugin{.plugins = {EXAMPLE_PLUGIN}, .data = folder_.path()};
  const char* settings = R"("native": "bank", "until": 50, "replications": 25,
      "series": {"every": 10}, "scenarios": [{"name": "one"}, {"name": "two"}])";
  const std::string id = Harness(with_plugin).Submit("", settings);
  const v1::Result expected = Harness(with_plugin).Watch(id).result;
  Edit(kStrand);
  const v1::Result result = Serve().Watch(id).result;
  EXPECT_EQ(result.notes(1).kind(), "model_unavailable");
  const v1::ScenarioResult& scenario = result.scenarios(1);
  EXPECT_EQ(scenario.replications(), 25);
  EXPECT_EQ(scenario.parameters_size(), expected.scenarios(1).parameters_size());
  ASSERT_GT(scenario.metrics_size(), 0);
  for (const v1::MetricSummary& metric : scenario.metrics()) {
    const v1::MetricSummary& whole = MetricOf(expected.scenarios(1), metric.name());
    EXPECT_EQ(metric.mean(), whole.mean());
    EXPECT_EQ(metric.half_width(), whole.half_width());
    EXPECT_EQ(Differences(metric.spread(), whole.spread()), "");
  }
}

TEST_F(FolderTest, SaysWhenStatisticsCannotCoverDamagedOutcomes) {
  const std::string id = Finished(R"("replications": 30)");
  Edit(kStrand);
  Edit("DELETE FROM blocks WHERE position = 10");
  const v1::Result result = Serve().Call(About<v1::GetRequest>(id)).replies.at(1).result();
  EXPECT_EQ(result.scenarios(0).replications(), 0);
  EXPECT_THAT(ToJson(result), HasSubstr("do not cover all of the 30 stored replications"));
}

TEST_F(FolderTest, AnotherPluginDoesNotResume) {
  const std::string plugin = folder_ / "bank.so";
  WriteFile(plugin, ContentsOf(EXAMPLE_PLUGIN) + "another build");
  const std::string id = Harness({.plugins = {plugin}, .local_work = false, .data = folder_.path()})
                             .Submit("", R"("native": "bank", "until": 10)");
  EXPECT_THAT(Serve().Watch(id).result.failure().diagnostic().message(),
              HasSubstr("without the plugin"));
  EXPECT_EQ(Harness({.plugins = {EXAMPLE_PLUGIN}, .data = folder_.path()}).Watch(id).result.state(),
            v1::Result::FAILED);
  EXPECT_EQ(Harness({.plugins = {plugin}, .data = folder_.path()}).Watch(id).outcomes.size(), 30);
}

TEST_F(FolderTest, AFullDiskHaltsAnExperimentAndLosesNothing) {
  const std::string earlier = Finished();
  const char* settings = R"("until": 10, "replications": 40000)";
  Harness server = Serve();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{.rlim_cur = 2'000'000, .rlim_max = usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string id = server.Submit(kQueue, settings);
  const Watched halted = server.Watch(id);
  const Watched spared = server.Watch(earlier);
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_THAT(halted.result.failure().diagnostic().message(), HasSubstr("is full"));
  EXPECT_EQ(halted.result.scenarios(0).replications(), halted.outcomes.size());
  EXPECT_EQ(spared.outcomes.size(), 30);
  ASSERT_EQ(server.Ask(About<v1::ExtendRequest>(id)).status(), absl::OkStatus());
  const Watched rest = server.Watch(id, halted.outcomes.size());
  EXPECT_EQ(halted.outcomes.size() + rest.outcomes.size(), 40000);
  EXPECT_EQ(Differences(rest.result, Harness().ResultOf(RequestFor(kQueue, settings))), "");
}

}  // namespace
}  // namespace manyrun::server
