#ifndef MANYRUN_SERVER_CLUSTER_EXTERNAL_LEDGER_H_
#define MANYRUN_SERVER_CLUSTER_EXTERNAL_LEDGER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/study/external_loan.h"
#include "server/cluster/ledger.h"

namespace manyrun::server {

// The loans of an external model. None is ever overdue: only its own client can run it, so lending
// it again would only repeat slow work.
class ExternalLedger final : public Ledger {
 public:
  explicit ExternalLedger(std::shared_ptr<LiveExperiment> live);
  ~ExternalLedger() override;

  v1::LentSpec MakeLentSpec() override;
  const std::string& key() const override { return live_->id(); }
  std::optional<v1::Loan> Lend(uint64_t id, double seconds, size_t max_bytes) override;
  std::optional<absl::Status> Repay(const v1::Repayment& repayment) override;
  int64_t loans_out() const override;

 private:
  absl::Status Collect(const ExternalLoan& loan, const v1::ExternalOutcomes& outcomes);

  mutable std::mutex mutex_;  // Guards `out_`.
  std::map<uint64_t, ExternalLoan> out_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CLUSTER_EXTERNAL_LEDGER_H_
