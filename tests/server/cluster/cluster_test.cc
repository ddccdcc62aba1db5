// Borrow and Work.

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "manyrun/internal/records.pb.h"
#include "server/convert/records.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

// Carries loans between a server and one worker.
class Bridge {
 public:
  Bridge(Harness& server, const std::string& demand, const std::vector<v1::Loan>& held = {})
      : stream_(server.Borrow()) {
    v1::BorrowRequest request;
    ParseJson(demand, *request.mutable_demand());
    for (const v1::Loan& loan : held) *request.mutable_demand()->add_held()->mutable_loan() = loan;
    stream_->Write(request);
  }

  // Nothing once an experiment has ended.
  std::optional<v1::Loan> NextLoan() {
    while (true) {
      const v1::BorrowResponse reply = stream_->Next().value();
      if (reply.has_spec()) specs_[reply.spec().key()] = reply.spec().data();
      if (reply.has_refusal()) refusals.push_back(reply.refusal().reason());
      if (reply.has_loan()) return reply.loan();
      if (reply.has_ended()) return std::nullopt;
    }
  }

  absl::StatusOr<std::string> Work(const v1::Loan& loan) {
    v1::WorkRequest request;
    request.set_task(loan.task());
    auto transcript = worker_.Call(request);
    if (absl::IsNotFound(transcript.status)) {
      ++specs_sent;
      request.set_spec(specs_.at(loan.spec_key()));
      transcript = worker_.Call(request);
    }
    if (!transcript.status.ok()) return transcript.status;
    return transcript.replies.at(0).outcomes();
  }

  void Repay(const v1::Loan& loan, const std::string& outcomes) {
    v1::BorrowRequest request;
    request.mutable_repayment()->set_loan(loan.id());
    request.mutable_repayment()->set_outcomes(outcomes);
    stream_->Write(request);
  }

  // Returns the size of the largest loan.
  uint32_t Finish() {
    uint32_t largest = 0;
    while (const auto loan = NextLoan()) {
      largest = std::max(largest, loan->replications());
      Repay(*loan, Work(*loan).value());
    }
    return largest;
  }

  std::vector<std::string> refusals;
  int specs_sent = 0;

 private:
  Harness worker_;
  std::unique_ptr<BorrowStream> stream_;
  std::map<std::string, std::string> specs_;
};

template <typename Record>
std::string Resealed(const std::string& sealed, const std::function<void(Record&)>& change) {
  Record record;
  EXPECT_TRUE(Unseal(sealed, record));
  change(record);
  return Seal(record);
}

class ClusterTest : public testing::Test {
 protected:
  void ExpectLocalResult(const std::string& id, const char* model, const std::string& settings) {
    Watched lent = server_.Watch(id);
    // A stored result that has failed says what its figures are still worth.
    if (lent.result.state() == v1::Result::FAILED) lent.result.mutable_notes()->RemoveLast();
    const Watched local(Harness().Call(RequestFor(model, settings)));
    EXPECT_EQ(lent.outcomes, local.outcomes);
    EXPECT_EQ(Differences(lent.result, local.result), "");
  }

  TemporaryFolder folder_;
  Harness server_{
      {.listen = "127.0.0.1:0", .local_work = false, .data = folder_.path(), .token = "t"}};
};

TEST_F(ClusterTest, GivesTheLocalResultAndSendsEachSpecOnce) {
  for (const char* goal : {R"("replications": 300, "warmup": "auto", "series": {"every": 10})",
                           R"("precision": {"metrics": ["desk.wait.mean"], "relative": 0.1})",
                           R"("select": {"minimize": "desk.wait.mean", "tolerance": 0.01})"}) {
    const std::string settings =
        std::string(R"("until": 40, "sweep": {"service": [0.5, 0.6, 0.8]}, )") + goal;
    const std::string id = server_.Submit(kQueue, settings);
    Bridge bridge(server_, R"({"loans": 3, "seconds": 0.05, "experiment": ")" + id + "\"}");
    EXPECT_GT(bridge.Finish(), 1);
    EXPECT_EQ(bridge.specs_sent, 1);
    ExpectLocalResult(id, kQueue, settings);
  }
}

TEST_F(ClusterTest, AModelErrorComesBackWithItsDiagnostic) {
  const char* model = "def f():\n    delay(1)\n    delay(uniform(-0.1, 1))\nspawn(f)\n";
  const char* settings = R"("replications": 1000)";
  const std::string id = server_.Submit(model, settings);
  Bridge(server_, R"({"loans": 4})").Finish();
  EXPECT_EQ(server_.Info(id).state(), v1::Result::FAILED);
  ExpectLocalResult(id, model, settings);
}

