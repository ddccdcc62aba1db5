#include "server/fit/observations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/csv/csv_header.h"
#include "common/csv/csv_number.h"
#include "engine/fit/value_fit.h"
#include "proto/status_macros.h"
#include "server/convert/frame_reader.h"
#include "server/convert/table_reader.h"

namespace manyrun::server {
namespace {

constexpr size_t kMostGroups = 1000;
constexpr size_t kLongestName = 1000;
constexpr size_t kMostHeadingsListed = 20;
constexpr int kMostMissingTexts = 100;
// A Monday, 2024-01-01. A plain number is queried if it could be a date within ten years of it.
constexpr int64_t kMondayOfDates = 19'723 * kSecondsPerDay;

absl::Status CheckFitRequest(const v1::FitRequest& request) {
  const auto refuse = [](const char* cause) { return absl::InvalidArgumentError(cause); };
  const v1::Table& data = request.data();
  if (!data.has_sheet() && data.values().empty() && data.frame().empty())
    return refuse("data: there are no values to fit");
  const size_t width = std::max(data.columns(), 1U);
  if (!data.values().empty() && data.values().size() % width != 0)
    return refuse("data: its last row is short");
  if (request.start().empty() != request.end().empty())
    return refuse(request.end().empty() ? "start: it needs an end too"
                                        : "end: it needs a start too");
  if (!request.column().empty() + !request.start().empty() + !request.arrivals().empty() > 1)
    return refuse("give only one of a column, a start with an end, and arrivals");
  if (request.arrivals().empty() && !request.every().empty())
    return refuse("every: it applies only to arrivals");
  if (request.arrivals().empty() && !request.period().empty())
    return refuse("period: it applies only to arrivals");
  if (request.missing_size() > kMostMissingTexts)
    return refuse("missing: there are over 100 texts");
  return absl::OkStatus();
}

absl::StatusOr<TimeUnit> UnitNamed(const std::string& name) {
  for (const TimeUnit& unit : kTimeUnits) {
    if (unit.name == (name.empty() ? "minutes" : name)) return unit;
  }
  return absl::InvalidArgumentError("unit: expected seconds, minutes, hours, days or weeks, not " +
                                    QuoteCell(name));
}

absl::StatusOr<std::string> OnlyHeading(const v1::Table& data) {
  if (data.sheet().lacks_header()) return "1";
  std::vector<std::string> headings = HeadingsOf(data);
  if (data.has_sheet()) {
    const auto refuse = [](auto /*offset*/, const std::string& message, const auto& /*hint*/) {
      return absl::InvalidArgumentError(message);
    };
    MANYRUN_LET(found, FindHeadings({data.sheet().text(), refuse}));
    headings = std::move(found);
  }
  // A file's first number must not pass for its heading.
  if (headings.size() == 1 && data.has_sheet() && ParseCell(headings[0], '.')) {
    return absl::InvalidArgumentError(
        "the first row is a number, not a heading; add a heading, or give header: false");
  }
  if (headings.size() == 1) return headings[0];
  headings.resize(std::min(headings.size(), kMostHeadingsListed));
  const auto quote = [](std::string* out, const std::string& text) { *out += QuoteCell(text); };
  return absl::InvalidArgumentError("column: say which to fit" +
                                    std::string(headings.empty() ? "" : ", such as ") +
                                    absl::StrJoin(headings, ", ", quote));
}

// Rows that are left out for one reason.
struct LeftOut {
  void Add(uint32_t row) { first_row = count++ == 0 ? row : first_row; }

  void Report(const char* kind, const std::string& reason, const char* advice,
              std::vector<fit::Note>& notes) const {
    if (count == 0) return;
    notes.push_back(
        {kind, count == 1 ? fmt::format("Row {} was left out, as {}.{}", first_row, reason, advice)
                          : fmt::format("{} rows were left out, from row {} on, as {}.{}", count,
                                        first_row, reason, advice)});
  }

