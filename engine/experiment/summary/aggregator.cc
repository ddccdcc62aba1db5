#include "engine/experiment/summary/aggregator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/experiment/summary/constraint_checks.h"
#include "engine/experiment/summary/estimator.h"
#include "engine/stats/interval_checks.h"
#include "engine/stats/pseudo_values.h"

namespace manyrun {
namespace {

// A round's size is a multiple of this, and about a sixteenth of what has run so far. So rounds are
// small while stopping early can save much, and large once the cost of merging matters more.
constexpr int64_t kSmallestRound = 10;

// The end of the round that holds this replication. A stored block never crosses the end of a
// round, so these ends are part of the store's format.
int64_t EndOfRound(int64_t replication) {
  for (int64_t end = 0;;) {
    const int64_t size = std::clamp<int64_t>(end / 16 / kSmallestRound * kSmallestRound,
                                             kSmallestRound, Reducer::kLargestRound);
    if (size == Reducer::kLargestRound) return replication + size - (replication - end) % size;
    if ((end += size) > replication) return end;
  }
}

constexpr size_t kSpreadBytes = size_t{512} << 20;  // For all the metrics of all the scenarios.

int SpreadBuckets(const Plan& plan) {
  size_t metrics = 1;
  for (const Scenario& scenario : plan.scenarios) metrics += scenario.model->metrics->size();
  return std::bit_floor(std::clamp<size_t>(kSpreadBytes / Spread::kBytesPerBucket / metrics,
                                           Spread::kFewestBuckets, 512));
}

// A figure's value in each row of the batch, or for a pooled figure what stands in for one.
std::vector<double> ValuesOfFigure(const Figures& figures, int figure, const Batch& batch) {
  const int rows = batch.rows();
  const Figures::Pooled* const pooled = figures.pooled(figure);
  if (pooled == nullptr)
    return {batch.metric(figure, rows).begin(), batch.metric(figure, rows).end()};
  std::vector<double> values;
  if (pooled->share) {
    std::vector<WeightedSample> samples(rows);
    for (int row = 0; row < rows; ++row) {
      if (!batch.samples(row).empty()) samples[row] = batch.samples(row)[pooled->pool];
    }
    values = PseudoValuesOfQuantile(samples, *pooled->share);
  } else {
    values = PseudoValuesOfMean(batch.metric(pooled->metric, rows),
                                batch.metric(figures.means()[pooled->pool].count, rows));
  }
  std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, 0);
  return values;
}

// More observations than this would hardly improve the coefficients of the controls. A large design
// keeps fewer, to bound its memory, and a vast one goes without.
int64_t ObservationsToKeep(const Plan& plan) {
  constexpr size_t kMost = 1000;
  constexpr size_t kFewest = 40;
  constexpr size_t kBytes = size_t{512} << 20;
  if (!plan.settings.controls) return 0;
  size_t columns = 1;
  for (const Scenario& scenario : plan.scenarios) {
    // For its metrics and for its differences.
    columns += 2 * (scenario.model->metrics->size() + scenario.model->controls.size);
  }
  const size_t fit = std::min(kMost, kBytes / sizeof(double) / columns);
  return fit < kFewest ? 0 : static_cast<int64_t>(fit);
}

// Replaces the state's pools with a private copy, and returns it.
PooledData& CopyPools(const Scenario& scenario, const PooledData::Sizes& sizes,
                      ScenarioState& state) {
  const auto copy = state.pools != nullptr ? std::make_shared<PooledData>(*state.pools)
                                           : std::make_shared<PooledData>(*scenario.figures, sizes);
  state.pools = copy;
  return *copy;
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
      pool_sizes_(PooledData::SizesFor(plan)),
      observations_to_keep_(ObservationsToKeep(plan)),
      states_(plan.scenarios.size(), {.totals = std::make_shared<Totals>()}),
      unshared_pools_(plan.scenarios.size()),
      t_(1 - plan.spec.confidence),
      spreads_(with_spreads ? plan.scenarios.size() : 0) {
  const ExperimentSpec& spec = plan.spec;
  if (spec.precision) precision_ = PrecisionRuleOf(spec);
  if (spec.select)
    selector_.emplace(plan.scenarios.size(), spec.select->tolerance, spec.confidence);
}

Reducer::Round Aggregator::NextRound(Round previous) const {
  const int64_t first = previous.first_replication + previous.size;
  int64_t end = std::min(EndOfRound(first), plan_.max_replications);
  if (plan_.spec.has_default_count() && first < DefaultCount::kUsualMaxReplications) {
    end = std::min(end, DefaultCount::kUsualMaxReplications);
  }
  return {first, static_cast<int>(end - first)};
}

std::optional<int> Aggregator::RequiredMetric(int scenario) const {
  return plan_.Objective(scenario);
}

bool Aggregator::Wants(int scenario) const {
  if (selector_) return selector_->Wants(scenario);
  return !reached_default_count_ && !states_[scenario].precise;
}

Totals Aggregator::TotalsOf(const Batch& batch, int rows, const Batch* baseline) const {
  return {batch, rows, baseline, plan_.scenarios[batch.scenario()].figures->metrics_in_first(),
          observations_to_keep_};
}

void Aggregator::AddRows(const Batch& batch, int rows, const Batch* baseline,
                         ScenarioState& state) const {
  Totals totals = TotalsOf(batch, rows, baseline);
  totals.Prepend(*state.totals);
  state.totals = std::make_shared<Totals>(std::move(totals));
  CopyPools(plan_.scenarios[batch.scenario()], pool_sizes_, state).Add(batch, rows);
}

// The independent observations of the objective, signed so that larger is better.
std::vector<double> Aggregator::Objectives(const Batch& batch) const {
  const Scenario& scenario = plan_.scenarios[batch.scenario()];
  const std::vector<double> values = ValuesOfFigure(*scenario.figures, scenario.targets[0], batch);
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
  auto totals = std::make_shared<Totals>(TotalsOf(batch, batch.rows(), baseline));
  std::vector<double> objectives = selector_ ? Objectives(batch) : std::vector<double>();
  return [this, &batch, totals = std::move(totals), objectives = std::move(objectives)]() mutable {
    // The baseline may have been run speculatively, and then not been wanted.
    if (states_[0].totals->replications <= batch.first_replication()) totals->differences = {};
    ScenarioState& state = states_[batch.scenario()];
    default_count_.AddWork(batch, *totals);
    totals->Prepend(*state.totals);
    state.totals = std::move(totals);
    AddToPools(batch);
    return ApplyStoppingRule(batch.scenario(), std::move(objectives));
  };
}

void Aggregator::AddToPools(const Batch& batch) {
  const int scenario = batch.scenario();
  PooledData*& pools = unshared_pools_[scenario];
  if (pools == nullptr) {
    pools = &CopyPools(plan_.scenarios[scenario], pool_sizes_, states_[scenario]);
  }
  pools->Add(batch, batch.rows());
}

// Called after each merge. Returns whether some scenario is no longer wanted.
bool Aggregator::ApplyStoppingRule(int scenario, std::vector<double> objectives) {
  if (selector_) return Select(scenario, std::move(objectives));
  if (plan_.spec.has_default_count()) {
    const bool ends_round = scenario + 1 == std::ssize(states_);
    reached_default_count_ =
        ends_round && default_count_.IsReached(plan_, states_) && !HasArchivedMore(0);
    return reached_default_count_;
  }
  if (!precision_ || !IsPrecise(scenario)) return false;
  ScenarioState& state = states_[scenario];
  (HasArchivedMore(scenario) ? state.ran_past_precision : state.precise) = true;
  return state.precise;
}

bool Aggregator::Select(int scenario, std::vector<double> objectives) {
  const Scenario& planned = plan_.scenarios[scenario];
  ScenarioState& state = states_[scenario];
  Estimator estimator(*planned.figures, state, t_);
  Feasibility feasibility = Feasibility::kFeasible;
  if (plan_.constrains_metrics()) {
    if (state.feasibility != Feasibility::kFeasible) {
      const auto estimate_of = [&](size_t figure) {
        return estimator.HasFewBeyond(figure) ? Estimate() : estimator.Get(figure);
      };
      state.feasibility = TestConstraints(plan_, scenario, estimate_of,
                                          (1 - plan_.spec.confidence) / states_.size());
    }
    feasibility = state.feasibility;
  }
  if (planned.figures->pooled(planned.targets[0]) != nullptr) {
    // A batch's own figure is biased, so its values are moved until all the scenario's values
    // average to the figure of all its replications. Until there is one, it cannot win.
    const double figure = estimator.Get(planned.targets[0]).mean;
    if (std::isnan(figure) && feasibility == Feasibility::kFeasible)
      feasibility = Feasibility::kUndecided;
    const int64_t count = state.totals->replications / (plan_.settings.antithetic ? 2 : 1);
    const double sum =
        std::isnan(figure) ? 0 : (plan_.spec.select->maximize.empty() ? -figure : figure) * count;
    const double missing = sum - std::exchange(state.pooled_objective_sum, sum) -
                           std::accumulate(objectives.begin(), objectives.end(), 0.0);
    for (double& objective : objectives) objective += missing / objectives.size();
  }
  return selector_->Observe(scenario, std::move(objectives), default_count_.has_budget_left(),
                            feasibility);
}

bool Aggregator::HasArchivedMore(int scenario) const {
  return archive_ != nullptr && states_[scenario].totals->replications < archive_->size(scenario);
}

bool Aggregator::IsPrecise(int scenario) {
  Estimator estimator(*plan_.scenarios[scenario].figures, states_[scenario], t_);
  ScenarioState& state = states_[scenario];
  const auto replications = static_cast<double>(state.totals->replications);
  const std::vector<int>& targets = plan_.scenarios[scenario].targets;
  // Fitting controls costs far more than a checkpoint, so it waits until it could end the scenario.
  const bool fits = observations_to_keep_ > 0 && std::ranges::all_of(targets, [&](int target) {
                      const Estimate plain = estimator.Get(target);
                      return plain.observations >= AmpleObservations(plain);
                    });
  if (fits && replications < state.next_fit) return false;
  bool is_precise = true;
  state.expected_replications = 0;
  for (const int target : targets) {
    const Estimate plain = estimator.Get(target);
    const Estimate estimate = fits ? estimator.GetAdjusted(target) : plain;
    // The adjusted values may be too skewed to stop on, when the plain ones are enough.
    is_precise &=
        (precision_->IsMet(estimate) ||
         (precision_->IsMet(plain) && t_.HalfWidth(estimate) <= precision_->Target(estimate))) &&
        !estimator.HasFewBeyond(target);
    const double observations = std::min(precision_->ExpectedObservations(estimate),
                                         precision_->ExpectedObservations(plain));
    state.expected_replications =
        std::max(state.expected_replications, observations * replications / estimate.observations);
  }
  if (fits) {
    state.next_fit =
        std::min(1.5 * replications, (2 * replications + state.expected_replications) / 3);
  }
  return is_precise;
}

void Aggregator::PostMerge(const Batch& batch, int rows) {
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

std::vector<ScenarioState> Aggregator::States() const {
  std::vector<ScenarioState> states = states_;
  std::ranges::fill(unshared_pools_, nullptr);
  for (size_t i = 0; selector_ && i < states.size(); ++i) {
    states[i].dropped_by = selector_->dropped_by(i);
  }
  return states;
}

double Aggregator::ExpectedReplications(int scenario) const {
  const Totals& totals = *states_[scenario].totals;
  if (!Wants(scenario)) return totals.replications;
  if (plan_.spec.replications) return plan_.max_replications;

  const int per_observation = plan_.settings.antithetic ? 2 : 1;
  double expected = kFewestObservations * per_observation;
  if (selector_) {
    expected = std::max(expected, selector_->ExpectedObservations(scenario) * per_observation);
  } else if (precision_) {
    expected = std::max(expected, states_[scenario].expected_replications);
  } else {
    expected = default_count_.Expected(states_.size());
  }
  return std::min<double>(std::max<double>(expected, totals.replications + kSmallestRound),
                          plan_.max_replications);
}

int64_t Aggregator::ExpectedReplications() const {
  int64_t expected = 0;
  for (size_t i = 0; i < states_.size(); ++i) {
    expected += static_cast<int64_t>(ExpectedReplications(i));
  }
  return expected;
}

}  // namespace manyrun
