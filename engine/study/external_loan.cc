#include "engine/study/external_loan.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "engine/model/external/external_model.h"
#include "engine/study/procedure.h"
#include "engine/study/trial_plan.h"

namespace manyrun {
namespace {

constinit const std::atomic<bool> kNeverCancelled = false;

// The loan cut short after `rows` replications, or as it is if it has no more.
Loan FirstRowsOf(Loan loan, int64_t rows) {
  for (Loan::Span& span : loan.spans) {
    span.rows = static_cast<int>(std::min<int64_t>(span.rows, rows));
    rows -= span.rows;
  }
  std::erase_if(loan.spans, [](const Loan::Span& span) { return span.rows == 0; });
  return loan;
}

}  // namespace

uint32_t ExternalSeed(uint64_t seed, int64_t replication) {
  // An experiment has fewer replications than this, and so have a study's trials.
  constexpr int64_t kHalf = int64_t{1} << 31;
  if (replication >= kFirstTrialReplication) replication += kHalf - kFirstTrialReplication;
  return PermuteSeed(seed, static_cast<uint32_t>(replication));
}

absl::StatusOr<ExternalLoan> ExternalLoan::Make(std::shared_ptr<const Plan> plan,
                                                const StudyPlan* study, Loan loan,
                                                Executor& executor) {
  if (loan.stage == 0) return ExternalLoan(std::move(plan), nullptr, std::move(loan));
  if (!loan.trials.empty() && loan.trials[0].count > 0)
    return ExternalLoan(std::move(plan), study, std::move(loan));
  auto finalists = PlanOfStage(*study, loan, executor, kNeverCancelled);
  if (!finalists.ok()) return finalists.status();
  return ExternalLoan(*std::move(finalists), nullptr, std::move(loan));
}

std::vector<ExternalCalls> ExternalLoan::Calls() const {
  std::vector<ExternalCalls> calls;
  const Binder bind = plan_->model->NewBinder(plan_->settings);
  for (const Loan::Span& span : loan_.spans) {
    if (trials_of_ == nullptr) {
      const Scenario& scenario = plan_->scenarios[span.scenario];
      calls.push_back({scenario.name, scenario.model, span.first_replication, span.rows});
      continue;
    }
    for (int64_t row = span.first_replication, end = row + span.rows; row < end;) {
      const Trial& trial = std::ranges::upper_bound(loan_.trials, row, {}, &Trial::first_row)[-1];
      calls.push_back(
          {trials_of_->space
               ? trials_of_->space->NameOf(trial.point)
               : plan_->scenarios[static_cast<size_t>(trial.point[0])].name + ", resampled",
           bind(trials_of_->ValuesAt(trial.point), kNeverCancelled),
           trial.first_replication + row - trial.first_row,
           std::min(end, trial.first_row + trial.count) - row});
      row += calls.back().count;
    }
  }
  return calls;
}

absl::StatusOr<Repayment> ExternalLoan::Repay(std::span<const double> values,
                                              const std::string& failure) const {
  const ExternalModel& model = *AsExternal(*plan_->model);
  const size_t rows = values.size() / model.metric_count() + (failure.empty() ? 0 : 1);
  size_t lent = 0;
  for (const Loan::Span& span : loan_.spans) lent += span.rows;
  if (values.size() % model.metric_count() != 0 || rows > lent)
    return absl::InvalidArgumentError("the outcomes are not those that were lent");
  if (std::ranges::any_of(values, [](double x) { return std::isinf(x); }))
    return absl::InvalidArgumentError("an outcome is infinite");

  // A plan may have very many scenarios, so this one has only the loan's: one for each span.
  Loan played = FirstRowsOf(loan_, static_cast<int64_t>(rows));
  const auto plan = std::make_shared<Plan>(Plan{.model = model.Playing(values, failure),
                                                .spec = {.select = plan_->spec.select},
                                                .settings = plan_->settings});
  const auto run = [&](const Plan& on) {
    return RunLoan(on, played, [] { return false; }, kNeverCancelled);
  };
  if (trials_of_ != nullptr) {
    plan->design = plan_->design;
    plan->spec.seed = plan_->spec.seed;
    plan->spec.bootstrap = plan_->spec.bootstrap;
    plan->scenarios = plan_->scenarios;  // A trial's point refers to them.
    StudyPlan study = *trials_of_;
    study.plan = plan;
    return run(*PlanOfTrials(study, loan_.trials, OnFailure::kFail));
  }
  for (Loan::Span& span : played.spans) {
    plan->scenarios.push_back(plan_->scenarios[span.scenario]);
    span.scenario = static_cast<int>(plan->scenarios.size()) - 1;
  }
  Repayment repayment = run(*plan);
  for (OutcomeBlock& block : repayment.blocks)
    block.scenario = loan_.spans[block.scenario].scenario;
  if (auto& failed = repayment.failure) {
    failed->scenario = loan_.spans[failed->scenario].scenario;
    failed->diagnostic.hint.clear();  // It would speak of the model language.
  }
  return repayment;
}

}  // namespace manyrun
