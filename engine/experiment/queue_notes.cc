#include "engine/experiment/queue_notes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/experiment/prominence.h"
#include "engine/experiment/wording.h"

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
  bool IsFixed(std::string_view statistic) const {
    const std::optional<int> sibling = figures_.Sibling(metric_, statistic);
    return sibling && figures_[*sibling].is_fixed;
  }

 private:
  const Figures& figures_;
  const ScenarioResult& result_;
  int metric_;
};

void NoteUnfinished(const ObjectView& function, int scenario, NoteBook& book) {
  const Estimate& unfinished = function.estimate();
  const double started = function.Mean(".started");
  if (!(started > 0)) return;
  // Just over a tenth counts only if it is clearly over.
  const double excess = unfinished.mean - started / 10;
  if (!(excess > started / 200 || excess > 2 * unfinished.half_width)) return;
  book.Add(NoteKind::kUnfinished, scenario, function.info().owner, [&] {
    return fmt::format(
        "{} was unfinished at the end for {:.3g} of {:.6g} starts on average. Its times leave "
        "those "
        "out, and so may be too low.",
        Quoted(function.info().owner), unfinished.mean, started);
  });
}

// In a steady state, as many processes end in the window as start in it. The experiment's many
// replications can show a rise there that the few pilots of `warmup: auto` could not.
void NoteUnsettled(const ObjectView& function, double window_share, int scenario, NoteBook& book) {
  // A warm-up of half the run is as long as the pilots may choose, and so is suspect already.
  const double critical_value = window_share <= 0.5 ? 2 : 4;
  const Estimate& unfinished = function.estimate();
  if (unfinished.observations < kPilots) return;
  // The number alive at the window's start is taken to vary as much as that at its end.
  const double rise = function.Mean(".started") - function.Mean(".finished");
  if (!(rise > critical_value * std::numbers::sqrt2 * unfinished.standard_error &&
        rise > 1e-6 * function.Mean(".started"))) {
    return;
  }
  book.Add(NoteKind::kNoSteadyState, scenario, function.info().owner, [&] {
    return fmt::format(
        "warmup: auto found no steady state: the number of {} alive rose from {:.4g} to {:.4g} "
        "after "
        "the warm-up, so the figures are not yet those of the long run. Make until longer.",
        Quoted(function.info().owner), unfinished.mean - rise, unfinished.mean);
  });
}

// The work that came to a resource and did not give up, over the work that it could do.
double OfferedLoad(const ObjectView& resource) {
  return resource.Mean(".busy.mean") / resource.Mean(".capacity.mean") *
         (1 + resource.estimate().mean / resource.Mean(".granted"));
}

// `queue` is at its final length. `window_share` is the part of the run that follows the warm-up.
bool IsGrowing(const ObjectView& queue, double mean, double max, double window_share,
               bool has_periods) {
  // Steady growth from time 0 puts the mean below the last length by half of `window_share`. Half
  // as much is suspect, in a queue that also ends not far from its longest.
  const Estimate& last = queue.estimate();
  const double excess = last.mean - mean;
  if (!(excess >= std::max(1.0, last.mean * window_share / 4) && last.mean >= max / 2))
    return false;
  const bool is_resource = queue.info().source == MetricSource::kResource;
  // A resource that was never granted has no load to speak of, and is as bad as overloaded.
  const bool is_overloaded = is_resource && !(OfferedLoad(queue) < 0.99);
  if (is_overloaded) return last.mean >= 10 || excess > last.half_width;
  if (!(excess > 2 * last.half_width || (last.mean >= 10 && last.mean >= 0.9 * max))) return false;

  // A stable queue also ends long if the run ends off shift, or in the rush. But it empties in
  // between, which takes its mean below half of that peak. A resource's load has told already.
  if (is_resource)
    return !has_periods && queue.IsFixed(".capacity.mean") && mean >= 0.45 * last.mean;
  return mean >= 0.45 * last.mean;
}

// Of the requests or processes that the object had. `unserved` is at a metric that CountsUnserved.
double UnservedShare(const ObjectView& unserved) {
  const double count = unserved.estimate().mean;
  const double all = unserved.info().source == MetricSource::kProcess
                         ? unserved.Mean(".finished") + count
                         : unserved.Mean(".granted") + unserved.Mean(".timed_out");
  return count > 0 ? count / std::max(all, count) : 0;
}

// Shares that differ by less than this seldom change a comparison. Some are unfinished whenever a
// run ends on time, however well they are served.
double TellingShare(const MetricInfo& unserved) {
  return unserved.source == MetricSource::kProcess ? 0.05 : 0.02;
}

std::string ExplainUnserved(const ObjectView& own, const ObjectView& other,
                            const std::string& other_name) {
  const std::string owner = Quoted(own.info().owner);
  const std::string_view statistic = own.info().statistic();
  const std::string what = statistic == ".timed_out" ? "the requests for " + owner + " timed out"
                           : statistic == ".preempted"
                               ? "the requests for " + owner + " were preempted"
                               : owner + " were unfinished at the end";
  return fmt::format(
      "{:.3g}% of {}, against {:.3g}% in {}. Waits and times do not count those in full, so the "
      "scenario that serves fewer can look better than it is.",
      100 * UnservedShare(own), what, 100 * UnservedShare(other), Quoted(other_name));
}

