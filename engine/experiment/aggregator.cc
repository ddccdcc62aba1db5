#include "engine/experiment/aggregator.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

namespace manyrun {
namespace {

// Rounds are multiples of the smallest, and about a sixteenth of what has run: small while a
// checkpoint may save much, and large once the cost of merging matters more.
constexpr int64_t kSmallestRound = 10;

constexpr size_t kSpreadBytes = size_t{512} << 20;  // For all the metrics of all the scenarios.

int SpreadBuckets(const Plan& plan) {
  size_t metrics = 1;
  for (const Scenario& scenario : plan.scenarios) metrics += scenario.model->metrics->size();
  return std::bit_floor(std::clamp<size_t>(kSpreadBytes / Spread::kBytesPerBucket / metrics,
                                           Spread::kFewestBuckets, 512));
}

}  // namespace

PrecisionRule PrecisionRuleOf(const ExperimentSpec& spec) {
  return {spec.precision->relative.value_or(0), spec.precision->absolute.value_or(0),
          spec.confidence};
}

Aggregator::Aggregator(const Plan& plan, const Archive* archive, bool with_spreads)
    : plan_(plan),
      archive_(archive),
      spread_buckets_(SpreadBuckets(plan)),
      standings_(plan.scenarios.size(), {.totals = std::make_shared<Totals>()}),
      spreads_(with_spreads ? plan.scenarios.size() : 0) {
  const ExperimentSpec& spec = plan.spec;
  if (spec.precision) precision_ = PrecisionRuleOf(spec);
  if (spec.select)
    selector_.emplace(plan.scenarios.size(), spec.select->tolerance, spec.confidence);

  absl::flat_hash_map<std::string_view, int> baseline_index;
  const std::vector<MetricInfo>& baseline = *plan.scenarios[0].model->metrics;
  for (size_t i = 0; i < baseline.size(); ++i) baseline_index[baseline[i].name] = i;
  for (const Scenario& scenario : plan.scenarios) {
    const auto [matches, is_new] = baseline_matches_.try_emplace(scenario.model->metrics.get());
    if (!is_new) continue;
    for (const MetricInfo& metric : *scenario.model->metrics) {
      const auto found = baseline_index.find(metric.name);
      matches->second.push_back(found == baseline_index.end() ? -1 : found->second);
    }
  }
}

Reducer::Round Aggregator::NextRound(Round previous) const {
  const int64_t first = previous.first_replication + previous.size;
  const int64_t size = std::clamp<int64_t>(first / 16 / kSmallestRound * kSmallestRound,
                                           kSmallestRound, kLargestRound);
  return {first, static_cast<int>(std::min(size, plan_.max_replications - first))};
}

std::optional<int> Aggregator::RequiredMetric(int scenario) const {
  return plan_.Objective(scenario);
}

bool Aggregator::Wants(int scenario) const {
  if (selector_) return selector_->contenders().size() > 1 && !selector_->dropped_by(scenario);
  return !standings_[scenario].precise;
}

Totals Aggregator::Summarize(const Batch& batch, int rows, const Batch* baseline) const {
  return {batch, rows, baseline, baseline_matches_.at(batch.model().metrics.get())};
}

// The independent observations of the objective, signed so that larger is better.
std::vector<double> Aggregator::Objectives(const Batch& batch) const {
  const auto values = batch.metric(*RequiredMetric(batch.scenario()), batch.rows());
  const double sign = plan_.spec.select->maximize.empty() ? -1 : 1;
  const size_t step = plan_.settings.antithetic ? 2 : 1;
  std::vector<double> objectives;
  objectives.reserve(values.size());
  for (size_t i = 0; i < values.size(); i += step) {
    objectives.push_back(sign * (values[i] / 2 + values[i + step - 1] / 2));
  }
  return objectives;
}

Reducer::Merge Aggregator::Reduce(const Batch& batch, const Batch* baseline) {
  auto totals = std::make_shared<Totals>(Summarize(batch, batch.rows(), baseline));
  std::vector<double> objectives = selector_ ? Objectives(batch) : std::vector<double>();
  return [this, &batch, totals = std::move(totals), objectives = std::move(objectives)]() mutable {
    // The baseline may have been run ahead, and then not been wanted.
    if (standings_[0].totals->replications <= batch.first_replication()) totals->differences = {};
    Standing& standing = standings_[batch.scenario()];
    totals->Prepend(*standing.totals);
    standing.totals = std::move(totals);

    if (selector_) return selector_->Observe(batch.scenario(), std::move(objectives));
    standing.precise = precision_ && IsPrecise(batch.scenario());
    if (standing.precise && archive_ != nullptr &&
        standing.totals->replications < archive_->size(batch.scenario())) {
      standing.precise = false;
      standing.kept_going = true;
    }
    return standing.precise;
  };
}

bool Aggregator::IsPrecise(int scenario) {
  return std::ranges::all_of(plan_.scenarios[scenario].targets, [&](int metric) {
    return precision_->IsMet(standings_[scenario].totals->metrics.Get(metric));
  });
}

void Aggregator::Absorb(const Batch& batch, int rows) {
  if (spreads_.empty()) return;
  Spreads& spreads = spreads_[batch.scenario()];
  const size_t count = batch.metric_count();
  std::call_once(spreads.made, [&] { spreads.metrics.assign(count, Spread(spread_buckets_)); });
  for (size_t i = 0; i < count; ++i) {
    const std::lock_guard lock(
        spread_locks_[(batch.scenario() * count + i) % spread_locks_.size()]);
    spreads.metrics[i].Add(batch.metric(i, rows));
  }
}

std::vector<Spread> Aggregator::TakeSpreads(int scenario) {
  return spreads_.empty() ? std::vector<Spread>() : std::move(spreads_[scenario].metrics);
}

std::vector<Standing> Aggregator::Standings() const {
  std::vector<Standing> standings = standings_;
  for (size_t i = 0; selector_ && i < standings.size(); ++i) {
    standings[i].dropped_by = selector_->dropped_by(i);
  }
  return standings;
}

double Aggregator::ExpectedReplications(int scenario) const {
  const Totals& totals = *standings_[scenario].totals;
  if (!Wants(scenario)) return totals.replications;
  if (!selector_ && !precision_) return plan_.max_replications;

  const int per_observation = plan_.settings.antithetic ? 2 : 1;
  double expected = kFewestObservations * per_observation;
  if (selector_) {
    expected = std::max(expected, selector_->ExpectedObservations(scenario) * per_observation);
  } else if (totals.replications > 0) {
    for (const int metric : plan_.scenarios[scenario].targets) {
      const Estimate estimate = totals.metrics.Get(metric);
      expected = std::max(expected, precision_->ExpectedObservations(estimate) *
                                        totals.replications / estimate.observations);
    }
  }
  return std::min<double>(std::max<double>(expected, totals.replications + kSmallestRound),
                          plan_.max_replications);
}

int64_t Aggregator::ExpectedReplications() const {
  int64_t expected = 0;
  for (size_t i = 0; i < standings_.size(); ++i) {
    expected += static_cast<int64_t>(ExpectedReplications(i));
  }
  return expected;
}

}  // namespace manyrun
