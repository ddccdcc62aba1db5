#include "common/csv/csv_header.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "common/csv/csv_file.h"
#include "common/csv/csv_number.h"
#include "common/csv/csv_rows.h"
#include "common/text/did_you_mean.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun {
namespace {

// The first delimiter wins a tie, so a one-column file is not split at its decimal commas.
constexpr char kDelimiters[] = {';', ',', '\t', '|'};
constexpr size_t kMaxRowsToHeader = 100;
constexpr size_t kHeaderSearchBytes = size_t{4} << 20;
constexpr size_t kLongestQuote = 60;
constexpr size_t kMaxNamesListed = 20;

bool IsNumeric(const CsvRows::Cell& cell) {
  return ParseCell(cell.text, '.') || ParseCell(cell.text, ',');
}

// Finds the cells of a row by name, in a time that does not depend on how many share it.
class HeadingIndex {
 public:
  void Add(const std::string& heading, size_t place) {
    const std::string folded = FoldName(heading);
    exact_[heading].push_back(place);
    folded_[folded].push_back(place);
    squeezed_[Squeezed(folded)].push_back(place);
  }

  // The places of the closest spelling: the same, or but for case, or but for case and spacing.
  std::span<const size_t> Find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const std::string folded = FoldName(name);
    if (const auto found = folded_.find(folded); found != folded_.end()) return found->second;
    const auto found = squeezed_.find(Squeezed(folded));
    return found != squeezed_.end() ? found->second : std::span<const size_t>();
  }

 private:
  using Places = std::unordered_map<std::string, std::vector<size_t>>;

  static std::string Squeezed(std::string folded) {
    std::erase_if(folded, [](char c) { return c == ' ' || c == '_'; });
    return folded;
  }

  Places exact_;
  Places folded_;
  Places squeezed_;
};

// A row that may be the header.
struct Candidate {
  Candidate(const CsvRows& rows, char delimiter, std::span<const ColumnRequest> columns)
      : Candidate(rows.cells(), rows.number(), delimiter, columns) {}

  Candidate(std::span<const CsvRows::Cell> row, size_t number, char delimiter,
            std::span<const ColumnRequest> columns)
      : header{delimiter, number, row.size()}, cells(row.begin(), row.end()) {
    HeadingIndex headings;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].text.empty()) continue;
      if (!columns.empty()) headings.Add(cells[i].text, i);
      words += !IsNumeric(cells[i]);
    }
    for (const ColumnRequest& column : columns) {
      const std::span<const size_t> places = headings.Find(column.name);
      if (places.size() > 1) repeated = places[1];
      if (places.empty() && !column.may_be_missing && !missing) missing = column.name;
      header.places.push_back(places.empty() ? CsvHeader::kMissing : places[0]);
      found += !places.empty();
    }
    if (found == 0 && !missing && !columns.empty()) missing = columns[0].name;
  }

  auto Likelihood() const { return std::tuple(found, words, header.width); }

  CsvHeader header;
  std::vector<CsvRows::Cell> cells;
  size_t found = 0;
  size_t words = 0;
  std::optional<std::string> missing;
  std::optional<size_t> repeated;
};

// Finds the header row for one delimiter. A title row may hold the names too, so this takes the
// last row that has them all before the numbers start. If none has, it returns the closest match.
std::optional<Candidate> Search(CsvRows& rows, char delimiter,
                                std::span<const ColumnRequest> columns) {
  std::optional<Candidate> best;
  for (size_t count = 0; count < kMaxRowsToHeader && rows.Next(); ++count) {
    const auto has_number = [&](size_t place) {
      return place < rows.cells().size() && IsNumeric(rows.cells()[place]);
    };
    if (best && !best->missing && std::ranges::any_of(best->header.places, has_number)) break;
    Candidate candidate(rows, delimiter, columns);
    if (!best || candidate.Likelihood() > best->Likelihood() ||
        (!candidate.missing && candidate.found > 0 && candidate.found == best->found)) {
      best = std::move(candidate);
    }
  }
  return best;
}

// The best of what `search` finds with each delimiter.
template <typename Search>
absl::StatusOr<Candidate> TryDelimiters(const CsvFile& file, Search search) {
  if (file.text.starts_with("PK\3\4") || file.text.starts_with("\xD0\xCF\x11\xE0")) {
    return file.ErrorAt(std::nullopt, "this is a workbook, not a CSV file",
                        "write {xlsx: FILE}, or save the sheet as CSV");
  }
  const CsvFile start{file.text.substr(0, kHeaderSearchBytes), file.make_error};
  std::optional<Candidate> best;
  absl::Status unreadable;  // Why no delimiter gives a row, if none does.
  for (const char delimiter : kDelimiters) {
    CsvRows rows(start, delimiter);
    std::optional<Candidate> found = search(rows, delimiter);
    if (found && (!best || found->Likelihood() > best->Likelihood())) best = std::move(found);
    unreadable.Update(rows.status());
  }
  if (!best) return unreadable.ok() ? file.ErrorAt(std::nullopt, "the file is empty") : unreadable;
  return *std::move(best);
}

absl::StatusOr<Candidate> FindBest(const CsvFile& file, std::span<const ColumnRequest> columns) {
  return TryDelimiters(
      file, [&](CsvRows& rows, char delimiter) { return Search(rows, delimiter, columns); });
}

// Whether lines such as "4,25" could each be one number.
bool MayBeOneColumn(const CsvFile& file) {
  CsvRows rows(file, ';');
  for (size_t count = 0; count < kMaxRowsToHeader && rows.Next(); ++count) {
    if (!ParseCell(rows.cells()[0].text, ',')) return false;
  }
  return rows.status().ok();
}

