#include "engine/experiment/notes/queue_notes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/pilots.h"
#include "engine/experiment/summary/leading_metrics.h"

namespace manyrun {
namespace {

// The metrics of the object that one metric belongs to, in one scenario.
class ObjectView {
 public:
  ObjectView(const Plan& plan, const ExperimentResult& result, int scenario, int metric)
      : figures_(*plan.scenarios[scenario].figures),
        result_(result.scenarios[scenario]),
        metric_(metric) {}

  const MetricInfo& info() const { return figures_[metric_]; }
  const Estimate& estimate() const { return result_.metrics[metric_]; }
  // NaN if the object has no such metric.
  double Mean(std::string_view statistic) const {
    const std::optional<int> sibling = figures_.Sibling(metric_, statistic);
    return sibling ? result_.metrics[*sibling].mean : kUndefined;
  }

 private:
  const Figures& figures_;
  const ScenarioResult& result_;
  int metric_;
};

void NoteUnfinished(const ObjectView& function, int scenario, NoteCollector& collector) {
  const Estimate& unfinished = function.estimate();
  const double started = function.Mean(".started");
  if (!(started > 0)) return;
  // A share just over 10% counts only if the excess is statistically clear.
  const double excess = unfinished.mean - started / 10;
  if (!(excess > started / 200 || excess > 2 * unfinished.half_width)) return;
  collector.Add(NoteKind::kUnfinished, scenario, function.info().owner, [&] {
    return fmt::format(
        "{} was unfinished at the end for {:.3g} of {:.6g} starts on average. Its times leave "
        "those "
        "out, and so may be too low.",
        Quoted(function.info().owner), unfinished.mean, started);
  });
}

// In a steady state, as many processes end in the window as start in it. The experiment's many
// replications can show a rise there that the few pilots of `warmup: auto` could not.
void NoteUnsettled(const ObjectView& function, double window_share, int scenario,
                   NoteCollector& collector) {
  // A warm-up of half the run is as long as the pilots may choose. It is suspect already, so less
  // evidence is needed.
  const double critical_value = window_share <= 0.5 ? 2 : 4;
  const Estimate& unfinished = function.estimate();
  if (unfinished.observations < kPilots) return;
  // The number alive at the window's start is taken to vary as much as that at its end.
  const double rise = function.Mean(".started") - function.Mean(".finished");
  if (!(rise > critical_value * std::numbers::sqrt2 * unfinished.standard_error &&
        rise > 1e-6 * function.Mean(".started"))) {
    return;
  }
  collector.Add(NoteKind::kNoSteadyState, scenario, function.info().owner, [&] {
    return fmt::format(
        "warmup: auto found no steady state: the number of {} alive rose from {:.4g} to {:.4g} "
        "after "
        "the warm-up, so the figures are not yet those of the long run. Make until longer.",
        Quoted(function.info().owner), unfinished.mean - rise, unfinished.mean);
  });
}

// The work that arrived at a resource and did not give up, divided by the work that it could do.
double OfferedLoad(const ObjectView& resource) {
  return resource.Mean(".busy.mean") / resource.Mean(".capacity.mean") *
         (1 + resource.estimate().mean / resource.Mean(".granted"));
}

// `queue` is the metric of the final length. `window_share` is the share of the run after the
// warm-up.
bool IsGrowing(const ObjectView& queue, double mean, double max, double window_share) {
  // With steady growth from time 0, the mean falls short of the final length by half of
  // `window_share`, as a share. Half that gap is suspect, if the queue also ends near its maximum.
  const Estimate& last = queue.estimate();
  const double excess = last.mean - mean;
  if (!(excess >= std::max(1.0, last.mean * window_share / 4) && last.mean >= max / 2))
    return false;
  // A resource that was never granted has an undefined load, and counts as overloaded.
  if (queue.info().source == MetricSource::kResource && !(OfferedLoad(queue) < 0.99)) {
    return last.mean >= 10 || excess > last.half_width;
  }

  // A stable queue also ends long if the run ends off shift, or in a rush. But it empties in
  // between, so its mean is at most half of that peak, and the highest of its many peaks lies well
  // above the last. Even a queue at a load of 1 ends within 0.75 sd of its maximum.
  if (mean < 0.45 * last.mean) return false;
  if (last.mean >= 10 && last.mean >= 0.95 * max) return true;
  return excess > last.half_width && max - last.mean <= 0.8 * last.sd;
}

// The customers that one scenario leaves unserved in one way: timed out, preempted or unfinished.
struct Unserved {
  double count = 0;
  double half_width = 0;
  const MetricInfo* most = nullptr;  // The metric that counts the most of them.
  double most_count = 0;
  double requests = 0;  // How many requests that metric's object had.
};

Unserved CountUnserved(const Plan& plan, const ExperimentResult& result, int scenario,
                       std::string_view statistic) {
  const Figures& figures = *plan.scenarios[scenario].figures;
  Unserved unserved;
  for (int i = 0; std::cmp_less(i, figures.metric_count()); ++i) {
    if (figures[i].statistic() != statistic || !CountsUnserved(figures[i])) continue;
    const ObjectView object(plan, result, scenario, i);
    const Estimate& count = object.estimate();
    if (!(count.mean > 0)) continue;
    unserved.count += count.mean;
    unserved.half_width = std::hypot(unserved.half_width, count.half_width);
    if (count.mean <= unserved.most_count) continue;
    unserved.most = &figures[i];
    unserved.most_count = count.mean;
    unserved.requests = figures[i].source == MetricSource::kProcess
                            ? object.Mean(".finished") + count.mean
                            : object.Mean(".granted") + object.Mean(".timed_out");
  }
  return unserved;
}

struct UnservedKind {
  std::string_view statistic;
  std::string_view words;
  double least_share;  // A gap under this share of the requests seldom changes a comparison.
};

// Only the first kind found is explained. A run that ends at `until` always leaves some processes
// unfinished, however well they are served, so that kind has a higher threshold.
constexpr std::array<UnservedKind, 3> kUnservedKinds = {{
    {".timed_out", "requests timed out", 0.02},
    {".preempted", "holders were preempted", 0.02},
    {".unfinished", "processes were unfinished at the end", 0.05},
}};

// Scenarios may have different objects, so this compares their totals over all objects.
void NoteGap(const Plan& plan, const ExperimentResult& result, const UnservedKind& kind,
             int scenario, int rival, NoteCollector& collector) {
  const Unserved own = CountUnserved(plan, result, scenario, kind.statistic);
  const Unserved other = CountUnserved(plan, result, rival, kind.statistic);
  const Unserved& worse = own.count > other.count ? own : other;
  const double gap = std::abs(own.count - other.count);
  if (gap <= kind.least_share * worse.requests ||
      gap < std::hypot(own.half_width, other.half_width) ||
      result.scenarios[scenario].replications == 0 || result.scenarios[rival].replications == 0) {
    return;
  }
  collector.Add(NoteKind::kUnserved, scenario, worse.most->name, [&] {
    std::string text = fmt::format(
        "{:.4g} {} on average, against {:.4g} in {}: see {}. Waits and times do not count those in "
        "full, so the scenario with more of them can look better than it is.",
        own.count, kind.words, other.count, Quoted(plan.scenarios[rival].name),
        Quoted(worse.most->name));
    if (!result.selection || !result.selection->winner) return text;
    return fmt::format("which won, {} Check that {} counts them, if they matter.", text,
                       Quoted(plan.spec.select->minimize + plan.spec.select->maximize));
  });
}

}  // namespace

void NoteBacklogs(const Plan& plan, const ExperimentResult& result, const WarmupChoice& warmup,
                  int scenario, NoteCollector& collector) {
  const Figures& figures = *plan.scenarios[scenario].figures;
  const double window_share = 1 - result.warmup / plan.settings.until;
  for (int i = 0; std::cmp_less(i, figures.metric_count()); ++i) {
    const MetricInfo& metric = figures[i];
    const ObjectView object(plan, result, scenario, i);
    if (metric.source == MetricSource::kProcess && CountsUnserved(metric)) {
      NoteUnfinished(object, scenario, collector);
      if (plan.spec.auto_warmup && warmup.drifts.empty())
        NoteUnsettled(object, window_share, scenario, collector);
    }
    const bool is_store = metric.source == MetricSource::kStore;
    if (is_store ? metric.statistic() != ".final" : metric.statistic() != ".queue.final") continue;
    const double mean = object.Mean(is_store ? ".mean" : ".queue.mean");
    if (!IsGrowing(object, mean, object.Mean(is_store ? ".max" : ".queue.max"), window_share)) {
      continue;
    }
    collector.Add(NoteKind::kGrowingQueue, scenario, metric.owner, [&] {
      return fmt::format(
          "the queue of {} was still growing: {:.4g} at the end, against a mean of {:.4g}. Its "
          "waits depend on the length of the run.",
          Quoted(metric.owner), object.estimate().mean, mean);
    });
  }
}

void NoteUnserved(const Plan& plan, const ExperimentResult& result, NoteCollector& collector) {
  const auto scenarios = std::views::iota(0, static_cast<int>(plan.scenarios.size()));
  if (result.selection && result.selection->winner) {
    for (const UnservedKind& kind : kUnservedKinds) {
      const int best_served = std::ranges::min(scenarios, {}, [&](int scenario) {
        return CountUnserved(plan, result, scenario, kind.statistic).count;
      });
      NoteGap(plan, result, kind, *result.selection->winner, best_served, collector);
    }
    return;
  }
  for (const int scenario : scenarios | std::views::drop(1)) {
    for (const UnservedKind& kind : kUnservedKinds)
      NoteGap(plan, result, kind, scenario, 0, collector);
  }
}

}  // namespace manyrun
