#include "server/convert/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "common/csv/csv_table.h"
#include "engine/bytecode/datum.h"
#include "engine/calendar/time_text.h"
#include "engine/experiment/plan/parameter_values.h"
#include "proto/status_macros.h"
#include "server/convert/diagnostic_text.h"

namespace manyrun::server {
namespace {

constexpr size_t kLongestCell = 1'000'000;  // A model's longest string.

// Packed numbers go by the same rules as a file's.
v1::Sheet SheetOfNumbers(const v1::Table& table) {
  v1::Sheet sheet;
  sheet.set_decimal(".");
  sheet.add_rows("all");
  sheet.set_lacks_header(table.headings().empty());
  std::string& text = *sheet.mutable_text();
  for (const std::string& heading : table.headings()) {
    text += (text.empty() ? "\"" : ",\"") + absl::StrReplaceAll(heading, {{"\"", "\"\""}}) + '"';
  }
  const auto width = static_cast<int>(std::max(table.columns(), 1U));
  for (int i = 0; i < table.values_size(); ++i) {
    if (!text.empty()) text += i % width == 0 ? '\n' : ',';
    text += fmt::format("{}", table.values(i));
  }
  return sheet;
}

class TableReader {
 public:
  TableReader(const v1::Sheet& sheet, const ParameterType& type,
              const std::optional<ModelClock>& clock)
      : sheet_(sheet), row_(type.parts[0]), key_(type.key), clock_(clock) {}

  absl::StatusOr<ParameterValue> Read() && {
    MANYRUN_LET(options, Options());
    MANYRUN_RETURN_IF_ERROR(RequestColumns());
    const CsvFile file = {sheet_.text(),
                          [this](auto /*offset*/, const std::string& message,
                                 const std::string& hint) { return Error(message, hint); }};
    MANYRUN_LET(table, ReadCsvTable(file, requests_, options));
    table_ = std::move(table);
    MANYRUN_RETURN_IF_ERROR(FindDateOrder());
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

 private:
  absl::Status Error(const std::string& message, const std::string& hint = "") const {
    const std::string& file = sheet_.file_name();
    return absl::InvalidArgumentError((file.empty() ? "" : file + ": ") + message +
                                      (hint.empty() ? "" : "; " + hint));
  }

  absl::Status CellError(size_t index, size_t column, const std::string& cause) const {
    return Error(fmt::format("row {}, column {}: {}", table_.rows[index],
                             QuoteCell(requests_[column].name), cause));
  }

  absl::StatusOr<CsvOptions> Options() const {
    const std::string& decimal = sheet_.decimal();
    if (!decimal.empty() && decimal != "." && decimal != ",")
      return Error("decimal is a point or a comma");
    CsvOptions options = {.decimal_mark = decimal[0], .lacks_header = sheet_.lacks_header()};
    if (!sheet_.rows().empty()) options.rows.emplace();
    for (const std::string& range : sheet_.rows())
      MANYRUN_RETURN_IF_ERROR(options.rows->Add(range));
    return options;
  }

  absl::Status RequestColumns() {
    absl::flat_hash_map<std::string, std::string> headings;
    for (const v1::Sheet::Column& column : sheet_.columns()) {
      if (std::ranges::count(row_.names, column.field()) == 0) {
        return Error("columns: the table has no field " + QuoteCell(column.field()) +
                     DidYouMean(column.field(), row_.names));
      }
      headings[column.field()] = column.heading();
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
      const bool is_number =
          field.kind == ParameterType::kNumber || field.kind == ParameterType::kWhole;
      fields_.push_back(i);
      requests_.push_back({.name = is_mapped               ? headings[name]
                                   : sheet_.lacks_header() ? std::to_string(i + 1)
                                                           : name,
                           .kind = is_number             ? ColumnRequest::kNumber
                                   : field.is_temporal() ? ColumnRequest::kEither
                                                         : ColumnRequest::kText,
                           .may_be_blank = field.may_be_omitted(),
                           .may_be_missing = field.may_be_omitted() && !is_mapped});
    }
    return requests_.empty() ? Error("the table has no field that a cell can hold")
                             : absl::OkStatus();
  }

  // All the dates in a file are in one order, which any of them may show.
  absl::Status FindDateOrder() {
    const std::string& given = sheet_.dates();
    if (given == "dmy") order_ = DateOrder::kDayFirst;
    if (given == "mdy") order_ = DateOrder::kMonthFirst;
    if (!given.empty() && order_ == DateOrder::kUnknown) return Error("dates is dmy or mdy");
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (row_.parts[fields_[i]].kind != ParameterType::kTime) continue;
      for (const std::string& text : table_.columns[i].texts) {
        if (order_ != DateOrder::kUnknown) return absl::OkStatus();
        order_ = OrderShownBy(text);
      }
    }
    return absl::OkStatus();
  }

