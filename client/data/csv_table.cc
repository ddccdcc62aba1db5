#include "client/data/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "client/data/csv_columns.h"
#include "client/data/csv_header.h"
#include "client/data/csv_rows.h"
#include "client/data/total_rows.h"
#include "client/input/source.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxRangesSuggested = 20;

// The columns that may label rows: the first few that were not requested.
std::vector<size_t> LabelColumns(const CsvHeader& header) {
  std::vector<bool> is_asked(header.width);
  for (const size_t place : header.places) is_asked[place] = true;
  std::vector<size_t> places;
  for (size_t i = 0; i < header.width && places.size() < TotalRowFinder::kMaxLabels; ++i) {
    if (!is_asked[i]) places.push_back(i);
  }
  return places;
}

// Decides which rows are data, and has NumberColumns read them.
class ColumnReader {
 public:
  ColumnReader(const Source& file, std::span<const std::string> names, CsvHeader header,
               const CsvOptions& options)
      : file_(file),
        names_(names),
        header_(std::move(header)),
        choice_(options.rows),
        label_columns_(LabelColumns(header_)),
        rows_(file, header_.delimiter),
        columns_(file, names, header_, options.decimal_mark),
        latest_row_(header_.row) {}

  absl::StatusOr<std::vector<double>> Read() && {
    const size_t last_chosen = choice_ ? choice_->ranges().back().last : RowChoice::kBottom;
    while (latest_row_ < last_chosen && rows_.Next()) {
      if (rows_.number() <= header_.row) continue;
      NoteBlankRowsAbove();
      latest_row_ = rows_.number();
      if (IsChosen(latest_row_)) MANYRUN_RETURN_IF_ERROR(ReadRow());
    }
    MANYRUN_RETURN_IF_ERROR(rows_.status());
    if (choice_) MANYRUN_RETURN_IF_ERROR(CheckChoice());
    if (data_rows_.empty()) {
      return file_.ErrorAt(std::nullopt, "there are no rows under " + QuoteCell(names_[0]));
    }
    MANYRUN_RETURN_IF_ERROR(CheckBlankRows());
    MANYRUN_LET(numbers, std::move(columns_).Finish());
    if (!choice_) {
      if (const auto totals = totals_.Find(numbers); !totals.empty()) return RefuseTotals(totals);
    }
    return std::move(numbers);
  }

 private:
  struct BlankRow {
    size_t number;
    size_t offset;
  };

  bool IsChosen(size_t row) const { return !choice_ || choice_->Contains(row); }

  absl::Status ReadRow() {
    const std::vector<CsvRows::Cell>& cells = rows_.cells();
    MANYRUN_RETURN_IF_ERROR(CheckWidth());
    if (columns_.size() + names_.size() > kMaxCsvNumbers) {
      return file_.ErrorAt(
          cells[0].offset,
          fmt::format("these columns hold over {} million numbers", kMaxCsvNumbers / 1'000'000));
    }
    MANYRUN_RETURN_IF_ERROR(columns_.AddRow(cells, rows_.number()));
    data_rows_.push_back(rows_.number());
    TotalRowFinder::Labels labels;
    for (size_t i = 0; i < label_columns_.size() && label_columns_[i] < cells.size(); ++i) {
      labels[i] = cells[label_columns_[i]].text;
    }
    totals_.AddRow(labels);
    return absl::OkStatus();
  }

  // Refuses a row with extra cells. An unquoted decimal comma in a comma-separated file shifts the
  // later cells to the right, so even an empty extra cell counts if the rows differ in width.
  absl::Status CheckWidth() {
    const std::vector<CsvRows::Cell>& cells = rows_.cells();
    if (data_rows_.empty()) first_width_ = cells.size();
    const bool is_odd = header_.delimiter == ',' && cells.size() != first_width_;
    for (size_t i = header_.width; i < cells.size(); ++i) {
      if (cells[i].text.empty() && !is_odd) continue;
      return file_.ErrorAt(
          cells[i].offset,
          fmt::format("row {} has {} cells, but the header in row {} has {}", rows_.number(),
                      cells.size(), header_.row, header_.width),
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
    is_double_spaced_ &= rows_.number() == latest_row_ + 2;
    size_t offset = rows_.cells()[0].offset;
    for (size_t row = rows_.number() - 1; !blank_ && row > latest_row_; --row) {
      offset = file_.text.rfind('\n', offset - 2) + 1;
      if (IsChosen(row)) blank_ = {row, offset};
    }
  }

  // In a file of one column, a missing value is saved as a blank line, and skipping it would shift
  // every later value up. A blank line after every row is harmless: it comes from doubled line
  // ends.
  absl::Status CheckBlankRows() const {
    const bool has_one_column = names_.size() == 1 && !totals_.has_labels();
    if (!blank_ || !has_one_column || (is_double_spaced_ && data_rows_.size() > 1)) {
      return absl::OkStatus();
    }
    return file_.ErrorAt(blank_->offset,
                         fmt::format("row {} is blank, so a value of {} seems to be missing",
                                     blank_->number, QuoteCell(names_[0])),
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

  const Source& file_;
  const std::span<const std::string> names_;
  const CsvHeader header_;
  const std::optional<RowChoice>& choice_;
  const std::vector<size_t> label_columns_;
  CsvRows rows_;
  NumberColumns columns_;
  TotalRowFinder totals_;
  std::vector<uint32_t> data_rows_;  // The number of each row that was read.
  size_t first_width_ = 0;
  size_t latest_row_;  // The last row read that was not blank.
  std::optional<BlankRow> blank_;
  bool is_double_spaced_ = true;
};

}  // namespace

absl::StatusOr<std::vector<double>> ReadColumns(const Source& file,
                                                std::span<const std::string> names,
                                                const CsvOptions& options) {
  MANYRUN_LET(header, CsvHeader::Find(file, names));
  return ColumnReader(file, names, std::move(header), options).Read();
}

}  // namespace manyrun::client
