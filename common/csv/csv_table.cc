#include "common/csv/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "common/csv/csv_columns.h"
#include "common/csv/csv_file.h"
#include "common/csv/csv_header.h"
#include "common/csv/csv_number.h"
#include "common/csv/csv_rows.h"
#include "common/csv/total_rows.h"
#include "proto/status_macros.h"

namespace manyrun {
namespace {

constexpr size_t kMaxRangesSuggested = 20;

bool IsName(const ColumnRequest& request) {
  return request.kind == ColumnRequest::kText && !request.may_be_blank;
}

// The columns that may label rows: the first that was requested as text, or else the first few
// that were not requested.
std::vector<size_t> LabelColumns(const CsvHeader& header, std::span<const ColumnRequest> requests) {
  std::vector<bool> is_asked(header.width);
  for (size_t i = 0; i < requests.size(); ++i) {
    const size_t place = header.places[i];
    if (place == CsvHeader::kMissing) continue;
    if (IsName(requests[i])) return {place};
    is_asked[place] = true;
  }
  std::vector<size_t> places;
  for (size_t i = 0; i < header.width && places.size() < TotalRowFinder::kMaxLabels; ++i) {
    if (!is_asked[i]) places.push_back(i);
  }
  return places;
}

// The names of the columns that the file has, and that may hold numbers.
std::vector<std::string> NumericNames(const CsvHeader& header,
                                      std::span<const ColumnRequest> requests) {
  std::vector<std::string> names;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (requests[i].kind != ColumnRequest::kText && header.places[i] != CsvHeader::kMissing)
      names.push_back(requests[i].name);
  }
  return names;
}

bool LooksLikeNumber(const std::string& text) {
  if (text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1])) return false;
  // Dates and times are common here, and quicker to rule out than to parse twice.
  if (text.find(':') != std::string::npos) return false;
  return ParseCell(text, '.') || ParseCell(text, ',');
}

// Decides which rows are data. It keeps their texts, and has NumberColumns read their numbers.
class ColumnReader {
 public:
  ColumnReader(const CsvFile& file, std::span<const ColumnRequest> requests, CsvHeader header,
               const CsvOptions& options, size_t max_cells)
      : file_(file),
        max_cells_(max_cells),
        requests_(requests),
        header_(std::move(header)),
        numeric_names_(NumericNames(header_, requests)),
        choice_(options.rows),
        skips_blank_rows_(options.skips_blank_rows),
        label_columns_(LabelColumns(header_, requests)),
        rows_(file, header_.delimiter),
        columns_(file, numeric_names_, header_, options.decimal_mark),
        texts_(requests.size()),
        totals_(std::ranges::any_of(requests, IsName)),
        latest_row_(header_.row) {}

  // Returns the numbers, row after row.
  absl::StatusOr<std::vector<double>> Read() {
    const size_t last_chosen = choice_ ? choice_->ranges().back().last : RowChoice::kBottom;
    while (latest_row_ < last_chosen && rows_.Next()) {
      if (rows_.number() <= header_.row) continue;
      NoteBlankRowsAbove();
      latest_row_ = rows_.number();
      if (IsChosen(latest_row_)) MANYRUN_RETURN_IF_ERROR(ReadRow());
    }
    MANYRUN_RETURN_IF_ERROR(rows_.status());
    if (choice_) MANYRUN_RETURN_IF_ERROR(CheckChoice());
    if (!skips_blank_rows_) MANYRUN_RETURN_IF_ERROR(CheckBlankRows());
    decimal_mark_ = columns_.DecimalMark();
    MANYRUN_LET(numbers, std::move(columns_).Finish());
    if (!choice_ && !numbers.empty()) MANYRUN_RETURN_IF_ERROR(CheckTotals(numbers));
    return std::move(numbers);
  }

  // Given what Read returned.
  CsvTable TakeTable(std::span<const double> numbers) && {
    CsvTable table = {.rows = std::move(data_rows_), .decimal_mark = decimal_mark_};
    size_t numeric = 0;
    for (size_t i = 0; i < requests_.size(); ++i) {
      CsvTable::Column& column = table.columns.emplace_back();
      column.texts = std::move(texts_[i]);
      if (requests_[i].kind == ColumnRequest::kText || header_.places[i] == CsvHeader::kMissing)
        continue;
      column.numbers.reserve(table.rows.size());
      for (size_t at = numeric++; at < numbers.size(); at += numeric_names_.size())
        column.numbers.push_back(numbers[at]);
    }
    return table;
  }

 private:
  struct BlankRow {
    size_t number;
    size_t offset;
  };

  bool IsChosen(size_t row) const { return !choice_ || choice_->Contains(row); }

