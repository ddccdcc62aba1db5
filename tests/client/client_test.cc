// The library against a scripted server, which can fail at exact moments.

#include "client/client.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>
#include <gtest/gtest.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <latch>
#include <mutex>
#include <string>
#include <vector>

#include "manyrun/v1/service.grpc.pb.h"

namespace manyrun::client {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using RunWriter = grpc::ServerWriter<v1::RunResponse>;

grpc::Status GoingDown() { return {grpc::UNAVAILABLE, "going down"}; }

v1::RunResponse HeaderReply() {
  v1::RunResponse reply;
  reply.mutable_header()->set_id("abcdef");
  return reply;
}

v1::RunResponse TwoOutcomes(uint64_t position) {
  v1::RunResponse reply;
  reply.mutable_outcomes()->set_position(position);
  for (const uint64_t number : {position, position + 1}) {
    reply.mutable_outcomes()->add_scenario(0);
    reply.mutable_outcomes()->add_replication(number);
  }
  return reply;
}

class ScriptedServer : public testing::Test, public v1::ExperimentService::Service {
 protected:
  ScriptedServer() {
    grpc_init();
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
    server_ = builder.RegisterService(this).BuildAndStart();
    port_ = std::to_string(port);
    std::filesystem::create_directory(folder_);
  }
  ~ScriptedServer() override {
    Release();
    std::filesystem::remove_all(folder_);
  }
  void TearDown() override { server_->Shutdown(); }

  grpc::Status Run(grpc::ServerContext*, const v1::RunRequest*, RunWriter* writer) override {
    return run_(*writer);
  }
  grpc::Status Watch(grpc::ServerContext*, const v1::WatchRequest* request,
                     RunWriter* writer) override {
    Record(request->id());
    writer->Write(HeaderReply());
    return watch_(request->cursor(), *writer);
  }
  grpc::Status Submit(grpc::ServerContext*, const v1::SubmitRequest* request,
                      v1::ExperimentInfo*) override {
    return Record(request->request_id()) <= submissions_to_lose_ ? GoingDown() : grpc::Status::OK;
  }
  grpc::Status List(grpc::ServerContext* context, const v1::ListRequest*,
                    v1::ListResponse*) override {
    const auto entry = context->client_metadata().find("authorization");
    const bool has_token = entry != context->client_metadata().end();
    Record(has_token ? std::string(entry->second.data(), entry->second.size()) : "no token");
    return grpc::Status::OK;
  }

  Client Connect(ConnectOptions options = {}) const {
    if (options.address.empty()) options.address = "127.0.0.1:" + port_;
    options.data = folder_;
    return Client::Connect(options).value();
  }

  // Does what a live server does to its data folder.
  void Hold(const std::string& address) {
    std::ofstream(folder_ / "token") << "stored\n";
    std::ofstream(folder_ / "address") << address << "\n";
    lock_ = open((folder_ / "address").c_str(), O_RDONLY);
    ASSERT_EQ(flock(lock_, LOCK_EX), 0);
  }
  void Release() {
    if (lock_ >= 0) close(std::exchange(lock_, -1));
  }

  std::vector<std::string> received() {
    const std::lock_guard lock(mutex_);
    return received_;
  }

  std::function<grpc::Status(RunWriter&)> run_;
  std::function<grpc::Status(uint64_t cursor, RunWriter&)> watch_;
  size_t submissions_to_lose_ = 0;
  std::string port_;

 private:
  size_t Record(const std::string& text) {
    const std::lock_guard lock(mutex_);
    received_.push_back(text);
    return received_.size();
  }

