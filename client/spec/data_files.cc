#include "client/spec/data_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "client/input/source.h"
#include "client/spec/csv_reference.h"
#include "client/workbook/workbook.h"
#include "common/csv/csv_table.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// Estimates of the memory that a file comes to take, for FileSource::CheckExpansion.
constexpr size_t kLeastScenarioExpansion = 50;  // Times the size of a file of scenarios.
constexpr size_t kBytesPerScenario = 500;       // Besides its texts.
constexpr size_t kBytesPerColumn = 1000;
constexpr size_t kBytesPerListItem = 128;

void SetList(std::span<const double> numbers, size_t columns, google::protobuf::Value& value) {
  google::protobuf::ListValue& list = *value.mutable_list_value();
  for (size_t i = 0; i < numbers.size(); i += std::max<size_t>(columns, 1)) {
    if (columns == 0) {
      list.add_values()->set_number_value(numbers[i]);
    } else {
      SetList(numbers.subspan(i, columns), 0, *list.add_values());
    }
  }
}

// Protobuf's strings must be UTF-8, but only the cells that the model reads need be.
std::string WithBadBytesReplaced(std::string text) {
  if (ValidUtf8Bytes(text) == text.size()) return text;
  std::string valid;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t size = ValidUtf8Bytes(rest);
    valid.append(rest.substr(0, size)).append(size < rest.size() ? "\uFFFD" : "");
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
  return valid;
}

absl::StatusOr<Source> ReadBytes(const CsvReference& reference, const std::string& path,
                                 const FileSource& files) {
  return reference.is_workbook ? Source::ReadBinary(path, kMaxCsvBytes, files)
                               : Source::ReadUnchecked(path, kMaxCsvBytes, files);
}

// It settles the decimal mark of a workbook.
absl::StatusOr<Source> AsCsvText(CsvReference& reference, Source file) {
  if (!reference.is_workbook) return file;
  MANYRUN_LET(text, SheetAsCsv(file, reference.sheet));
  reference.options.decimal_mark = '.';
  return Source{reference.sheet.empty() ? file.name : file.name + "[" + reference.sheet + "]",
                std::move(text)};
}

absl::Status SetSheet(const CsvReference& reference, Source file, v1::Sheet& sheet) {
  // This check is for the files that are not text, which would not reach the server as they are.
  MANYRUN_RETURN_IF_ERROR(FindHeadings(file.AsCsv()).status());
  sheet.set_file_name(WithBadBytesReplaced(file.name));
  sheet.set_text(WithBadBytesReplaced(std::move(file.text)));
  for (const auto& [field, heading] : reference.headings) {
    v1::Sheet::Column& column = *sheet.add_columns();
    column.set_field(field);
    column.set_heading(heading);
  }
  const CsvOptions& options = reference.options;
  sheet.set_lacks_header(options.lacks_header);
  if (options.decimal_mark != 0) sheet.set_decimal(std::string(1, options.decimal_mark));
  for (const std::string& range : options.rows.value_or(RowChoice()).Texts()) sheet.add_rows(range);
  sheet.set_dates(reference.dates);
  return absl::OkStatus();
}

// Without a name of its own, a scenario is named as in a sweep. `table` has each of the columns as
// text, and then each again as it was requested.
void SetScenario(const CsvTable& table, std::span<const ColumnRequest> columns, size_t row,
                 v1::Scenario& scenario) {
  std::vector<std::string> settings;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string text(table.columns[i].texts.TextAt(row));
    if (text.empty()) continue;
    if (columns[i].kind == ColumnRequest::kText) {
      scenario.set_name(text);
      continue;
    }
    const double number = table.columns[columns.size() + i].numbers[row];
    const std::string shown = fmt::format("{}", number);
    // The parameter may be text, such as a code "1.10". The server reads a number in that form too.
    double plain = 0;
    const bool keeps_text =
        std::isnan(number) || (absl::SimpleAtod(text, &plain) && plain == number &&
                               (text != shown || number != std::floor(number)));
    google::protobuf::Value& value = (*scenario.mutable_parameters())[columns[i].name];
    keeps_text ? value.set_string_value(text) : value.set_number_value(number);
    settings.push_back(columns[i].name + "=" + (keeps_text ? text : shown));
  }
  if (scenario.name().empty()) scenario.set_name(absl::StrJoin(settings, ", "));
}

}  // namespace

absl::Status LoadSheet(CsvReference reference, v1::Sheet& sheet, const FileSource& files) {
  MANYRUN_LET(bytes, ReadBytes(reference, reference.file, files));
  MANYRUN_LET(file, AsCsvText(reference, std::move(bytes)));
  return SetSheet(reference, std::move(file), sheet);
}

absl::StatusOr<Source> DataFiles::Open(CsvReference& reference, size_t offset,
                                       const std::string& prefix) {
  const std::string path = source_.PathOf(reference.file);
  absl::StatusOr<Source> file = ReadBytes(reference, path, *source_.files);
  if (!file.ok()) {
    return source_.ErrorAt(offset, prefix + std::string(file.status().message()),
                           source_.name.empty() ? "" : "the path is relative to the spec file");
  }
  files_read_.push_back(path);
  return AsCsvText(reference, *std::move(file));
}

