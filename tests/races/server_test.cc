// Many clients at once, each a plain thread that calls what the gRPC service would.

#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "server/service/service.h"
#include "server/service/storage.h"
#include "tests/plain_threads.h"
#include "tests/temporary_folder.h"

namespace manyrun::server {
namespace {

constexpr char kModel[] = R"(service = param(0.5)
desk = Resource(1)
def customer():
    desk.use(exponential(service))
arrivals(customer, rate=1)
)";

constexpr const char* kGoals[] = {
    "until: 50 replications: 120 series { every: 10 }",
    R"(until: 50 replications: 40 warmup { string_value: "auto" })",
    R"(until: 50 precision { metrics: "desk.utilization" relative: 0.05 })",
    R"(until: 50 select { minimize: "desk.wait.mean" tolerance: 0.2 })",
};
constexpr char kEndless[] = "until: 1e15 replications: 4";
constexpr char kServerToken[] = "sesame";

template <typename Request>
Request For(const std::string& goal) {
  Request request;
  const std::string sweep = R"( sweep { key: "service" value { list_value {
      values { number_value: 0.4 } values { number_value: 0.6 } } } })";
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(goal + sweep, request.mutable_spec()));
  request.mutable_spec()->set_model(kModel);
  return request;
}

template <typename Request>
Request About(const std::string& id) {
  Request request;
  request.set_id(id);
  return request;
}

// Runs each on a thread of its own, and waits for them all.
void AtOnce(const std::vector<std::function<void()>>& clients) {
  const std::vector<std::jthread> threads(clients.begin(), clients.end());
}

// A whole server chooses its own limit when it starts.
ServerOptions WithMemoryLimit(ServerOptions options) {
  options.limits.max_memory_mb = 8192;
  return options;
}

// A server without its transport.
class TestServer {
 public:
  explicit TestServer(const ServerOptions& options)
      : storage_(OpenStorage(options.data).value()),
        tokens_(
            TokenStore::Open(storage_ != nullptr ? storage_->folder.named_tokens() : "").value()),
        service_(WithMemoryLimit(options), {}, std::make_unique<PlainThreads>(3), storage_.get(),
                 *tokens_, log_) {
    EXPECT_TRUE(tokens_->RequireTokens(kServerToken).ok());
    EXPECT_TRUE(service_.Recover().ok());
  }

  void Shutdown() { service_.Shutdown(); }

  absl::Status Borrow(const BorrowRequestReader& read, ReplyStream<v1::BorrowResponse>& replies) {
    return Call(replies, kServerToken, [&] { return service_.Handle(read, replies); });
  }

  // The client leaves once `read` returns false.
  template <typename Response, typename Request>
  absl::Status Stream(const Request& request, const std::function<bool(const Response&)>& read,
                      const std::string& token = kServerToken) {
    ReplyStream<Response> replies(read);
    return Call(replies, token, [&] { return service_.Handle(request, replies); });
  }

  // Expects the call to succeed.
  template <typename Response, typename Request>
  Response LastReply(const Request& request) {
    Response last;
    std::string parts;
    const auto keep = [&](const Response& reply) {
      last = reply;
      parts += reply.part().data();
      return !reply.part().last() || last.ParseFromString(std::exchange(parts, {}));
    };
    EXPECT_EQ(Stream<Response>(request, keep), absl::OkStatus());
    return last;
  }

  // So does this.
  template <typename Response = v1::ExperimentInfo, typename Request>
  Response Ask(const Request& request) {
    UnaryReply<Response> reply;
    EXPECT_EQ(Call(reply, kServerToken, [&] { return service_.Handle(request, reply); }),
              absl::OkStatus());
    return reply.message;
  }

  std::string Submit(const std::string& goal) { return Ask(For<v1::SubmitRequest>(goal)).id(); }

  // The statistics of a Run or a Watch, as text.
  template <typename Request>
  std::string Figures(const Request& request) {
    const v1::Result result = LastReply<v1::RunResponse>(request).result();
    EXPECT_EQ(result.state(), v1::Result::DONE) << result.failure().DebugString();
    std::string figures;
    for (const v1::ScenarioResult& scenario : result.scenarios()) {
      for (const v1::MetricSummary& metric : scenario.metrics())
        figures += metric.SerializeAsString();
    }
    return figures;
  }

 private:
  absl::Status Call(CallContext& call, const std::string& token,
                    const std::function<absl::Status()>& handle) {
    const CallRegistry::Peer peer{.has_disconnected = [] { return false; }, .disconnect = [] {}};
    return service_.RunCall(CallRegistry::kStream, call, token, peer, handle);
  }