  // Gives the number that a text stands for, or else leaves the text as the model has it. An error
  // follows the quoted text.
  absl::StatusOr<std::optional<double>> Interpret(std::string& text,
                                                  const ParameterType& field) const {
    if (field.is_temporal()) {
      const auto read = [&](char mark) {
        return field.kind == ParameterType::kTime ? ReadTime(text, clock_, order_, mark)
                                                  : ReadDuration(text, clock_, mark);
      };
      // No number in the file may have shown the mark, and "1,5 h" shows it for itself.
      absl::StatusOr<double> time = read(table_.decimal_mark);
      if (!time.ok()) time = read(table_.decimal_mark == '.' ? ',' : '.');
      if (!time.ok()) return time.status();
      return std::optional(*time);
    }
    if (text.find("\uFFFD") != std::string::npos)
      return absl::InvalidArgumentError("is not UTF-8 text; save the file as CSV UTF-8");
    if (text.size() > kLongestCell) return absl::InvalidArgumentError("is too long");
    if (field.kind == ParameterType::kString) return std::optional<double>();
    const std::optional<ParameterValue> value = ConformScalar(TextValue(text), field);
    if (!value) return absl::InvalidArgumentError("is not " + Describe(field));
    if (const auto* number = std::get_if<double>(&*value)) return std::optional(*number);
    text = AsDatum(*value, Datum::kText)->text;
    return std::optional<double>();
  }

  absl::Status Convert(size_t column, DataColumn& result) {
    CsvTable::Column& cells = table_.columns[column];
    const ParameterType& field = row_.parts[fields_[column]];
    if (cells.numbers.empty() && cells.codes.empty()) return absl::OkStatus();
    result.cells = std::move(cells.numbers);
    result.cells.resize(table_.rows.size(), NAN);
    std::vector<double> meanings;  // Of the texts so far.
    for (size_t i = 0; i < result.cells.size(); ++i) {
      double& cell = result.cells[i];
      if (!std::isnan(cell) && !FitsNumber(cell, field))
        return CellError(i, column, fmt::format("'{}' is not a whole number", cell));
      if (cells.TextAt(i) == nullptr) continue;
      const size_t index = cells.codes[i] - 1;
      if (index == meanings.size()) {
        const auto meaning = Interpret(cells.texts[index], field);
        if (!meaning.ok()) {
          return CellError(
              i, column,
              QuoteCell(cells.texts[index]) + " " + std::string(meaning.status().message()));
        }
        meanings.push_back(meaning->value_or(static_cast<double>(index)));
      }
      cell = meanings[index];
    }
    if (static_cast<int>(fields_[column]) == key_)
      MANYRUN_RETURN_IF_ERROR(CheckKeys(column, result.cells));
    if (!field.is_number()) result.texts = std::move(cells.texts);
    return absl::OkStatus();
  }

  absl::Status CheckKeys(size_t column, const std::vector<double>& keys) const {
    // Keys usually rise, and the indices of distinct texts always do.
    if (std::ranges::adjacent_find(keys, std::not_fn(std::less())) == keys.end())
      return absl::OkStatus();
    absl::flat_hash_map<double, size_t> first_of;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (std::isnan(keys[i])) return CellError(i, column, "the key is missing");
      const auto [first, is_new] = first_of.emplace(keys[i] + 0.0, i);
      if (is_new) continue;
      const std::string* const text = table_.columns[column].TextAt(i);
      return CellError(i, column,
                       fmt::format("{} is the key of row {} too",
                                   QuoteCell(text != nullptr ? *text : ValueText(keys[i])),
                                   table_.rows[first->second]));
    }
    return absl::OkStatus();
  }

  const v1::Sheet& sheet_;
  const ParameterType& row_;
  const int key_;
  const std::optional<ModelClock>& clock_;
  std::vector<size_t> fields_;  // The field of each requested column.
  std::vector<ColumnRequest> requests_;
  CsvTable table_;
  DateOrder order_ = DateOrder::kUnknown;
};

}  // namespace

absl::StatusOr<ParameterValue> ReadTable(const v1::Table& table, const ParameterType& type,
                                         const std::optional<ModelClock>& clock) {
  if (table.has_sheet()) return TableReader(table.sheet(), type, clock).Read();
  return TableReader(SheetOfNumbers(table), type, clock).Read();
}

}  // namespace manyrun::server