TEST_F(ClusterTest, LendsAgainWhatIsLostOrLeftBehind) {
  const std::string id = server_.Submit(kJobs);
  ASSERT_TRUE(Bridge(server_, R"({"loans": 5})").NextLoan());
  Bridge bridge(server_, R"({"loans": 1, "seconds": 0.001})");
  const v1::Loan lost = bridge.NextLoan().value();
  const v1::Loan second = bridge.NextLoan().value();  // Only once the first is overdue.
  for (const v1::Loan& loan : {second, lost, lost}) bridge.Repay(loan, bridge.Work(loan).value());
  bridge.Finish();
  EXPECT_THAT(bridge.refusals, testing::IsEmpty());
  ExpectLocalResult(id, kJobs, "");
}

// Takes loans, works on them, and loses its stream before it can repay them.
struct CutBridge {
  CutBridge(Harness& server, int count) {
    Bridge bridge(server, R"({"seconds": 100, "loans": )" + std::to_string(count) + "}");
    for (int i = 0; i < count; ++i) {
      loans.push_back(bridge.NextLoan().value());
      outcomes.push_back(bridge.Work(loans.back()).value());
    }
  }

  std::vector<v1::Loan> loans;
  std::vector<std::string> outcomes;
};

TEST(RenewalTest, LoansAreRepaidOnANewStreamEvenAfterARestart) {
  const char* settings = R"("replications": 2, "sweep": {"jobs": [1, 2], "work": [3]})";
  for (const bool restarts : {false, true}) {
    const TemporaryFolder folder;
    const ServerOptions options{
        .listen = "127.0.0.1:0", .local_work = false, .data = folder.path(), .token = "t"};
    std::optional<Harness> server(options);
    const std::string id = server->Submit(kJobs, settings);
    const CutBridge cut(*server, 4);
    if (restarts) server.emplace(options);
    // A snapshot shows that it is running.
    for (const auto stream = server->Open(About<v1::WatchRequest>(id));
         !stream->Next()->has_snapshot();) {
    }

    Bridge bridge(*server, R"({"loans": 0})", cut.loans);
    for (size_t i = 0; i < cut.loans.size(); ++i) bridge.Repay(cut.loans[i], cut.outcomes[i]);
    EXPECT_FALSE(bridge.NextLoan());
    EXPECT_EQ(server->Watch(id).outcomes,
              Watched(Harness().Call(RequestFor(kJobs, settings))).outcomes);
  }
}

TEST_F(ClusterTest, RenewsOnlyLoansThatItCouldHaveMade) {
  const std::string id = server_.Submit(kJobs);
  const v1::Loan real = CutBridge(server_, 1).loans.at(0);
  const std::function<void(internal::Task&)> faults[] = {
      [](auto& task) { task.set_spec_digest("other"); },
      [](auto& task) { task.mutable_build()->set_fingerprint(7); },
      [](auto& task) { task.set_pilots(true); },
      [](auto& task) { task.set_warmup(1); },
      [](auto& task) { task.mutable_spans(0)->set_scenario(1); },
      [](auto& task) { task.mutable_spans(0)->set_rows(31); },
      [](auto& task) { task.mutable_spans(0)->set_first_replication(30); },
  };
  std::vector<v1::Loan> held;
  for (const auto& fault : faults) {
    held.push_back(real);
    held.back().set_id(held.size());
    held.back().set_task(Resealed(real.task(), fault));
  }
  held.push_back(real);
  held.back().set_id(held.size());
  held.back().set_spec_key("of an experiment that has ended");

  Bridge bridge(server_, R"({"loans": 1, "seconds": 100})", held);
  EXPECT_FALSE(bridge.NextLoan());
  // Had any been renewed, it would have met the demand.
  const v1::Loan loan = bridge.NextLoan().value();
  EXPECT_EQ(loan.id(), held.size() + 1);
  bridge.Repay(loan, "");
  bridge.Finish();
  ExpectLocalResult(id, kJobs, "");
}

TEST_F(ClusterTest, RefusesBadRepayments) {
  using Outcomes = internal::TaskOutcomes;
  const std::pair<std::function<void(Outcomes&)>, const char*> faults[] = {
      {[](Outcomes& o) { o.mutable_build()->set_fingerprint(7); },
       "(fingerprint 7) and the server"},
      {[](Outcomes& o) { o.set_task_digest("other"); }, "another loan"},
      {[](Outcomes& o) { o.mutable_blocks(0)->set_stop_reasons("\x09"); }, "table"},
      {[](Outcomes& o) { o.mutable_blocks(0)->add_stranded_rows(1); }, "table"},
      {[](Outcomes& o) { o.mutable_blocks(0)->add_metrics(1); }, "not those that were lent"},
      {[](Outcomes& o) { o.mutable_blocks(0)->set_first_replication(-1); }, "not those"},
  };
  const std::string id = server_.Submit(kJobs);
  Bridge bridge(server_, R"({"loans": 1, "seconds": 100})");
  v1::Loan loan = bridge.NextLoan().value();
  std::vector<testing::Matcher<std::string>> reasons;
  const auto expect_refusal = [&](const std::string& outcomes, const char* reason) {
    bridge.Repay(loan, outcomes);
    loan = bridge.NextLoan().value();
    reasons.push_back(HasSubstr(reason));
  };
  expect_refusal("x" + bridge.Work(loan).value(), "damaged");
  for (const auto& [fault, reason] : faults) {
    expect_refusal(Resealed(bridge.Work(loan).value(), fault), reason);
  }
  bridge.Repay(loan, "");
  bridge.Finish();
  EXPECT_THAT(bridge.refusals, testing::ElementsAreArray(reasons));
  ExpectLocalResult(id, kJobs, "");
}

