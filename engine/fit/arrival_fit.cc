#include "engine/fit/arrival_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/fit/special_functions.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

constexpr double kMostRates = 20'000;
constexpr double kMostSteps = 1e12;
constexpr double kDispersionLevel = 0.002;  // For each of three tests.
constexpr double kNotableDispersion = 1.1;
constexpr double kMissedByChance =
    5;  // So many arrivals are expected, and none come, 1 time in 150.

// Times are quotients, so one that is on the edge of a step may fall just short of it.
int64_t StepsIn(double length, double step) {
  return static_cast<int64_t>(std::floor(length / step + 1e-7));
}

bool IsMultiple(double length, double step) {
  return length >= step && std::abs(length / step - std::round(length / step)) < 1e-7;
}

// How many of the steps from `first` up to `end` have this slot. Neither is negative.
double VisitsTo(int64_t slot, int64_t slots, int64_t first, int64_t end) {
  const int64_t visits = (end + slots - 1 - slot) / slots - (first + slots - 1 - slot) / slots;
  return static_cast<double>(visits);
}

// The arrivals in a range of steps. Only steps that have some are listed, as a stray date may
// stretch the range over centuries.
struct StepCounts {
  StepCounts(std::span<const double> times, double origin, double step, int64_t first, int64_t end)
      : first(first), end(end) {
    for (const double time : times) {
      const int64_t index = StepsIn(time - origin, step);
      if (index < first || index >= end) continue;
      if (counts.empty() || counts.back().first != index) counts.emplace_back(index, 0);
      ++counts.back().second;
    }
  }

  // The mean count in each slot, or 0 if it was never watched.
  std::vector<double> Means(int64_t slots) const {
    std::vector<double> means(slots);
    for (const auto& [index, count] : counts) means[index % slots] += count;
    for (int64_t slot = 0; slot < slots; ++slot)
      means[slot] /= std::max(VisitsTo(slot, slots, first, end), 1.0);
    return means;
  }

  int64_t first;
  int64_t end;
  std::vector<std::pair<int64_t, double>> counts;
};

// Pearson's statistic for counts against the means of their slots.
struct Dispersion {
  Dispersion(const StepCounts& steps, int64_t slots) {
    const std::vector<double> means = steps.Means(slots);
    double statistic = 0;
    for (const auto& [index, count] : steps.counts)
      statistic += count * count / means[index % slots] - count;
    for (int64_t slot = 0; slot < slots; ++slot) {
      if (means[slot] > 0) freedom += VisitsTo(slot, slots, steps.first, steps.end) - 1;
    }
    if (freedom == 0) return;
    ratio = std::max(statistic / freedom, 0.0);
    // Small counts skew the statistic, so no test is made unless many pairs could share a step.
    double pairs = 0;
    for (const auto& [index, count] : steps.counts) pairs += count * means[index % slots] / 2;
    is_tested = pairs >= 10;
    if (is_tested) p_value = ChiSquaredTail(freedom, statistic);
  }

  bool is_high() const { return p_value < kDispersionLevel && ratio > kNotableDispersion; }
  bool is_low() const {
    return is_tested && 1 - p_value < kDispersionLevel && ratio < 1 / kNotableDispersion;
  }

  double freedom = 0;
  double ratio = 1;
  double p_value = 1;
  bool is_tested = false;
};

// An export usually covers whole days or periods, though its first and last arrivals do not show
// it. So the window widens to those, unless that would add time in which arrivals were to be
// expected.
void WidenToWholeUnits(std::span<const double> times, ArrivalWindow& window) {
  const ArrivalOptions& options = window.options;
  const bool has_days = options.day > 0 && IsMultiple(options.day, window.step) &&
                        IsMultiple(options.period, options.day);
  const int64_t unit = has_days ? StepsIn(options.day, window.step) : window.slots;
  const std::vector<double> means =
      StepCounts(times, window.origin, window.step, window.first, window.end).Means(window.slots);
  const auto is_quiet = [&](int64_t first, int64_t end) {
    double expected = 0;
    for (int64_t i = first; i < end; ++i) expected += means[i % window.slots];
    return expected < kMissedByChance;
  };
  const int64_t first = window.first / unit * unit;
  const int64_t end = (window.end + unit - 1) / unit * unit;
  if (is_quiet(first, window.first)) window.first = first;
  if (is_quiet(window.end, end)) window.end = end;
}

std::string ScheduleCode(std::vector<double> rates, const ArrivalWindow& window) {
  for (double& rate : rates) rate = WithDigits(rate, 4);
  if (window.options.step == 0) return NumberCode(rates[0]);
  const std::string step = NumberCode(window.step);
  if (window.options.period == 0) {
    rates.push_back(0);  // A schedule keeps its last value.
    return fmt::format("Schedule({}, step={})", ListCode(rates), step);
  }
  return fmt::format("Schedule({}, step={}, period={})", ListCode(rates), step,
                     NumberCode(window.options.period));
}