  absl::Status ReadRow() {
    const std::span<const CsvRows::Cell> cells = rows_.cells();
    MANYRUN_RETURN_IF_ERROR(CheckWidth());
    if ((data_rows_.size() + 1) * requests_.size() > max_cells_) {
      return file_.ErrorAt(cells[0].offset, TooManyCells(max_cells_));
    }
    size_t numeric = 0;
    for (size_t i = 0; i < requests_.size(); ++i) {
      if (header_.places[i] != CsvHeader::kMissing) MANYRUN_RETURN_IF_ERROR(ReadCell(i, numeric));
    }
    columns_.EndRow(cells);
    data_rows_.push_back(rows_.number());
    TotalRowFinder::Labels labels;
    for (size_t i = 0; i < label_columns_.size() && label_columns_[i] < cells.size(); ++i) {
      labels[i] = cells[label_columns_[i]].text;
    }
    totals_.AddRow(labels);
    return absl::OkStatus();
  }

  // `numeric` counts the columns of this row that NumberColumns has been given.
  absl::Status ReadCell(size_t column, size_t& numeric) {
    const std::span<const CsvRows::Cell> cells = rows_.cells();
    const ColumnRequest& request = requests_[column];
    const size_t place = header_.places[column];
    const CsvRows::Cell& cell = cells[std::min(place, cells.size() - 1)];
    const bool is_blank = place >= cells.size() || cell.text.empty();
    if (is_blank && !request.may_be_blank) {
      return file_.ErrorAt(
          cell.offset,
          fmt::format("row {}, column {}: the cell is empty", rows_.number(),
                      QuoteCell(request.name)),
          fmt::format("give a {}, or delete the row, or leave it out with rows:",
                      request.kind == ColumnRequest::kNumber ? "number" : "value"));
    }
    const bool is_number = !is_blank && request.kind != ColumnRequest::kText &&
                           (request.kind == ColumnRequest::kNumber || LooksLikeNumber(cell.text));
    if (request.kind != ColumnRequest::kNumber) {
      texts_[column].Add(is_blank || is_number ? std::string_view() : cell.text);
    }
    if (request.kind == ColumnRequest::kText) return absl::OkStatus();
    if (is_number) return columns_.AddCell(cell, rows_.number(), numeric++);
    ++numeric;
    columns_.AddGap();
    return absl::OkStatus();
  }

  absl::Status CheckTotals(std::span<const double> numbers) const {
    const auto is_gap = [](double number) { return std::isnan(number); };
    std::vector<double> filled;
    if (std::ranges::any_of(numbers, is_gap)) {
      std::ranges::replace_copy_if(numbers, std::back_inserter(filled), is_gap, 0.0);
      numbers = filled;
    }
    const std::vector<TotalRow> totals = totals_.Find(numbers);
    return totals.empty() ? absl::OkStatus() : RefuseTotals(totals);
  }

  // Refuses a row with extra cells. An unquoted decimal comma in a comma-separated file shifts the
  // later cells to the right, so even an empty extra cell counts if the rows differ in width.
  absl::Status CheckWidth() {
    const std::span<const CsvRows::Cell> cells = rows_.cells();
    if (data_rows_.empty()) first_width_ = cells.size();
    const bool is_odd = header_.delimiter == ',' && cells.size() != first_width_;
    for (size_t i = header_.width; i < cells.size(); ++i) {
      if (cells[i].text.empty() && !is_odd) continue;
      return file_.ErrorAt(
          cells[i].offset,
          fmt::format("row {} has {} cells, but {} {}", rows_.number(), cells.size(),
                      header_.row > 0 ? fmt::format("the header in row {} has", header_.row)
                                      : "the first rows have",
                      header_.width),
          fmt::format("a cell that holds {} goes in quotes", QuoteCell({&header_.delimiter, 1})));
    }
    return absl::OkStatus();
  }

  absl::Status CheckChoice() const {
    const size_t first = choice_->ranges().front().first;
    const RowChoice::Range& final_range = choice_->ranges().back();
    const size_t last =
        final_range.last == RowChoice::kBottom ? final_range.first : final_range.last;
    const bool is_too_high = first != RowChoice::kTop && first <= header_.row;
    if (!is_too_high && last <= latest_row_) return absl::OkStatus();
    return file_.ErrorAt(
        std::nullopt,
        is_too_high
            ? fmt::format("rows: has row {}, but the header is in row {}", first, header_.row)
            : fmt::format("rows: has row {}, but the last is row {}", last, latest_row_),
        "number the rows as a spreadsheet does, from the top of the file");
  }

  void NoteBlankRowsAbove() {
    if (latest_row_ == 0) return;
    is_double_spaced_ &= rows_.number() == latest_row_ + 2;
    size_t offset = rows_.cells()[0].offset;
    for (size_t row = rows_.number() - 1; !blank_ && row > latest_row_; --row) {
      offset = offset < 2 ? 0 : file_.text.rfind('\n', offset - 2) + 1;
      if (IsChosen(row)) blank_ = {row, offset};
    }
  }

