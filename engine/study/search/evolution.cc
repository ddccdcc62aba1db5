// Each generation runs mirrored pairs of draws, and the centre, on the same fresh replications.
//
// - The distribution learns from the draws' ranks, which no outlier can mislead.
// - It narrows when few draws beat the centre, or the centre's steps go back and forth.
// - The observations of each point grow while noise hides the differences between points.
// - Constraints enter by an augmented Lagrangian, with each column in units of its spread.
// - The answer is an average of the later centres, which cancels much of their noise.

#include "engine/study/search/evolution.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/random/portable_math.h"
#include "engine/stats/moments.h"
#include "engine/study/search/panel.h"

namespace manyrun::search {
namespace {

constexpr double kSmoothing = 0.3;  // The weight of the latest generation in a running figure.

constexpr double kFirstWidth = 0.22;  // As a share of each range.
constexpr double kSuccessTarget = 0.22;
// Shares of noise: the one that the count of observations aims at, and the one that stalls a run.
constexpr double kNoiseTarget = 0.3;
constexpr double kNoiseBound = 0.35;
// Of the augmented Lagrangian.
constexpr double kPenalty = 0.7;
constexpr double kMultiplierRate = 0.2;

void Smooth(double& figure, double latest) {
  figure += (figure == 0 ? 1 : kSmoothing) * (latest - figure);
}

// A standard deviation that a few huge values do not inflate, unless most of the values are equal.
double RobustSpread(std::vector<double> values) {
  if (values.size() < 2) return 0;
  std::ranges::sort(values);
  const size_t quarter = values.size() / 4;
  const double middle = values[values.size() - 1 - quarter] - values[quarter];
  return middle > 0 ? middle / 1.35 : (values.back() - values.front()) / 3;
}

// Logarithmic weights for the better half, less their average. Ties share theirs.
std::vector<double> RankUtilities(std::span<const double> merits) {
  const size_t size = merits.size();
  std::vector<double> weights(size);
  for (size_t rank = 0; rank < size / 2; ++rank)
    weights[rank] = portable::Log((size + 1) / (2.0 * (rank + 1)));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> sorted(merits.begin(), merits.end());
  std::ranges::sort(sorted);
  std::vector<double> utilities;
  for (const double merit : merits) {
    const auto ties = std::ranges::equal_range(sorted, merit);
    const auto first = weights.begin() + (ties.begin() - sorted.begin());
    utilities.push_back(
        std::accumulate(first, first + std::ssize(ties), 0.0) / (total * ties.size()) - 1.0 / size);
  }
  return utilities;
}

}  // namespace

Evolution::Evolution(const Region& region, Ledger& ledger, Stream& stream, const Point& start,
                     const Settings& settings)
    : region_(region),
      ledger_(ledger),
      stream_(stream),
      settings_(settings),
      distribution_(region, start, kFirstWidth),
      centre_(start),
      columns_(ledger.width(), {.covariance = Point(region.size())}),
      count_(static_cast<double>(settings.least_count)) {}

Task Evolution::Step(int64_t allowance) {
  const double axes = distribution_.axes();
  const double generations_to_come = 6 + axes;
  const double affordable =
      std::max(allowance, ledger_.spent() / 2) / (size() * generations_to_come);
  count_ = std::max<double>(std::min(count_, affordable), settings_.least_count);
  Generation generation{.count = std::min<int64_t>(std::llround(count_), allowance / size())};

  std::vector<Distribution::Draw> draws;
  for (int pair = 0; pair < settings_.pairs; ++pair) distribution_.DrawPair(stream_, draws);
  for (const Distribution::Draw& draw : draws)
    generation.points.push_back(region_.Repair(draw.point).value_or(centre_));
  generation.points.push_back(centre_);

  std::vector<Ledger::Order> orders;
  std::vector<int64_t> ids;
  for (const Point& point : generation.points) {
    const int64_t id = ledger_.Enter(point);
    if (!ledger_.IsBad(id) && std::ranges::find(ids, id) == ids.end()) {
      orders.push_back({.id = id, .first = ledger_.first_unused(), .count = generation.count});
    }
    ids.push_back(id);
  }
  co_await ledger_.Run(orders);
  const Ledger::Order none;
  for (const int64_t id : ids) {
    const auto order = std::ranges::find(orders, id, &Ledger::Order::id);
    const Ledger::Order& done = order == orders.end() ? none : *order;
    generation.rows.push_back(done.rows);
    generation.means.push_back(ledger_.MeansOf(done));
  }

  MeasureColumns(generation);
  const std::vector<double> merits = Merits(generation);
  const std::vector<double> utilities = RankUtilities(std::span(merits).first(draws.size()));
  const double noise_share = NoiseShare(generation);
  noise_share_ += kSmoothing * (noise_share - noise_share_);
  distribution_.Learn(draws, utilities, 1 - 0.7 * noise_share_);

  // Success is a weak reason to widen, as noise brings it too. A plateau is a strong one.
  const double surplus = std::min(SuccessRate(generation, merits) - kSuccessTarget, 0.3);
  const bool is_flat = std::ranges::count(merits, merits.back()) > settings_.pairs;
  distribution_.Scale(
      portable::Exp((surplus < 0 || is_flat ? 0.8 : 0.1) * surplus + distribution_.persistence()));
  count_ *= portable::Exp(0.6 * (noise_share - kNoiseTarget));

  centre_id_ = generation.means.back().empty() ? -1 : ids.back();
  if (centre_id_ >= 0) {
    const double objective = generation.means.back()[0];
    const bool agrees =
        std::abs(objective - progress_) < 2 * columns_[0].noise / std::sqrt(generation.count);
    progress_count_ = generation.count + (agrees ? 0.8 * progress_count_ : 0);
    progress_ += (objective - progress_) * generation.count / progress_count_;
  }
  narrow_for_ = distribution_.IsNarrowerThan(1e-7) ? narrow_for_ + 1 : 0;
  flat_for_ = std::ranges::min(merits) == std::ranges::max(merits) ? flat_for_ + 1 : 0;
  centre_ = region_.Repair(distribution_.Centre())
                .value_or(generation.points[std::ranges::min_element(merits) - merits.begin()]);
  trail_.push_back({region_.Project(distribution_.Centre()), generation.count});
}

void Evolution::MarkProgress() {
  const bool looks_feasible = std::all_of(columns_.begin() + 1, columns_.end(),
                                          [](const Column& column) { return column.level <= 0; });
  if (centre_id_ >= 0 && looks_feasible) ledger_.MarkBest(centre_id_, progress_);
}

double Evolution::Margin(size_t column) const {
  return 3 * columns_[column].noise / std::sqrt(settings_.proof_count);
}

void Evolution::MeasureColumns(const Generation& generation) {
  for (size_t c = 0; c < columns_.size(); ++c) {
    Column& column = columns_[c];
    std::vector<double> means;
    std::vector<double> deviations;
    Moments all;
    for (size_t k = 0; k < generation.points.size(); ++k) {
      if (generation.means[k].empty()) continue;
      means.push_back(generation.means[k][c]);
      all.Add(means.back());
      Moments values;
      for (size_t i = c; i < generation.rows[k].size(); i += columns_.size())
        values.Add(generation.rows[k][i]);
      deviations.push_back(generation.count > 1 ? values.sd() : 0);
    }
    if (means.empty()) continue;
    std::ranges::sort(deviations);
    const double median = deviations[deviations.size() / 2];
    const double noise =
        median > 0 ? median : std::sqrt(Dot(deviations, deviations) / deviations.size());
    column.noise += (trail_.empty() ? 1 : kSmoothing) * (noise - column.noise);
    if (const double spread = RobustSpread(means); spread > 0) {
      Smooth(column.spread, spread);
      column.spread = std::min(column.spread, 3 * spread);
    }
    if (c == 0) continue;

    const double level = means.back() + Margin(c);
    column.level = Difference{level, column.spread}.z();
    column.multiplier = std::clamp(
        column.multiplier + kMultiplierRate * std::clamp(column.level, -1.0, 1.0), 0.0, 10.0);
    column.variance += kSmoothing * (all.SquaresAbout(all.mean()) - column.variance);
    for (size_t i = 0; i < region_.size(); ++i) {
      double sum = 0;
      for (size_t k = 0; k < generation.points.size(); ++k) {
        if (!generation.means[k].empty())
          sum += (generation.points[k][i] - centre_[i]) * (generation.means[k][c] - all.mean());
      }
      column.covariance[i] += kSmoothing * (sum - column.covariance[i]);
    }
  }
}

std::vector<double> Evolution::Merits(const Generation& generation) const {
  // While a constraint is broken and no draw changes it, the objective would only lead further
  // away.
  bool is_lost = false;
  for (size_t c = 1; c < columns_.size(); ++c) {
    Moments values;
    for (const std::vector<double>& means : generation.means) {
      if (!means.empty()) values.Add(means[c]);
    }
    is_lost = is_lost || (values.min() > 0 && values.min() == values.max());
  }
  std::vector<double> merits;
  for (std::vector<double> means : generation.means) {
    if (is_lost && !means.empty()) means[0] = 0;
    merits.push_back(means.empty() ? INFINITY : Merit(means));
  }
  return merits;
}

double Evolution::Merit(const std::vector<double>& means) const {
  double merit = columns_[0].spread > 0 ? means[0] / columns_[0].spread : 0;
  for (size_t c = 1; c < means.size(); ++c) {
    const Column& column = columns_[c];
    if (column.spread == 0) continue;
    const double pressure = std::clamp(
        column.multiplier + kPenalty * (means[c] + Margin(c)) / column.spread, 0.0, 1e100);
    merit += pressure * pressure / (2 * kPenalty);
  }
  return std::clamp(merit, -1e100, 1e100);
}

// Of the differences in merit within pairs, with the merit made linear.
double Evolution::NoiseShare(const Generation& generation) const {
  if (generation.count < 2) return 0;
  // A constraint that did not vary may yet be broken by an event too rare for this many
  // observations.
  for (size_t c = 1; c < columns_.size() && !generation.means.back().empty(); ++c) {
    const std::vector<double>& rows = generation.rows.back();
    bool varied = false;
    for (size_t k = c; k < rows.size(); k += columns_.size()) varied = varied || rows[k] != rows[c];
    if (!varied && rows[c] < 0 && -rows[c] * generation.count < ledger_.UnseenJump(c)) return 1;
  }
  std::vector<double> slopes;
  double level_noise = 0;
  for (const Column& column : columns_) {
    const double weight =
        slopes.empty() ? 1 : std::max(column.multiplier + kPenalty * column.level, 0.0);
    slopes.push_back(column.spread > 0 ? weight / column.spread : 0);
    // Noise that all the points share still moves a constraint's bound.
    if (slopes.size() > 1 && column.spread > 0 && column.multiplier > 0 &&
        std::abs(column.level) < 3 + 2 * column.noise / column.spread) {
      const double ratio = column.noise / column.spread;
      level_noise = std::max(level_noise, ratio * ratio / (ratio * ratio + generation.count));
    }
  }
  double noise = 0;
  double total = 0;
  for (size_t k = 0; k + 1 < generation.rows.size(); k += 2) {
    const std::vector<double>& one = generation.rows[k];
    const std::vector<double>& other = generation.rows[k + 1];
    if (one.empty() || other.empty()) continue;
    Moments gaps;
    for (size_t i = 0; i < one.size(); i += slopes.size()) {
      double gap = 0;
      for (size_t c = 0; c < slopes.size(); ++c) gap += slopes[c] * (one[i + c] - other[i + c]);
      gaps.Add(gap);
    }
    noise += gaps.sd() * gaps.sd() / generation.count;
    total += gaps.mean() * gaps.mean();
  }
  // Points that all tie may differ in an event too rare to have happened yet.
  return std::max(noise < total ? noise / total : 1, level_noise);
}

// Draws that change a coarse variable say little about the width that suits the others.
double Evolution::SuccessRate(const Generation& generation,
                              const std::vector<double>& merits) const {
  std::vector<bool> coarse;
  for (size_t i = 0; i < region_.size(); ++i) coarse.push_back(IsCoarse(i));
  Moments all;
  Moments fine;
  for (size_t k = 0; k + 1 < merits.size(); ++k) {
    // A draw that a bound or rounding put on the centre shows nothing.
    if (generation.points[k] == centre_) continue;
    const double success = merits[k] == merits.back() ? 0.5 : merits[k] < merits.back();
    all.Add(success);
    bool is_fine = true;
    for (size_t i = 0; i < region_.size(); ++i)
      is_fine = is_fine && (!coarse[i] || generation.points[k][i] == centre_[i]);
    if (is_fine) fine.Add(success);
  }
  return fine.count() >= 2 ? fine.mean() : all.count() > 0 ? all.mean() : 0;
}

bool Evolution::IsNoiseBound() const {
  return noise_share_ > kNoiseBound && trail_.size() >= 5 + distribution_.axes();
}

bool Evolution::IsSettled() const {
  return IsFinished() || (IsNoiseBound() && count_ >= 2 * settings_.least_count) ||
         distribution_.IsNarrowerThan(1e-3);
}

Matrix Evolution::Covariance(const std::vector<size_t>& variables) const {
  return distribution_.Covariance(variables);
}

Vector Evolution::Multipliers() const {
  Vector multipliers = {1};
  for (size_t c = 1; c < columns_.size(); ++c) {
    multipliers.push_back(columns_[c].spread > 0
                              ? columns_[c].multiplier * columns_[0].spread / columns_[c].spread
                              : 0);
  }
  return multipliers;
}

bool Evolution::IsFinished() const {
  return std::max(narrow_for_, flat_for_) > 10 + std::ssize(region_);
}

// Over the last generations, which took this share of the run's observations.
Point Evolution::AverageCentre(double share) const {
  double total = 0;
  for (const Footprint& footprint : trail_) total += footprint.cost;
  Point average = trail_.back().centre;
  double weight = 0;
  for (auto footprint = trail_.rbegin(); footprint != trail_.rend() && weight < share * total;
       ++footprint) {
    weight += footprint->cost;
    for (size_t i = 0; i < average.size(); ++i) {
      if (region_[i].ordered)
        average[i] += (footprint->centre[i] - average[i]) * footprint->cost / weight;
    }
  }
  return average;
}

std::vector<Point> Evolution::Estimates() const {
  std::vector<Point> estimates;
  if (!trail_.empty()) {
    for (const double share : {0.5, 0.15}) {
      if (const auto point = region_.Repair(AverageCentre(share))) estimates.push_back(*point);
    }
  }
  estimates.push_back(centre_);
  return estimates;
}

std::vector<Point> Evolution::Ladder(const Point& point) const {
  // A rung lowers each constraint that binds by about the standard error that the playoff can
  // reach.
  Point rung(point.size());
  for (size_t c = 1; c < columns_.size(); ++c) {
    const Column& column = columns_[c];
    if (column.variance == 0 || (column.multiplier == 0 && column.level < -2)) continue;
    const double drop = std::max(Margin(c) / 3, column.spread / 20);
    for (size_t i = 0; i < rung.size(); ++i) {
      if (!IsCoarse(i)) rung[i] -= drop * column.covariance[i] / column.variance;
    }
  }
  std::vector<Point> ladder;
  for (const double rungs : {0.0, 4.0, 16.0, 1.5, -1.5, 8.0, -3.0, 40.0}) {
    Point moved = point;
    for (size_t i = 0; i < rung.size(); ++i) moved[i] += rungs * rung[i];
    if (const auto repaired = region_.Repair(moved)) ladder.push_back(*repaired);
  }
  return ladder;
}

}  // namespace manyrun::search
