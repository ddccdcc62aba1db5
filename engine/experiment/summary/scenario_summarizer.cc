#include "engine/experiment/summary/scenario_summarizer.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "engine/experiment/summary/leading_metrics.h"
#include "engine/stats/interval_checks.h"

namespace manyrun {
namespace {

// With fewer than this many observations for each unit of squared skewness, an estimate rests on a
// handful of rare jumps.
constexpr double kRareJumpsPerSquaredSkewness = 5;
// A difference of less than this share of the values is put down to rounding.
constexpr double kRounding = 0x1p-44;

// Whether one rare replication could move the metric's mean a long way. That excludes counts of
// customers, extremes and quantiles, which are often constant by design.
bool IsSensitiveToRareEvents(const MetricInfo& metric) {
  const std::string_view statistic = metric.statistic();
  return statistic.empty() || statistic == ".utilization" ||
         (statistic.ends_with(".mean") && statistic != ".capacity.mean");
}

// Whether the metric measures something that could have happened, but never did. A process's time
// does not count: many are meant to take none, such as one that only puts an item in a store.
bool WasNeverSeen(const MetricInfo& metric, const Estimate& estimate) {
  if (estimate.min != 0 || estimate.max != 0 || estimate.observations < 2 || metric.is_fixed) {
    return false;
  }
  const std::string_view statistic = metric.statistic();
  if (metric.source == MetricSource::kProcess) return statistic == ".started" && !metric.endless;
  return IsSensitiveToRareEvents(metric) || CountsUnserved(metric) || statistic == ".count" ||
         statistic == ".granted";
}

// Whether the metric is an output that has always had the same value, though it could vary.
bool IsUnvariedOutput(const MetricInfo& metric, const Estimate& estimate) {
  return metric.source == MetricSource::kOutput && !metric.is_fixed &&
         estimate.min == estimate.max && estimate.observations > 1;
}

bool HasTooFewObservations(const Estimate& estimate) {
  return estimate.min < estimate.max && estimate.observations < AmpleObservations(estimate);
}

// Of the metrics that the spec names, the one that gained least. Without any, the middle one of the
// leading metrics that vary.
std::optional<ControlSavings> SavingsOf(const ScenarioResult& result) {
  const bool names_some = std::ranges::any_of(result.appraisals, [](const Appraisal& appraisal) {
    return appraisal.prominence == Prominence::kNamed;
  });
  std::vector<std::pair<double, int>> gains;
  for (int i = 0; i < std::ssize(result.appraisals); ++i) {
    const Estimate& estimate = result.estimate(i);
    const Prominence wanted = names_some ? Prominence::kNamed : Prominence::kLeading;
    if (result.appraisals[i].prominence != wanted || !(estimate.standard_error > 0)) continue;
    const double ratio = estimate.raw_standard_error / estimate.standard_error;
    gains.emplace_back(std::isnan(ratio) ? 1 : ratio * ratio, i);
  }
  if (gains.empty()) return std::nullopt;
  std::ranges::sort(gains);
  const auto [gain, metric] = gains[names_some ? 0 : gains.size() / 2];
  if (gain == 1) return std::nullopt;
  return ControlSavings{metric, std::llround((gain - 1) * result.replications)};
}

}  // namespace

ScenarioSummarizer::ScenarioSummarizer(const Plan& plan, std::span<const ScenarioState> states)
    : plan_(plan),
      states_(states),
      single_(1 - plan.spec.confidence),
      joint_((1 - plan.spec.confidence) / std::max<size_t>(plan.scenarios.size() - 1, 1)),
      first_(*plan.scenarios[0].figures, states[0], single_) {}

ScenarioResult ScenarioSummarizer::Summarize(size_t scenario, Controls controls) {
  const Figures& figures = *plan_.scenarios[scenario].figures;
  std::optional<Estimator> own;
  Estimator& estimator = scenario == 0 ? first_ : own.emplace(figures, states_[scenario], single_);
  ScenarioResult result = Appraise(scenario, estimator);
  const bool adjusts =
      plan_.settings.controls &&
      (controls == Controls::kFit || states_[scenario].totals->controlled_metrics.is_frozen());
  if (adjusts) ApplyControls(estimator, result);
  if (scenario == 0) return result;
  result.differences.reserve(figures.size());
  for (size_t i = 0; i < figures.size(); ++i) {
    Comparison comparison = Compare(scenario, i, estimator);
    Estimate& estimate = comparison.estimate;
    if (adjusts && i < figures.metric_count() && estimate.min < estimate.max &&
        !comparison.is_unvaried) {
      const double skewness = estimate.skewness;  // Doubt goes by the plain values.
      estimate = estimator.AdjustDifference(i, estimate);
      estimate.skewness = skewness;
      estimate.half_width = joint_.HalfWidth(estimate);
    }
    result.differences.push_back(AppraiseDifference(comparison));
  }
  return result;
}

// What leads and what is in doubt has been decided from the plain values, and stays.
void ScenarioSummarizer::ApplyControls(Estimator& estimator, ScenarioResult& result) {
  for (size_t i = 0; i < result.metrics.size(); ++i) {
    Estimate& estimate = result.metrics[i] = estimator.GetAdjusted(i);
    estimate.half_width = single_.HalfWidth(estimate);
  }
  result.savings = SavingsOf(result);
}

std::vector<SeriesPoint> ScenarioSummarizer::Series(size_t scenario) {
  const ReplicationMoments& samples = states_[scenario].totals->series;
  std::vector<SeriesPoint> series(plan_.scenarios[scenario].model->series->size() *
                                  plan_.settings.series_points);
  for (size_t i = 0; i < samples.size(); ++i) {
    const Estimate estimate = samples.Get(i);
    series[i] = {estimate.mean, single_.HalfWidth(estimate)};
  }
  return series;
}

// The scenario's result, without its differences.
ScenarioResult ScenarioSummarizer::Appraise(size_t scenario, Estimator& estimator) {
  const Figures& figures = *plan_.scenarios[scenario].figures;
  const ScenarioState& state = states_[scenario];
  ScenarioResult result{.replications = state.totals->replications,
                        .events = state.totals->events,
                        .appraisals = std::vector<Appraisal>(figures.size()),
                        .lacks_samples = state.pools && state.pools->lacks_samples(),
                        .dropped_by = state.dropped_by,
                        .feasibility = state.feasibility};
  result.metrics.reserve(figures.metric_count());
  result.pooled.reserve(figures.size() - figures.metric_count());
  for (size_t i = 0; i < figures.size(); ++i) {
    const Figures::Pooled* const pooled = figures.pooled(i);
    Estimate& estimate = (pooled ? result.pooled : result.metrics).emplace_back(estimator.Get(i));
    estimate.half_width = single_.HalfWidth(estimate);

    Appraisal& appraisal = result.appraisals[i];
    if (estimator.HasFewBeyond(i)) {
      appraisal.doubt = Doubt::kFewBeyond;
    } else if (IsTooSkewed(estimate)) {
      appraisal.doubt = Doubt::kSkewed;
    } else if (WasNeverSeen(figures[i], estimate)) {
      appraisal.chance_bound = UnseenChanceBound(estimate.observations, plan_.spec.confidence);
    }
    if ((WasNeverSeen(figures[i], estimate) || IsUnvariedOutput(figures[i], estimate)) &&
        estimate.observations < kFewestEqualObservations) {
      appraisal.doubt = Doubt::kUnvaried;
    }

    if (pooled == nullptr) {
      if (IsLeadingMetric(figures[i], estimate, states_.size() > 1)) {
        appraisal.prominence = Prominence::kLeading;
      }
    } else if (pooled->share && !result.lacks_samples) {
      appraisal.prominence = Prominence::kLeading;
      result.appraisals[pooled->metric].prominence = Prominence::kRedundant;
    } else {
      const bool matters = DiffersMaterially(estimate, result.metrics[pooled->metric]);
      appraisal.prominence = matters ? Prominence::kLeading : Prominence::kRedundant;
    }
  }
  for (const int target : plan_.scenarios[scenario].targets) {
    result.appraisals[target].prominence = Prominence::kNamed;
  }
  for (const Constraint& constraint : plan_.constraints) {
    for (const Constraint::Term& term : constraint.metrics) {
      if (const auto figure = figures.Find(term.name))
        result.appraisals[*figure].prominence = Prominence::kNamed;
    }
  }
  return result;
}

ScenarioSummarizer::Comparison ScenarioSummarizer::Compare(size_t scenario, size_t figure,
                                                           Estimator& estimator) {
  const Figures& figures = *plan_.scenarios[scenario].figures;
  const ReplicationMoments& differences = states_[scenario].totals->differences;
  const int in_first = figures.InFirst(figure);
  if (in_first < 0 || differences.size() == 0) return {};

  if (const Figures::Pooled* const pooled = figures.pooled(figure)) {
    const Jackknife jackknife = estimator.JackknifeOf(figure) - first_.JackknifeOf(in_first);
    if (!std::isfinite(jackknife.value)) return {};
    // The metric that it pools shows whether it has varied at all.
    Comparison comparison = Compare(scenario, pooled->metric, estimator);
    Estimate& estimate = comparison.estimate;
    if (estimate.min == 0 && estimate.max == 0 &&
        std::abs(jackknife.value) <= kRounding * std::abs(first_.JackknifeOf(in_first).value)) {
      return comparison;
    }
    jackknife.Summarize(estimate);
    estimate.half_width = joint_.HalfWidth(estimate) + jackknife.step;
    comparison.has_few_beyond = jackknife.has_few_beyond;
    return comparison;
  }

  Estimate estimate = differences.Get(figure);
  estimate.half_width = joint_.HalfWidth(estimate);
  // (x + 0.1) - x varies in its last bits, which is no evidence of anything.
  const Estimate own = estimator.Get(figure);
  const double magnitude = std::max(-own.min, own.max);
  const double rounding = 1e-9 * std::abs(estimate.mean) + kRounding * magnitude;
  if (estimate.observations < 2) return {estimate};
  if (estimate.max - estimate.min > rounding) {
    return {.estimate = estimate,
            .is_unvaried = figures[figure].is_models_own() &&
                           IsNearlyConstant(estimate.sd, own.sd) &&
                           IsNarrowLead(std::abs(estimate.mean), estimate.observations, magnitude)};
  }
  if (std::abs(estimate.mean) <= rounding) estimate.mean = estimate.half_width = 0;
  estimate.min = estimate.max = estimate.mean;
  estimate.skewness = 0;
  const bool is_fixed =
      figures[figure].is_fixed && (*plan_.scenarios[0].figures)[in_first].is_fixed;
  return {
      .estimate = estimate,
      .is_unvaried = !is_fixed && (IsSensitiveToRareEvents(figures[figure]) || own.min < own.max)};
}

Difference ScenarioSummarizer::AppraiseDifference(const Comparison& comparison) {
  const Estimate& estimate = comparison.estimate;
  Difference difference{.n = estimate.n,
                        .mean = estimate.mean,
                        .half_width = estimate.half_width,
                        .raw_mean = estimate.raw_mean};
  if (comparison.has_few_beyond) {
    difference.doubt = Doubt::kFewBeyond;
  } else if (comparison.is_unvaried && estimate.mean != 0 &&
             estimate.observations < kFewestEqualObservations) {
    difference.doubt = Doubt::kUnvaried;
    if (estimate.min == estimate.max) difference.half_width = kUndefined;
  } else if (estimate.min < estimate.max && IsTooSkewed(estimate)) {
    // A skewed interval misses on the side of the tail. If that side is away from 0, a difference
    // that looks real can only be larger than it looks.
    const double squared = estimate.skewness * estimate.skewness;
    const bool is_sure = difference.is_real() && estimate.skewness * estimate.mean > 0 &&
                         estimate.observations >= kRareJumpsPerSquaredSkewness * squared;
    if (!is_sure) difference.doubt = Doubt::kSkewed;
  }
  return difference;
}

ScenarioSummarizer::Need ScenarioSummarizer::NeedForMore(size_t scenario) {
  const Figures& figures = *plan_.scenarios[scenario].figures;
  Estimator estimator(figures, states_[scenario], single_);
  const ScenarioResult result = Appraise(scenario, estimator);
  bool has_own_figures = false;
  bool object_needs_more = false;
  bool some_difference_is_unseen = false;
  bool some_figure_differs = false;
  for (size_t i = 0; i < figures.size(); ++i) {
    if (!result.appraisals[i].is_prominent()) continue;
    const MetricInfo& info = figures[i];
    const Estimate& estimate = result.estimate(i);
    const bool is_own = info.is_models_own();
    has_own_figures |= is_own && !info.is_fixed;
    const bool is_constant =
        !(estimate.min < estimate.max) && IsSensitiveToRareEvents(info) && !info.is_fixed;
    if (HasTooFewObservations(estimate) || result.appraisals[i].doubt == Doubt::kFewBeyond ||
        (is_own && is_constant)) {
      return Need::kStrong;
    }
    bool needs_more = WasNeverSeen(info, estimate);
    if (scenario > 0) {
      const Comparison comparison = Compare(scenario, i, estimator);
      const bool differs = comparison.estimate.mean != 0;
      needs_more |= HasTooFewObservations(comparison.estimate) ||
                    (comparison.is_unvaried && (differs || is_own));
      some_difference_is_unseen |= comparison.is_unvaried;
      some_figure_differs |= differs && comparison.estimate.min < comparison.estimate.max;
    }
    if (needs_more && is_own) return Need::kStrong;
    object_needs_more |= needs_more;
  }
  // If a change moves some objects and leaves one untouched, that one most likely lies upstream,
  // and more replications would show nothing. If nothing moved, the change may only act rarely.
  object_needs_more |= some_difference_is_unseen && !some_figure_differs;
  return !object_needs_more ? Need::kNone : has_own_figures ? Need::kSlight : Need::kStrong;
}

}  // namespace manyrun