  const std::filesystem::path folder_ =
      testing::TempDir() + "manyrun-client-" + std::to_string(getpid());
  std::unique_ptr<grpc::Server> server_;
  int lock_ = -1;
  std::mutex mutex_;
  std::vector<std::string> received_;
};

TEST_F(ScriptedServer, RunCannotBeStoppedOnceItHasGivenAFragment) {
  std::latch stopped(1);
  run_ = [&](RunWriter& writer) {
    v1::RunResponse reply;
    reply.mutable_snapshot();
    writer.Write(reply);
    reply.mutable_fragment()->set_state(v1::Result::DONE);
    reply.mutable_fragment()->add_scenarios()->set_name("early");
    writer.Write(reply);
    stopped.wait();
    reply.mutable_result()->add_scenarios()->set_name("late");
    writer.Write(reply);
    return grpc::Status::OK;
  };
  std::stop_source stop;
  const auto on_fragment = [&](const ResultPointer& fragment) {
    EXPECT_EQ(fragment->scenarios(0).name(), "early");
    stop.request_stop();
    stopped.count_down();
    return absl::OkStatus();
  };
  const ResultPointer rest =
      Connect().Run({}, {.on_fragment = on_fragment}, stop.get_token()).value();
  EXPECT_EQ(rest->state(), v1::Result::DONE);
  ASSERT_EQ(rest->scenarios_size(), 1);
  EXPECT_EQ(rest->scenarios(0).name(), "late");
}

TEST_F(ScriptedServer, WatchResumesFromItsCursorEvenInTheMiddleOfAReply) {
  watch_ = [](uint64_t cursor, RunWriter& writer) {
    writer.Write(TwoOutcomes(cursor));
    v1::RunResponse last;
    if (cursor < 4) {
      last.mutable_part()->set_data(TwoOutcomes(cursor + 2).SerializeAsString().substr(0, 3));
    } else {
      v1::RunResponse whole;
      whole.mutable_result()->set_state(v1::Result::DONE);
      last.mutable_part()->set_data(whole.SerializeAsString());
      last.mutable_part()->set_last(true);
    }
    writer.Write(last);
    return GoingDown();
  };
  std::vector<std::string> seen;
  const auto see = [&](const std::string& text) {
    seen.push_back(text);
    return absl::OkStatus();
  };
  const auto result =
      Connect().Watch("ab", {.on_header = [&](const v1::Header&) { return see("header"); },
                             .on_outcomes =
                                 [&](const v1::OutcomeBatch& batch) {
                                   return see(std::to_string(batch.replication(0)) +
                                              std::to_string(batch.replication(1)));
                                 },
                             .on_outage = [&](const absl::Status&) { return see("lost"); }});
  EXPECT_EQ(result.value()->state(), v1::Result::DONE);
  EXPECT_THAT(seen, ElementsAre("header", "01", "lost", "23", "lost", "45"));
  EXPECT_THAT(received(), ElementsAre("ab", "abcdef", "abcdef"));
}

TEST_F(ScriptedServer, JoinsPartsOfAnySizeAndRefusesThoseThatDoNotParse) {
  v1::RunResponse whole;
  whole.mutable_result()->set_name(std::string(20'000, 'n'));
  std::string bytes = whole.SerializeAsString();
  watch_ = [&](uint64_t, RunWriter& writer) {
    v1::RunResponse reply;
    size_t sent = 0;
    for (const size_t size : {1, 0, 2, 19'000, 2'000, 0}) {
      reply.mutable_part()->set_last(sent == bytes.size());
      reply.mutable_part()->set_data(bytes.substr(sent, size));
      sent += reply.part().data().size();
      writer.Write(reply);
    }
    return grpc::Status::OK;
  };
  EXPECT_EQ(Connect().Watch("ab").value()->name(), whole.result().name());
  bytes.pop_back();
  EXPECT_THAT(Connect().Watch("ab").status().ToString(), HasSubstr("cannot be read"));
}

TEST_F(ScriptedServer, WatchRefusesAGapOrARepeat) {
  for (const uint64_t position : {1, 3}) {
    watch_ = [position](uint64_t, RunWriter& writer) {
      writer.Write(TwoOutcomes(position));
      return grpc::Status::OK;
    };
    EXPECT_TRUE(absl::IsDataLoss(Connect().Watch("ab", {}, {}, /*cursor=*/2).status()));
  }
}

TEST_F(ScriptedServer, WatchEndsAtACallbacksErrorOrWithoutPatienceOrOnRequest) {
  watch_ = [](uint64_t, RunWriter&) { return GoingDown(); };
  const auto refuse = [](const v1::Header&) { return absl::UnavailableError("mine"); };
  EXPECT_EQ(Connect().Watch("a", {.on_header = refuse}).status(), absl::UnavailableError("mine"));
  EXPECT_THAT(Connect().WithPatience({}).Watch("b").status().ToString(), HasSubstr("going down"));
  std::stop_source stop;
  const auto give_up = [&](const absl::Status&) {
    stop.request_stop();
    return absl::OkStatus();
  };
  EXPECT_TRUE(
      absl::IsCancelled(Connect().Watch("c", {.on_outage = give_up}, stop.get_token()).status()));
  EXPECT_THAT(received(), ElementsAre("a", "b", "c"));
}

TEST_F(ScriptedServer, SubmitIsRepeatedUnderOneRequestId) {
  submissions_to_lose_ = 2;
  ASSERT_TRUE(Connect().Submit({}).ok());
  ASSERT_TRUE(Connect().Submit({}).ok());
  const std::string first = received().front();
  EXPECT_THAT(received(), ElementsAre(first, first, first, testing::Ne(first)));
}

TEST_F(ScriptedServer, SubmitGivesUpOnASpecThatKeepsLosingTheServer) {
  submissions_to_lose_ = 100;
  EXPECT_TRUE(absl::IsAborted(Connect().Submit({}).status()));
  EXPECT_EQ(received().size(), 5);
}

TEST_F(ScriptedServer, StoredTokenGoesOnlyToTheLiveHolderOfTheFolder) {
  Hold("127.0.0.1:" + port_);
  const Client follower = Connect({.address = "localhost:" + port_}).WithPatience({});
  EXPECT_TRUE(follower.List().ok());
  EXPECT_TRUE(Connect({.token = "given"}).List().ok());
  Release();  // And something else now has the port.
  EXPECT_TRUE(absl::IsUnavailable(follower.List().status()));
  EXPECT_TRUE(Connect().List().ok());
  Hold("127.0.0.2:" + port_);
  EXPECT_TRUE(Connect().List().ok());
  EXPECT_THAT(received(), ElementsAre("Bearer stored", "Bearer given", "no token", "no token"));
}

TEST_F(ScriptedServer, TokenGoesInTheClearToAnotherHostOnlyIfTold) {
  // Not a loopback address, though it leads to this machine.
  ConnectOptions options{.address = "0.0.0.0:" + port_, .token = "given"};
  EXPECT_THAT(Connect(options).List().status().ToString(), HasSubstr("--plaintext"));
  EXPECT_THAT(received(), IsEmpty());
  options.security = ConnectOptions::Security::kPlaintext;
  EXPECT_TRUE(Connect(options).List().ok());
  EXPECT_THAT(received(), ElementsAre("Bearer given"));
}

TEST_F(ScriptedServer, TokenThatCannotBeAHeaderIsRefusedUnquoted) {
  const absl::Status status = Connect({.token = "sec\nret"}).List().status();
  EXPECT_EQ(status, absl::InvalidArgumentError("a token has only printable ASCII characters"));
}

}  // namespace
}  // namespace manyrun::client