  // In a file of one column, a missing value is saved as a blank line, and skipping it would shift
  // every later value up. A blank line after every row is harmless: it comes from doubled line
  // ends.
  absl::Status CheckBlankRows() const {
    const bool has_one_column =
        requests_.size() == 1 && requests_[0].kind != ColumnRequest::kText && !totals_.has_labels();
    if (!blank_ || !has_one_column || (is_double_spaced_ && data_rows_.size() > 1)) {
      return absl::OkStatus();
    }
    return file_.ErrorAt(blank_->offset,
                         fmt::format("row {} is blank, so a value of {} seems to be missing",
                                     blank_->number, QuoteCell(requests_[0].name)),
                         "give the number, or delete the line");
  }

  absl::Status RefuseTotals(std::span<const TotalRow> totals) const {
    const TotalRow& total = totals.front();
    const size_t number = data_rows_[total.index];
    // Reading up to the row again is cheaper than keeping every row's labels.
    CsvRows rows(file_, header_.delimiter);
    while (rows.Next() && rows.number() < number) {
    }
    CsvRows::Cell label{"", rows.cells()[0].offset};
    if (total.label < label_columns_.size() && label_columns_[total.label] < rows.cells().size()) {
      label = rows.cells()[label_columns_[total.label]];
    }
    return file_.ErrorAt(
        label.offset,
        fmt::format("row {} {}{}, so it seems not to be data", number,
                    label.text.empty() ? "has no label" : "is labelled " + QuoteCell(label.text),
                    total.adds_up ? " and holds the sum or mean of other rows" : ""),
        fmt::format("delete it, or say which rows are data, as in rows: {}; if it is data, write "
                    "rows: all",
                    SuggestRows(totals)));
  }

  std::string SuggestRows(std::span<const TotalRow> totals) const {
    RowChoice rest;
    size_t next = data_rows_.front();
    for (const TotalRow& total : totals) {
      rest.Add({next, data_rows_[total.index] - size_t{1}});
      next = data_rows_[total.index] + 1;
      if (rest.ranges().size() == kMaxRangesSuggested) {
        std::string start = rest.Text();
        return start.insert(start.size() - 1, ", ...");
      }
    }
    rest.Add({next, data_rows_.back()});
    return rest.Text();
  }

  const CsvFile& file_;
  const size_t max_cells_;
  const std::span<const ColumnRequest> requests_;
  const CsvHeader header_;
  const std::vector<std::string> numeric_names_;
  const std::optional<RowChoice>& choice_;
  const bool skips_blank_rows_;
  const std::vector<size_t> label_columns_;
  CsvRows rows_;
  NumberColumns columns_;
  std::vector<TextCells> texts_;  // For each requested column.
  char decimal_mark_ = '.';
  TotalRowFinder totals_;
  std::vector<uint32_t> data_rows_;  // The number of each row that was read.
  size_t first_width_ = 0;
  size_t latest_row_;  // The last row read that was not blank.
  std::optional<BlankRow> blank_;
  bool is_double_spaced_ = true;
};

absl::StatusOr<CsvHeader> HeaderOf(const CsvFile& file, std::span<const ColumnRequest> columns,
                                   const CsvOptions& options) {
  return options.lacks_header ? CsvHeader::ByNumber(file, columns, options.decimal_mark)
                              : CsvHeader::Find(file, columns);
}

}  // namespace

std::string TooManyCells(size_t limit) {
  return fmt::format("these columns hold over {} million cells", limit / 1'000'000);
}

absl::StatusOr<CsvTable> ReadCsvTable(const CsvFile& file, std::span<const ColumnRequest> columns,
                                      const CsvOptions& options) {
  MANYRUN_LET(header, HeaderOf(file, columns, options));
  ColumnReader reader(file, columns, std::move(header), options, kMaxTableCells);
  MANYRUN_LET(numbers, reader.Read());
  return std::move(reader).TakeTable(numbers);
}

absl::StatusOr<std::vector<double>> ReadColumns(const CsvFile& file,
                                                std::span<const std::string> names,
                                                const CsvOptions& options) {
  std::vector<ColumnRequest> columns;
  for (const std::string& name : names) columns.push_back({.name = name});
  MANYRUN_LET(header, HeaderOf(file, columns, options));
  MANYRUN_LET(numbers,
              ColumnReader(file, columns, std::move(header), options, kMaxCsvNumbers).Read());
  if (!numbers.empty()) return std::move(numbers);
  return file.ErrorAt(std::nullopt, "there are no rows under " + QuoteCell(names[0]));
}

}  // namespace manyrun
