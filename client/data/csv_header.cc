#include "client/data/csv_header.h"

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
#include "absl/strings/str_join.h"
#include "client/data/csv_number.h"
#include "client/data/csv_rows.h"
#include "client/input/source.h"
#include "client/text/did_you_mean.h"
#include "client/text/utf8.h"

namespace manyrun::client {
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

// A row that may be the header.
struct Candidate {
  Candidate(const CsvRows& rows, char delimiter, std::span<const std::string> names)
      : header{delimiter, rows.number(), rows.cells().size()}, cells(rows.cells()) {
    std::unordered_map<std::string, std::vector<size_t>> by_name;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].text.empty()) continue;
      by_name[FoldName(cells[i].text)].push_back(i);
      words += !IsNumeric(cells[i]);
    }
    for (const std::string& name : names) {
      std::vector<size_t> places = by_name[FoldName(name)];
      const auto differs = [&](size_t place) { return cells[place].text != name; };
      if (!std::ranges::all_of(places, differs)) std::erase_if(places, differs);
      if (places.size() > 1) repeated = places[1];
      if (places.empty()) {
        if (!missing) missing = name;
      } else {
        header.places.push_back(places[0]);
      }
    }
  }

  auto Likelihood() const { return std::tuple(header.places.size(), words, header.width); }

  CsvHeader header;
  std::vector<CsvRows::Cell> cells;
  size_t words = 0;
  std::optional<std::string> missing;
  std::optional<size_t> repeated;
};

// Finds the header row for one delimiter. A title row may hold the names too, so this takes the
// last row that has them all before the numbers start. If none has, it returns the closest match.
std::optional<Candidate> Search(CsvRows& rows, char delimiter, std::span<const std::string> names) {
  std::optional<Candidate> best;
  for (size_t count = 0; count < kMaxRowsToHeader && rows.Next(); ++count) {
    const auto has_number = [&](size_t place) {
      return place < rows.cells().size() && IsNumeric(rows.cells()[place]);
    };
    if (best && !best->missing && std::ranges::any_of(best->header.places, has_number)) break;
    Candidate candidate(rows, delimiter, names);
    if (!best || !candidate.missing || candidate.Likelihood() > best->Likelihood()) {
      best = std::move(candidate);
    }
  }
  return best;
}

absl::Status MissingColumnError(const Source& file, const Candidate& nearest) {
  const size_t offset = nearest.cells[0].offset;
  std::vector<std::string> known;
  bool is_utf8 = true;
  for (const auto& [text, start] : nearest.cells) {
    is_utf8 &= ValidUtf8Bytes(text) == text.size();
    if (!text.empty()) known.push_back(text);
  }
  std::string hint = is_utf8 ? DidYouMean(*nearest.missing, known)
                             : "this row is not UTF-8 text; save the file as CSV UTF-8";
  if (nearest.words == 0) hint = "add a first row that names the columns";
  if (hint.empty()) {
    const bool is_cut = known.size() > kMaxNamesListed;
    if (is_cut) known.resize(kMaxNamesListed);
    std::ranges::transform(known, known.begin(), QuoteCell);
    hint = "the columns are " + absl::StrJoin(known, ", ") + (is_cut ? ", and more" : "");
  }
  return file.ErrorAt(offset, "there is no column " + QuoteCell(*nearest.missing), hint);
}

}  // namespace

absl::StatusOr<CsvHeader> CsvHeader::Find(const Source& file, std::span<const std::string> names) {
  if (file.text.starts_with("PK\3\4") || file.text.starts_with("\xD0\xCF\x11\xE0")) {
    return file.ErrorAt(std::nullopt, "this is a workbook, not a CSV file",
                        "save the sheet as CSV");
  }
  const Source start{file.name, file.text.substr(0, kHeaderSearchBytes)};
  std::optional<Candidate> best;
  absl::Status unreadable;  // Why no delimiter gives a row, if none does.
  for (const char delimiter : kDelimiters) {
    CsvRows rows(start, delimiter);
    std::optional<Candidate> found = Search(rows, delimiter, names);
    if (found && (!best || found->Likelihood() > best->Likelihood())) best = std::move(found);
    unreadable.Update(rows.status());
  }
  if (!best) return unreadable.ok() ? file.ErrorAt(std::nullopt, "the file is empty") : unreadable;
  if (best->missing) return MissingColumnError(file, *best);
  if (best->repeated) {
    const CsvRows::Cell& cell = best->cells[*best->repeated];
    return file.ErrorAt(cell.offset, "two columns are named " + QuoteCell(cell.text),
                        "rename one of them");
  }
  return best->header;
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

}  // namespace manyrun::client