absl::Status MissingColumnError(const CsvFile& file, const Candidate& nearest) {
  const size_t offset = nearest.cells[0].offset;
  std::vector<std::string> known;
  bool is_utf8 = true;
  for (const auto& [text, start] : nearest.cells) {
    is_utf8 &= ValidUtf8Bytes(text) == text.size();
    if (!text.empty()) known.push_back(text);
  }
  std::string hint = is_utf8 ? DidYouMean(*nearest.missing, known)
                             : "this row is not UTF-8 text; save the file as CSV UTF-8";
  if (nearest.words == 0 && nearest.header.row > 0)
    hint = "add a first row that names the columns, or write header: false";
  if (hint.empty()) {
    const bool is_cut = known.size() > kMaxNamesListed;
    if (is_cut) known.resize(kMaxNamesListed);
    std::ranges::transform(known, known.begin(), QuoteCell);
    hint = "the columns are " + absl::StrJoin(known, ", ") + (is_cut ? ", and more" : "");
  }
  return file.ErrorAt(offset, "there is no column " + QuoteCell(*nearest.missing), hint);
}

absl::StatusOr<CsvHeader> CheckedHeader(const CsvFile& file, const Candidate& best) {
  if (best.missing) return MissingColumnError(file, best);
  if (best.repeated) {
    const CsvRows::Cell& cell = best.cells[*best.repeated];
    return file.ErrorAt(cell.offset, "two columns are named " + QuoteCell(cell.text),
                        "rename one of them");
  }
  return best.header;
}

}  // namespace

absl::StatusOr<CsvHeader> CsvHeader::Find(const CsvFile& file,
                                          std::span<const ColumnRequest> columns) {
  MANYRUN_LET(best, FindBest(file, columns));
  return CheckedHeader(file, best);
}

absl::StatusOr<std::vector<size_t>> MatchHeadings(std::span<const std::string> headings,
                                                  std::span<const ColumnRequest> columns) {
  if (headings.empty()) return absl::InvalidArgumentError("there are no columns");
  std::vector<CsvRows::Cell> cells;
  for (const std::string& heading : headings) cells.push_back({heading, 0});
  const CsvFile file = {.make_error = [](auto /*offset*/, const auto& message, const auto& hint) {
    return absl::InvalidArgumentError(message + "; " + hint);
  }};
  MANYRUN_LET(header, CheckedHeader(file, Candidate(cells, 0, 0, columns)));
  return header.places;
}

absl::StatusOr<CsvHeader> CsvHeader::ByNumber(const CsvFile& file,
                                              std::span<const ColumnRequest> columns,
                                              char decimal_mark) {
  // Any other delimiter that splits a row wins over the comma, which may be a decimal mark.
  const auto widest_row = [&](CsvRows& rows, char delimiter) {
    std::optional<Candidate> widest;
    for (size_t count = 0; count < kMaxRowsToHeader && rows.Next(); ++count) {
      if (!widest || rows.cells().size() > widest->header.width)
        widest = Candidate(rows, delimiter, {});
    }
    if (widest) widest->words = widest->header.width > 1 ? (delimiter == ',' ? 1 : 2) : 0;
    return widest;
  };
  MANYRUN_LET(widest, TryDelimiters(file, widest_row));
  CsvHeader header = {.delimiter = widest.header.delimiter, .width = widest.header.width};
  if (header.delimiter == ',' && columns.size() == 1 && columns[0].name == "1" &&
      decimal_mark != '.' && MayBeOneColumn(file)) {
    if (decimal_mark == 0) {
      return file.ErrorAt(widest.cells[0].offset, "these lines could be one number each, or two",
                          R"(say which mark starts a fraction: decimal: "." or decimal: ",")");
    }
    header = {.delimiter = ';', .width = 1};
  }
  for (const ColumnRequest& column : columns) {
    size_t number = 0;
    const bool is_there =
        absl::SimpleAtoi(column.name, &number) && number >= 1 && number <= header.width;
    if (!is_there && !column.may_be_missing) {
      return file.ErrorAt(
          std::nullopt, "there is no column " + QuoteCell(column.name),
          fmt::format("with header: false, the columns are numbered from 1 to {}", header.width));
    }
    header.places.push_back(is_there ? number - 1 : kMissing);
  }
  return header;
}

absl::StatusOr<std::vector<std::string>> FindHeadings(const CsvFile& file) {
  MANYRUN_LET(best, FindBest(file, {}));
  std::vector<std::string> headings;
  for (const CsvRows::Cell& cell : best.cells) {
    if (!cell.text.empty()) headings.push_back(cell.text);
  }
  return headings;
}

std::string FoldName(const std::string& name) {
  // Most names are ASCII, which needs none of Unicode's tables.
  uint8_t* mapped = std::ranges::all_of(name, absl::ascii_isascii)
                        ? nullptr
                        : utf8proc_NFKC_Casefold(reinterpret_cast<const uint8_t*>(name.c_str()));
  std::string folded =
      mapped == nullptr ? absl::AsciiStrToLower(name) : reinterpret_cast<const char*>(mapped);
  std::free(mapped);
  std::ranges::replace_if(folded, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&folded);
  return folded;
}

std::string QuoteCell(std::string_view text) {
  const std::string start(text.substr(0, ValidUtf8Bytes(text.substr(0, kLongestQuote))));
  const bool is_utf8 = ValidUtf8Bytes(text) == text.size();
  return fmt::format("'{}{}'",
                     is_utf8 ? start : absl::CHexEscape(std::string(text.substr(0, kLongestQuote))),
                     text.size() > kLongestQuote ? "..." : "");
}

}  // namespace manyrun