  const std::unique_ptr<Storage> storage_;
  const std::unique_ptr<TokenStore> tokens_;
  Log log_{-1};
  Service service_;
};

// Carries loans to a worker. It cuts its stream after every few, and renews the one that it holds.
class Bridge {
 public:
  Bridge(TestServer& lender, TestServer& worker) : lender_(lender), worker_(worker) {}

  void Run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      ReplyStream<v1::BorrowResponse> replies([this](const auto& reply) { return Take(reply); });
      int requests = 0;
      const auto read = [&](v1::BorrowRequest& request) {
        request.Clear();
        if (++requests == 1) return Demand(*request.mutable_demand());
        return AwaitLoan(stop) && requests < 5 && Repay(*request.mutable_repayment());
      };
      EXPECT_EQ(lender_.Borrow(read, replies), absl::OkStatus());
    }
  }

 private:
  bool Take(const v1::BorrowResponse& reply) {
    const std::lock_guard lock(mutex_);
    if (reply.has_spec()) specs_[reply.spec().key()] = reply.spec().data();
    if (reply.has_loan()) loans_.push_back(reply.loan());
    EXPECT_FALSE(reply.has_refusal()) << reply.refusal().reason();
    lent_.notify_one();
    return true;
  }

  bool Demand(v1::Demand& demand) {
    demand.set_loans(3);
    for (const v1::Loan& loan : loans_) *demand.add_held()->mutable_loan() = loan;
    return true;
  }

  bool AwaitLoan(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return lent_.wait(lock, stop, [this] { return !loans_.empty(); });
  }

  bool Repay(v1::Repayment& repayment) {
    std::unique_lock lock(mutex_);
    v1::WorkRequest request;
    request.set_task(loans_.front().task());
    request.set_spec(specs_.at(loans_.front().spec_key()));
    repayment.set_loan(loans_.front().id());
    loans_.pop_front();
    lock.unlock();
    repayment.set_outcomes(worker_.LastReply<v1::WorkResponse>(request).outcomes());
    return true;
  }

  TestServer& lender_;
  TestServer& worker_;
  std::mutex mutex_;  // Guards the rest, while a stream is open.
  std::condition_variable_any lent_;
  std::map<std::string, std::string> specs_;
  std::deque<v1::Loan> loans_;
};

class Races : public testing::Test {
 protected:
  // A client for each goal, which expects the figures of a server that has nothing else to do.
  std::vector<std::function<void()>> Submitters(TestServer& service) {
    std::vector<std::function<void()>> clients;
    for (const char* goal : kGoals) {
      clients.emplace_back([&service, goal, expected = Alone(goal)] {
        const auto watch = About<v1::WatchRequest>(service.Submit(goal));
        const auto check = [&] { EXPECT_TRUE(service.Figures(watch) == expected) << goal; };
        AtOnce({check, check});
      });
    }
    return clients;
  }

  static std::string Alone(const std::string& goal) {
    return TestServer({}).Figures(For<v1::RunRequest>(goal));
  }

