#include "engine/fit/estimator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/fit/findings.h"
#include "engine/fit/simplex.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

constexpr double kLossByRounding = 1e-3;  // Of the log-likelihood, for each printed argument.
constexpr int kFewestDigits = 4;

}  // namespace

Estimator::Estimator(const Family& family, const Recording& recording, const Sample& sample)
    : family_(family), recording_(recording), sample_(sample), points_(sample.condensed) {
  const double grid = recording.grid;
  const auto is_rounded = [&](double x) { return x < recording.exact_from; };
  if (sample.zeros > 0 && !recording.sets_zeros_apart)
    points_.insert(points_.begin(), {0, sample.zeros});
  const double least = points_.front().x;
  const double greatest = points_.back().x;
  is_rounded_ = is_rounded(0) || is_rounded(least) || (grid > 0 && recording.sets_zeros_apart);
  latest_start_ = is_rounded(least) ? recording.TopOf(least) : least;
  earliest_end_ = is_rounded(greatest) ? recording.TopOf(greatest) - grid : greatest;
  // A density that is infinite at its start would have an infinite likelihood if it started at a
  // value. So it keeps as far from the least value as the next one is.
  if (family.is_shifted && !family.guesses_exactly && !is_rounded(least) && points_.size() > 1)
    latest_start_ -= std::min(points_[1].x - least, (greatest - least) / sample.size);
  for (Point& point : points_) {
    if (is_rounded(point.x)) point.x = recording.TopOf(point.x) - grid / 2;
    if (point.x == 0 && sample.zeros > 0 && !family.is_discrete) point.x = grid / 4;
  }
  moments_ = MomentsAbove(0);
  moments_.low = is_rounded(least) ? recording.TopOf(least) - grid : least;
  moments_.high = is_rounded_ && !family.is_discrete ? recording.TopOf(greatest) : greatest;
  if (sample.min() >= 0) moments_.low = std::max(moments_.low, 0.0);
}

Moments Estimator::MomentsAbove(double shift) const {
  double total = 0;
  for (const Point& point : points_) total += point.weight;
  const auto mean_and_sd = [&](const auto& function) {
    double mean = 0;
    double variance = 0;
    for (const auto& [x, weight] : points_) mean += weight / total * function(x - shift);
    for (const auto& [x, weight] : points_) {
      const double gap = function(x - shift) - mean;
      variance += weight / total * gap * gap;
    }
    return std::pair(mean, std::sqrt(variance));
  };
  const auto [mean, sd] = mean_and_sd(std::identity());
  const auto [log_mean, log_sd] = mean_and_sd(portable::Log);
  return {.mean = mean, .sd = sd, .log_mean = log_mean, .log_sd = log_sd};
}

std::vector<Arguments> Estimator::Guesses() const {
  if (!family_.is_shifted) return family_.guess(moments_);
  std::vector<Arguments> guesses;
  const double highest = std::min(latest_start_, moments_.low);
  for (const double margin : {0.0, 1e-6, 1e-4, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0}) {
    if (margin == 0 && !family_.guesses_exactly) continue;
    const double shift = highest - margin * moments_.sd;
    for (Arguments guess : family_.guess(MomentsAbove(shift))) {
      guess[family_.arguments.size() - 1] = shift;
      guesses.push_back(guess);
    }
  }
  return guesses;
}

double Estimator::LogLikelihood(const Arguments& arguments) const {
  if (family_.is_shifted && sample_.min() >= 0 && arguments[family_.arguments.size() - 1] < 0)
    return -kEndless;
  std::optional<Distribution> distribution = family_.make(arguments);
  if (!distribution) return -kEndless;
  return ObservationModel(*std::move(distribution), recording_, sample_)
      .LogLikelihood(sample_.condensed);
}

ObservationModel Estimator::ModelOf(const Arguments& arguments) const {
  return {family_.make(arguments).value_or(Distribution()), recording_, sample_};
}

