// Named tokens: what each role may call, whose experiments it may change, and revocation.

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "server/base/digest.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using absl::StatusCode;

v1::AddTokenRequest NewToken(const std::string& name, v1::Role role) {
  v1::AddTokenRequest request;
  request.set_name(name);
  request.set_role(role);
  return request;
}

v1::RevokeTokenRequest Revocation(const std::string& name) {
  v1::RevokeTokenRequest request;
  request.set_name(name);
  return request;
}

// Reads a stream to its end.
template <typename Pointer>
absl::Status EndOf(const Pointer& stream) {
  while (stream->Next()) {
  }
  return stream->Finish();
}

class RolesTest : public testing::Test {
 protected:
  RolesTest() {
    Restart();
    Add("viewer", v1::VIEW);
    Add("alice", v1::RUN);
    Add("bob", v1::RUN);
    Add("boss", v1::ADMIN);
  }

  void Restart(bool local_work = true) {
    server_.reset();
    server_ = std::make_unique<Harness>(ServerOptions{.listen = "127.0.0.1:0",
                                                      .threads = 1,
                                                      .local_work = local_work,
                                                      .data = folder_.path(),
                                                      .token = tokens_.at("")});
  }

  // Later calls are made with this token. The server's own has the empty name.
  Harness& As(const std::string& name) {
    server_->Authorize("Bearer " + tokens_.at(name));
    return *server_;
  }

  v1::AddTokenResponse Add(const std::string& name, v1::Role role) {
    v1::AddTokenResponse added = As("").Ask(NewToken(name, role)).value();
    tokens_[name] = added.token();
    return added;
  }

  std::unique_ptr<BorrowStream> BorrowAs(const std::string& name, const std::string& id = "") {
    v1::BorrowRequest request;
    request.mutable_demand()->set_loans(1);
    request.mutable_demand()->set_experiment(id);
    auto stream = As(name).Borrow();
    stream->Write(request);
    return stream;
  }

  TemporaryFolder folder_;
  std::map<std::string, std::string> tokens_ = {{"", "sesame"}};
  std::unique_ptr<Harness> server_;
};

TEST_F(RolesTest, EachMethodNeedsItsRole) {
  const std::map<std::string, v1::Role> needed = {
      {"WhoAmI", v1::VIEW},      {"List", v1::VIEW},        {"Get", v1::VIEW},
      {"Watch", v1::VIEW},       {"Trace", v1::VIEW},       {"Log", v1::VIEW},
      {"Profile", v1::VIEW},     {"Run", v1::RUN},          {"Submit", v1::RUN},
      {"Validate", v1::RUN},     {"Fit", v1::RUN},          {"Cancel", v1::RUN},
      {"Extend", v1::RUN},       {"Delete", v1::RUN},       {"Borrow", v1::RUN},
      {"Work", v1::RUN},         {"Backup", v1::ADMIN},     {"AddToken", v1::ADMIN},
      {"ListTokens", v1::ADMIN}, {"RevokeToken", v1::ADMIN}};
  const std::map<std::string, v1::Role> roles = {
      {"viewer", v1::VIEW}, {"alice", v1::RUN}, {"boss", v1::ADMIN}, {"", v1::ADMIN}};
  for (const auto& [name, role] : roles) {
    const v1::TokenInfo self = As(name).Ask(v1::WhoAmIRequest()).value();
    EXPECT_EQ(self.name(), name);
    EXPECT_EQ(self.role(), role);
    for (const auto& [method, status] : As(name).CallEveryMethod()) {
      SCOPED_TRACE(name + " calls " + method);
      if (role >= needed.at(method)) {
        EXPECT_THAT(status.code(), testing::AnyOf(StatusCode::kOk, StatusCode::kInvalidArgument,
                                                  StatusCode::kNotFound));
      } else {
        EXPECT_THAT(status, FailsWith(StatusCode::kPermissionDenied,
                                      needed.at(method) == v1::RUN ? "needs the role 'run'"
                                                                   : "needs the role 'admin'"));
      }
    }
  }
}

