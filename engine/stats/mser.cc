#include "engine/stats/mser.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/stats/moments.h"

namespace manyrun {
namespace {

// On pure noise, MSER's minimum can fall anywhere. Without slack, the longest cut among many series
// would nearly always be long.
constexpr double kSlack = 0.05;
// MSER cuts where the bias falls below the pilots' noise. An experiment averages more replications
// than there are pilots and would still see that bias, so the cut is multiplied by this.
constexpr double kSafetyFactor = 3;
constexpr double kOffStartCriticalValue = 3;

class PilotSeries {
 public:
  PilotSeries(std::span<const double> values, size_t pilots) : values_(values), pilots_(pilots) {
    for (size_t point = 0; point < values.size() / pilots; ++point) {
      const double mean = OfDefined(point * pilots, 1, pilots).mean();
      if (std::isnan(mean)) continue;
      averages_.push_back(mean);
      places_.push_back(point);
    }
  }

  // The mean across the pilots at each point, without the points that no pilot defines.
  const std::vector<double>& averages() const { return averages_; }
  size_t place(size_t average) const { return places_[average]; }

  struct Stretch {
    size_t begin;  // An index into averages().
    size_t end;
  };

  // Whether the means of two stretches differ, by a paired t test across the pilots. That assumes
  // nothing about the series' autocorrelation.
  bool Differ(Stretch a, Stretch b, double critical_value) const {
    Moments differences;
    double magnitude = 0;
    for (size_t pilot = 0; pilot < pilots_; ++pilot) {
      const double mean_a = Over(a, pilot).mean();
      const double difference = mean_a - Over(b, pilot).mean();
      if (std::isnan(difference)) continue;
      differences.Add(difference);
      magnitude = std::max(magnitude, std::abs(mean_a));
    }
    const double rounding = 1e-9 * magnitude;
    return std::abs(differences.mean()) >
           critical_value * differences.sd() / std::sqrt(differences.count()) + rounding;
  }

  // Estimates the autocorrelation time over `stretch`, in points. The mean of L points has 2 * time
  // / L times the variance of one point. Taking the difference of the two halves removes any offset
  // that a pilot keeps throughout.
  double AutocorrelationTime(Stretch stretch) const {
    const size_t middle = (stretch.begin + stretch.end) / 2;
    Moments differences;
    Moments variances;
    for (size_t pilot = 0; pilot < pilots_; ++pilot) {
      const double difference =
          Over({stretch.begin, middle}, pilot).mean() - Over({middle, stretch.end}, pilot).mean();
      if (std::isnan(difference)) continue;
      differences.Add(difference);
      const double sd = Over(stretch, pilot).sd();
      variances.Add(sd * sd);
    }
    const double length = place(middle) - place(stretch.begin);
    const double time = differences.sd() * differences.sd() * length / (4 * variances.mean());
    return std::isfinite(time) ? time : 0;
  }

 private:
  Moments OfDefined(size_t first, size_t stride, size_t count) const {
    Moments moments;
    for (size_t i = 0; i < count; ++i) {
      const double x = values_[first + i * stride];
      if (!std::isnan(x)) moments.Add(x);
    }
    return moments;
  }

  Moments Over(Stretch stretch, size_t pilot) const {
    const size_t first = place(stretch.begin);
    return OfDefined(first * pilots_ + pilot, pilots_, place(stretch.end - 1) + 1 - first);
  }

  std::span<const double> values_;
  size_t pilots_;
  std::vector<double> averages_;
  std::vector<size_t> places_;
};

}  // namespace

size_t Mser(std::span<const double> points, size_t most, double slack) {
  std::vector<double> scores(most + 1);
  Moments rest;
  for (size_t dropped = points.size(); dropped-- > 0;) {
    rest.Add(points[dropped]);
    if (dropped > most) continue;
    scores[dropped] = rest.SquaresAbout(rest.mean()) / rest.count() / rest.count();
  }
  const double good_enough = std::ranges::min(scores) * (1 + slack);
  size_t dropped = 0;
  while (dropped < most && scores[dropped] > good_enough) ++dropped;
  return dropped;
}

Settling FindSettling(std::span<const double> values, size_t pilots, double critical_value) {
  const PilotSeries series(values, pilots);
  const std::vector<double>& averages = series.averages();
  const size_t count = averages.size();
  if (count < kFewestSettlingPoints) return {};
  const size_t half = count / 2;
  const size_t most = values.size() / pilots / 2;

  // The usual sign of no steady state is that MSER's minimum lies in the second half. A slowly
  // mixing queue often shows that by chance, so the pilots must also agree on a drift.
  if (Mser(averages, count - count / 8 - 1) > half &&
      series.Differ({count / 4, half}, {count - count / 4, count}, critical_value)) {
    return {.points = most, .settled = false};
  }
  // A series that starts at its final level, such as a queue that seldom forms, needs no warm-up.
  const PilotSeries::Stretch second_half{half, count};
  if (!series.Differ({0, 1}, second_half, kOffStartCriticalValue) &&
      !series.Differ({0, half}, second_half, critical_value)) {
    return {};
  }
  // In a slowly mixing queue, MSER often cuts far too early by chance. The autocorrelation time is
  // long in such a queue, so it serves as a lower bound.
  const double cut = series.place(Mser(averages, half, kSlack));
  const double points =
      std::ceil(kSafetyFactor * std::max(cut, series.AutocorrelationTime(second_half)));
  return {.points = static_cast<size_t>(std::min<double>(most, points))};
}

Settling FindSettlingOfFew(std::span<const double> values, size_t pilots, double critical_value) {
  const PilotSeries series(values, pilots);
  const size_t count = series.averages().size();
  return {.points = values.size() / pilots / 2,
          .settled = count < 3 || !series.Differ({count / 2, count / 2 + 1}, {count - 1, count},
                                                 critical_value)};
}

}  // namespace manyrun
