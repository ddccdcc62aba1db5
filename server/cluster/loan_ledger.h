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
#include "server/cluster/ledger.h"

namespace manyrun::server {

// The loans of a model that workers compile and run, as sealed tasks.
class LoanLedger final : public Ledger {
 public:
  using Clock = std::chrono::steady_clock;

  LoanLedger(std::shared_ptr<LiveExperiment> live, v1::Provenance build);
  ~LoanLedger() override;

  v1::LentSpec MakeLentSpec() override;
  const std::string& key() const override { return key_; }
  std::optional<v1::Loan> Lend(uint64_t id, double seconds, size_t max_bytes) override;
  void Renew(const v1::HeldLoan& held) override;
  std::optional<absl::Status> Repay(const v1::Repayment& repayment) override;
  void RecallOverdue(double seconds) override;
  int64_t loans_out() const override;

 private:
  struct OpenLoan {
    Loan loan;
    std::string task_digest;
    Clock::time_point start;
  };

  absl::Status Collect(const OpenLoan& open_loan, const std::string& outcomes);

  const v1::Provenance build_;
  std::string key_;
  std::string spec_digest_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::map<uint64_t, OpenLoan> out_;
  std::map<uint64_t, OpenLoan> overdue_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CLUSTER_LOAN_LEDGER_H_
