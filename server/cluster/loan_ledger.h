// Tracks the loans of one experiment that are out on one borrower's stream. A loan is a lease on
// some replications: if it is recalled, they are run or lent again, and the first outcomes to
// arrive count.

#ifndef MANYRUN_SERVER_CLUSTER_LOAN_LEDGER_H_
#define MANYRUN_SERVER_CLUSTER_LOAN_LEDGER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "engine/experiment/run/loan.h"
#include "manyrun/v1/cluster.pb.h"
#include "server/experiments/live_experiment.h"

namespace manyrun::server {

// Destroying it recalls the loans that are still out. Thread-safe.
class LoanLedger {
 public:
  using Clock = std::chrono::steady_clock;

  LoanLedger(std::shared_ptr<LiveExperiment> live, v1::Provenance build);
  ~LoanLedger();

  const std::shared_ptr<LiveExperiment>& live() const { return live_; }
  // The spec to send to the borrower. Call it once, before any of the methods below.
  v1::LentSpec MakeLentSpec();
  const std::string& key() const { return key_; }

  // Makes a loan that should take about `seconds`, if there is work to lend. Ids must increase.
  std::optional<v1::Loan> Lend(uint64_t id, double seconds, size_t max_bytes);
  // Adopts a loan that was made on an earlier stream, unless it is damaged or no longer needed.
  void Renew(const v1::HeldLoan& held);
  // Returns nothing if the loan is not in this ledger. If `outcomes` is empty or invalid, the loan
  // is recalled.
  std::optional<absl::Status> Repay(uint64_t id, const std::string& outcomes);
  // Recalls the oldest loan if it is overdue. It can still be repaid, but no longer counts as out.
  void RecallOverdue(double seconds);

  int64_t loans_out() const;

 private:
  struct OpenLoan {
    Loan loan;
    std::string task_digest;
    Clock::time_point start;
  };

  absl::Status Collect(const OpenLoan& open_loan, const std::string& outcomes);

  const std::shared_ptr<LiveExperiment> live_;
  const v1::Provenance build_;
  std::string key_;
  std::string spec_digest_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::map<uint64_t, OpenLoan> out_;
  std::map<uint64_t, OpenLoan> overdue_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CLUSTER_LOAN_LEDGER_H_
