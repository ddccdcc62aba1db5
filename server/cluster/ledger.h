// Tracks the loans of one experiment that are out on one borrower's stream. A loan is a lease on
// some replications: if it is recalled, they are run or lent again, and the first outcomes to
// arrive count.

#ifndef MANYRUN_SERVER_CLUSTER_LEDGER_H_
#define MANYRUN_SERVER_CLUSTER_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "manyrun/v1/cluster.pb.h"
#include "server/experiments/live_experiment.h"

namespace manyrun::server {

// Destroying it recalls the loans that are still out. Thread-safe.
class Ledger {
 public:
  virtual ~Ledger() = default;

  const std::shared_ptr<LiveExperiment>& live() const { return live_; }
  // The spec to send to the borrower. Call it once, before any of the methods below.
  virtual v1::LentSpec MakeLentSpec() = 0;
  virtual const std::string& key() const = 0;

  // Makes a loan that should take about `seconds`, if there is work to lend. Ids must increase.
  virtual std::optional<v1::Loan> Lend(uint64_t id, double seconds, size_t max_bytes) = 0;
  // Adopts a loan that was made on an earlier stream, unless it is damaged or no longer needed.
  virtual void Renew(const v1::HeldLoan& /*held*/) {}
  // Returns nothing if the loan is not in this ledger. If its outcomes are empty or invalid, the
  // loan is recalled.
  virtual std::optional<absl::Status> Repay(const v1::Repayment& repayment) = 0;
  // Recalls the oldest loan if it is overdue. It can still be repaid, but no longer counts as out.
  virtual void RecallOverdue(double /*seconds*/) {}

  virtual int64_t loans_out() const = 0;

 protected:
  explicit Ledger(std::shared_ptr<LiveExperiment> live) : live_(std::move(live)) {}

  const std::shared_ptr<LiveExperiment> live_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CLUSTER_LEDGER_H_
