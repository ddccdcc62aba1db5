// Submit, Watch, Get, List, Cancel, Delete and Extend.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using absl::StatusCode;

class StoredTest : public testing::Test {
 protected:
  void Restart(bool local_work = true) {
    server_.reset();
    server_.emplace(ServerOptions{.threads = 2, .local_work = local_work, .data = folder_.path()});
  }

  void SetUp() override { Restart(); }

  // On a server that stores nothing.
  static Watched Uninterrupted(const std::string& settings) {
    return Watched(Harness().Call(RequestFor(kQueue, settings)));
  }

  TemporaryFolder folder_;
  std::optional<Harness> server_;
};

const std::string kThreeQueues = R"("until": 40, "sweep": {"service": [0.5, 0.52, 0.8]}, )";

TEST_F(StoredTest, AnUnstoredRunSkipsTheQueueHasItsOwnLimitAndLeavesNothing) {
  server_.reset();
  server_.emplace(
      ServerOptions{.threads = 1, .data = folder_.path(), .limits = {.max_running = 1}});
  server_->Submit(kQueue, kForever);
  const std::string waiting = server_->Submit(kJobs);
  auto preview = RequestFor(kQueue, R"("until": 40)");
  preview.set_unstored(true);
  const Watched seen(server_->Call(preview));
  EXPECT_EQ(seen.outcomes.size(), 30);
  EXPECT_EQ(seen.outcomes, Uninterrupted(R"("until": 40)").outcomes);
  EXPECT_EQ(server_->Info(waiting).state(), v1::Result::QUEUED);

  auto endless = RequestFor(kQueue, kForever);
  endless.set_unstored(true);
  auto stream = server_->Open(endless);
  ASSERT_TRUE(stream->Next()->has_header());
  EXPECT_THAT(server_->Call(preview).status,
              FailsWith(StatusCode::kResourceExhausted, "--max-running is 1"));
  EXPECT_EQ(server_->Ask(v1::ListRequest())->experiments_size(), 2);
  stream.reset();
  EXPECT_TRUE(Eventually([&] { return server_->Call(preview).status.ok(); }));
}