TEST_F(RolesTest, AViewerReplaysOnlyWhatIsStored) {
  const std::string id = As("alice").Submit(kJobs);
  Harness& viewer = As("viewer");
  EXPECT_EQ(viewer.Watch(id).outcomes.size(), 30);
  EXPECT_EQ(viewer.Call(About<v1::TraceRequest>(id)).replies.back().end().end_time(), 6);
  EXPECT_TRUE(viewer.Call(About<v1::LogRequest>(id)).replies.back().has_end());
  EXPECT_TRUE(viewer.Call(About<v1::ProfileRequest>(id)).replies.back().has_profile());

  const auto is_denied = FailsWith(StatusCode::kPermissionDenied, "needs the role 'run'");
  auto trace = RequestFor<v1::TraceRequest>(kJobs);
  EXPECT_THAT(viewer.Call(trace).status, is_denied);
  trace.set_id(id);
  EXPECT_THAT(viewer.Call(trace).status, is_denied);
  EXPECT_THAT(viewer.Call(RequestFor<v1::LogRequest>(kJobs)).status, is_denied);
  EXPECT_THAT(viewer.Call(RequestFor<v1::ProfileRequest>(kJobs)).status, is_denied);
  auto preview = RequestFor(kJobs);
  preview.set_unstored(true);
  EXPECT_THAT(viewer.Call(preview).status, is_denied);
}

TEST_F(RolesTest, OnlyItsOwnerOrAnAdminChangesAnExperiment) {
  const std::string id = As("alice").Submit(kQueue, kForever);
  const std::string unowned = As("").Submit(kJobs);
  const std::string bobs = As("bob").Call(RequestFor(kJobs)).replies.at(0).header().id();
  Restart();
  EXPECT_EQ(As("bob").Info(id).owner(), "alice");
  EXPECT_EQ(As("bob").Info(unowned).owner(), "");
  EXPECT_EQ(As("bob").Info(bobs).owner(), "bob");

  for (const auto& [other, words] :
       {std::pair{id, "belongs to 'alice'"}, {unowned, "belongs to the server's own token"}}) {
    const auto is_denied = FailsWith(StatusCode::kPermissionDenied, words);
    EXPECT_THAT(As("bob").Ask(About<v1::CancelRequest>(other)), is_denied);
    EXPECT_THAT(As("bob").Ask(About<v1::ExtendRequest>(other)), is_denied);
    auto both = About<v1::DeleteRequest>(bobs);
    both.add_ids(other);
    EXPECT_THAT(As("bob").Ask(both), is_denied);
  }
  EXPECT_EQ(As("bob").Ask(v1::ListRequest())->experiments_size(), 3);
  EXPECT_EQ(As("bob").Info(id).state(), v1::Result::RUNNING);

  for (const char* name : {"alice", "boss", ""}) {
    EXPECT_EQ(As(name).Ask(About<v1::CancelRequest>(id))->state(), v1::Result::CANCELLED);
    EXPECT_EQ(As(name).Ask(About<v1::ExtendRequest>(id))->owner(), "alice");
  }
  EXPECT_EQ(As("alice").Ask(About<v1::DeleteRequest>(id))->id(), id);
  EXPECT_EQ(As("boss").Ask(About<v1::DeleteRequest>(bobs))->id(), bobs);

  v1::ListRequest search;
  search.set_search("BOB");
  EXPECT_EQ(As("viewer").Ask(search)->experiments_size(), 0);
  As("bob").Submit(kJobs);
  EXPECT_EQ(As("viewer").Ask(search)->experiments_size(), 1);
}