TEST_F(ClusterTest, AWorkerRefusesWhatItShouldNotRun) {
  server_.Submit(kJobs);
  Bridge bridge(server_, R"({"loans": 1})");
  const v1::Loan loan = bridge.NextLoan().value();
  const auto work = [&](const std::function<void(internal::Task&)>& change) {
    v1::Loan changed = loan;
    changed.set_task(Resealed(loan.task(), change));
    return bridge.Work(changed);
  };
  const auto older = [](internal::Task& task) {
    task.mutable_build()->set_version("0.0.1");
    task.mutable_build()->set_fingerprint(7);
  };
  for (int cached = 0; cached < 2; ++cached) {
    EXPECT_THAT(work(older), FailsWith(StatusCode::kFailedPrecondition,
                                       ") and the server manyrun 0.0.1 (fingerprint 7)"));
    EXPECT_THAT(work([](internal::Task& task) { task.mutable_spans(0)->set_scenario(1); }),
                FailsWith(StatusCode::kInvalidArgument, "does not fit"));
  }
  EXPECT_THAT(work([](internal::Task& task) { task.set_spec_digest("other"); }),
              FailsWith(StatusCode::kInvalidArgument, "spec: "));
}

TEST_F(ClusterTest, TheFingerprintAloneDecidesWhetherBuildsMatch) {
  const std::string id = server_.Submit(kJobs);
  Bridge bridge(server_, R"({"loans": 1, "seconds": 100})");
  const v1::Loan loan = bridge.NextLoan().value();
  v1::Loan of_next_build = loan;
  of_next_build.set_task(Resealed<internal::Task>(loan.task(), [](internal::Task& task) {
    task.mutable_build()->set_fingerprint(task.build().fingerprint() + 1);
  }));
  EXPECT_THAT(bridge.Work(of_next_build),
              FailsWith(StatusCode::kFailedPrecondition, "would give other outcomes"));
  bridge.Repay(loan,
               Resealed<internal::TaskOutcomes>(bridge.Work(loan).value(), [](auto& outcomes) {
                 outcomes.mutable_build()->set_version("99.0.0");
               }));
  bridge.Finish();
  EXPECT_THAT(bridge.refusals, testing::IsEmpty());
  ExpectLocalResult(id, kJobs, "");
}

TEST_F(ClusterTest, TheFirstReleaseIsRefusedThoughItsOutcomesAreTheSame) {
  server_.Submit(kJobs);
  Bridge bridge(server_, R"({"loans": 1})");
  v1::Loan loan = bridge.NextLoan().value();
  loan.set_task(Resealed<internal::Task>(loan.task(), [](internal::Task& task) {
    task.mutable_build()->set_fingerprint(0xa0c9889471d51637);
  }));
  EXPECT_THAT(bridge.Work(loan), FailsWith(StatusCode::kFailedPrecondition, "the same version"));
}

TEST_F(ClusterTest, SharesLoansBetweenExperimentsAndFollowsCancel) {
  const std::string first = server_.Submit(kJobs);
  // The first snapshot shows that each has started.
  for (const std::string& id : {first, server_.Submit(kJobs)}) {
    const auto stream = server_.Open(About<v1::WatchRequest>(id));
    while (!stream->Next()->has_snapshot()) {
    }
  }
  Bridge bridge(server_, R"({"loans": 4, "seconds": 100})");
  std::map<std::string, int> loans;
  for (int i = 0; i < 4; ++i) ++loans[bridge.NextLoan()->spec_key()];
  EXPECT_THAT(loans, testing::Each(testing::Pair(testing::_, 2)));
  ASSERT_TRUE(server_.Ask(About<v1::CancelRequest>(first)).ok());
  EXPECT_FALSE(bridge.NextLoan());
  EXPECT_THAT(bridge.NextLoan()->spec_key(), testing::Not(HasSubstr(first)));
}

}  // namespace
}  // namespace manyrun::server
