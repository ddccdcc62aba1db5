#include "engine/study/trial_stage.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/random/site_key.h"
#include "engine/stats/moments.h"
#include "engine/stats/pseudo_values.h"

namespace manyrun {
namespace {

std::vector<Trial> WithRows(std::vector<Trial> trials) {
  int64_t rows = 0;
  for (Trial& trial : trials) trial.first_row = std::exchange(rows, rows + trial.count);
  return trials;
}

// The mean of the values that are defined, and its variance.
std::vector<double> MeanAndVariance(std::span<const double> values) {
  SkewMoments moments;
  for (const double value : values) {
    if (!std::isnan(value)) moments.Add(value);
  }
  if (moments.count() == 0) return {kUndefined, kUndefined};
  return {moments.mean(),
          moments.count() > 1 ? moments.sd() * moments.sd() / moments.count() : kUndefined};
}

}  // namespace

uint64_t KeyOf(const Trial& trial) {
  uint64_t key = SubsiteKey(MixBits(trial.first_replication), trial.count);
  for (const double number : trial.point) key = SubsiteKey(key, std::bit_cast<uint64_t>(number));
  return key;
}

uint64_t StageOf(std::span<const Trial> trials) {
  uint64_t stage = 0;
  for (const Trial& trial : trials) stage = SubsiteKey(stage, KeyOf(trial));
  return stage | 1;
}

TrialStage::TrialStage(const StudyPlan& study, std::vector<Trial> trials, Executor& executor,
                       Options options)
    : study_(study),
      options_(std::move(options)),
      trials_(WithRows(std::move(trials))),
      poolings_(PoolingsOf(study)),
      plan_(PlanOfTrials(study, trials_, options_.on_failure)),
      stage_(StageOf(trials_)),
      columns_(ValueColumn(poolings_.size())),
      samples_(plan_->scenarios[0].figures->samples()),
      dispatcher_(*plan_, executor, *this, {.local_work = options_.local_work}) {}

void TrialStage::Run() {
  RunSettings settings = plan_->settings;
  settings.warmup = options_.warmup;
  dispatcher_.Start(settings, [this] { end_.Close(); });
  end_.AwaitClosing();
}

Loan TrialStage::Lend(int64_t most_rows, size_t most_bytes) {
  if (!options_.lends) return {};
  Loan loan{
      .warmup = options_.warmup, .spans = dispatcher_.Lend(most_rows, most_bytes), .stage = stage_};
  for (const Loan::Span& span : loan.spans) {
    auto trial =
        std::ranges::upper_bound(trials_, span.first_replication, {}, &Trial::first_row) - 1;
    for (; trial != trials_.end() && trial->first_row < span.first_replication + span.rows;
         ++trial) {
      loan.trials.push_back(*trial);
    }
  }
  std::ranges::sort(loan.trials, {}, &Trial::first_row);
  return loan;
}

bool TrialStage::Renew(const Loan& loan) {
  return options_.lends && loan.stage == stage_ && !loan.pilots && loan.warmup == options_.warmup &&
         IsPossible(*plan_, loan) && dispatcher_.Renew(loan);
}

absl::Status TrialStage::Settle(const Loan& loan, const Repayment& repayment) {
  if (loan.stage != stage_ || !options_.lends) return absl::OkStatus();
  absl::Status status = CheckRepayment(*plan_, loan, repayment);
  const Repayment nothing;
  dispatcher_.Settle(loan, status.ok() ? repayment : nothing);
  return status;
}

// A round's results are stored only once all of it has run, so a stage has several.
Reducer::Round TrialStage::NextRound(Round previous) const {
  const int64_t first = previous.first_replication + previous.size;
  const int64_t size = std::clamp<int64_t>(plan_->max_replications / 8, 10, kLargestRound);
  return {first, static_cast<int>(std::min(size, plan_->max_replications - first))};
}

Reducer::Merge TrialStage::Reduce(const Batch& batch, const Batch* /*baseline*/) {
  return [this, &batch] {
    for (int row = 0; row < batch.rows(); ++row) AddRow(batch, row);
    return false;
  };
}

void TrialStage::AddRow(const Batch& batch, int row) {
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].push_back(batch.metric(i, row + 1)[row]);
  for (size_t i = 0; i < samples_.size(); ++i) {
    samples_[i].push_back(batch.samples(row).empty() ? WeightedSample() : batch.samples(row)[i]);
  }
  if (std::ssize(columns_[0]) < trials_[next_].count) return;
  options_.on_result(ResultOfRows());
  ++next_;
  for (auto& column : columns_) column.clear();
  for (auto& column : samples_) column.clear();
}

TrialResult TrialStage::ResultOfRows() const {
  const Trial& trial = trials_[next_];
  TrialResult result{.key = KeyOf(trial)};
  const std::vector<double>& failed = columns_[kFailedColumn];
  if (const auto first = std::ranges::find(failed, 1); first != failed.end()) {
    result.failed_replication = trial.first_replication + (first - failed.begin());
    return result;
  }
  for (size_t i = 0, sample = 0; i < poolings_.size(); ++i) {
    const Figures::Pooled* const pooled = poolings_[i];
    std::vector<double> values =
        pooled == nullptr ? columns_[ValueColumn(i)]
        : pooled->share   ? PseudoValuesOfQuantile(samples_[sample++], *pooled->share)
                          : PseudoValuesOfMean(columns_[ValueColumn(i)], columns_[CountColumn(i)]);
    if (!study_.samples.empty()) values = MeanAndVariance(values);
    result.values.insert(result.values.end(), values.begin(), values.end());
  }
  return result;
}

}  // namespace manyrun
