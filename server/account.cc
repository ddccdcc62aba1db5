#include "server/account.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/digest.h"
#include "server/records.h"

namespace manyrun::server {
namespace {

constexpr size_t kDigestDigitsInKey = 16;
constexpr double kOldestLoanSeconds = 365 * 24 * 3600;

}  // namespace

Account::Account(std::shared_ptr<LiveExperiment> live, v1::Provenance build)
    : live_(std::move(live)), build_(std::move(build)) {}

Account::~Account() {
  for (const auto& [id, debt] : out_) live_->experiment().Settle(debt.loan, {}).IgnoreError();
}

v1::LentSpec Account::Introduce() {
  v1::LentSpec spec;
  spec.set_experiment(live_->id());
  spec.set_data(CanonicalBytes(live_->spec()));
  spec_digest_ = Digest(spec.data());
  key_ = absl::StrCat(live_->id(), "-", spec_digest_.substr(0, kDigestDigitsInKey));
  spec.set_key(key_);
  return spec;
}

std::optional<v1::Loan> Account::Lend(uint64_t id, double seconds, size_t most_bytes) {
  const std::lock_guard lock(mutex_);
  Loan loan = live_->experiment().Lend(live_->loan_pace().RowsFor(seconds), most_bytes);
  if (loan.spans.empty()) return std::nullopt;

  internal::Task task = LoanToTask(loan);
  *task.mutable_build() = build_;
  task.set_spec_digest(spec_digest_);
  task.set_most_seconds(LoanPace::kMostOverrun * seconds);
  v1::Loan proto;
  proto.set_id(id);
  proto.set_spec_key(key_);
  proto.set_task(Seal(task));
  for (const Loan::Span& span : loan.spans)
    proto.set_replications(proto.replications() + span.rows);
  out_[id] = {.loan = std::move(loan), .task_digest = Digest(proto.task()), .start = Clock::now()};
  return proto;
}

void Account::Renew(const v1::HeldLoan& held) {
  internal::Task task;
  if (!Unseal(held.loan().task(), task) || task.spec_digest() != spec_digest_ ||
      !CheckWorkerBuild(task.build(), build_).ok() ||
      !(held.seconds() >= 0 && held.seconds() <= kOldestLoanSeconds)) {
    return;
  }
  const std::chrono::duration<double> age(held.seconds());
  Debt debt{.loan = LoanFromTask(task),
            .task_digest = Digest(held.loan().task()),
            .start = Clock::now() - std::chrono::duration_cast<Clock::duration>(age)};
  const std::lock_guard lock(mutex_);
  if (!out_.contains(held.loan().id()) && live_->experiment().Renew(debt.loan)) {
    out_[held.loan().id()] = std::move(debt);
  }
}

std::optional<absl::Status> Account::Repay(uint64_t id, const std::string& outcomes) {
  std::unique_lock lock(mutex_);
  const auto debt = (out_.contains(id) ? out_ : overdue_).extract(id);
  if (debt.empty()) return std::nullopt;
  lock.unlock();
  absl::Status status = outcomes.empty() ? absl::OkStatus() : Collect(debt.mapped(), outcomes);
  if (outcomes.empty() || !status.ok()) {
    live_->experiment().Settle(debt.mapped().loan, {}).IgnoreError();
  }
  return status;
}

absl::Status Account::Collect(const Debt& debt, const std::string& outcomes) {
  internal::TaskOutcomes record;
  if (!Unseal(outcomes, record)) return absl::InvalidArgumentError("the outcomes are damaged");
  if (absl::Status status = CheckWorkerBuild(record.build(), build_); !status.ok()) return status;
  if (record.task_digest() != debt.task_digest) {
    return absl::InvalidArgumentError("the outcomes are those of another loan");
  }
  const std::optional<Repayment> repayment = RepaymentFromRecord(record);
  if (!repayment) return absl::InvalidArgumentError("the outcomes do not make a table");
  if (absl::Status status = live_->experiment().Settle(debt.loan, *repayment); !status.ok()) {
    return status;
  }

  size_t rows = 0;
  for (const OutcomeBlock& block : repayment->blocks) rows += block.size();
  live_->loan_pace().NoteRepayment(Clock::now() - debt.start, record.seconds(), rows);
  return absl::OkStatus();
}

void Account::RecallOverdue(double seconds) {
  const std::lock_guard lock(mutex_);
  if (out_.empty()) return;
  const Debt& oldest = out_.begin()->second;
  if (!live_->loan_pace().DecideToRecall(oldest.start, seconds)) return;
  live_->experiment().Settle(oldest.loan, {}).IgnoreError();
  overdue_.insert(out_.extract(out_.begin()));
}

int64_t Account::loans_out() const {
  const std::lock_guard lock(mutex_);
  return out_.size();
}

}  // namespace manyrun::server