absl::Status DataFiles::CheckExpansion(size_t bytes, size_t offset,
                                       const std::string& prefix) const {
  const absl::Status status = source_.files->CheckExpansion(bytes);
  return status.ok() ? status : source_.ErrorAt(offset, prefix + std::string(status.message()));
}

v1::Table& DataFiles::AddTable(const std::string& origin, google::protobuf::Value& value) {
  (*value.mutable_struct_value()->mutable_fields())["table"].set_number_value(spec_.tables_size());
  tables_.emplace(origin, value);
  v1::Table& table = *spec_.add_tables();
  table.set_origin(origin);
  return table;
}

absl::StatusOr<std::vector<std::string>> DataFiles::ReadScenarios(const DocumentNode& map) {
  const std::string prefix = "scenarios: ";
  MANYRUN_LET(reference, CsvReference::Parse(source_, map, prefix));
  if (!reference.names.empty() || !reference.headings.empty() || reference.options.lacks_header ||
      !reference.dates.empty()) {
    return source_.ErrorAt(map.offset, prefix + "only sheet, rows and decimal can be given here",
                           "head each column with the name of a parameter");
  }
  MANYRUN_LET(file, Open(reference, map.offset, prefix));
  MANYRUN_RETURN_IF_ERROR(
      CheckExpansion(kLeastScenarioExpansion * file.text.size(), map.offset, prefix));
  file.text = WithBadBytesReplaced(std::move(file.text));
  MANYRUN_LET(headings, FindHeadings(file.AsCsv()));
  std::vector<ColumnRequest> requests;
  for (const ColumnRequest::Kind kind : {ColumnRequest::kText, ColumnRequest::kEither}) {
    for (const std::string& heading : headings) {
      requests.push_back({heading, FoldName(heading) == "name" ? ColumnRequest::kText : kind,
                          /*may_be_blank=*/true});
    }
  }
  // A design's levels often add up, and it has no totals.
  if (!reference.options.rows) MANYRUN_RETURN_IF_ERROR(reference.options.rows.emplace().Add("all"));
  MANYRUN_LET(table, ReadCsvTable(file.AsCsv(), requests, reference.options));
  if (table.rows.empty()) return file.ErrorAt(std::nullopt, "there are no rows under the header");
  std::vector<std::string> places;
  size_t bytes = kBytesPerColumn * headings.size();
  for (size_t row = 0; row < table.rows.size(); ++row) {
    places.push_back(fmt::format("{}: row {}", file.name, table.rows[row]));
    v1::Scenario& scenario = *spec_.add_scenarios();
    SetScenario(table, std::span(requests).last(headings.size()), row, scenario);
    // Each row repeats the headings and the file's name, however short the row itself is.
    bytes += kBytesPerScenario + scenario.ByteSizeLong() + places.back().size();
    MANYRUN_RETURN_IF_ERROR(CheckExpansion(bytes, map.offset, prefix));
  }
  return places;
}

absl::Status DataFiles::Read(const DocumentNode& map, const std::string& path, Place place,
                             google::protobuf::Value& value) {
  const std::string prefix = path.empty() ? "" : path + ": ";
  MANYRUN_LET(reference, CsvReference::Parse(source_, map, prefix));
  const bool is_table = reference.names.empty();
  const bool may_pack = place == Place::kWhole || (is_table && place == Place::kItemOfWhole);
  const std::string origin = reference.Text();
  if (const auto known = tables_.find(origin); may_pack && known != tables_.end()) {
    value = known->second;
    return absl::OkStatus();
  }

  if (is_table && !may_pack) {
    return source_.ErrorAt(
        map.offset, prefix + "a column's name is missing",
        "only a whole parameter can be a table; write {csv: FILE, column: NAME}");
  }
  MANYRUN_LET(file, Open(reference, map.offset, prefix));
  if (is_table) {
    return SetSheet(reference, std::move(file), *AddTable(origin, value).mutable_sheet());
  }
  const size_t bytes = file.text.size() + kBytesPerColumn * reference.names.size();
  MANYRUN_RETURN_IF_ERROR(CheckExpansion(bytes, map.offset, prefix));
  MANYRUN_LET(numbers, ReadColumns(file.AsCsv(), reference.names, reference.options));
  numbers_ += numbers.size();
  if (numbers_ > kMaxCsvNumbers) {
    return source_.ErrorAt(map.offset,
                           fmt::format("{}the spec reads over {} million numbers in all", prefix,
                                       kMaxCsvNumbers / 1'000'000));
  }

  const size_t columns = reference.is_nested ? reference.names.size() : 0;
  if (!may_pack || numbers.size() <= kMaxUnpackedNumbers) {
    MANYRUN_RETURN_IF_ERROR(
        CheckExpansion(bytes + kBytesPerListItem * numbers.size(), map.offset, prefix));
    SetList(numbers, columns, value);
    return absl::OkStatus();
  }
  v1::Table& table = AddTable(origin, value);
  table.mutable_values()->Assign(numbers.begin(), numbers.end());
  table.set_columns(columns);
  return absl::OkStatus();
}

}  // namespace manyrun::client