// Those of whole periods show a busy day, a closed day or growth, which single steps may hide.
StepCounts PeriodCounts(std::span<const double> times, const ArrivalWindow& window) {
  const int64_t slots = window.slots;
  const int64_t first = (window.first + slots - 1) / slots;
  return {times, window.origin, window.step * static_cast<double>(slots), first,
          std::max(first, window.end / slots)};
}

void NoteGrowth(const StepCounts& periods, std::vector<Note>& notes) {
  const auto size = static_cast<double>(periods.end - periods.first);
  if (size < 8) return;
  double total = 0;
  double squares = 0;
  double moment = 0;
  for (const auto& [index, count] : periods.counts) {
    total += count;
    squares += count * count;
    moment += count * (static_cast<double>(index - periods.first) - (size - 1) / 2);
  }
  const double mean = total / size;
  const double spread = size * (size * size - 1) / 12;
  const double slope = moment / spread;
  const double variance = std::max((squares - total * mean - slope * moment) / (size - 2), mean);
  const double change = slope * (size - 1);
  if (slope * moment <= 12 * variance || std::abs(change) < 0.1 * mean) return;
  notes.push_back(
      {"trend", fmt::format("There is a trend: the rate goes from about {} to {} times "
                            "its average. Fit only the rows that are like the time that "
                            "you model.",
                            WithDigits(std::max(1 - change / mean / 2, 0.0), 2),
                            WithDigits(std::max(1 + change / mean / 2, 0.0), 2))});
}

void NoteCoverage(const StepCounts& steps, const StepCounts& periods, const ArrivalWindow& window,
                  std::vector<Note>& notes) {
  const int64_t unseen = window.slots - (window.end - window.first);
  if (unseen > 0) {
    notes.push_back({"unseen", fmt::format("The data do not cover {} of the {} steps of a period, "
                                           "which get a rate of 0.",
                                           unseen, window.slots)});
  }
  const int64_t whole = periods.end - periods.first;
  const int64_t empty = whole - std::ssize(periods.counts);
  double total = 0;
  for (const auto& [index, count] : steps.counts) total += count;
  if (empty > 0 && total > 2 * kMissedByChance * static_cast<double>(steps.end - steps.first) /
                               static_cast<double>(window.slots)) {
    notes.push_back(
        {"gaps", fmt::format("{} of the {} {} no arrivals at all, which lowers the "
                             "rates. Look for closed days, missing data or a stray date.",
                             empty, whole,
                             window.options.period > 0 ? "periods had" : "stretches of time had")});
  }
}

// Times that share an instant more often than their rounding explains.
void NoteBatches(std::span<const double> times, const StepCounts& steps,
                 const ArrivalWindow& window, std::vector<Note>& notes) {
  double tick = window.step;
  double ties = 0;
  for (size_t i = 1; i < times.size(); ++i) {
    const double gap = times[i] - times[i - 1];
    if (gap == 0) ++ties;
    if (gap > 0) tick = std::min(tick, gap);
  }
  double expected = 0;
  for (const auto& [index, count] : steps.counts)
    expected += count * (count - 1) / 2 * tick / window.step;
  const auto size = static_cast<double>(times.size());
  if (ties < std::max({10.0, 0.05 * size, 2 * expected})) return;
  notes.push_back({"batches", fmt::format("{}% of the arrivals come at the same instant as the one "
                                          "before, so they may come in batches.",
                                          NumberWords(100 * ties / size))});
}

void NoteDatesAlone(std::span<const double> times, const ArrivalWindow& window,
                    std::vector<Note>& notes) {
  const double day = window.options.day;
  const auto is_midnight = [&](double time) { return IsMultiple(std::abs(time) + day, day); };
  if (day == 0 || window.options.step == 0 || window.step >= day ||
      !std::ranges::all_of(times, is_midnight))
    return;
  notes.push_back({"rounding",
                   "The dates have no time of day, so every arrival counts as being at "
                   "midnight. Use steps of a day."});
}

// Whether counts that vary too much about a daily pattern vary much less about a weekly one.
bool HasWeeklyPattern(const StepCounts& periods, const ArrivalWindow& window) {
  const ArrivalOptions& options = window.options;
  if (options.day == 0 || options.period != options.day) return false;
  const Dispersion daily(periods, 1);
  const Dispersion weekly(periods, 7);
  return daily.is_high() && weekly.freedom > 0 && weekly.ratio < daily.ratio / 2;
}