TEST_F(RolesTest, EachNameHasItsOwnRequestIds) {
  auto request = RequestFor<v1::SubmitRequest>(kJobs);
  request.set_request_id("monday");
  const std::string alices = As("alice").Ask(request)->id();
  const std::string bobs = As("bob").Ask(request)->id();
  EXPECT_NE(alices, bobs);
  EXPECT_EQ(As("alice").Ask(request)->id(), alices);
  EXPECT_EQ(As("bob").Ask(request)->id(), bobs);
  request.mutable_spec()->set_replications(5);
  EXPECT_THAT(As("bob").Ask(request), FailsWith(StatusCode::kAlreadyExists, bobs));
  EXPECT_EQ(As("boss").Ask(request)->owner(), "boss");
}

TEST_F(RolesTest, OnlyAnAdminBorrowsTheWorkOfOthers) {
  Restart(/*local_work=*/false);
  const std::string alices = As("alice").Submit(kJobs);
  EXPECT_THAT(EndOf(BorrowAs("bob", alices)),
              FailsWith(StatusCode::kPermissionDenied, "belongs to 'alice'"));
  EXPECT_EQ(BorrowAs("alice", alices)->Next()->spec().experiment(), alices);
  EXPECT_EQ(BorrowAs("boss")->Next()->spec().experiment(), alices);

  // Alice's is running by now, and is older, so an unfiltered stream would begin with it.
  auto preview = RequestFor(kJobs);
  preview.set_unstored(true);
  const auto run = As("bob").Open(preview);
  const std::string bobs = run->Next()->header().id();
  const auto stream = BorrowAs("bob");
  const v1::LentSpec spec = stream->Next()->spec();
  EXPECT_EQ(spec.experiment(), bobs);
  EXPECT_EQ(stream->Next()->loan().spec_key(), spec.key());
}

TEST_F(RolesTest, RevokingEndsThatTokensCallsAndNoOthers) {
  Restart(/*local_work=*/false);
  const std::string submitted = As("alice").Submit(kJobs);
  const auto watch = As("alice").Open(About<v1::WatchRequest>(submitted));
  const auto run = As("alice").Open(RequestFor(kJobs));
  const auto borrow = BorrowAs("alice");
  const auto bobs_watch = As("bob").Open(About<v1::WatchRequest>(submitted));
  const std::string attached = run->Next()->header().id();
  ASSERT_TRUE(watch->Next() && borrow->Next() && bobs_watch->Next());

  EXPECT_EQ(As("boss").Ask(Revocation("alice"))->role(), v1::RUN);
  const auto is_revoked = FailsWith(StatusCode::kUnauthenticated, "revoked");
  EXPECT_THAT(As("alice").Ask(v1::ListRequest()), is_revoked);
  // A call that is slow to end is cut, as is one that is waiting for its client.
  for (const absl::Status& end : {EndOf(watch), EndOf(run), EndOf(borrow)}) {
    EXPECT_THAT(end, testing::AnyOf(is_revoked, FailsWith(StatusCode::kCancelled, "")));
  }

  EXPECT_EQ(As("bob").Watch(attached).result.state(), v1::Result::CANCELLED);
  EXPECT_EQ(As("bob").Info(submitted).state(), v1::Result::RUNNING);
  ASSERT_TRUE(As("boss").Ask(About<v1::CancelRequest>(submitted)).ok());
  EXPECT_EQ(EndOf(bobs_watch), absl::OkStatus());

  EXPECT_EQ(As("boss").Ask(Revocation("boss"))->name(), "boss");
  Restart();
  EXPECT_THAT(As("alice").Ask(v1::ListRequest()), is_revoked);
  EXPECT_THAT(As("boss").Ask(v1::ListRequest()), is_revoked);
  EXPECT_THAT(As("").Ask(Revocation("alice")), FailsWith(StatusCode::kNotFound, "no token"));
}

