#include "server/cluster/borrow_call.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/base/valid_utf8.h"
#include "server/cluster/external_ledger.h"
#include "server/cluster/loan_ledger.h"

namespace manyrun::server {
namespace {

constexpr uint32_t kMaxLoansOut = 100'000;
constexpr uint64_t kMaxLoanId = uint64_t{1} << 62;  // Later ids cannot overflow.
constexpr double kDefaultLoanSeconds = 0.25;
constexpr double kMaxLoanSeconds = 24 * 3600;
constexpr size_t kMaxLoanByteLimit = 8 * kMegabyte;
// Each loan has a fixed cost for its borrower, so when memory is short it is better to have fewer
// loans out than to make them smaller than this.
constexpr size_t kMinLoanByteLimit = 2 * kMegabyte;
// How often to look for work for a borrower that wants more. A repayment triggers it at once.
constexpr auto kLendingInterval = std::chrono::milliseconds(10);
// An external model runs nowhere else, so between the stages of its study everything waits.
constexpr auto kIntervalWhenStalled = std::chrono::milliseconds(1);
// Its loans are never overdue, so while the demand is met there is only its end to look for.
constexpr auto kIntervalWhenSatisfied = std::chrono::milliseconds(250);

// Serves one borrower's stream. The call's thread reads requests, and a second thread sends loans.
class Lender {
 public:
  Lender(const ExperimentRegistry& registry, const Planner& planner, const ServerLimits& limits,
         Log& log, ReplyStream<v1::BorrowResponse>& replies)
      : registry_(registry), planner_(planner), limits_(limits), log_(log), replies_(replies) {}

  absl::Status HandleRequest(const v1::BorrowRequest& request) {
    if (request.has_repayment()) {
      Repay(request.repayment());
      return absl::OkStatus();
    }
    const v1::Demand& demand = request.demand();
    if (!request.has_demand() || demand.loans() > kMaxLoansOut ||
        !(demand.seconds() >= 0 && demand.seconds() <= kMaxLoanSeconds)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "demand: it must be for at most ", kMaxLoansOut, " loans, of at most a day each"));
    }
    const std::lock_guard lock(mutex_);
    demand_ = demand;
    demand_.clear_held();
    if (demand.seconds() == 0) demand_.set_seconds(kDefaultLoanSeconds);
    Wake();
    return absl::OkStatus();
  }

  // Call it before SendWork starts, so that the held loans are not lent again in the meantime.
  absl::Status Renew(const v1::Demand& demand) {
    if (demand.held().empty()) return absl::OkStatus();
    UpdateLedgers(demand);
    std::map<std::string, std::shared_ptr<Ledger>> by_key;
    for (const std::shared_ptr<Ledger>& ledger : ledgers()) by_key[ledger->key()] = ledger;
    for (const v1::HeldLoan& held : demand.held()) {
      if (held.loan().id() > kMaxLoanId) {
        return absl::InvalidArgumentError("demand.held: no loan ever had so high an id");
      }
      last_id_ = std::max(last_id_, held.loan().id());
      const auto [found, is_unknown] = by_key.try_emplace(held.loan().spec_key());
      if (is_unknown) SendEnded(found->first);
      if (found->second != nullptr) found->second->Renew(held);
    }
    return absl::OkStatus();
  }