Arguments Estimator::Search(const Arguments& start, bool holds_peak) const {
  std::vector<size_t> moving;
  for (size_t i = 0; i < family_.arguments.size(); ++i) {
    if (family_.arguments[i].range != Argument::kWhole && !(holds_peak && i == 1))
      moving.push_back(i);
  }
  // The search starts at 0, and each coordinate has a scale of about 1.
  const auto arguments_at = [&](std::span<const double> point) {
    Arguments arguments = start;
    for (size_t i = 0; i < moving.size(); ++i) {
      double& value = arguments[moving[i]];
      const double growth = portable::Exp(point[i]);
      switch (family_.arguments[moving[i]].range) {
        case Argument::kPositive:
          value *= growth;
          break;
        case Argument::kLogLocation:
          value += point[i] * start[1];
          break;
        case Argument::kBelowData:
          value = latest_start_ - (latest_start_ - value) * growth;
          break;
        case Argument::kAboveData:
          value = earliest_end_ + (value - earliest_end_) * growth;
          break;
        default:
          value += point[i] * moments_.sd;
      }
    }
    if (moving.size() == 3 && family_.arguments[1].range == Argument::kBetween)
      arguments[1] = std::max(arguments[0], std::min(arguments[1], arguments[2]));
    return arguments;
  };
  const Arguments found = arguments_at(
      Maximize([&](std::span<const double> point) { return LogLikelihood(arguments_at(point)); },
               std::vector<double>(moving.size())));
  return LogLikelihood(found) > LogLikelihood(start) ? found : start;
}

Arguments Estimator::ClimbPeaks(Arguments best, std::span<const Point> points) const {
  double highest = ModelOf(best).LogLikelihood(points);
  for (int round = 0; round < 3; ++round) {
    Arguments moved = best;
    family_.find_peak(points, moved);
    if (moved[1] == best[1]) break;
    moved = Search(moved, /*holds_peak=*/true);
    const double value = ModelOf(moved).LogLikelihood(points);
    if (value <= highest) break;
    highest = value;
    best = moved;
  }
  return best;
}

std::optional<Arguments> Estimator::Estimate() const {
  const bool has_peaks = family_.find_peak != nullptr && !is_rounded_;
  // A whole argument's best value depends on the others, if rounding has moved those.
  const bool searches_each =
      family_.find_peak != nullptr ||
      (is_rounded_ && !family_.is_discrete && family_.arguments[0].range == Argument::kWhole);
  std::optional<Arguments> best;
  double highest = -kEndless;
  for (Arguments guess : Guesses()) {
    if (LogLikelihood(guess) == -kEndless) continue;
    if (searches_each) guess = Search(guess);
    if (has_peaks) guess = ClimbPeaks(guess, sample_.condensed);
    if (const double value = LogLikelihood(guess); value > highest) {
      highest = value;
      best = guess;
    }
  }
  if (!best) return best;
  if (has_peaks) return ClimbPeaks(*best, sample_.distinct);  // Condensing has blurred them.
  return family_.guesses_exactly && !is_rounded_ ? *best : Search(*best);
}

std::string Estimator::Expression(Arguments arguments) const {
  const ObservationModel model = ModelOf(arguments);
  std::array<std::string, 3> texts;
  for (size_t i = 0; i < family_.arguments.size(); ++i) {
    const double exact = arguments[i];
    const double before = LogLikelihood(arguments);
    const Argument::Range range = family_.arguments[i].range;
    // A bound may only move away from the data, and every move costs in proportion to its size.
    const double outward = range == Argument::kBelowData   ? -1
                           : range == Argument::kAboveData ? 1
                                                           : 0;
    const double allowed = outward == 0 ? kLossByRounding : 10 * kLossByRounding;
    const auto is_harmless = [&](double value) {
      arguments[i] = value;
      return std::abs(LogLikelihood(arguments) - before) <= allowed || value == exact;
    };
    for (int digits = kFewestDigits; range != Argument::kWhole; ++digits) {
      if (is_harmless(WithDigits(exact, digits))) break;
      const double unit =
          portable::Pow(10, std::floor(portable::Log10(std::abs(exact))) + 1 - digits);
      if (outward != 0 && is_harmless(WithDigits(exact + outward * unit / 2, digits))) break;
    }
    texts[i] = NumberCode(arguments[i]);
  }
  std::string code = fmt::format(fmt::runtime(family_.call), texts[0], texts[1], texts[2]);
  // A truncation that is this far out changes nothing that could ever be drawn.
  if (family_.name == "normal" && arguments[0] > 9 * arguments[1])
    code = fmt::format("normal({}, {})", texts[0], texts[1]);
  if (family_.is_shifted)
    code = fmt::format("({} + {})", texts[family_.arguments.size() - 1], code);
  if (sample_.min() >= 0 && family_.arguments[0].range == Argument::kBelowData && arguments[0] < 0)
    code = fmt::format("max(0, {})", code);
  if (model.zero_chance() > 0) {
    const int digits = model.zero_chance() > 0.9 ? 8 : kFewestDigits;
    code = fmt::format("(0 if bernoulli({}) else {})",
                       NumberCode(WithDigits(model.zero_chance(), digits)), code);
  }
  return code;
}

}  // namespace manyrun::fit