  TemporaryFolder folder_;
  // The memory limit is out of reach, but has the guard look on.
  ServerOptions options_{.data = folder_.path(),
                         .limits = {.max_running = 3, .max_memory_mb = 100'000}};
};

TEST_F(Races, EveryCallBesideEveryOther) {
  TestServer service(options_);
  std::vector<std::function<void()>> clients = Submitters(service);
  clients.emplace_back([&, expected = Alone("until: 50 replications: 60")] {
    const std::string id = service.Submit("until: 50 replications: 20");
    service.Figures(About<v1::WatchRequest>(id));
    auto further = About<v1::ExtendRequest>(id);
    further.set_replications(60);
    service.Ask(further);
    EXPECT_TRUE(service.Figures(About<v1::WatchRequest>(id)) == expected);
  });
  clients.emplace_back([&] {
    const std::string id = service.Submit(kEndless);
    const auto watch = About<v1::WatchRequest>(id);
    const auto until_long = [](const v1::RunResponse& reply) {
      return !reply.progress().has_simulated_time();
    };
    EXPECT_TRUE(absl::IsCancelled(service.Stream<v1::RunResponse>(watch, until_long)));
    AtOnce({[&] { service.LastReply<v1::RunResponse>(watch); },
            [&] { service.LastReply<v1::GetResponse>(About<v1::GetRequest>(id)); },
            [&] { service.Ask(About<v1::CancelRequest>(id)); }});
    service.Ask(About<v1::ExtendRequest>(id));
    service.Ask<v1::DeleteResponse>(About<v1::DeleteRequest>(id));
  });
  clients.emplace_back([&] {
    for (const char* goal : kGoals) {
      service.LastReply<v1::TraceResponse>(For<v1::TraceRequest>(goal));
      service.LastReply<v1::LogResponse>(For<v1::LogRequest>(goal));
      service.LastReply<v1::ProfileResponse>(For<v1::ProfileRequest>(goal));
      service.LastReply<v1::ValidateResponse>(For<v1::ValidateRequest>(goal));
      service.LastReply<v1::BackupResponse>(v1::BackupRequest());
      service.Ask<v1::ListResponse>(v1::ListRequest());
    }
  });
  AtOnce(clients);
  EXPECT_EQ(service.Ask<v1::ListResponse>(v1::ListRequest()).experiments_size(),
            std::ssize(kGoals) + 1);
}

TEST_F(Races, BorrowersComeAndGo) {
  for (const bool local_work : {false, true}) {
    options_.local_work = local_work;
    TestServer service(options_);
    TestServer worker({});
    const auto borrow = [&](const std::stop_token& stop) { Bridge(service, worker).Run(stop); };
    const std::jthread bridges[] = {std::jthread(borrow), std::jthread(borrow)};
    AtOnce(Submitters(service));
  }
}

TEST_F(Races, AStopEndsCallsAndTheNextStartResumes) {
  std::vector<std::string> ids;
  {
    TestServer service(options_);
    const auto watch = About<v1::WatchRequest>(service.Submit(kEndless));
    for (const char* goal : kGoals) ids.push_back(service.Submit(goal));
    std::atomic<bool> is_watching = false;
    const auto read = [&](const v1::RunResponse& /*reply*/) {
      is_watching = true;
      is_watching.notify_one();
      return true;
    };
    AtOnce({[&] { EXPECT_TRUE(absl::IsUnavailable(service.Stream<v1::RunResponse>(watch, read))); },
            [&] {
              is_watching.wait(false);
              service.Shutdown();
            }});
  }
  TestServer service(options_);
  for (size_t i = 0; i < ids.size(); ++i) {
    EXPECT_TRUE(service.Figures(About<v1::WatchRequest>(ids[i])) == Alone(kGoals[i])) << kGoals[i];
  }
}

// Whether a call begins before the revocation or after it, it must not outlive it.
TEST_F(Races, TokensComeAndGoBesideTheirCalls) {
  TestServer service(options_);
  const auto watch = About<v1::WatchRequest>(service.Submit(kEndless));
  auto preview = For<v1::RunRequest>(kEndless);
  preview.set_unstored(true);
  const auto add_and_revoke = [&](const std::string& name) {
    v1::AddTokenRequest addition;
    addition.set_name(name);
    addition.set_role(v1::RUN);
    v1::RevokeTokenRequest revocation;
    revocation.set_name(name);
    for (int round = 0; round < 5; ++round) {
      const std::string token = service.Ask<v1::AddTokenResponse>(addition).token();
      const auto follow = [&](const auto& request) {
        const auto stay = [](const v1::RunResponse& /*reply*/) { return true; };
        EXPECT_TRUE(absl::IsUnauthenticated(service.Stream<v1::RunResponse>(request, stay, token)));
      };
      AtOnce({[&] { follow(watch); }, [&] { follow(preview); },
              [&] { service.Ask<v1::ListTokensResponse>(v1::ListTokensRequest()); },
              [&] { service.Ask<v1::TokenInfo>(revocation); }});
    }
  };
  AtOnce({[&] { add_and_revoke("alice"); }, [&] { add_and_revoke("bob"); }});
  EXPECT_EQ(service.Ask<v1::ListTokensResponse>(v1::ListTokensRequest()).tokens_size(), 0);
}

TEST_F(Races, RunsThatAreNotStored) {
  TestServer service({.limits = options_.limits});
  std::vector<std::function<void()>> clients;
  for (const char* goal : kGoals) {
    clients.emplace_back([&service, goal, expected = Alone(goal)] {
      const auto leave = [](const v1::RunResponse& reply) { return !reply.has_progress(); };
      EXPECT_TRUE(
          absl::IsCancelled(service.Stream<v1::RunResponse>(For<v1::RunRequest>(kEndless), leave)));
      EXPECT_TRUE(service.Figures(For<v1::RunRequest>(goal)) == expected) << goal;
    });
  }
  AtOnce(clients);
}

}  // namespace
}  // namespace manyrun::server
