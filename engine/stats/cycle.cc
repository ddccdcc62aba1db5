#include "engine/stats/cycle.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "engine/stats/moments.h"

namespace manyrun {
namespace {

constexpr double kEvidenceOfPattern = 5;
constexpr size_t kFewestCyclePoints = 16;
// The first eighth is left out, because starting empty also looks like a pattern. About two periods
// must fit in the rest.
constexpr size_t kStartDivisor = 8;
constexpr double kFewestCycles = 1.7;
constexpr double kFewestPointsPerCycle = 2.5;
constexpr size_t kCoarseBins = 8;
constexpr size_t kFineBins = 256;
// A cycle must keep this share of the signal when folded. A trend or a slowly fading start keeps
// less.
constexpr double kLeastShareFolded = 0.7;
// The strongest cycle may lie within a longer one, as days do within a week.
constexpr int kMostCyclesInPeriod = 31;
constexpr double kGainOfLongerPeriod = 1.03;
constexpr double kNearKnownPeriod = 0.05;
// A round period is preferred unless it keeps less signal than the best fit by more than this
// share.
constexpr double kBenefitOfRoundPeriod = 0.03;
// Days, weeks and years in the usual units, where those take more than two digits.
constexpr std::array<double, 7> kCalendarPeriods = {168, 365, 1440, 8760, 10'080, 86'400, 604'800};

double RoundToDigits(double x, int digits) {
  std::array<char, 32> text;
  const char* const end =
      std::to_chars(text.begin(), text.end(), x, std::chars_format::general, digits).ptr;
  std::from_chars(text.data(), end, x);
  return x;
}

}  // namespace

CycleFinder::CycleFinder(std::span<const double> values, size_t pilots, double step) : step_(step) {
  const size_t points = values.size() / pilots;
  if (points < kFewestCyclePoints) return;
  // A series is undefined while its resource has no capacity, which is a pattern like any other.
  const auto at = [&](size_t point, size_t pilot) {
    const double x = values[point * pilots + pilot];
    return std::isnan(x) ? 0 : x;
  };
  const size_t start = points / kStartDivisor;
  std::array<Moments, 2> all;
  for (size_t point = start; point < points; ++point) {
    std::array<double, 2> sums = {};
    for (size_t pilot = 0; pilot < pilots; ++pilot) sums[pilot % 2] += at(point, pilot);
    all[0].Add(even_.emplace_back(sums[0]));
    all[1].Add(odd_.emplace_back(sums[1]));
  }
  const auto count = static_cast<double>(even_.size());
  for (size_t i = 0; i < even_.size(); ++i) {
    even_[i] -= all[0].mean();
    odd_[i] -= all[1].mean();
    signal_ += even_[i] * odd_[i] / count;
    noise_ += (even_[i] - odd_[i]) * (even_[i] - odd_[i]) / 2 / count;
  }
  const double rounding = 1e-9 * all[0].mean();
  if (!(signal_ > rounding * rounding)) return;

  // Each odd pilot's agreement with the even ones' pattern is an independent observation.
  Moments late;
  for (size_t point = points / 2; point < points; ++point) late.Add(even_[point - start]);
  Moments agreements;
  for (size_t pilot = 1; pilot < pilots; pilot += 2) {
    double agreement = 0;
    for (size_t point = points / 2; point < points; ++point) {
      agreement += (even_[point - start] - late.mean()) * at(point, pilot);
    }
    agreements.Add(agreement);
  }
  if (late.sd() > std::abs(rounding) && agreements.mean() > 0) {
    evidence_ = agreements.mean() / agreements.sd() * std::sqrt(agreements.count());
  }
}

bool CycleFinder::has_pattern() const { return evidence_ > kEvidenceOfPattern; }

// The number of bins is limited because, with few points in a bin or bins narrower than a point,
// any series would keep its signal when folded.
size_t CycleFinder::BinsOf(double period, size_t most_bins) const {
  return std::min({most_bins, even_.size() / 6, static_cast<size_t>(period / step_ + 1.5)});
}

double CycleFinder::Folded(double period, size_t most_bins) const {
  struct Bin {
    double even = 0;
    double odd = 0;
    double count = 0;
  };
  const double points = period / step_;
  std::vector<Bin> bins(BinsOf(period, most_bins));
  const auto size = static_cast<double>(bins.size());
  const double advance = size / points;
  double phase = advance / 2;
  for (size_t i = 0; i < even_.size(); ++i, phase += advance) {
    while (phase >= size) phase -= size;
    Bin& bin = bins[static_cast<size_t>(phase)];
    bin = {bin.even + even_[i], bin.odd + odd_[i], bin.count + 1};
  }
  double kept = 0;
  for (const Bin& bin : bins) kept += bin.count > 0 ? bin.even * bin.odd / bin.count : 0;
  return kept / static_cast<double>(even_.size());
}

// Tries each number of cycles in a range, and returns the best period. If several consecutive
// trials tie, as they do when the series has sharp edges, it takes the middle one.
double CycleFinder::BestPeriod(double fewest_cycles, double most_cycles, double spacing,
                               size_t bins) const {
  const double span = static_cast<double>(even_.size()) * step_;
  double most_kept = 0;
  int first_best = 0;
  int last_best = 0;
  for (int trial = 0; fewest_cycles + trial * spacing <= most_cycles; ++trial) {
    const double kept = Folded(span / (fewest_cycles + trial * spacing), bins);
    if (kept > most_kept) first_best = last_best = trial;
    if (kept == most_kept && last_best == trial - 1) last_best = trial;
    most_kept = std::max(most_kept, kept);
  }
  return span / (fewest_cycles + (first_best + last_best) * spacing / 2);
}

// Snaps a fitted period to a multiple of `known` or to a round number. A window that is wrong by 1%
// of a period can bias a precise figure, and noise moves the fit by more than that, but modellers
// nearly always choose a round period.
double CycleFinder::SnapPeriod(double period, double known) const {
  if (known > 0) {
    const double ratio = std::max(period / known, known / period);
    if (std::abs(ratio / std::round(ratio) - 1) < kNearKnownPeriod) {
      return known * (period > known ? std::round(ratio) : 1);
    }
  }
  const auto fit = [&](double candidate) {
    return std::abs(candidate - period) < period / 10 ? Folded(candidate, kFineBins) : 0;
  };
  const auto bins = static_cast<double>(BinsOf(period, kFineBins));
  const double by_chance =
      0.5 / bins + noise_ / signal_ * std::sqrt(bins) / static_cast<double>(even_.size());
  const double roundest = std::ranges::max(RoundToDigits(period, 2),
                                           std::ranges::max(kCalendarPeriods, {}, fit), {}, fit);
  if (fit(roundest) >= fit(period) * (1 - by_chance - kBenefitOfRoundPeriod)) return roundest;
  const double rounded = RoundToDigits(period, 3);
  return fit(rounded) >= fit(period) * (1 - by_chance) ? rounded : period;
}

std::optional<double> CycleFinder::FindPeriod(double known) const {
  if (!has_pattern()) return std::nullopt;
  const auto points = static_cast<double>(even_.size());
  const double span = points * step_;
  // Parts of the known period would be mistaken for cycles.
  if (known * kFewestCycles > span) return std::nullopt;
  constexpr double kCoarse = 1.0 / kCoarseBins;
  const double cycles =
      span / BestPeriod(kFewestCycles, points / kFewestPointsPerCycle, kCoarse, kCoarseBins);
  const double strongest = BestPeriod(std::max(kFewestCycles, cycles - 2 * kCoarse),
                                      cycles + 2 * kCoarse, 1.0 / (2 * kFineBins), kFineBins);
  double period = strongest;
  double kept = Folded(period, kFineBins);
  for (int n = 2; n <= kMostCyclesInPeriod && n * strongest * kFewestCycles <= span; ++n) {
    const double longer = Folded(n * strongest, kFineBins);
    if (longer <= kept * kGainOfLongerPeriod) continue;
    period = n * strongest;
    kept = longer;
  }
  if (kept < kLeastShareFolded * signal_) return std::nullopt;
  if (known > 0 && kept <= Folded(known, kFineBins) * kGainOfLongerPeriod) return known;
  return SnapPeriod(period, known);
}

WholePeriods FitWholePeriods(std::span<const double> periods, double longest) {
  constexpr int kMostTrials = 1000;
  constexpr double kRounding = 1e-9;
  const double unit = std::ranges::max(periods);
  const double most = std::max(1.0, std::floor(longest / unit * (1 + kRounding)));
  WholePeriods best{.misfit = 2};
  for (int fewer = 0; fewer < kMostTrials && fewer <= most / 2 && best.misfit > 0; ++fewer) {
    WholePeriods trial{.length = (most - fewer) * unit};
    for (const double period : periods) {
      const double misfit = std::abs(std::remainder(trial.length, period)) / trial.length;
      if (misfit > kRounding) trial.misfit = std::max(trial.misfit, misfit);
    }
    if (trial.misfit < best.misfit) best = trial;
  }
  return best;
}

}  // namespace manyrun
