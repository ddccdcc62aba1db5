#include "engine/calendar/weekly.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/calendar/time_text.h"

namespace manyrun {
namespace {

constexpr int64_t kMostSpans = 1'000'000;  // From time 0 to the last holiday.
constexpr size_t kLongestEntry = 1000;

// In seconds from the start of the week. It may end in the next.
struct WeeklySpan {
  int64_t begin;
  int64_t end;
  const Timetable::Entry* entry;
};

std::string InQuotes(std::string_view text) {
  return absl::StrCat("\"", std::string(text.substr(0, kLongestEntry)), "\"");
}

std::vector<std::string> Pieces(const std::string& text, char mark) {
  return absl::StrSplit(text, mark);
}

// Reads `Mon,Wed` or `Sat-Mon`.
std::optional<std::vector<int>> ParseDays(const std::string& text) {
  std::vector<int> days;
  for (const std::string& range : Pieces(text, ',')) {
    const std::vector<std::string> ends = Pieces(range, '-');
    const std::optional<int> first = ParseWeekday(ends.front());
    const std::optional<int> last = ParseWeekday(ends.back());
    if (!first || !last || ends.size() > 2) return std::nullopt;
    for (int i = 0; i <= (*last - *first + 7) % 7; ++i) days.push_back((*first + i) % 7);
  }
  return days;
}

// Days with no times last from midnight to midnight.
bool AddSpans(const Timetable::Entry& entry, std::vector<WeeklySpan>& spans) {
  if (entry.spans.size() > kLongestEntry) return false;
  const std::string text = absl::StrReplaceAll(std::string(entry.spans), {{"–", "-"}});
  const size_t digit = text.find_first_of("0123456789");
  const std::optional<std::vector<int>> days = ParseDays(text.substr(0, digit));
  if (!days) return false;
  const std::string times = digit != std::string::npos ? text.substr(digit) : "0:00-24:00";
  for (const std::string& range : Pieces(times, ',')) {
    const std::vector<std::string> ends = Pieces(range, '-');
    const std::optional<int64_t> begin = ParseTimeOfDay(ends.front());
    std::optional<int64_t> end = ParseTimeOfDay(ends.back());
    if (!begin || !end || ends.size() != 2 || *begin == kSecondsPerDay) return false;
    if (*end <= *begin) *end += kSecondsPerDay;
    for (const int day : *days) {
      spans.push_back({day * kSecondsPerDay + *begin, day * kSecondsPerDay + *end, &entry});
    }
  }
  return true;
}

// In order of time.
absl::StatusOr<std::vector<WeeklySpan>> SpansOf(const Timetable& timetable) {
  std::vector<WeeklySpan> spans;
  for (const Timetable::Entry& entry : timetable.entries) {
    if (!AddSpans(entry, spans)) {
      return absl::InvalidArgumentError(InQuotes(entry.spans) +
                                        " is not days and times, such as \"Mon-Fri 08:00-17:00\"");
    }
    if (std::ssize(spans) > kSecondsPerWeek) break;  // Some of these must overlap.
  }
  std::ranges::stable_sort(spans, {}, &WeeklySpan::begin);
  for (size_t i = 0; i < spans.size(); ++i) {
    const bool is_last = i + 1 == spans.size();
    const WeeklySpan& next = spans[is_last ? 0 : i + 1];
    if (spans[i].end <= next.begin + (is_last ? kSecondsPerWeek : 0)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(InQuotes(spans[i].entry->spans), " overlaps ",
                     next.entry == spans[i].entry ? "itself" : InQuotes(next.entry->spans)));
  }
  return spans;
}

// Days are counted from the Monday of the week that holds time 0.
int64_t DayAt(double second_of_week) {
  constexpr double kFarthest = 1e9;
  return std::llround(
      std::clamp(std::floor(second_of_week / kSecondsPerDay), -kFarthest, kFarthest));
}

absl::StatusOr<std::set<int64_t>> HolidaysOf(const Timetable& timetable, const ModelClock& clock) {
  std::set<int64_t> days;
  for (const std::string_view text : timetable.holidays) {
    if (!clock.start) {
      return absl::InvalidArgumentError(
          "holidays need a clock with a start, such as `clock(\"minutes\", start=\"2027-01-04\")`");
    }
    double second = 0;
    if (const absl::StatusOr<double> time = ReadDuration(text, std::nullopt); time.ok()) {
      second = std::round(*time * static_cast<double>(clock.unit.seconds));
    } else if (const absl::StatusOr<int64_t> date = ParseDate(text); date.ok()) {
      second = static_cast<double>(*date - *clock.start);
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat("the holiday ", InQuotes(text), " ", date.status().message()));
    }
    days.insert(DayAt(second + static_cast<double>(clock.start_in_week())));
  }
  return days;
}

}  // namespace

absl::StatusOr<WeeklySteps> StepsOf(const Timetable& timetable, const ModelClock& clock) {
  const absl::StatusOr<std::vector<WeeklySpan>> spans = SpansOf(timetable);
  if (!spans.ok()) return spans.status();
  const absl::StatusOr<std::set<int64_t>> holidays = HolidaysOf(timetable, clock);
  if (!holidays.ok()) return holidays.status();

  // A span that a holiday cancels could have lasted into the next day.
  const int64_t origin = clock.start_in_week();
  const int64_t settled =
      holidays->empty() ? 0 : (*holidays->rbegin() + 2) * kSecondsPerDay - origin;
  const int64_t weeks = (std::max<int64_t>(settled, 0) + kSecondsPerWeek - 1) / kSecondsPerWeek;
  if (weeks > kMostSpans / std::max<int64_t>(std::ssize(*spans), 1)) {
    return absl::InvalidArgumentError("the last holiday is too long after time 0");
  }
  const int64_t repeats_from = weeks * kSecondsPerWeek;

  std::vector<WeeklySteps::Step> steps = {{0, timetable.otherwise}};
  const auto set = [&](int64_t second, double value) {
    second = std::max<int64_t>(second, 0);
    if (second >= repeats_from + kSecondsPerWeek) return;
    if (steps.back().second == second) steps.pop_back();
    if (steps.empty() || steps.back().value != value) steps.push_back({second, value});
  };
  for (int64_t week = -1; week <= weeks + 1; ++week) {
    const int64_t monday = week * kSecondsPerWeek - origin;
    for (const WeeklySpan& span : *spans) {
      if (holidays->contains(week * 7 + span.begin / kSecondsPerDay)) continue;
      set(monday + span.begin, span.entry->value);
      set(monday + span.end, timetable.otherwise);
    }
  }
  auto first = std::ranges::lower_bound(steps, repeats_from, {}, &WeeklySteps::Step::second);
  if (first == steps.end() || first->second != repeats_from) {
    first = steps.insert(first, {repeats_from, first[-1].value});
  }
  const auto first_repeated = static_cast<size_t>(first - steps.begin());
  return WeeklySteps{std::move(steps), first_repeated};
}

}  // namespace manyrun