  void SendWork(const std::stop_token& stop) try {
    while (!stop.stop_requested() && !replies_.abandoned()) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, Interval(), [this] { return woken_; });
      woken_ = false;
      const v1::Demand demand = demand_;
      const std::vector<v1::BorrowResponse> refusals = std::exchange(refusals_, {});
      lock.unlock();
      for (const v1::BorrowResponse& refusal : refusals) replies_.Send(refusal);
      UpdateLedgers(demand);
      MeetDemand(demand);
    }
  } catch (const std::bad_alloc&) {
    replies_.Abandon(absl::ResourceExhaustedError("the server ran out of memory"));
  }

 private:
  using Ledgers = std::vector<std::shared_ptr<Ledger>>;

  Ledgers ledgers() const {
    const std::lock_guard lock(mutex_);
    return ledgers_;
  }

  // Needs `mutex_`.
  std::chrono::milliseconds Interval() const {
    if (!demand_.external() || ledgers_.empty()) return kLendingInterval;
    const int64_t out = ledgers_[0]->loans_out();
    if (std::cmp_greater_equal(out, demand_.loans())) return kIntervalWhenSatisfied;
    return out == 0 ? kIntervalWhenStalled : kLendingInterval;
  }

  void Wake() {
    woken_ = true;
    changed_.notify_one();
  }

  void SendEnded(const std::string& key) {
    v1::BorrowResponse reply;
    reply.set_ended(key);
    replies_.Send(reply);
  }

  void Repay(const v1::Repayment& repayment) {
    for (const std::shared_ptr<Ledger>& ledger : ledgers()) {
      const std::optional<absl::Status> status = ledger->Repay(repayment);
      if (!status) continue;
      const std::lock_guard lock(mutex_);
      if (!status->ok()) {
        v1::Refusal& refusal = *refusals_.emplace_back().mutable_refusal();
        refusal.set_loan(repayment.loan());
        refusal.set_reason(ValidUtf8(std::string(status->message())));
        log_.Error("repayment refused",
                   {{"id", ledger->live()->id()}, {"error", refusal.reason()}});
      }
      return Wake();
    }
  }

  // Opens a ledger for each running experiment that the borrower may have, and closes those of
  // experiments that have ended.
  void UpdateLedgers(const v1::Demand& demand) {
    std::vector<std::shared_ptr<LiveExperiment>> unknown = registry_.List();
    std::erase_if(unknown, [&](const auto& live) {
      return !replies_.caller().Controls(live->submitter()) ||
             live->spec().has_external() != demand.external() ||
             ((demand.external() || !demand.experiment().empty()) &&
              live->id() != demand.experiment());
    });
    Ledgers kept;
    for (const std::shared_ptr<Ledger>& ledger : ledgers()) {
      if (std::erase(unknown, ledger->live()) > 0) {
        kept.push_back(ledger);
      } else {
        SendEnded(ledger->key());
      }
    }
    if (demand.loans() == 0 && demand.held().empty()) unknown.clear();
    for (const std::shared_ptr<LiveExperiment>& live : unknown) {
      if (demand.external()) {
        kept.push_back(std::make_shared<ExternalLedger>(live));
      } else {
        kept.push_back(std::make_shared<LoanLedger>(live, planner_.ClusterBuildFor(live->spec())));
      }
      v1::BorrowResponse reply;
      *reply.mutable_spec() = kept.back()->MakeLentSpec();
      replies_.Send(reply);
    }
    const std::lock_guard lock(mutex_);
    ledgers_.swap(kept);
  }

  // The experiment with the fewest loans out lends first, so that experiments share the cluster
  // fairly.
  void MeetDemand(const v1::Demand& demand) {
    std::multimap<int64_t, std::shared_ptr<Ledger>> by_loans_out;
    int64_t wanted = demand.loans();
    for (const std::shared_ptr<Ledger>& ledger : ledgers()) {
      ledger->RecallOverdue(demand.seconds());
      wanted -= by_loans_out.emplace(ledger->loans_out(), ledger)->first;
    }
    // All the loans should fit in the experiment's reordering window, with room to run ahead of a
    // late one.
    const size_t share = kLendingWindowBytes / (2 * demand.loans() + 1);
    const size_t max_bytes =
        std::min<size_t>(std::clamp(share, kMinLoanByteLimit, kMaxLoanByteLimit),
                         limits_.max_request_mb * kMegabyte / 2);
    while (wanted > 0 && !by_loans_out.empty() && !replies_.abandoned()) {
      auto first = by_loans_out.extract(by_loans_out.begin());
      std::optional<v1::Loan> loan = first.mapped()->Lend(++last_id_, demand.seconds(), max_bytes);
      if (!loan) continue;
      v1::BorrowResponse reply;
      *reply.mutable_loan() = *std::move(loan);
      replies_.Send(reply);
      --wanted;
      ++first.key();
      by_loans_out.insert(std::move(first));
    }
  }

  const ExperimentRegistry& registry_;
  const Planner& planner_;
  const ServerLimits& limits_;
  Log& log_;
  ReplyStream<v1::BorrowResponse>& replies_;
  uint64_t last_id_ = 0;

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable_any changed_;
  bool woken_ = false;
  v1::Demand demand_;
  Ledgers ledgers_;
  std::vector<v1::BorrowResponse> refusals_;
};

}  // namespace

absl::Status HandleBorrow(const ExperimentRegistry& registry, const Planner& planner,
                          const ServerLimits& limits, Log& log, const BorrowRequestReader& read,
                          ReplyStream<v1::BorrowResponse>& replies) {
  Lender lender(registry, planner, limits, log, replies);
  v1::BorrowRequest request;
  if (!read(request) || replies.abandoned()) return absl::OkStatus();
  MANYRUN_RETURN_IF_ERROR(lender.HandleRequest(request));
  MANYRUN_RETURN_IF_ERROR(lender.Renew(request.demand()));
  const std::jthread sender([&](const std::stop_token& stop) { lender.SendWork(stop); });
  while (!replies.abandoned() && read(request) && !replies.abandoned()) {
    MANYRUN_RETURN_IF_ERROR(lender.HandleRequest(request));
  }
  return absl::OkStatus();
}

}  // namespace manyrun::server
