#include "engine/experiment/warmup/warmup_finder.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <span>
#include <utility>

#include "engine/experiment/plan/check_spec.h"
#include "engine/stats/cycle.h"
#include "engine/stats/mser.h"
#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

constexpr double kRiskOfFalseDrift = 0.001;  // Over all the series of all the scenarios.
constexpr size_t kMostDriftsPerScenario = 10;
constexpr size_t kSeriesSearchedForCycles = 2;
constexpr size_t kMostPeriods = 100;       // The longest are kept.
constexpr double kHarmlessMisfit = 0.005;  // As a share of the window.
constexpr double kTimeRounding = 1e-9;

// The number of series points that every pilot reached.
int PointsReached(const Batch& batch) {
  const RunSettings& settings = batch.settings();
  double end = settings.until;
  for (int row = 0; row < batch.rows(); ++row) end = std::min(end, batch.ending(row).time);
  return static_cast<int>(end / settings.until * settings.series_points);
}

// The values of one series, as values[point * kPilots + pilot].
std::vector<double> PilotValues(const Batch& batch, size_t series) {
  std::vector<double> values;
  for (int point = 0, points = PointsReached(batch); point < points; ++point) {
    const size_t column = point * batch.model().series->size() + series;
    std::ranges::copy(batch.series(column, kPilots), std::back_inserter(values));
  }
  return values;
}

// One pilot's average between two points, which need not be whole. NaN if it is nowhere defined.
double AverageBetween(std::span<const double> values, int pilot, double begin, double end) {
  double sum = 0;
  double length = 0;
  for (auto point = static_cast<size_t>(begin); point < values.size() / kPilots; ++point) {
    const double overlap = std::min<double>(end, point + 1) - std::max<double>(begin, point);
    if (overlap <= 0) break;
    const double value = values[point * kPilots + pilot];
    if (std::isnan(value)) continue;
    sum += overlap * value;
    length += overlap;
  }
  return sum / length;
}

// The default count often runs to thousands of replications, enough to expose the initial bias that
// remains after the usual cut. So it drops twice as much, and can afford the shorter window.
size_t DoubledCut(size_t dropped, size_t count) {
  return std::clamp<size_t>(2 * dropped, 1, count * 3 / 4);
}

double WholePeriodsIn(double length, double period) {
  return std::floor(length / period * (1 + kTimeRounding));
}

// The longest period that fits in the run at least once.
std::optional<double> LongestWithin(std::span<const double> periods, double until) {
  std::optional<double> longest;
  for (const double period : periods) {
    if (WholePeriodsIn(until, period) >= 1) longest = std::max(longest.value_or(0), period);
  }
  return longest;
}

}  // namespace

WarmupFinder::WarmupFinder(const Plan& plan)
    : pilots_(PilotSettingsOf(plan)), has_default_count_(plan.spec.has_default_count()) {
  size_t all_series = 0;
  for (const Scenario& scenario : plan.scenarios) all_series += scenario.model->series->size();
  critical_value_ =
      StudentT(kRiskOfFalseDrift / std::max<size_t>(all_series, 1)).CriticalValue(kPilots - 1);
}

WarmupChoice WarmupFinder::Choice() const {
  WarmupChoice choice{.length = longest_, .drifts = drifts_};
  const double until = pilots_.run.until;
  std::vector<double> periods;
  for (const double period : periods_) {
    if (WholePeriodsIn(until, period) >= 1) periods.push_back(period);
    if (until <= period * (1 + kTimeRounding)) choice.partial_period = period;
  }
  if (periods.empty()) return choice;
  const WholePeriods window = FitWholePeriods(periods, until - longest_);
  choice.length = until - window.length > kTimeRounding * until ? until - window.length : 0;
  if (window.misfit > kHarmlessMisfit) {
    choice.partial_period = std::ranges::max(periods, {}, [&](double period) {
      return std::abs(std::remainder(window.length, period));
    });
  }
  return choice;
}

Reducer::Round WarmupFinder::NextRound(Round previous) const {
  return {.first_replication = kMaxReplications, .size = previous.size == 0 ? kPilots : 0};
}