  size_t count = 0;
  uint32_t first_row = 0;
};

// The rows that have a value, in the order that they happened. Each row's value is left in the
// first column.
absl::StatusOr<std::vector<uint32_t>> UsableRows(TableCells& cells,
                                                 std::span<const WantedColumn> wanted, bool has_end,
                                                 Observations& result) {
  std::vector<double>& values = cells.columns[0].cells;
  std::vector<uint32_t> usable;
  LeftOut blank;
  LeftOut unfinished;
  LeftOut backwards;
  for (uint32_t i = 0; i < values.size(); ++i) {
    const double end = has_end ? cells.columns[1].cells[i] : values[i];
    if (std::abs(values[i]) > fit::kLargestValue || std::abs(end) > fit::kLargestValue) {
      return absl::InvalidArgumentError(
          fmt::format("row {}, column {}: the number is too large to fit", cells.rows[i],
                      QuoteCell(wanted[std::abs(values[i]) > fit::kLargestValue ? 0 : 1].heading)));
    }
    if (std::isnan(values[i])) {
      blank.Add(cells.rows[i]);
    } else if (std::isnan(end)) {
      unfinished.Add(cells.rows[i]);
    } else if (end < values[i]) {
      backwards.Add(cells.rows[i]);
    } else {
      usable.push_back(i);
    }
  }
  blank.Report("blanks", QuoteCell(wanted[0].heading) + " is blank", "", result.notes);
  if (wanted[0].kind == ParameterType::kTime)
    std::ranges::stable_sort(usable, {}, [&](uint32_t i) { return values[i]; });
  if (!has_end) return usable;
  unfinished.Report("blanks", QuoteCell(wanted[1].heading) + " is blank",
                    " What has not ended tends to be long, so the fit may be too short.",
                    result.notes);
  backwards.Report("backwards", "the end is before the start", "", result.notes);
  const auto seconds = static_cast<double>(result.clock.unit.seconds);
  for (const uint32_t i : usable) {
    values[i] = cells.columns[1].cells[i] - values[i];
    // Dates are whole seconds, which their quotients' rounding errors would hide.
    if (cells.has_dates) values[i] = std::round(values[i] * seconds) / seconds;
  }
  return usable;
}

}  // namespace

absl::StatusOr<Observations> ReadObservations(const v1::FitRequest& request) {
  MANYRUN_RETURN_IF_ERROR(CheckFitRequest(request));
  MANYRUN_LET(unit, UnitNamed(request.unit()));
  Observations result = {.heading = request.column(), .clock = {unit, kMondayOfDates}};
  std::vector<WantedColumn> wanted;
  const bool has_end = !request.end().empty();
  if (has_end) {
    wanted = {{request.start(), ParameterType::kTime}, {request.end(), ParameterType::kTime}};
    result.title = fmt::format("from {} to {}", request.start(), request.end());
  } else if (!request.arrivals().empty()) {
    wanted = {{request.arrivals(), ParameterType::kTime}};
    result.title = "arrivals at " + request.arrivals();
  } else {
    if (result.heading.empty()) {
      MANYRUN_LET(heading, OnlyHeading(request.data()));
      result.heading = std::move(heading);
    }
    wanted = {{result.heading, ParameterType::kDuration}};
    result.title = result.heading == "1" ? "column 1" : result.heading;
  }
  const bool has_groups = !request.by().empty();
  if (has_groups) {
    wanted.push_back({request.by(), ParameterType::kString});
    result.title += ", by " + request.by();
  }
  const std::string& file = request.data().sheet().file_name();
  if (!file.empty()) result.title = file + ": " + result.title;

  const std::vector<std::string> missing(request.missing().begin(), request.missing().end());
  absl::StatusOr<TableCells> cells = ReadTableCells(request.data(), wanted, result.clock, missing);
  if (!cells.ok()) {
    const std::string message(cells.status().message());
    if (message.find("' is not a duration") == message.npos &&
        message.find("' is not a time") == message.npos)
      return cells.status();
    return absl::InvalidArgumentError(
        absl::StrReplaceAll(message, {{"' is not a duration", "' is not a number or a duration"}}) +
        "; to leave such rows out, name that text with `missing`");
  }
  result.has_dates = cells->has_dates;
  result.has_unit = cells->has_units || !request.unit().empty();
  MANYRUN_LET(rows, UsableRows(*cells, wanted, has_end, result));
  if (rows.empty()) {
    return absl::InvalidArgumentError(
        result.title + ": there are no values to fit" +
        (result.notes.empty() ? "" : ". " + result.notes.back().message));
  }
  const DataColumn& names = cells->columns.back();
  const std::string blank_name = has_groups ? "(blank)" : "";
  for (const uint32_t i : rows) {
    const bool is_named = has_groups && !std::isnan(names.cells[i]);
    const std::string& name =
        is_named ? names.texts[static_cast<size_t>(names.cells[i])] : blank_name;
    result.groups[name].push_back(cells->columns[0].cells[i]);
    if (result.groups.size() > kMostGroups || name.size() > kLongestName) {
      return absl::InvalidArgumentError(fmt::format(
          "by: {} has {}; choose a column that names a few kinds", QuoteCell(request.by()),
          name.size() > kLongestName ? "very long texts" : "over 1,000 different values"));
    }
  }
  return result;
}

}  // namespace manyrun::server
