#include "server/convert/frame_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "absl/time/civil_time.h"
#include "common/csv/csv_number.h"
#include "proto/status_macros.h"

namespace manyrun::server {
namespace {

constexpr double kLatestFrameDate = 3e11;  // In seconds, some way past the year 9999.

absl::Status FrameCellError(size_t row, const std::string& heading, const std::string& cause) {
  return absl::InvalidArgumentError(
      fmt::format("row {}, column {}: {}", row, QuoteCell(heading), cause));
}

// The number in each row, or NaN for a blank.
absl::StatusOr<std::vector<double>> NumbersOf(const v1::FrameColumn& column, size_t rows) {
  std::vector<double> numbers(column.numbers().begin(), column.numbers().end());
  const auto is_blank_row = [&](uint32_t row) { return row < rows; };
  const auto is_valid = [&](double number) {
    if (column.are_dates()) return std::abs(number) < kLatestFrameDate;
    if (column.texts().empty()) return !std::isnan(number);
    return number >= 0 && number < column.texts_size();
  };
  if (numbers.size() != rows || !std::ranges::all_of(numbers, is_valid) ||
      !std::ranges::all_of(column.blanks(), is_blank_row)) {
    return absl::InvalidArgumentError(
        fmt::format("column {} is malformed", QuoteCell(column.heading())));
  }
  for (const uint32_t row : column.blanks()) numbers[row] = NAN;
  return numbers;
}

std::string FrameCellText(const v1::FrameColumn& column, double number) {
  if (std::isnan(number)) return "";
  if (column.are_durations()) return fmt::format("{}s", number);
  if (!column.are_dates()) return fmt::format("{}", number + 0.0);
  const absl::CivilSecond time = absl::CivilSecond(1970) + std::llround(number);
  return time == absl::CivilDay(time) ? absl::FormatCivilTime(absl::CivilDay(time))
                                      : absl::FormatCivilTime(time);
}

// What the field cannot take as a number becomes text, which is read or refused as a file's is.
CsvTable::Column CellsOf(const v1::FrameColumn& column, std::vector<double> numbers,
                         const ParameterType& field, const std::optional<ModelClock>& clock) {
  CsvTable::Column cells;
  if (!column.texts().empty()) {
    for (const double index : numbers) {
      cells.texts.Add(std::isnan(index) ? "" : TrimCell(column.texts(static_cast<int>(index))));
    }
    return cells;
  }
  if (column.are_dates() && field.kind == ParameterType::kTime && clock && clock->start) {
    const auto start = static_cast<double>(*clock->start);
    for (double& number : numbers) number = clock->FromSeconds(std::round(number) - start);
  } else if (column.are_durations() && field.kind == ParameterType::kDuration && clock) {
    for (double& number : numbers) number = clock->FromSeconds(number);
  } else if (column.are_dates() || column.are_durations() || !field.is_number()) {
    for (const double number : numbers) cells.texts.Add(FrameCellText(column, number));
    return cells;
  }
  cells.numbers = std::move(numbers);
  return cells;
}

}  // namespace

std::vector<std::string> HeadingsOf(const v1::Table& table) {
  std::vector<std::string> headings(table.headings().begin(), table.headings().end());
  headings.resize(table.values().empty() ? table.headings_size() : std::max(table.columns(), 1U));
  for (const v1::FrameColumn& column : table.frame()) headings.push_back(column.heading());
  for (size_t i = 0; i < headings.size(); ++i) {
    if (headings[i].empty()) headings[i] = std::to_string(i + 1);
  }
  return headings;
}

bool HasHeadings(const v1::Table& table) {
  return !table.headings().empty() ||
         std::ranges::any_of(table.frame(), [](auto& column) { return !column.heading().empty(); });
}

absl::StatusOr<CsvTable> ReadFrame(const v1::Table& table, std::span<const ColumnRequest> requests,
                                   std::span<const ParameterType* const> fields,
                                   const std::optional<ModelClock>& clock) {
  const std::vector<std::string> headings = HeadingsOf(table);
  MANYRUN_LET(places, MatchHeadings(headings, requests));
  const size_t packed = headings.size() - table.frame_size();
  const size_t rows = packed > 0 ? table.values_size() / packed : table.frame(0).numbers_size();
  if (rows * requests.size() > kMaxTableCells) {
    return absl::InvalidArgumentError(TooManyCells(kMaxTableCells));
  }
  CsvTable result = {.rows = std::vector<uint32_t>(rows)};
  std::iota(result.rows.begin(), result.rows.end(), 0);
  for (size_t i = 0; i < requests.size(); ++i) {
    CsvTable::Column& cells = result.columns.emplace_back();
    if (places[i] == CsvHeader::kMissing) continue;
    v1::FrameColumn plain;
    for (size_t row = 0; places[i] < packed && row < rows; ++row) {
      plain.add_numbers(table.values(static_cast<int>(row * packed + places[i])));
    }
    const v1::FrameColumn& column =
        places[i] < packed ? plain : table.frame(static_cast<int>(places[i] - packed));
    MANYRUN_LET(numbers, NumbersOf(column, rows));
    cells = CellsOf(column, std::move(numbers), *fields[i], clock);
    for (size_t row = 0; row < rows && !requests[i].may_be_blank; ++row) {
      if (cells.numbers.empty() ? cells.texts.CodeAt(row) == 0 : std::isnan(cells.numbers[row])) {
        return FrameCellError(row, headings[places[i]], "the value is missing");
      }
    }
  }
  return result;
}

absl::Status FindNonNumber(const v1::Table& table) {
  if (!table.values().empty()) return absl::OkStatus();
  for (const v1::FrameColumn& column : table.frame()) {
    if (!column.blanks().empty()) {
      return FrameCellError(column.blanks(0), column.heading(), "the value is missing");
    }
    if (column.are_dates() || column.are_durations() || !column.texts().empty()) {
      return FrameCellError(0, column.heading(), "expected a number");
    }
  }
  return absl::OkStatus();
}

}  // namespace manyrun::server