void JudgeCounts(const StepCounts& steps, const StepCounts& periods, const ArrivalWindow& window,
                 ArrivalFit& result) {
  const Dispersion by_step(steps, window.slots);
  const Dispersion by_period(periods, 1);
  if (by_step.freedom > 0) result.dispersion = by_step.ratio;
  result.fitted.p_value = std::min(by_step.p_value, by_period.p_value);
  result.fitted.is_acceptable = !by_step.is_high() && !by_period.is_high() && !by_step.is_low();
  const std::string ratio = NumberWords(by_step.ratio);
  if (by_step.is_high() || by_period.is_high()) {
    result.verdict = fmt::format(
        "The counts vary more than Poisson's do: {} has {} times the variance. A model with {} "
        "will understate queues.",
        by_step.is_high() ? "a step's count" : "a whole period's count",
        by_step.is_high() ? ratio : NumberWords(by_period.ratio),
        window.options.step > 0 ? "these rates" : "one rate");
    if (window.options.step == 0) result.verdict += " Try a rate for each step of a period.";
    if (HasWeeklyPattern(periods, window))
      result.verdict += " The days of the week differ, so try a period of 1w.";
  } else if (by_step.is_low()) {
    result.verdict = fmt::format(
        "The counts are more regular than Poisson's, with {} times the variance, as with "
        "appointments. A model with random arrivals will overstate queues.",
        ratio);
  } else if (by_step.is_tested) {
    result.verdict = fmt::format(
        "The counts are consistent with Poisson arrivals: they have {} times the variance.", ratio);
  } else {
    result.verdict = by_step.freedom > 0
                         ? "There are too few arrivals to tell whether they are Poisson."
                         : "Each step was seen only once, so the counts cannot show whether the "
                           "arrivals are Poisson.";
  }
}

}  // namespace

absl::StatusOr<ArrivalWindow> FindWindow(std::span<const double> times,
                                         const ArrivalOptions& options) {
  const double span = times.back() - times.front();
  if (!(span > 1e-100))
    return absl::InvalidArgumentError("a rate needs arrivals at two or more times");
  if (options.step == 0) {
    // The arrivals mark out one gap fewer than their number, so half a gap is added at each end.
    const auto count = static_cast<double>(times.size());
    const double gap = span / (count - 1);
    const double steps = std::clamp(std::floor(count / 10), 1.0, 1000.0);
    return ArrivalWindow{.origin = times.front() - gap / 2,
                         .step = (span + gap) / steps,
                         .end = static_cast<int64_t>(steps),
                         .options = options};
  }
  if (options.period > 0 && !IsMultiple(options.period, options.step))
    return absl::InvalidArgumentError(
        "period: it must be a whole number of the steps that `every` gives");
  const double reach = std::max(std::abs(times.front()), std::abs(times.back()));
  if ((options.period > 0 ? options.period : span + options.day) / options.step > kMostRates ||
      reach / options.step > kMostSteps) {
    return absl::InvalidArgumentError(
        fmt::format("every: that is too short, as a schedule may have {} rates; lengthen it{}",
                    kMostRates, options.period > 0 ? "" : ", or give a period"));
  }
  // A period that divides a week keeps its place in the week. Others start with the first day.
  double alignment = options.period > 0 ? options.period : options.step;
  if (options.day > 0 && (options.period == 0 || !IsMultiple(7 * options.day, options.period)))
    alignment = options.day;
  ArrivalWindow window = {
      .origin = static_cast<double>(StepsIn(times.front(), alignment)) * alignment,
      .step = options.step,
      .options = options};
  window.first = std::max<int64_t>(StepsIn(times.front() - window.origin, window.step), 0);
  window.end = std::max(StepsIn(times.back() - window.origin, window.step), window.first) + 1;
  window.slots = options.period > 0 ? StepsIn(options.period, window.step) : window.end;
  if (options.period > 0) {
    WidenToWholeUnits(times, window);
  } else {
    window.first = 0;
  }
  return window;
}

ArrivalFit FitArrivals(std::span<const double> times, const ArrivalWindow& window) {
  const StepCounts steps(times, window.origin, window.step, window.first, window.end);
  const StepCounts periods = PeriodCounts(times, window);
  const auto size = static_cast<double>(times.size());
  ArrivalFit result = {.rates = steps.Means(window.slots)};
  for (double& rate : result.rates) rate /= window.step;
  double log_likelihood = -size;
  for (const auto& [index, count] : steps.counts)
    log_likelihood += count * portable::Log(result.rates[index % window.slots]);
  const auto slots = static_cast<double>(window.slots);
  result.fitted = {.distribution = window.options.step > 0 ? "Schedule" : "rate",
                   .expression = ScheduleCode(result.rates, window),
                   .mean = std::accumulate(result.rates.begin(), result.rates.end(), 0.0) / slots};
  result.fitted.SetLikelihood(log_likelihood, slots, size);
  JudgeCounts(steps, periods, window, result);
  NoteCoverage(steps, periods, window, result.notes);
  NoteGrowth(periods, result.notes);
  NoteBatches(times, steps, window, result.notes);
  NoteDatesAlone(times, window, result.notes);
  const auto used = std::ranges::count_if(result.rates, [](double rate) { return rate > 0; });
  if (const double each = size / static_cast<double>(used); each < 10) {
    result.notes.push_back(
        {"few", fmt::format("A rate rests on only {} arrivals on average, so much "
                            "of its value is chance.",
                            NumberWords(each))});
  }
  return result;
}

}  // namespace manyrun::fit
