#include "engine/fit/value_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/fit/charts.h"
#include "engine/fit/ranking.h"
#include "engine/fit/row_order.h"
#include "engine/fit/sample.h"

namespace manyrun::fit {
namespace {

constexpr double kFewestToFit = 5;
constexpr double kFewValues = 50;
constexpr size_t kMostChoices = 30;
constexpr size_t kEmpiricalGaps = 100;
constexpr double kCloseBic = 2;
constexpr double kVisibleGrid = 0.005;  // As a share of the interquartile range.

std::string PercentWords(double share) { return NumberWords(100 * share) + "%"; }

// With its zeros.
std::vector<Point> AllDistinct(const Sample& sample) {
  std::vector<Point> points = sample.distinct;
  if (sample.zeros > 0) points.insert(points.begin(), {0, sample.zeros});
  return points;
}

// A list short enough to paste, from which `empirical` draws with the sample's quantiles and mean.
std::vector<double> EmpiricalValues(const Sample& sample) {
  const size_t gaps = std::min(kEmpiricalGaps, sample.sorted.size() - 1);
  std::vector<double> values;
  for (size_t i = 0; i <= gaps; ++i)
    values.push_back(sample.sorted[i * (sample.sorted.size() - 1) / gaps]);
  if (gaps == kEmpiricalGaps) {
    // A draw is uniform within its gap, which would give an extreme value far too much weight.
    const auto tail = static_cast<ptrdiff_t>(sample.sorted.size() / gaps);
    const auto mean_from = [&](const auto& first) {
      return std::accumulate(first, first + tail, 0.0) / static_cast<double>(tail);
    };
    values[0] = std::clamp(2 * mean_from(sample.sorted.begin()) - values[1], values[0], values[1]);
    values[gaps] = std::clamp(2 * mean_from(sample.sorted.rbegin()) - values[gaps - 1],
                              values[gaps - 1], values[gaps]);
  }
  int digits = 4;
  for (double size = std::abs(sample.mean); size > 10 * sample.sd && digits < 17; size /= 10)
    ++digits;
  for (double& value : values) value = WithDigits(value, digits);
  return values;
}

// Sets what to use, and returns that in words.
std::string UseTheData(const Sample& sample, ValueFit& result) {
  if (sample.distinct.size() > kMostChoices ||
      sample.size < 3 * static_cast<double>(sample.distinct.size())) {
    result.distribution = "empirical";
    result.empirical_values = EmpiricalValues(sample);
    result.expression = fmt::format("empirical({})", ListCode(result.empirical_values));
    return "Use empirical, which draws from the data themselves.";
  }
  std::vector<double> values;
  std::vector<double> weights;
  for (const auto& [x, weight] : AllDistinct(sample)) {
    values.push_back(WithDigits(x, 12));
    weights.push_back(weight);
  }
  result.distribution = "choice";
  result.expression = fmt::format("choice({}, weights={})", ListCode(values), ListCode(weights));
  return "Use the empirical shares of the values, with choice.";
}

std::string VerdictFor(const Ranked& chosen, std::span<const Ranked> ranking) {
  const Fitted& fitted = chosen.fitted;
  std::string verdict = fmt::format("The best fit is {}.", fitted.distribution);
  if (&chosen != ranking.data())
    verdict = fmt::format("The best that passes the test of fit is {}.", fitted.distribution);
  if (chosen.is_significant) {
    verdict += fmt::format(" With so many values it is measurably off, but by only {}.",
                           PercentWords(WithDigits(fitted.distance, 2)));
  }
  for (const Ranked& rival : ranking) {
    if (&rival == &chosen || !rival.fitted.is_acceptable || rival.fitted.distribution == "erlang" ||
        rival.fitted.bic > fitted.bic + kCloseBic)
      continue;
    return verdict + fmt::format(" The data cannot tell it from {}.", rival.fitted.distribution);
  }
  return verdict;
}

void NoteRounding(const Ranked& ranked, const Sample& sample, const ValueOptions& options,
                  std::vector<Note>& notes) {
  if (ranked.is_discrete) {
    if (sample.max() == 1) return;
    notes.push_back({"counts",
                     "The values are whole, and fit best as counts. If they are rounded "
                     "times, give their unit."});
    return;
  }
  if (sample.grid <= kVisibleGrid * (sample.Quantile(0.75) - sample.Quantile(0.25))) return;
  const Recording& recording = ranked.model.recording();
  const char* way = recording.rounding == Rounding::kNeverZero ? "(but never to 0) "
                    : recording.rounding == Rounding::kDown    ? "down "
                    : recording.rounding == Rounding::kUp      ? "up "
                                                               : "";
  std::string message =
      fmt::format("The values seem to be rounded {}to steps of {}{}", way, NumberWords(sample.grid),
                  recording.exact_from == kEndless ? ". The fits are of what they were before that."
                                                   : ", which is too fine to matter.");
  if (sample.grid == 1 && !options.are_times && ranked.fitted.is_acceptable) {
    message += fmt::format(" If they are counts, put {}() around the draw.",
                           recording.rounding == Rounding::kDown ? "floor"
                           : recording.rounding == Rounding::kUp ? "ceil"
                                                                 : "round");
  }
  notes.push_back({"rounding", message});
}

void NoteZeros(const Ranked& ranked, const Sample& sample, std::vector<Note>& notes) {
  const bool is_apart = ranked.model.zero_chance() > 0;
  if (sample.zeros == 0 || (ranked.is_discrete && !is_apart)) return;
  const char* consequence = !ranked.fitted.is_acceptable ? ""
                            : is_apart ? ", so the code draws them apart from the rest. If they "
                                         "stand for missing data, make them blank"
                                       : ", which rounding explains";
  notes.push_back(
      {"zeros", fmt::format("Zeros are {} of the values ({} of them){}.",
                            PercentWords(sample.zeros / sample.size), sample.zeros, consequence)});
}

// A cap, a timeout or a default value is far commoner than its neighbours.
void NoteSpike(const ObservationModel& model, const Sample& sample, std::vector<Note>& notes) {
  const auto [x, count] = *std::ranges::max_element(sample.distinct, {}, &Point::weight);
  const double expected = sample.size * (model.ChanceUpTo(x) - model.ChanceBelow(x));
  if (count < std::max({10.0, 0.01 * sample.size, 4 * expected}) ||
      sample.distinct.size() <= kMostChoices)
    return;
  notes.push_back({"spike", fmt::format("{} of the values are exactly {}, which may be a limit or "
                                        "a default and not a measurement.",
                                        PercentWords(count / sample.size), WithDigits(x, 12))});
}

void NoteTail(const Ranked& chosen, const Sample& sample, std::vector<Note>& notes) {
  const double mean = chosen.fitted.mean;
  const double slack = std::max(0.1 * std::abs(sample.mean), sample.grid);
  if (!chosen.model.distribution().has_variance) {
    notes.push_back(
        {"tail", fmt::format("This {} has no finite {}, so a few huge draws will sway "
                             "a model's results. Cap them with min() if there is a limit.",
                             chosen.fitted.distribution, std::isinf(mean) ? "mean" : "variance")});
  } else if (sample.min() >= 0 && std::abs(mean - sample.mean) > slack) {
    notes.push_back({"tail", fmt::format("This {} has a mean of {}, but the data have {}. Check "
                                         "the largest values, which reach {}.",
                                         chosen.fitted.distribution, NumberWords(mean),
                                         NumberWords(sample.mean), NumberWords(sample.max()))});
  }
}

}  // namespace

ValueFit FitValues(std::span<const double> values, const ValueOptions& options,
                   absl::FunctionRef<bool()> may_go_on) {
  const Sample sample(values);
  ValueFit result = {
      .mean = sample.mean, .sd = sample.sd, .min = sample.min(), .max = sample.max()};
  const bool varies = sample.min() < sample.max();
  std::vector<Ranked> ranking;
  if (varies && sample.size >= kFewestToFit) ranking = RankFamilies(sample, options, may_go_on);
  const auto chosen = std::ranges::find_if(
      ranking, [](const Ranked& ranked) { return ranked.fitted.is_acceptable; });
  if (!varies) {
    result.distribution = "constant";
    result.expression = NumberCode(WithDigits(sample.min(), 12));
    result.verdict =
        fmt::format("Every value is {}, so there is nothing to fit.", result.expression);
  } else if (sample.size < kFewestToFit) {
    result.verdict = "There are too few values to fit. " + UseTheData(sample, result);
  } else if (chosen == ranking.end()) {
    result.verdict = "None fits. " + UseTheData(sample, result) +
                     " If they mix several kinds of thing, each kind may fit by itself.";
  } else {
    result.distribution = chosen->fitted.distribution;
    result.expression = chosen->fitted.expression;
    result.verdict = VerdictFor(*chosen, ranking);
    NoteTail(*chosen, sample, result.notes);
  }
  if (!ranking.empty()) {
    const Ranked& best = chosen != ranking.end() ? *chosen : ranking.front();
    if (!best.is_discrete || best.fitted.is_acceptable)
      NoteRounding(best, sample, options, result.notes);
    NoteZeros(best, sample, result.notes);
    NoteSpike(best.model, sample, result.notes);
  }
  if (varies) NoteRowOrder(values, result.notes);
  if (sample.size < kFewValues && chosen != ranking.end()) {
    result.notes.push_back(
        {"few", fmt::format("With only {} values almost any distribution passes, and their mean "
                            "is uncertain by about {}.",
                            sample.size, NumberWords(2 * sample.sd / std::sqrt(sample.size)))});
  }
  if (options.has_charts) AddCharts(sample, ranking, result);
  for (Ranked& ranked : ranking) result.fits.push_back(std::move(ranked.fitted));
  return result;
}

}  // namespace manyrun::fit
