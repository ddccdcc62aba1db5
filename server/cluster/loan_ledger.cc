#include "server/cluster/loan_ledger.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/base/digest.h"
#include "server/convert/records.h"

namespace manyrun::server {
namespace {

constexpr size_t kDigestDigitsInKey = 16;
constexpr double kMaxLoanAgeSeconds = 365 * 24 * 3600;

}  // namespace

LoanLedger::LoanLedger(std::shared_ptr<LiveExperiment> live, v1::Provenance build)
    : Ledger(std::move(live)), build_(std::move(build)) {}

LoanLedger::~LoanLedger() {
  for (const auto& [id, open_loan] : out_) live_->study().Settle(open_loan.loan, {}).IgnoreError();
}

v1::LentSpec LoanLedger::MakeLentSpec() {
  v1::LentSpec spec;
  spec.set_experiment(live_->id());
  spec.set_data(CanonicalBytes(live_->spec()));
  spec_digest_ = Digest(spec.data());
  key_ = absl::StrCat(live_->id(), "-", spec_digest_.substr(0, kDigestDigitsInKey));
  spec.set_key(key_);
  return spec;
}

std::optional<v1::Loan> LoanLedger::Lend(uint64_t id, double seconds, size_t max_bytes) {
  const std::lock_guard lock(mutex_);
  Loan loan = live_->study().Lend(live_->loan_policy().RowsFor(seconds), max_bytes);
  if (loan.spans.empty()) return std::nullopt;

  internal::Task task = LoanToTask(loan);
  *task.mutable_build() = build_;
  task.set_spec_digest(spec_digest_);
  task.set_most_seconds(LoanPolicy::kMaxOverrun * seconds);
  v1::Loan proto;
  proto.set_id(id);
  proto.set_spec_key(key_);
  proto.set_task(Seal(task));
  for (const Loan::Span& span : loan.spans)
    proto.set_replications(proto.replications() + span.rows);
  out_[id] = {.loan = std::move(loan), .task_digest = Digest(proto.task()), .start = Clock::now()};
  return proto;
}

void LoanLedger::Renew(const v1::HeldLoan& held) {
  internal::Task task;
  if (!Unseal(held.loan().task(), task) || task.spec_digest() != spec_digest_ ||
      !CheckWorkerBuild(task.build(), build_).ok() ||
      !(held.seconds() >= 0 && held.seconds() <= kMaxLoanAgeSeconds)) {
    return;
  }
  const std::chrono::duration<double> age(held.seconds());
  OpenLoan open_loan{.loan = LoanFromTask(task),
                     .task_digest = Digest(held.loan().task()),
                     .start = Clock::now() - std::chrono::duration_cast<Clock::duration>(age)};
  const std::lock_guard lock(mutex_);
  if (!out_.contains(held.loan().id()) && live_->study().Renew(open_loan.loan)) {
    out_[held.loan().id()] = std::move(open_loan);
  }
}

std::optional<absl::Status> LoanLedger::Repay(const v1::Repayment& repayment) {
  const uint64_t id = repayment.loan();
  const std::string& outcomes = repayment.outcomes();
  std::unique_lock lock(mutex_);
  const auto open_loan = (out_.contains(id) ? out_ : overdue_).extract(id);
  if (open_loan.empty()) return std::nullopt;
  lock.unlock();
  absl::Status status = outcomes.empty() ? absl::OkStatus() : Collect(open_loan.mapped(), outcomes);
  if (outcomes.empty() || !status.ok()) {
    live_->study().Settle(open_loan.mapped().loan, {}).IgnoreError();
  }
  return status;
}

absl::Status LoanLedger::Collect(const OpenLoan& open_loan, const std::string& outcomes) {
  internal::TaskOutcomes record;
  if (!Unseal(outcomes, record)) return absl::InvalidArgumentError("the outcomes are damaged");
  if (absl::Status status = CheckWorkerBuild(record.build(), build_); !status.ok()) return status;
  if (record.task_digest() != open_loan.task_digest) {
    return absl::InvalidArgumentError("the outcomes are those of another loan");
  }
  const std::optional<Repayment> repayment = RepaymentFromRecord(record);
  if (!repayment) return absl::InvalidArgumentError("the outcomes do not make a table");
  if (absl::Status status = live_->study().Settle(open_loan.loan, *repayment); !status.ok()) {
    return status;
  }

  size_t rows = 0;
  for (const OutcomeBlock& block : repayment->blocks) rows += block.size();
  live_->loan_policy().RecordRepayment(Clock::now() - open_loan.start, record.seconds(), rows);
  return absl::OkStatus();
}

void LoanLedger::RecallOverdue(double seconds) {
  const std::lock_guard lock(mutex_);
  if (out_.empty()) return;
  const OpenLoan& oldest = out_.begin()->second;
  if (!live_->loan_policy().DecideToRecall(oldest.start, seconds)) return;
  live_->study().Settle(oldest.loan, {}).IgnoreError();
  overdue_.insert(out_.extract(out_.begin()));
}

int64_t LoanLedger::loans_out() const {
  const std::lock_guard lock(mutex_);
  return out_.size();
}

}  // namespace manyrun::server
