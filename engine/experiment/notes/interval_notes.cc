#include "engine/experiment/notes/interval_notes.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/summary/aggregator.h"
#include "engine/stats/precision.h"

namespace manyrun {
namespace {

std::string ExplainFigure(const std::string& name, const Estimate& estimate,
                          const Appraisal& appraisal) {
  if (appraisal.doubt == Doubt::kFewBeyond) {
    return fmt::format(
        "{} has too few observations beyond it, so its interval cannot be trusted. Run more "
        "replications.",
        Quoted(name));
  }
  return fmt::format(
      "{} is too skewed ({:.1f}) for {} replications, so its interval misses more often than "
      "stated. Run more, or use precision.",
      Quoted(name), estimate.skewness, estimate.n);
}

std::string ExplainDifference(const std::string& name, const Difference& difference) {
  const std::string why =
      difference.doubt == Doubt::kUnvaried
          ? fmt::format(
                "it hardly varied in {} replications, and it takes {} to rule out a rare "
                "jump",
                difference.n, kFewestEqualObservations)
      : difference.doubt == Doubt::kSkewed
          ? fmt::format("it is too skewed for {} replications, resting on a few rare jumps",
                        difference.n)
          : "too few observations lie beyond that quantile";
  return fmt::format(
      "the difference in {} cannot be trusted, and so does not count as real: {}. Run more "
      "replications.",
      Quoted(name), why);
}

std::string WhyImprecise(const Estimate& estimate, Doubt doubt, double target, bool near_zero) {
  if (near_zero) {
    return fmt::format(
        "its mean, {:.3g} ± {:.2g}, is too near zero for a relative target; ask for an absolute "
        "one",
        estimate.mean, estimate.half_width);
  }
  if (estimate.observations < kFewestObservations) return "it was too seldom defined";
  if (estimate.half_width > target) {
    return fmt::format("its half-width is {:.3g}, not {:.3g}; raise max_replications",
                       estimate.half_width, target);
  }
  if (doubt == Doubt::kFewBeyond)
    return "too few observations lie beyond it; raise max_replications";
  if (estimate.min < estimate.max) {
    return fmt::format("values so skewed need about {:.0f}; raise max_replications",
                       AmpleObservations(estimate));
  }
  return fmt::format("its values are all equal, and it takes {} to rule out a rare event",
                     kFewestEqualObservations);
}

// Explains each target that a scenario had not met when it reached the cap.
void NotePrecision(const Plan& plan, const ScenarioResult& result, int scenario,
                   NoteCollector& collector) {
  PrecisionRule rule = PrecisionRuleOf(plan.spec);
  for (const int target : plan.scenarios[scenario].targets) {
    const Estimate& estimate = result.estimate(target);
    const Doubt doubt = result.appraisals[target].doubt;
    if (doubt != Doubt::kFewBeyond && rule.IsMet(estimate)) continue;
    const std::string& name = (*plan.scenarios[scenario].figures)[target].name;
    // The mean cannot be told from 0, or is very small beside its spread.
    const bool near_zero =
        plan.spec.precision->relative && estimate.half_width > rule.Target(estimate) &&
        std::abs(estimate.mean) < std::max(2 * estimate.half_width, estimate.sd / 100);
    const NoteKind kind = near_zero ? NoteKind::kMeanNearZero : NoteKind::kPrecisionNotMet;
    collector.Add(kind, scenario, name, [&] {
      return fmt::format("precision gave up on {} at the cap of {} replications: {}.", Quoted(name),
                         result.replications,
                         WhyImprecise(estimate, doubt, rule.Target(estimate), near_zero));
    });
  }
}

}  // namespace

void NoteIntervals(const Plan& plan, const ExperimentResult& result, int scenario,
                   NoteCollector& collector) {
  const ScenarioResult& own = result.scenarios[scenario];
  if (own.dropped_by) return;  // select stopped it early on purpose, and allowed for skew.
  if (plan.spec.precision && own.replications == plan.max_replications) {
    NotePrecision(plan, own, scenario, collector);
  }

  // Only the first finding is explained, so the most important figures go first.
  const Figures& figures = *plan.scenarios[scenario].figures;
  std::vector<int> prominent;
  for (size_t i = 0; i < figures.size(); ++i) {
    if (own.appraisals[i].is_prominent()) prominent.push_back(i);
  }
  std::ranges::stable_sort(prominent, {}, [&](int i) {
    return std::pair(own.appraisals[i].prominence, figures[i].source);
  });
  const bool compares = scenario > 0 && !result.scenarios[0].dropped_by;
  for (const int i : prominent) {
    const std::string& name = figures[i].name;
    const Appraisal& appraisal = own.appraisals[i];
    // It leads only as a warning, which has notes of its own. A few stragglers are always skewed.
    const bool counts_stragglers =
        figures[i].source == MetricSource::kProcess && name.ends_with(".unfinished");
    if (counts_stragglers && appraisal.prominence != Prominence::kNamed) continue;
    if (std::isnan(appraisal.chance_bound)) {
      if (appraisal.doubt == Doubt::kSkewed || appraisal.doubt == Doubt::kFewBeyond) {
        collector.Add(NoteKind::kSkewed, scenario, name,
                      [&] { return ExplainFigure(name, own.estimate(i), appraisal); });
      }
    } else if (figures[i].is_models_own() || appraisal.prominence == Prominence::kNamed) {
      collector.Add(NoteKind::kNeverSeen, scenario, name, [&] {
        return fmt::format(
            "{} was 0 in all {} replications. That does not rule it out: its chance of being "
            "otherwise is under {:.2g}% a replication.",
            Quoted(name), own.estimate(i).n, 100 * appraisal.chance_bound);
      });
    }
    if (compares && own.differences[i].doubt != Doubt::kNone) {
      collector.Add(NoteKind::kDoubtfulDifference, scenario, name,
                    [&] { return ExplainDifference(name, own.differences[i]); });
    }
  }
}

}  // namespace manyrun
