#include "common/csv/csv_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/csv/csv_file.h"
#include "common/csv/csv_number.h"

namespace manyrun {

CsvRows::CsvRows(const CsvFile& file, char delimiter) : file_(file), delimiter_(delimiter) {
  // Without CSV_STRICT, a stray quotation mark would silently swallow the rows after it.
  csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, delimiter);
  // libcsv grows its buffer by this much at a time, and one cell may be the whole file.
  csv_set_blk_size(&parser_, file.text.size() / 16 + 128);
}

bool CsvRows::Next() {
  while (ReadRow()) {
    // In a single column, "" is how pandas writes a missing value.
    if (width_ == 1 && ends_with_empty_quotes_) return true;
    if (!std::ranges::all_of(cells(), &std::string::empty, &Cell::text)) return true;
  }
  return false;
}

// Feeds the parser up to one delimiter at a time, so as to know where each cell starts.
bool CsvRows::ReadRow() {
  width_ = 0;
  has_ended_ = false;
  cell_offset_ = fed_;
  ++number_;
  const std::string_view text = file_.text;
  bool is_broken = false;
  while (!has_ended_ && !is_broken && fed_ < text.size()) {
    if (width_ == kMaxCells) {
      status_ =
          file_.ErrorAt(cell_offset_, fmt::format("row {} has over {} cells", number_, kMaxCells));
      return false;
    }
    const size_t start = fed_;
    while (fed_ + 1 < text.size() && text[fed_] != delimiter_ && text[fed_] != '\n') ++fed_;
    const size_t size = ++fed_ - start;
    is_broken = csv_parse(&parser_, &text[start], size, OnCell, OnRowEnd, this) < size;
  }
  if (!has_ended_ && !is_broken) is_broken = csv_fini(&parser_, OnCell, OnRowEnd, this) != 0;
  if (!is_broken) return has_ended_;
  status_ = file_.ErrorAt(
      cell_offset_,
      fmt::format("row {}, column {}: a quotation mark is out of place or never closed", number_,
                  width_ + 1),
      "a cell that holds one goes in quotes, with the mark written twice");
  return false;
}

void CsvRows::OnCell(void* text, size_t size, void* self) {
  auto& rows = *static_cast<CsvRows*>(self);
  rows.ends_with_empty_quotes_ = text != nullptr && size == 0;
  if (rows.width_ == rows.cells_.size()) rows.cells_.emplace_back();
  Cell& cell = rows.cells_[rows.width_++];
  cell.text = TrimCell({static_cast<const char*>(text), size});
  cell.offset = rows.cell_offset_;
  rows.cell_offset_ = rows.fed_;
}

void CsvRows::OnRowEnd(int /*terminator*/, void* self) {
  static_cast<CsvRows*>(self)->has_ended_ = true;
}

}  // namespace manyrun
