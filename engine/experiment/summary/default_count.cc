#include "engine/experiment/summary/default_count.h"

#include <algorithm>

#include "engine/experiment/summary/scenario_summarizer.h"

namespace manyrun {
namespace {

// Work is in the steps of process/work_counter.h, which take about 2 ns each in a model that is
// mostly events and draws. Changing any of these constants changes where an unfinished stored
// experiment will stop.
constexpr double kBudget = 1.5e8;
constexpr double kLargerBudget = 8 * kBudget;
// A slight need for more replications extends the run only once.
constexpr int kChecksForSlightNeed = 2;
// The costs that steps leave out.
constexpr double kWorkPerReplication = 120;
constexpr double kWorkPerValue = 9;  // Of a metric or a series.
// The costs of a tally that has quantiles.
constexpr double kWorkPerSample = 900;
constexpr double kWorkPerSampledValue = 10;
constexpr double kWorkPerObservation = 6;
// Asking for series should not change the other figures, so they count only when they are huge.
constexpr size_t kFreeSeriesValues = 10'000;

}  // namespace

void DefaultCount::AddWork(const Batch& batch, const Totals& totals) {
  const size_t values =
      batch.metric_count() + std::max(batch.series_count(), kFreeSeriesValues) - kFreeSeriesValues;
  work_ += static_cast<double>(totals.steps) +
           batch.rows() * (kWorkPerReplication + kWorkPerValue * static_cast<double>(values));
  for (int row = 0; row < batch.rows(); ++row) {
    for (const WeightedSample& sample : batch.samples(row)) {
      work_ += kWorkPerSample + kWorkPerSampledValue * static_cast<double>(sample.size()) +
               kWorkPerObservation * static_cast<double>(TotalWeight(sample));
    }
  }
  replications_ += batch.rows();
}

bool DefaultCount::has_budget_left() const { return work_ < kLargerBudget; }

bool DefaultCount::IsReached(const Plan& plan, std::span<const ScenarioState> states) {
  const int64_t count = states[0].totals->replications;
  if (count < kMinReplications || (work_ < kBudget && count < kUsualMaxReplications)) return false;
  if (!has_budget_left()) return true;
  // Checking often would favour the moments when a skewed sample happens to look symmetric.
  if (count < next_check_) return false;
  next_check_ = 2 * count;
  const auto enough = ++checks_ < kChecksForSlightNeed ? ScenarioSummarizer::Need::kNone
                                                       : ScenarioSummarizer::Need::kSlight;
  ScenarioSummarizer summarizer(plan, states);
  for (size_t scenario = 0; scenario < states.size(); ++scenario) {
    if (summarizer.NeedForMore(scenario) > enough) return false;
  }
  return true;
}

double DefaultCount::Expected(size_t scenarios) const {
  if (replications_ == 0) return kMinReplications;
  const double work_of_each =
      work_ / static_cast<double>(replications_) * static_cast<double>(scenarios);
  const double affordable = next_check_ > 0
                                ? std::min<double>(next_check_, kLargerBudget / work_of_each)
                                : std::min<double>(kUsualMaxReplications, kBudget / work_of_each);
  return std::max<double>(kMinReplications, affordable);
}

}  // namespace manyrun
