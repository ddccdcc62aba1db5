#include "server/cluster/external_ledger.h"

#include <algorithm>
#include <utility>

#include "proto/status_macros.h"
#include "server/base/valid_utf8.h"
#include "server/experiments/external_models.h"

namespace manyrun::server {
namespace {

// Each replication of a study may bring arguments of its own.
constexpr int64_t kMaxExternalRows = 1000;
constexpr size_t kMaxExternalFailureBytes = 4000;

}  // namespace

ExternalLedger::ExternalLedger(std::shared_ptr<LiveExperiment> live) : Ledger(std::move(live)) {
  ++live_->external_borrowers();
}

ExternalLedger::~ExternalLedger() {
  for (const auto& [id, loan] : out_) live_->study().Settle(loan.loan(), {}).IgnoreError();
  --live_->external_borrowers();
}

v1::LentSpec ExternalLedger::MakeLentSpec() {
  v1::LentSpec spec;
  spec.set_experiment(live_->id());
  spec.set_key(key());
  return spec;
}

std::optional<v1::Loan> ExternalLedger::Lend(uint64_t id, double seconds, size_t max_bytes) {
  const int64_t rows = std::min(live_->loan_policy().RowsFor(seconds), kMaxExternalRows);
  Loan lent = live_->study().Lend(rows, max_bytes);
  if (lent.spans.empty()) return std::nullopt;
  absl::StatusOr<ExternalLoan> loan = live_->MakeExternal(std::move(lent));
  if (!loan.ok()) {
    live_->Fail(loan.status());
    return std::nullopt;
  }
  v1::Loan proto;
  proto.set_id(id);
  proto.set_spec_key(key());
  for (const ExternalCalls& calls : loan->Calls()) {
    CallsToProto(live_->plan(), calls, *proto.add_calls());
    proto.set_replications(proto.replications() + calls.count);
  }
  const std::lock_guard lock(mutex_);
  out_.emplace(id, *std::move(loan));
  return proto;
}

std::optional<absl::Status> ExternalLedger::Repay(const v1::Repayment& repayment) {
  std::unique_lock lock(mutex_);
  const auto found = out_.extract(repayment.loan());
  if (found.empty()) return std::nullopt;
  lock.unlock();
  absl::Status status = Collect(found.mapped(), repayment.external());
  if (!status.ok()) live_->study().Settle(found.mapped().loan(), {}).IgnoreError();
  return status;
}

absl::Status ExternalLedger::Collect(const ExternalLoan& loan,
                                     const v1::ExternalOutcomes& outcomes) {
  const std::span<const double> values(outcomes.values().data(), outcomes.values_size());
  const std::string failure = Abridge(outcomes.failure(), kMaxExternalFailureBytes);
  MANYRUN_LET(repayment, loan.Repay(values, failure));
  for (const std::string& metric : outcomes.unrepeatable_metrics()) live_->NoteUnrepeatable(metric);
  live_->loan_policy().RecordRepayment({}, outcomes.seconds(),
                                       values.size() / live_->spec().external().metrics_size());
  return live_->study().Settle(loan.loan(), repayment);
}

int64_t ExternalLedger::loans_out() const {
  const std::lock_guard lock(mutex_);
  return std::ssize(out_);
}

}  // namespace manyrun::server
