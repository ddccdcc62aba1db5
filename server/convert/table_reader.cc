#include "server/convert/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/time/civil_time.h"
#include "common/csv/csv_number.h"
#include "common/csv/csv_table.h"
#include "engine/bytecode/datum.h"
#include "engine/calendar/time_text.h"
#include "engine/experiment/plan/parameter_values.h"
#include "proto/status_macros.h"
#include "server/convert/diagnostic_text.h"
#include "server/convert/frame_reader.h"

namespace manyrun::server {
namespace {

constexpr size_t kLongestCell = 1'000'000;  // A model's longest string.

constexpr double kSerialDayOf1970 = 25'569;
constexpr double kDaysNearStart = 3653;
constexpr std::string_view kErrorCells[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                            "#NAME?", "#NUM!",   "#NULL!",  kUncalculatedCell};

// Whether it is a day near the clock's start, as a spreadsheet counts days or as in 20270104.
bool LooksLikeDate(double number, int64_t start) {
  const int64_t today = start / kSecondsPerDay;
  if (std::abs(number - kSerialDayOf1970 - static_cast<double>(today)) < kDaysNearStart)
    return true;
  if (!(number > 0 && number < 1e8) || number != std::floor(number)) return false;
  const auto digits = static_cast<int>(number);
  const absl::CivilDay day(digits / 10'000, digits / 100 % 100, digits % 100);
  return day.month() == digits / 100 % 100 && day.day() == digits % 100 &&
         std::abs(static_cast<double>(day - absl::CivilDay(1970) - today)) < kDaysNearStart;
}

// Whether the mark could be a thousands separator, as in "1,500 min".
bool MayGroupThousands(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  return at != std::string_view::npos && !text.starts_with('0') &&
         std::min(text.find_first_not_of("0123456789", at + 1), text.size()) == at + 4;
}

class TableReader {
 public:
  TableReader(const v1::Table& source, const ParameterType& type,
              const std::optional<ModelClock>& clock)
      : source_(source),
        sheet_(source.sheet()),
        row_(type.parts[0]),
        key_(type.key),
        clock_(clock) {}

  absl::StatusOr<ParameterValue> Read() && {
    MANYRUN_RETURN_IF_ERROR(RequestColumns());
    MANYRUN_RETURN_IF_ERROR(ReadRequested(/*skips_blank_rows=*/false));
    Datum rows = {.kind = Datum::kRows,
                  .text = std::filesystem::path(sheet_.file_name()).filename().string(),
                  .columns = std::vector<DataColumn>(row_.parts.size()),
                  .row_count = table_.rows.size()};
    if (rows.text.empty()) rows.text = fmt::format("table of {}", rows.row_count);
    for (size_t i = 0; i < fields_.size(); ++i) {
      MANYRUN_RETURN_IF_ERROR(Convert(i, rows.columns[fields_[i]]));
    }
    return Share(std::move(rows));
  }

  // The fields' names are their columns' headings.
  absl::StatusOr<TableCells> ReadCells(std::span<const std::string> blanks) && {
    blanks_ = blanks;
    for (size_t i = 0; i < row_.parts.size(); ++i) {
      Request(i, row_.names[i], /*may_be_missing=*/false);
    }
    MANYRUN_RETURN_IF_ERROR(ReadRequested(/*skips_blank_rows=*/true));
    TableCells cells = {.columns = std::vector<DataColumn>(fields_.size())};
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (types_[i]->is_temporal()) NoteUnits(i, cells);
      for (const std::string& text : blanks) {
        if (const std::optional<double> number = ParseCell(text, table_.decimal_mark))
          std::ranges::replace(table_.columns[i].numbers, *number, NAN);
      }
      MANYRUN_RETURN_IF_ERROR(Convert(i, cells.columns[i]));
      cells.columns[i].cells.resize(table_.rows.size(), NAN);
    }
    cells.rows = std::move(table_.rows);
    return cells;
  }

 private:
  absl::Status ReadRequested(bool skips_blank_rows) {
    MANYRUN_LET(table, source_.has_sheet() ? ReadSheet(skips_blank_rows)
                                           : ReadFrame(source_, requests_, types_, clock_));
    table_ = std::move(table);
    return FindDateOrder();
  }

  bool StandsForBlank(std::string_view text) const { return std::ranges::count(blanks_, text) > 0; }

  void NoteUnits(size_t column, TableCells& cells) const {
    const bool is_time = types_[column]->kind == ParameterType::kTime;
    const TextCells& texts = table_.columns[column].texts;
    cells.has_dates |= is_time && sheet_.dates() == "serial";
    for (uint32_t code = 1; code < texts.code_count() && !cells.has_dates; ++code) {
      const std::string_view text = texts.TextOf(code);
      cells.has_units |= !StandsForBlank(text) && !ParseCell(text, table_.decimal_mark);
      cells.has_dates |= is_time && ParseDate(text, order_).ok();
    }
    for (const v1::FrameColumn& typed : source_.frame()) {
      if (!typed.heading().empty() && FoldName(typed.heading()) != FoldName(requests_[column].name))
        continue;
      cells.has_units |= typed.are_durations();
      cells.has_dates |= typed.are_dates();
    }
    cells.has_units |= cells.has_dates;
  }

  absl::Status Error(const std::string& message, const std::string& hint = "") const {
    const std::string& file = sheet_.file_name();
    return absl::InvalidArgumentError((file.empty() ? "" : file + ": ") + message +
                                      (hint.empty() ? "" : "; " + hint));
  }

  absl::Status CellError(size_t index, size_t column, const std::string& cause) const {
    return Error(fmt::format("row {}, column {}: {}", table_.rows[index],
                             QuoteCell(requests_[column].name), cause));
  }

  absl::StatusOr<CsvTable> ReadSheet(bool skips_blank_rows) const {
    const std::string& decimal = sheet_.decimal();
    if (!decimal.empty() && decimal != "." && decimal != ",")
      return Error("decimal is a point or a comma");
    CsvOptions options = {.decimal_mark = decimal[0],
                          .lacks_header = sheet_.lacks_header(),
                          .skips_blank_rows = skips_blank_rows};
    if (!sheet_.rows().empty()) options.rows.emplace();
    for (const std::string& range : sheet_.rows())
      MANYRUN_RETURN_IF_ERROR(options.rows->Add(range));
    const CsvFile file = {sheet_.text(),
                          [this](auto /*offset*/, const std::string& message,
                                 const std::string& hint) { return Error(message, hint); }};
    return ReadCsvTable(file, requests_, options);
  }

  void Request(size_t index, const std::string& heading, bool may_be_missing) {
    const ParameterType& field = row_.parts[index];
    const bool is_number =
        field.kind == ParameterType::kNumber || field.kind == ParameterType::kWhole;
    fields_.push_back(index);
    types_.push_back(&field);
    requests_.push_back({.name = heading,
                         .kind = is_number             ? ColumnRequest::kNumber
                                 : field.is_temporal() ? ColumnRequest::kEither
                                                       : ColumnRequest::kText,
                         .may_be_blank = field.may_be_omitted(),
                         .may_be_missing = may_be_missing});
  }

  absl::Status RequestColumns() {
    const bool lacks_header = source_.has_sheet() ? sheet_.lacks_header() : !HasHeadings(source_);
    absl::flat_hash_map<std::string, std::string> headings;
    absl::flat_hash_set<std::string> taken;
    for (const v1::Sheet::Column& column : sheet_.columns()) {
      if (std::ranges::count(row_.names, column.field()) == 0) {
        return Error("columns: the table has no field " + QuoteCell(column.field()) +
                     DidYouMean(column.field(), row_.names));
      }
      headings[column.field()] = column.heading();
      taken.insert(column.heading());
    }
    for (size_t i = 0; i < row_.parts.size(); ++i) {
      const ParameterType& field = row_.parts[i];
      const std::string& name = row_.names[i];
      if (!field.is_scalar()) {
        if (field.may_be_omitted()) continue;
        return Error(
            fmt::format("the field '{}' is {}, which a cell cannot hold", name, Describe(field)),
            "make it a str, and split that in the model");
      }
      const bool is_mapped = headings.contains(name);
      const std::string usual = lacks_header ? std::to_string(i + 1) : name;
      if (lacks_header && !is_mapped && taken.contains(usual)) {
        if (field.may_be_omitted()) continue;
        return Error(fmt::format("column {} is taken, so the field '{}' has none", usual, name),
                     "give its number in columns:");
      }
      Request(i, is_mapped ? headings[name] : usual, field.may_be_omitted() && !is_mapped);
    }
    return requests_.empty() ? Error("the table has no field that a cell can hold")
                             : absl::OkStatus();
  }

  // All the dates in a file are in one order, which any of them may show.
  absl::Status FindDateOrder() {
    const std::string& given = sheet_.dates();
    if (given == "dmy") order_ = DateOrder::kDayFirst;
    if (given == "mdy") order_ = DateOrder::kMonthFirst;
    if (!given.empty() && std::ranges::count(kDateOptions, given) == 0)
      return Error(kBadDateOption);
    for (size_t i = 0; i < types_.size(); ++i) {
      if (types_[i]->kind != ParameterType::kTime) continue;
      const TextCells& texts = table_.columns[i].texts;
      for (uint32_t code = 1; code < texts.code_count() && order_ == DateOrder::kUnknown; ++code) {
        order_ = OrderShownBy(texts.TextOf(code));
      }
    }
    return absl::OkStatus();
  }

  // A date that has lost its format is a number, which would pass for one in the model's unit.
  absl::Status ReadNumbersAsTimes(size_t column, std::vector<double>& numbers) const {
    const auto is_number = [](double cell) { return !std::isnan(cell); };
    const auto first = std::ranges::find_if(numbers, is_number);
    if (first == numbers.end() || sheet_.dates() == "none") return absl::OkStatus();
    const std::optional<int64_t> start = clock_ ? clock_->start : std::nullopt;
    if (sheet_.dates() == "serial") {
      if (!start) return Error("dates: serial needs the model to have a clock with a start");
      for (double& cell : numbers) {
        const double seconds = std::round((cell - kSerialDayOf1970) * kSecondsPerDay);
        cell = clock_->FromSeconds(seconds - static_cast<double>(*start));
      }
      return absl::OkStatus();
    }
    const auto may_be_date = [&](double x) { return std::isnan(x) || LooksLikeDate(x, *start); };
    if (!start || !std::ranges::all_of(numbers, may_be_date)) return absl::OkStatus();
    return CellError(
        first - numbers.begin(), column,
        fmt::format("'{}' could be a date that has lost its format; write it as one, or "
                    "add dates: serial if it is a spreadsheet's count of days, or "
                    "dates: none if it is in {}",
                    *first, clock_->unit.name));
  }

  absl::StatusOr<double> ReadTimeCell(std::string_view text, const ParameterType& field) const {
    const auto read = [&](char mark) {
      return field.kind == ParameterType::kTime ? ReadTime(text, clock_, order_, mark)
                                                : ReadDuration(text, clock_, mark);
    };
    if (absl::StatusOr<double> time = read(table_.decimal_mark); time.ok()) return time;
    // No number in the file may have shown the mark, and "1,5 h" shows it for itself.
    const char other = table_.decimal_mark == '.' ? ',' : '.';
    absl::StatusOr<double> time = read(other);
    if (!time.ok() || !MayGroupThousands(text, other)) return time;
    return absl::InvalidArgumentError(
        R"(is ambiguous; leave out a thousands mark, or give decimal: "." or decimal: ",")");
  }

  // Gives the number that a text stands for, or else its index among `kept`, to which it is added
  // as the model has it. An error follows the quoted text.
  absl::StatusOr<double> Interpret(std::string_view text, const ParameterType& field,
                                   std::vector<std::string>& kept) const {
    if (field.is_temporal()) return ReadTimeCell(text, field);
    if (text.find("\uFFFD") != std::string::npos)
      return absl::InvalidArgumentError("is not UTF-8 text; save the file as CSV UTF-8");
    if (text.size() > kLongestCell) return absl::InvalidArgumentError("is too long");
    if (text.starts_with('#') && std::ranges::count(kErrorCells, text) > 0)
      return absl::InvalidArgumentError("is a formula that has no result");
    if (field.kind == ParameterType::kString) {
      kept.emplace_back(text);
    } else {
      const auto value = ConformScalar(TextValue(std::string(text)), field);
      if (!value) return absl::InvalidArgumentError("is not " + Describe(field));
      if (const auto* number = std::get_if<double>(&*value)) return *number;
      kept.push_back(AsDatum(*value, Datum::kText)->text);
    }
    return static_cast<double>(kept.size() - 1);
  }

  absl::Status Convert(size_t column, DataColumn& result) {
    CsvTable::Column cells = std::move(table_.columns[column]);
    const ParameterType& field = *types_[column];
    if (cells.numbers.empty() && cells.texts.empty()) return absl::OkStatus();
    if (field.kind == ParameterType::kTime && source_.has_sheet())
      MANYRUN_RETURN_IF_ERROR(ReadNumbersAsTimes(column, cells.numbers));
    result.cells = std::move(cells.numbers);
    result.cells.resize(table_.rows.size(), NAN);
    if (!field.is_number()) result.texts.reserve(cells.texts.code_count());
    std::vector<double> meanings(cells.texts.code_count(), NAN);  // By code.
    for (size_t i = 0; i < result.cells.size(); ++i) {
      double& cell = result.cells[i];
      if (!std::isnan(cell) && !FitsNumber(cell, field))
        return CellError(i, column, fmt::format("'{}' is not {}", cell, Describe(field)));
      const uint32_t code = cells.texts.CodeAt(i);
      if (code == 0) continue;
      if (std::isnan(meanings[code])) {
        const std::string_view text = cells.texts.TextOf(code);
        if (StandsForBlank(text)) continue;
        const absl::StatusOr<double> meaning = Interpret(text, field, result.texts);
        if (!meaning.ok()) {
          return CellError(i, column,
                           QuoteCell(text) + " " + std::string(meaning.status().message()));
        }
        meanings[code] = *meaning;
      }
      cell = meanings[code];
    }
    if (std::cmp_not_equal(fields_[column], key_)) return absl::OkStatus();
    if (field.is_number())
      return CheckKeys(column, cells, result, [](double x) { return x + 0.0; });
    return CheckKeys(column, cells, result, [&](double index) {
      return std::string_view(result.texts[static_cast<size_t>(index)]);
    });
  }

  template <typename KeyOf>
  absl::Status CheckKeys(size_t column, const CsvTable::Column& written, const DataColumn& read,
                         KeyOf key_of) const {
    const std::vector<double>& cells = read.cells;
    const auto blank = std::ranges::find_if(cells, [](double x) { return std::isnan(x); });
    if (blank != cells.end()) return CellError(blank - cells.begin(), column, "the key is missing");
    // Keys usually rise.
    if (std::ranges::adjacent_find(cells, std::greater_equal(), key_of) == cells.end())
      return absl::OkStatus();
    absl::flat_hash_map<decltype(key_of(0.0)), size_t> first_of(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      const auto [first, is_new] = first_of.emplace(key_of(cells[i]), i);
      if (is_new) continue;
      const std::string text(written.texts.TextAt(i));
      return CellError(i, column,
                       fmt::format("{} is the key of row {} too",
                                   QuoteCell(text.empty() ? ValueText(cells[i]) : text),
                                   table_.rows[first->second]));
    }
    return absl::OkStatus();
  }

  const v1::Table& source_;
  const v1::Sheet& sheet_;
  const ParameterType& row_;
  const int key_;
  const std::optional<ModelClock>& clock_;
  std::vector<size_t> fields_;  // The field of each requested column.
  std::vector<const ParameterType*> types_;
  std::vector<ColumnRequest> requests_;
  std::span<const std::string> blanks_;
  CsvTable table_;
  DateOrder order_ = DateOrder::kUnknown;
};

}  // namespace

absl::StatusOr<ParameterValue> ReadTable(const v1::Table& table, const ParameterType& type,
                                         const std::optional<ModelClock>& clock) {
  return TableReader(table, type, clock).Read();
}

absl::StatusOr<TableCells> ReadTableCells(const v1::Table& table,
                                          std::span<const WantedColumn> columns,
                                          const ModelClock& clock,
                                          std::span<const std::string> blanks) {
  ParameterType type = {.kind = ParameterType::kTable, .parts = {{.kind = ParameterType::kRecord}}};
  for (const WantedColumn& column : columns) {
    type.parts[0].names.push_back(column.heading);
    type.parts[0].parts.push_back({.kind = column.kind, .is_optional = true});
  }
  return TableReader(table, type, clock).ReadCells(blanks);
}

}  // namespace manyrun::server