TEST_F(RolesTest, ANameThatIsAddedAgainHasANewSecretAndItsOldExperiments) {
  const std::string id = As("alice").Submit(kJobs);
  tokens_["old"] = tokens_.at("alice");
  ASSERT_TRUE(As("").Ask(Revocation("alice")).ok());
  Restart();
  EXPECT_FALSE(Add("carol", v1::RUN).reuses_name());
  EXPECT_TRUE(Add("alice", v1::VIEW).reuses_name());
  EXPECT_EQ(As("old").Ask(v1::ListRequest()).status().code(), StatusCode::kUnauthenticated);
  EXPECT_THAT(As("alice").Ask(About<v1::DeleteRequest>(id)),
              FailsWith(StatusCode::kPermissionDenied, "needs the role 'run'"));
  ASSERT_TRUE(As("").Ask(Revocation("alice")).ok());
  Add("alice", v1::RUN);
  EXPECT_EQ(As("alice").Ask(About<v1::DeleteRequest>(id))->id(), id);
}

TEST_F(RolesTest, RefusesBadNamesAndRoles) {
  for (const std::string& name : std::vector<std::string>{
           "", "two words", "-flag", "../up", "a\nb", "аlice", "o'neil", std::string(65, 'x')}) {
    EXPECT_THAT(As("").Ask(NewToken(name, v1::RUN)),
                FailsWith(StatusCode::kInvalidArgument, "name: "));
  }
  for (const int role : {0, 4, -1}) {
    EXPECT_THAT(As("").Ask(NewToken("carol", static_cast<v1::Role>(role))),
                FailsWith(StatusCode::kInvalidArgument, "role: "));
  }
  EXPECT_THAT(As("").Ask(NewToken("Alice", v1::ADMIN)),
              FailsWith(StatusCode::kAlreadyExists, "'alice'"));
  Add("j.o_n-1@example.org", v1::VIEW);
  Add(std::string(64, 'x'), v1::VIEW);
  EXPECT_EQ(As("").Ask(v1::ListTokensRequest())->tokens_size(), 6);
}

TEST_F(RolesTest, KeepsOnlyHashesAndDoesNotStartIfTheyAreDamaged) {
  const std::string& token = tokens_.at("alice");
  As("alice").Submit(kJobs);
  server_.reset();
  for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
    EXPECT_EQ(ContentsOf(file.path()).find(token), std::string::npos) << file;
  }
  const std::string path = folder_ / "tokens.json";
  const std::string whole = ContentsOf(path);
  EXPECT_THAT(whole, testing::HasSubstr(Digest(token)));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);

  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2), std::string(),
        std::string(R"({"tokens": [{"info": {"name": "eve", "role": 9}}]})")}) {
    WriteFile(path, damaged);
    EXPECT_THAT(Server::Start({.data = folder_.path()}),
                FailsWith(StatusCode::kDataLoss, "tokens.json is damaged"));
  }
}

TEST_F(RolesTest, TheInProcessChannelOfAListeningServerAsksForTokensToo) {
  server_->CallInProcess();
  EXPECT_EQ(As("viewer").Ask(v1::WhoAmIRequest())->name(), "viewer");
  EXPECT_EQ(As("viewer").Call(v1::BackupRequest()).status.code(), StatusCode::kPermissionDenied);
  for (const char* header : {"", "Bearer ", "Bearer wrong"}) {
    server_->Authorize(header);
    for (const auto& [method, status] : server_->CallEveryMethod()) {
      EXPECT_EQ(status.code(), StatusCode::kUnauthenticated) << method;
    }
  }
}

TEST(RolesWithoutTokensTest, EveryoneIsAnAdminWhereNoTokenIsAskedFor) {
  for (const ServerOptions& options :
       {ServerOptions(), ServerOptions{.listen = "127.0.0.1:0", .no_auth = true}}) {
    Harness server(options);
    EXPECT_EQ(server.Ask(v1::WhoAmIRequest())->role(), v1::ADMIN);
    EXPECT_THAT(server.Ask(NewToken("alice", v1::RUN)),
                FailsWith(StatusCode::kFailedPrecondition, "no data folder"));
  }
}

}  // namespace
}  // namespace manyrun::server