// A metric that CountsUnserved, in some scenario.
struct Place {
  int scenario;
  int metric;
};

// For each such metric of the first scenario, where its share is least.
std::vector<Place> FindBestServed(const Plan& plan, const ExperimentResult& result) {
  std::vector<Place> best;
  for (int i = 0; std::cmp_less(i, plan.scenarios[0].figures->metric_count()); ++i) {
    best.push_back({0, i});
  }
  for (int scenario = 1; scenario < std::ssize(plan.scenarios); ++scenario) {
    const Figures& figures = *plan.scenarios[scenario].figures;
    for (int i = 0; std::cmp_less(i, figures.metric_count()); ++i) {
      if (!CountsUnserved(figures[i]) || figures.InFirst(i) < 0) continue;
      Place& place = best[figures.InFirst(i)];
      if (UnservedShare({plan, result, scenario, i}) <
          UnservedShare({plan, result, place.scenario, place.metric})) {
        place = {scenario, i};
      }
    }
  }
  return best;
}

// Compares each of the scenario's shares with that at `rival(i)`, where i is the metric's index in
// the first scenario. The widest gap is the one that is explained.
void NoteGaps(const Plan& plan, const ExperimentResult& result, int scenario,
              absl::FunctionRef<Place(int)> rival, NoteBook& book) {
  const Figures& figures = *plan.scenarios[scenario].figures;
  const bool has_won = result.selection && result.selection->winner;
  std::vector<std::pair<double, int>> gaps;
  for (int i = 0; std::cmp_less(i, figures.metric_count()); ++i) {
    if (!CountsUnserved(figures[i]) || figures.InFirst(i) < 0) continue;
    const Place place = rival(figures.InFirst(i));
    const ObjectView own(plan, result, scenario, i);
    const ObjectView other(plan, result, place.scenario, place.metric);
    const double gap = std::abs(UnservedShare(own) - UnservedShare(other));
    const Estimate& a = own.estimate();
    const Estimate& b = other.estimate();
    const double chance = has_won ? std::hypot(a.half_width, b.half_width)
                                  : result.scenarios[scenario].differences[i].half_width;
    if (a.n > 0 && b.n > 0 && gap >= TellingShare(figures[i]) &&
        !(std::abs(a.mean - b.mean) < chance)) {
      gaps.emplace_back(-gap, i);
    }
  }
  std::ranges::sort(gaps);
  for (const int i : gaps | std::views::values) {
    book.Add(NoteKind::kUnserved, scenario, figures[i].name, [&] {
      const Place place = rival(figures.InFirst(i));
      std::string text =
          ExplainUnserved({plan, result, scenario, i}, {plan, result, place.scenario, place.metric},
                          plan.scenarios[place.scenario].name);
      if (!has_won) return text;
      return fmt::format("which won, {} Check that {} counts them, if they matter.", text,
                         Quoted(plan.spec.select->minimize + plan.spec.select->maximize));
    });
  }
}

}  // namespace

void NoteBacklogs(const Plan& plan, const ExperimentResult& result, const WarmupChoice& warmup,
                  int scenario, NoteBook& book) {
  const Figures& figures = *plan.scenarios[scenario].figures;
  const double window_share = 1 - result.warmup / plan.settings.until;
  for (int i = 0; std::cmp_less(i, figures.metric_count()); ++i) {
    const MetricInfo& metric = figures[i];
    const ObjectView object(plan, result, scenario, i);
    if (metric.source == MetricSource::kProcess && CountsUnserved(metric)) {
      NoteUnfinished(object, scenario, book);
      if (plan.spec.auto_warmup && warmup.drifts.empty())
        NoteUnsettled(object, window_share, scenario, book);
    }
    const bool is_store = metric.source == MetricSource::kStore;
    if (is_store ? metric.statistic() != ".final" : metric.statistic() != ".queue.final") continue;
    const double mean = object.Mean(is_store ? ".mean" : ".queue.mean");
    if (!IsGrowing(object, mean, object.Mean(is_store ? ".max" : ".queue.max"), window_share,
                   !plan.scenarios[scenario].model->periods.empty())) {
      continue;
    }
    book.Add(NoteKind::kGrowingQueue, scenario, metric.owner, [&] {
      return fmt::format(
          "the queue of {} was still growing: {:.4g} at the end, against a mean of {:.4g}. Its "
          "waits depend on the length of the run.",
          Quoted(metric.owner), object.estimate().mean, mean);
    });
  }
}

void NoteUnserved(const Plan& plan, const ExperimentResult& result, NoteBook& book) {
  if (result.selection && result.selection->winner) {
    const std::vector<Place> best = FindBestServed(plan, result);
    return NoteGaps(plan, result, *result.selection->winner, [&](int i) { return best[i]; }, book);
  }
  for (int scenario = 1; scenario < std::ssize(plan.scenarios); ++scenario) {
    NoteGaps(plan, result, scenario, [](int i) { return Place{0, i}; }, book);
  }
}

}  // namespace manyrun