// The periods of the model's schedules, and of any cycle that its clearest series show. Sets
// `patterned` to a series that certainly still changes in the second half, whether or not it
// repeats.
std::vector<double> WarmupFinder::FindPeriods(const Batch& batch,
                                              std::optional<size_t>& patterned) const {
  std::vector<CycleFinder> clearest;
  for (size_t i = 0; i < batch.model().series->size(); ++i) {
    CycleFinder finder(PilotValues(batch, i), kPilots, pilots_.run.series_every);
    if (!finder.has_pattern()) continue;
    if (!patterned && finder.evidence() > 2 * critical_value_) patterned = i;
    clearest.push_back(std::move(finder));
    std::ranges::stable_sort(clearest, std::greater(), &CycleFinder::evidence);
    if (clearest.size() > kSeriesSearchedForCycles) clearest.pop_back();
  }
  std::vector<double> periods = batch.model().periods;
  for (const CycleFinder& finder : clearest) {
    const double known = LongestWithin(periods, pilots_.run.until).value_or(0);
    if (const std::optional<double> period = finder.FindPeriod(known)) periods.push_back(*period);
  }
  return periods;
}

// If there is a period, each segment holds whole periods, so that the cycle is not taken for a
// drift.
WarmupFinder::Segments WarmupFinder::SegmentsOf(const Batch& batch,
                                                std::optional<double> period) const {
  const int reached = PointsReached(batch);
  if (!period)
    return {.start = 0,
            .width = 1.0 * pilots_.points_per_segment,
            .count = reached / pilots_.points_per_segment};
  const double points = *period / pilots_.run.series_every;
  const double width =
      points * std::ceil(pilots_.points_per_segment / points * (1 - kTimeRounding));
  const double count = WholePeriodsIn(reached, width);
  return {.start = std::max(0.0, reached - count * width),
          .width = width,
          .count = static_cast<int>(count)};
}

Reducer::Merge WarmupFinder::Reduce(const Batch& batch, const Batch* /*baseline*/) {
  const std::vector<MetricInfo>& series = *batch.model().series;
  std::optional<size_t> patterned;
  std::vector<double> periods = FindPeriods(batch, patterned);
  const std::optional<double> period = LongestWithin(periods, pilots_.run.until);
  const auto [start, width, count] = SegmentsOf(batch, period);
  const bool are_few = count < kFewestSettlingPoints;
  std::vector<WarmupChoice::Drift> drifts;
  if (series.empty() || (are_few && !period)) drifts.push_back({batch.scenario(), ""});

  size_t dropped = 0;
  for (size_t i = 0; i < series.size(); ++i) {
    const std::vector<double> values = PilotValues(batch, i);
    std::vector<double> averages;
    for (int segment = 0; segment < count; ++segment) {
      const double begin = start + segment * width;
      for (int pilot = 0; pilot < kPilots; ++pilot) {
        averages.push_back(AverageBetween(values, pilot, begin, begin + width));
      }
    }
    const Settling settling =
        (are_few && period ? FindSettlingOfFew : FindSettling)(averages, kPilots, critical_value_);
    const bool lengthens = has_default_count_ && settling.settled && !are_few;
    dropped = std::max(dropped, lengthens ? DoubledCut(settling.points, count) : settling.points);
    // A pattern with no period may be a cycle that the run is too short to repeat.
    const bool drifted = !settling.settled || (!period && patterned == i);
    if (drifted && drifts.size() < kMostDriftsPerScenario) {
      drifts.push_back({batch.scenario(), series[i].name});
    }
  }
  const int points = pilots_.run.series_points / pilots_.points_per_segment;
  double length = pilots_.run.until * dropped / points;
  // The empty start hardly shows in a whole period's average, so the first period is always
  // dropped.
  if (period) length = std::max(*period, (start + dropped * width) * pilots_.run.series_every);
  return [this, length, periods = std::move(periods), drifts = std::move(drifts)] {
    longest_ = std::max(longest_, length);
    drifts_.insert(drifts_.end(), drifts.begin(), drifts.end());
    periods_.insert(periods.begin(), periods.end());
    while (periods_.size() > kMostPeriods) periods_.erase(periods_.begin());
    return false;
  };
}

}  // namespace manyrun
