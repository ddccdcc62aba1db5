#include "engine/experiment/run/loan.h"

#include <algorithm>
#include <cmath>

#include "engine/experiment/plan/check_spec.h"
#include "engine/experiment/plan/pilots.h"
#include "engine/experiment/run/batch.h"
#include "engine/experiment/run/batch_runner.h"
#include "engine/experiment/run/reducer.h"

namespace manyrun {
namespace {

RunSettings SettingsOf(const Plan& plan, const Loan& loan) {
  if (loan.pilots) return PilotSettingsOf(plan).run;
  RunSettings settings = plan.settings;
  settings.warmup = loan.warmup;
  return settings;
}

Batch BatchOf(const Plan& plan, const RunSettings& settings, const Loan::Span& span) {
  return {span.scenario, *plan.scenarios[span.scenario].model, settings, span.first_replication,
          span.rows};
}

std::optional<int> RequiredMetricOf(const Plan& plan, const Loan& loan, int scenario) {
  return loan.pilots ? std::nullopt : plan.Objective(scenario);
}

bool HasValidValues(const OutcomeBlock& block, std::optional<int> required_metric) {
  const auto is_time = [](double x) { return x >= 0; };
  const auto is_infinite = [](double x) { return std::isinf(x); };
  const auto is_undefined = [](double x) { return std::isnan(x); };
  if (required_metric &&
      std::ranges::any_of(
          std::span(block.metrics).subspan(*required_metric * block.size(), block.size()),
          is_undefined)) {
    return false;
  }
  return std::ranges::all_of(block.end_times, is_time) &&
         std::ranges::none_of(block.metrics, is_infinite) &&
         std::ranges::none_of(block.series, is_infinite) &&
         std::ranges::none_of(block.controls, is_infinite);
}

}  // namespace

bool IsPossible(const Plan& plan, const Loan& loan) {
  if (loan.pilots ? !NeedsPilots(plan) : !plan.AllowsWarmup(loan.warmup)) return false;
  return std::ranges::all_of(loan.spans, [&](const Loan::Span& span) {
    return span.scenario >= 0 && span.scenario < std::ssize(plan.scenarios) && span.rows > 0 &&
           span.rows <= Reducer::kLargestRound && span.first_replication >= 0 &&
           span.first_replication < kMaxReplications + kPilots;
  });
}

Repayment RunLoan(const Plan& plan, const Loan& loan, const std::function<bool()>& should_stop,
                  const std::atomic<bool>& cancelled, const LoanMemory& memory) {
  const RunSettings settings = SettingsOf(plan, loan);
  BatchRunner runner(*plan.model, memory.shared);
  Repayment repayment;
  bool ending = false;
  for (const Loan::Span& span : loan.spans) {
    Batch batch = BatchOf(plan, settings, span);
    batch.Allocate();
    int row = 0;
    int64_t to_reserve = 0;
    do {
      if (!runner.lease().Holds(to_reserve)) {
        memory.step_aside([&] { runner.lease().ReserveUnless(to_reserve, cancelled); });
        if (cancelled) break;
      }
      row = runner.Run(batch, row, ending ? row + 1 : span.rows,
                       RequiredMetricOf(plan, loan, span.scenario), cancelled);
      if (runner.is_short_of_memory()) to_reserve = std::max(to_reserve, runner.lease().wanted());
      ending = should_stop() || ending || runner.failure() || cancelled;
    } while (!cancelled &&
             (runner.paused() || runner.is_short_of_memory() || (!ending && row < span.rows)));
    repayment.blocks.push_back(batch.Outcomes(0, row));
    if (ending || cancelled) break;
  }
  repayment.failure = runner.failure();
  return repayment;
}

absl::Status CheckRepayment(const Plan& plan, const Loan& loan, const Repayment& repayment) {
  const auto& [blocks, failure] = repayment;
  const RunSettings settings = SettingsOf(plan, loan);
  if (blocks.size() > loan.spans.size()) return absl::InvalidArgumentError("too many outcomes");
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Loan::Span& span = loan.spans[i];
    if (blocks[i].first_replication != span.first_replication ||
        !BatchOf(plan, settings, span).Fits(blocks[i])) {
      return absl::InvalidArgumentError("the outcomes are not those that were lent");
    }
    if (!HasValidValues(blocks[i], RequiredMetricOf(plan, loan, span.scenario))) {
      return absl::InvalidArgumentError("an outcome has an impossible value");
    }
  }
  if (failure &&
      (blocks.empty() || std::ssize(blocks.back()) == loan.spans[blocks.size() - 1].rows ||
       failure->scenario != blocks.back().scenario ||
       failure->replication != blocks.back().first_replication + std::ssize(blocks.back()))) {
    return absl::InvalidArgumentError("the failure is not of a replication that was lent");
  }
  return absl::OkStatus();
}

}  // namespace manyrun