TEST_F(StoredTest, SearchTakesTextAsTextAndPages) {
  std::string id;
  for (const std::string name :
       {"Ward North", "100% o_n", "WARD south", "ÄRZTE Straße", "O'Neil", "ward west"}) {
    id = server_->Submit(kJobs, R"("replications": 1, "name": ")" + name + '"');
  }
  const auto pages = [&](const std::string& text) {
    v1::ListRequest request;
    request.set_search(text);
    request.set_page_size(2);
    std::string names;
    do {
      const v1::ListResponse page = server_->Ask(request).value();
      for (const v1::ExperimentInfo& info : page.experiments()) names += info.name() + ",";
      names += "|";
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return names;
  };
  EXPECT_EQ(pages("wArd"), "ward west,WARD south,|Ward North,|");
  EXPECT_EQ(pages("th"), "WARD south,Ward North,|");
  EXPECT_EQ(pages("%"), "100% o_n,|");
  EXPECT_EQ(pages("o_n"), "100% o_n,|");
  EXPECT_EQ(pages("'"), "O'Neil,|");
  EXPECT_EQ(pages("ärzte STRASSE"), "ÄRZTE Straße,|");
  EXPECT_EQ(pages(id.substr(3)), "ward west,|");
  EXPECT_EQ(pages("' OR 1=1 --"), "|");
  EXPECT_EQ(pages(std::string("ward\0", 5)), "|");

  v1::ListRequest request;
  request.set_search(std::string(1001, 'x'));
  EXPECT_THAT(server_->Ask(request), FailsWith(StatusCode::kInvalidArgument, "search: "));
}

TEST_F(StoredTest, WatchGivesWhatRunWouldFromAnyCursor) {
  const std::string settings = kThreeQueues + R"("replications": 45, "series": {"every": 10})";
  const Watched expected = Uninterrupted(settings);
  ASSERT_EQ(expected.outcomes.size(), 135);
  const std::string id = server_->Submit(kQueue, settings);
  for (const int cursor : {0, 1, 10, 77, 135}) {
    const Watched watched = server_->Watch(id, cursor);
    EXPECT_EQ(watched.outcomes,
              std::vector(expected.outcomes.begin() + cursor, expected.outcomes.end()));
    EXPECT_EQ(Differences(watched.result, expected.result), "");
    Restart();
  }
  EXPECT_THAT(server_->Call(About<v1::WatchRequest>(id, R"("cursor": 136)")).status,
              FailsWith(StatusCode::kOutOfRange, "135 outcomes"));
  const Watched statistics(
      server_->Call(About<v1::WatchRequest>(id, R"("statistics_only": true)")));
  EXPECT_THAT(statistics.outcomes, testing::IsEmpty());
  const auto got = server_->Call(About<v1::GetRequest>(id));
  EXPECT_EQ(got.replies.at(0).info().outcomes(), 135);
  EXPECT_EQ(Differences(got.replies.at(1).result(), expected.result), "");
}

TEST_F(StoredTest, LeavesOutSpreadsOnRequestAndNothingElse) {
  const std::string settings = kThreeQueues + R"("replications": 5)";
  v1::Result expected = Uninterrupted(settings).result;
  for (v1::ScenarioResult& scenario : *expected.mutable_scenarios()) {
    ASSERT_TRUE(scenario.metrics(0).has_spread());
    for (v1::MetricSummary& metric : *scenario.mutable_metrics()) metric.clear_spread();
  }
  v1::RunRequest request = RequestFor(kQueue, settings);
  request.set_spread_limit(2);
  EXPECT_EQ(Differences(Harness().ResultOf(request), expected), "");
  const auto stored = server_->Call(request);
  EXPECT_EQ(Differences(Watched(stored).result, expected), "");
  const v1::Result again = server_->Watch(stored.replies.at(0).header().id()).result;
  EXPECT_TRUE(again.scenarios(0).metrics(0).has_spread());
}

// Spreads of up to 96 replications are derived from the outcomes, and larger ones are stored.
TEST_F(StoredTest, GivesTheSpreadsOfADirectRunHoweverTheyAreKept) {
  const std::string id = server_->Submit(kQueue, kThreeQueues + R"("replications": 1)");
  server_->Watch(id);
  for (const int count : {1, 25, 96, 97}) {
    const std::string goal = R"("replications": )" + std::to_string(count);
    ASSERT_EQ(server_->Ask(About<v1::ExtendRequest>(id, goal)).status(), absl::OkStatus());
    const v1::Result expected = Uninterrupted(kThreeQueues + goal).result;
    ASSERT_TRUE(expected.scenarios(2).metrics(0).has_spread());
    EXPECT_EQ(Differences(server_->Watch(id).result, expected), "") << count;
    const auto get = [&](const char* fields) {
      return server_->Call(About<v1::GetRequest>(id, fields)).replies.back().result();
    };
    EXPECT_EQ(Differences(get(""), expected), "") << count;
    EXPECT_EQ(Differences(get(R"("spread_limit": 3)"), expected), "") << count;
    EXPECT_FALSE(get(R"("spread_limit": 2)").scenarios(2).metrics(0).has_spread());
  }
}

TEST_F(StoredTest, KeepsAResultThatIsTooLargeForOneMessage) {
  const std::string settings =
      R"("until": 2, "replications": 2, "sweep": {"service": {"from": 1, "to": 1500}})";
  const std::string id = server_->Submit(kQueue, settings);
  const v1::Result result =
      Watched(server_->Call(About<v1::WatchRequest>(id, R"("statistics_only": true)"))).result;
  EXPECT_EQ(server_->Info(id).state(), v1::Result::DONE);
  EXPECT_GT(result.ByteSizeLong(), 4'000'000);
  EXPECT_EQ(Differences(result, Uninterrupted(settings).result), "");
  EXPECT_EQ(Differences(server_->Watch(id).result, result), "");
}

TEST_F(StoredTest, ResumesAfterRestartsWithTheSameResult) {
  for (const char* goal :
       {R"("replications": 3000, "warmup": "auto", "antithetic": true, "series": {"every": 20})",
        R"("precision": {"metrics": ["desk.wait.mean"], "relative": 0.03})",
        R"("select": {"minimize": "desk.wait.mean", "tolerance": 0.001})"}) {
    const std::string id = server_->Submit(kQueue, kThreeQueues + goal);
    for (int restarts = 0; restarts < 4; ++restarts) Restart();
    const Watched watched = server_->Watch(id);
    const Watched expected = Uninterrupted(kThreeQueues + goal);
    EXPECT_EQ(watched.outcomes, expected.outcomes) << goal;
    EXPECT_EQ(Differences(watched.result, expected.result), "") << goal;
  }
}

TEST_F(StoredTest, ExtendAppendsAndEqualsOneLongerRun) {
  const struct {
    const char* first;
    const char* extension;
    const char* whole;
  } cases[] = {
      {R"("replications": 25, "warmup": "auto", "series": {"every": 20})", R"("replications": 333)",
       R"("replications": 333, "warmup": "auto", "series": {"every": 20})"},
      {R"("replications": 7)", R"("precision": {"metrics": ["desk.wait.mean"], "relative": 0.1})",
       R"("precision": {"metrics": ["desk.wait.mean"], "relative": 0.1},
          "controls": false)"},
      {R"("precision": {"metrics": ["desk.wait.mean"], "absolute": 0.2})",
       R"("precision": {"absolute": 0.08})",
       R"("precision": {"metrics": ["desk.wait.mean"], "absolute": 0.08})"},
      {R"("select": {"minimize": "desk.wait.mean", "tolerance": 0.001, "max_replications": 25})",
       R"("max_replications": 5000)",
       R"("select": {"minimize": "desk.wait.mean", "tolerance": 0.001, "max_replications": 5000})"},
  };
  for (const auto& [first, extension, whole] : cases) {
    SCOPED_TRACE(first);
    const std::string id = server_->Submit(kQueue, kThreeQueues + first);
    const std::vector<std::string> before = server_->Watch(id).outcomes;
    for (int repeats = 0; repeats < 2; ++repeats) {
      EXPECT_EQ(server_->Ask(About<v1::ExtendRequest>(id, extension)).status(), absl::OkStatus());
    }
    Restart();
    Watched after = server_->Watch(id);
    Watched expected = Uninterrupted(kThreeQueues + whole);
    EXPECT_EQ(Differences(after.result, expected.result), "");
    ASSERT_GT(after.outcomes.size(), before.size());
    EXPECT_TRUE(std::equal(before.begin(), before.end(), after.outcomes.begin()));
    std::ranges::sort(after.outcomes);
    std::ranges::sort(expected.outcomes);
    EXPECT_EQ(after.outcomes, expected.outcomes);
  }
}

TEST_F(StoredTest, KeepsEachResultThatWasDone) {
  const std::string id = server_->Submit(kQueue, kThreeQueues + R"("replications": 25)");
  std::vector<Watched> revisions = {server_->Watch(id)};
  for (const char* goal : {R"("precision": {"metrics": ["desk.wait.mean"], "relative": 0.1})",
                           R"("replications": 1500)"}) {
    ASSERT_EQ(server_->Ask(About<v1::ExtendRequest>(id, goal)).status(), absl::OkStatus());
    revisions.push_back(server_->Watch(id));
  }
  const auto expect_all_kept = [&] {
    EXPECT_EQ(server_->Info(id).revisions(), 3);
    for (int i = 0; i < 3; ++i) {
      const std::string revision = R"("revision": )" + std::to_string(i + 1);
      const Watched watched(server_->Call(About<v1::WatchRequest>(id, revision)));
      EXPECT_EQ(watched.outcomes, revisions[i].outcomes);
      EXPECT_EQ(Differences(watched.result, revisions[i].result), "");
      const auto got = server_->Call(About<v1::GetRequest>(id, revision));
      EXPECT_EQ(got.replies.at(0).info().outcomes(), revisions[i].outcomes.size());
      EXPECT_EQ(Differences(got.replies.at(1).result(), revisions[i].result), "");
    }
    EXPECT_THAT(server_->Call(About<v1::GetRequest>(id, R"("revision": 4)")).status,
                FailsWith(StatusCode::kNotFound, "its last is 3"));
  };
  expect_all_kept();
  ASSERT_TRUE(server_->Ask(About<v1::ExtendRequest>(id, R"("replications": 30000000)")).ok());
  server_->AwaitOutcomes(id, 5000);
  expect_all_kept();
  ASSERT_TRUE(server_->Ask(About<v1::CancelRequest>(id)).ok());
  Restart();
  expect_all_kept();
}

TEST_F(StoredTest, ExtendNeverDropsReplications) {
  const std::string id = server_->Submit(kQueue, R"("until": 40, "replications": 500)");
  server_->Watch(id);
  EXPECT_THAT(server_->Ask(About<v1::ExtendRequest>(id, R"("replications": 499)")),
              FailsWith(StatusCode::kInvalidArgument, "'base' already has 500"));
  EXPECT_THAT(server_->Ask(About<v1::ExtendRequest>(id, R"("max_replications": 900)")),
              FailsWith(StatusCode::kInvalidArgument, "neither precision nor select"));
  const char* loose = R"("precision": {"metrics": ["desk.utilization"], "relative": 0.5})";
  ASSERT_EQ(server_->Ask(About<v1::ExtendRequest>(id, loose)).status(), absl::OkStatus());
  const v1::Result result = server_->Watch(id).result;
  EXPECT_GE(result.scenarios(0).replications(), 500);
  EXPECT_EQ(result.notes().rbegin()->kind(), "kept_replications");
}

TEST_F(StoredTest, CancelKeepsExactlyWhatWasStored) {
  const std::string id = server_->Submit(kQueue, kThreeQueues + R"("replications": 30000000)");
  server_->AwaitOutcomes(id, 100);
  EXPECT_THAT(server_->Ask(About<v1::ExtendRequest>(id, R"("replications": 5)")),
              FailsWith(StatusCode::kFailedPrecondition, "has not ended"));
  Restart();  // The cancel may then arrive while it is still reading its stored outcomes.
  const v1::ExperimentInfo info = server_->Ask(About<v1::CancelRequest>(id)).value();
  EXPECT_EQ(info.state(), v1::Result::CANCELLED);
  Restart();
  const Watched watched = server_->Watch(id);
  EXPECT_EQ(watched.result.state(), v1::Result::CANCELLED);
  EXPECT_EQ(watched.outcomes.size(), info.outcomes());
  uint64_t replications = 0;
  for (const auto& scenario : watched.result.scenarios()) replications += scenario.replications();
  EXPECT_EQ(replications, info.outcomes());
}

TEST_F(StoredTest, ExtendWithNoGoalCarriesOnAfterCancel) {
  Restart(/*local_work=*/false);
  const std::string id = server_->Submit(kJobs);
  EXPECT_EQ(server_->Ask(About<v1::CancelRequest>(id))->state(), v1::Result::CANCELLED);
  Restart();
  EXPECT_EQ(server_->Ask(About<v1::ExtendRequest>(id)).status(), absl::OkStatus());
  EXPECT_EQ(server_->Watch(id).outcomes.size(), 30);
  EXPECT_EQ(server_->Ask(About<v1::CancelRequest>(id))->state(), v1::Result::DONE);
}

TEST_F(StoredTest, LeavingRunCancelsButLeavingWatchOrStoppingDoesNot) {
  const std::string left = server_->Open(RequestFor(kQueue, kForever))->Next()->header().id();
  EXPECT_TRUE(Eventually([&] { return server_->Info(left).state() == v1::Result::CANCELLED; }));

  const auto stream = server_->Open(RequestFor(kQueue, kForever));
  const std::string kept = stream->Next()->header().id();
  server_->Open(About<v1::WatchRequest>(kept))->Next();
  Restart();
  while (const auto reply = stream->Next()) EXPECT_FALSE(reply->has_result());
  EXPECT_EQ(server_->Info(kept).state(), v1::Result::RUNNING);
}

TEST_F(StoredTest, KeepsAFailureWithItsPlace) {
  const std::string id = server_->Submit("def f():\n    delay(-1)\nspawn(f)\n");
  server_->Watch(id);
  Restart();
  const v1::Failure failure = server_->Watch(id).result.failure();
  EXPECT_EQ(failure.diagnostic().span().line(), 2);
  EXPECT_TRUE(failure.has_replication());
  EXPECT_EQ(server_->Info(id).error(), failure.diagnostic().message());
}

TEST_F(StoredTest, DeleteEndsWatchersAndGivesTheSpaceBack) {
  const std::string other = server_->Submit(kJobs);
  const std::string id = server_->Submit(kQueue, R"("until": 5, "replications": 90000000)");
  ASSERT_TRUE(Eventually([&] { return std::filesystem::file_size(folder_ / "store.db") > 2e6; }));
  const auto watcher = server_->Open(About<v1::WatchRequest>(id, R"("statistics_only": true)"));
  watcher->Next();
  EXPECT_EQ(server_->Ask(About<v1::DeleteRequest>(id.substr(0, 12)))->id(), id);
  while (watcher->Next()) {
  }
  EXPECT_EQ(watcher->Finish().code(), StatusCode::kNotFound);
  EXPECT_EQ(server_->Ask(About<v1::DeleteRequest>(id)).status().code(), StatusCode::kNotFound);
  EXPECT_TRUE(Eventually([&] { return std::filesystem::file_size(folder_ / "store.db") < 1e6; }));
  EXPECT_EQ(server_->Watch(other).outcomes.size(), 30);
}

TEST_F(StoredTest, DeleteNeedsLongPrefixesAndTakesAllOrNone) {
  const std::string first = server_->Submit(kJobs);
  const std::string second = server_->Submit(kQueue, kForever);
  const auto remove = [&](const std::string& id, const std::vector<std::string>& more) {
    auto request = About<v1::DeleteRequest>(id);
    for (const std::string& other : more) request.add_ids(other);
    return server_->Ask(request);
  };
  EXPECT_THAT(remove(first.substr(0, 7), {}), FailsWith(StatusCode::kInvalidArgument, "8 digits"));
  EXPECT_THAT(remove(first, {second.substr(0, 1)}),
              FailsWith(StatusCode::kInvalidArgument, "8 digits"));
  EXPECT_THAT(remove(first, {""}), FailsWith(StatusCode::kInvalidArgument, "missing"));
  EXPECT_THAT(remove("", {}), FailsWith(StatusCode::kInvalidArgument, "missing"));
  EXPECT_THAT(remove("", {first, second + "0"}), FailsWith(StatusCode::kNotFound, second));
  EXPECT_EQ(server_->Ask(v1::ListRequest())->experiments_size(), 2);

  const v1::DeleteResponse deleted = remove("", {second.substr(0, 8), first, second}).value();
  EXPECT_THAT(deleted.ids(), testing::ElementsAre(second, first));
  EXPECT_EQ(server_->Ask(v1::ListRequest())->experiments_size(), 0);
}

TEST_F(StoredTest, ARepeatedRequestIdGivesTheSameExperiment) {
  auto request = RequestFor<v1::SubmitRequest>(kJobs, R"("parameters": {"jobs": 2, "work": 1})");
  request.set_request_id("once");
  const std::string id = server_->Ask(request)->id();
  Restart();
  EXPECT_EQ(server_->Ask(request)->id(), id);
  request.mutable_spec()->set_seed(2);
  EXPECT_THAT(server_->Ask(request), FailsWith(StatusCode::kAlreadyExists, id));
  EXPECT_EQ(server_->Ask(v1::ListRequest())->experiments_size(), 1);
}

TEST_F(StoredTest, ListsInPagesAndTakesUniquePrefixes) {
  std::vector<std::string> ids;
  std::map<char, int> initials;
  for (int i = 0; i < 17; ++i) {  // So two start with the same digit.
    ids.insert(ids.begin(), server_->Submit(kJobs, R"("replications": 1)"));
    ++initials[ids[0][0]];
  }
  std::vector<std::string> listed;
  v1::ListRequest request;
  request.set_page_size(5);
  do {
    const v1::ListResponse page = server_->Ask(request).value();
    EXPECT_LE(page.experiments_size(), 5);
    for (const v1::ExperimentInfo& info : page.experiments()) listed.push_back(info.id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(listed, ids);

  const auto find = [&](const std::string& id) {
    return server_->Ask(About<v1::CancelRequest>(id));
  };
  for (const std::string& id : ids) {
    if (initials[id[0]] == 1) {
      EXPECT_EQ(find(id.substr(0, 1))->id(), id);
    } else {
      EXPECT_THAT(find(id.substr(0, 1)), FailsWith(StatusCode::kInvalidArgument, "ambiguous"));
    }
  }
  for (const char* id : {"%", "_", "' OR ''='", "g"}) {
    EXPECT_EQ(find(id).status().code(), StatusCode::kNotFound);
  }
  EXPECT_THAT(find(""), FailsWith(StatusCode::kInvalidArgument, "id: "));
}

TEST_F(StoredTest, TracesAStoredReplication) {
  const std::string id = server_->Submit(kQueue, R"("until": 200, "warmup": "auto")");
  const Watched watched = server_->Watch(id);
  const auto trace = server_->Call(About<v1::TraceRequest>(id, R"("replication": 3)"));
  const v1::TraceEnd& end = trace.replies.back().end();
  EXPECT_EQ(end.warmup(), watched.result.warmup());
  EXPECT_THAT(watched.outcomes[3], testing::HasSubstr(" " + std::to_string(end.events()) + " "));
}

TEST(StorelessTest, SaysThatItStoresNothing) {
  EXPECT_THAT(Harness().Ask(RequestFor<v1::SubmitRequest>(kJobs)),
              FailsWith(StatusCode::kFailedPrecondition, "stores nothing"));
}

}  // namespace
}  // namespace manyrun::server
