#include "client/workbook/workbook.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/workbook/cell_format.h"
#include "client/workbook/xml_package.h"
#include "common/csv/csv_header.h"
#include "common/csv/csv_table.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxSheetRows = 1'048'576;
constexpr size_t kMaxSheetColumns = 16'384;
constexpr size_t kLongestFormatCode = 255;
// These bound the memory of a workbook's index, in which links and sheets repeat paths.
constexpr size_t kMaxParts = 50'000;
constexpr size_t kLongestPartPath = 500;

template <typename Number>
std::optional<Number> NumberOf(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

// One file's reference to another.
struct PackageLink {
  std::string kind;  // Such as "worksheet".
  std::string path;
};
using PackageLinks = std::map<std::string, PackageLink, std::less<>>;  // By id.

absl::Status CheckPartCount(size_t count) {
  if (count <= kMaxParts) return absl::OkStatus();
  return absl::DataLossError(fmt::format("it names over {} sheets or other parts", kMaxParts));
}

absl::StatusOr<PackageLinks> ReadLinks(const XmlPackage& package,
                                       const std::filesystem::path& from) {
  PackageLinks links;
  const auto on_start = [&](const XmlTag& tag) {
    const std::string_view type = tag.Attribute("Type");
    const std::string_view target = tag.Attribute("Target");
    if (target.size() > kLongestPartPath) return absl::OkStatus();  // It may be a web address.
    const auto path = (from.parent_path() / target).lexically_normal();
    links[std::string(tag.Attribute("Id"))] = {std::string(type.substr(type.rfind('/') + 1)),
                                               path.relative_path()};
    return CheckPartCount(links.size());
  };
  MANYRUN_RETURN_IF_ERROR(package.Read(
      from.parent_path() / "_rels" / (from.filename().string() + ".rels"), {on_start}));
  return links;
}

// Empty if there is none.
std::string PathOfKind(const PackageLinks& links, std::string_view kind) {
  const auto found =
      std::ranges::find_if(links, [&](const auto& link) { return link.second.kind == kind; });
  return found != links.end() ? found->second.path : "";
}

// Joins the runs of a string, without the guides to pronunciation that Japanese ones have.
class RichText {
 public:
  void Start(std::string_view tag) { is_in_guide_ |= tag == "rPh"; }
  void End(std::string_view tag, std::string_view text) {
    if (tag == "rPh") is_in_guide_ = false;
    if (tag == "t" && !is_in_guide_) text_ += text;
  }

  // As a cell of CSV.
  std::string Take() {
    std::string text = std::exchange(text_, "");
    if (text.find_first_of(",;|\t\"\r\n_") == std::string::npos) return text;
    return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}, {"\r", ""}, {"_x000D_", ""}}) + '"';
  }

 private:
  std::string text_;
  bool is_in_guide_ = false;
};

// What all the sheets share.
struct WorkbookIndex {
  struct Sheet {
    std::string name;
    std::string path;
    bool is_hidden;
  };

  std::vector<Sheet> sheets;  // Those that have cells.
  bool counts_from_1904 = false;
  std::string strings;  // One after another, as cells of CSV.
  std::vector<size_t> string_starts = {0};
  std::vector<CellFormat> formats;
};

absl::Status ReadSheetNames(const XmlPackage& package, const std::string& path,
                            const PackageLinks& links, WorkbookIndex& index) {
  return package.Read(
      path, {[&](const XmlTag& tag) {
        const std::string_view flag = tag.Attribute("date1904");
        index.counts_from_1904 |= flag == "1" || flag == "true";
        const auto link = links.find(tag.Attribute("id"));
        if (tag.name == "sheet" && link != links.end() && link->second.kind == "worksheet") {
          const std::string_view state = tag.Attribute("state");
          index.sheets.push_back(
              {std::string(tag.Attribute("name")), link->second.path, state.ends_with("idden")});
        }
        return CheckPartCount(index.sheets.size());
      }});
}

absl::Status ReadStrings(const XmlPackage& package, const std::string& path, WorkbookIndex& index) {
  RichText string;
  const auto on_start = [&](const XmlTag& tag) {
    string.Start(tag.name);
    return absl::OkStatus();
  };
  const auto on_end = [&](std::string_view tag, std::string_view text) {
    string.End(tag, text);
    if (tag == "si") index.string_starts.push_back((index.strings += string.Take()).size());
    return absl::OkStatus();
  };
  return package.Read(path, {on_start, on_end});
}

absl::Status ReadFormats(const XmlPackage& package, const std::string& path, WorkbookIndex& index) {
  std::map<int, CellFormat> custom;
  std::string list;  // Other lists than the cells' have the same items.
  const auto on_start = [&](const XmlTag& tag) {
    const int id = NumberOf<int>(tag.Attribute("numFmtId")).value_or(0);
    if (tag.name == "numFmt" && list == "numFmts") {
      custom[id] = CellFormat::OfCode(tag.Attribute("formatCode").substr(0, kLongestFormatCode));
    } else if (tag.name == "xf" && list == "cellXfs") {
      index.formats.push_back(custom.contains(id) ? custom[id] : CellFormat::BuiltIn(id));
    } else if (tag.name == "numFmts" || tag.name.ends_with("Xfs") || tag.name == "dxfs") {
      list = tag.name;
    }
    return absl::OkStatus();
  };
  return package.Read(path, {on_start});
}

absl::StatusOr<WorkbookIndex> ReadIndex(const XmlPackage& package) {
  MANYRUN_LET(top, ReadLinks(package, ""));
  const std::string path = PathOfKind(top, "officeDocument");
  MANYRUN_LET(links, ReadLinks(package, path));
  WorkbookIndex index;
  MANYRUN_RETURN_IF_ERROR(ReadSheetNames(package, path, links, index));
  if (index.sheets.empty()) return absl::DataLossError("it has no sheets");
  if (const std::string strings = PathOfKind(links, "sharedStrings"); !strings.empty()) {
    MANYRUN_RETURN_IF_ERROR(ReadStrings(package, strings, index));
  }
  if (const std::string styles = PathOfKind(links, "styles"); !styles.empty()) {
    MANYRUN_RETURN_IF_ERROR(ReadFormats(package, styles, index));
  }
  return index;
}

class SheetWriter {
 public:
  SheetWriter(const XmlPackage& package, const WorkbookIndex& index)
      : package_(package), index_(index) {}

  absl::StatusOr<std::string> Write(const std::string& path) && {
    MANYRUN_RETURN_IF_ERROR(package_.Read(path, {std::bind_front(&SheetWriter::OnStart, this),
                                                 std::bind_front(&SheetWriter::OnEnd, this)}));
    // Rows are filled out to one width, as a spreadsheet saves them.
    std::string csv;
    Line last = {};
    for (const Line& line : lines_) {
      csv.append(line.row - last.row - 1, '\n').append(text_, last.end, line.end - last.end);
      csv.append(width_ - line.width, ',').push_back('\n');
      MANYRUN_RETURN_IF_ERROR(CheckSize(csv.size()));
      last = line;
    }
    return csv;
  }

 private:
  // A row that is not empty.
  struct Line {
    size_t row;
    size_t width;
    size_t end;  // In `text_`.
  };

  absl::Status CheckSize(size_t bytes) const {
    if (bytes <= kMaxCsvBytes) return package_.CheckSize(bytes);
    return absl::ResourceExhaustedError(
        fmt::format("the sheet holds over {} MB", kMaxCsvBytes >> 20));
  }

  // Rows and cells may leave out their places, and then each follows the one before.
  absl::Status OnStart(const XmlTag& tag) {
    string_.Start(tag.name);
    if (tag.name == "f") has_formula_ = true;
    if (tag.name == "row") {
      const std::string_view place = tag.Attribute("r");
      const size_t row = place.empty() ? row_ + 1 : NumberOf<size_t>(place).value_or(0);
      if (row <= std::exchange(row_, row) || row > kMaxSheetRows) return OutOfPlace();
      column_ = 0;
    } else if (tag.name == "c") {
      size_t column = 0;
      for (const char letter : tag.Attribute("r").substr(0, 4)) {
        if (absl::ascii_isupper(letter)) column = 26 * column + (letter - 'A' + 1);
      }
      if (column == 0) column = column_ + 1;
      if (column <= column_ || column > kMaxSheetColumns || row_ == 0) return OutOfPlace();
      column_ = column;
      type_ = tag.Attribute("t");
      style_ = NumberOf<size_t>(tag.Attribute("s")).value_or(0);
      value_.clear();
      has_formula_ = false;
    }
    return absl::OkStatus();
  }

  static absl::Status OutOfPlace() { return absl::DataLossError("a cell is out of place"); }

  absl::Status OnEnd(std::string_view tag, std::string_view text) {
    string_.End(tag, text);
    if (tag == "v") type_ == "str" ? string_.End("t", text) : static_cast<void>(value_ = text);
    if (tag != "c") return absl::OkStatus();
    MANYRUN_LET(cell, CellText());
    if (cell.empty()) return absl::OkStatus();
    const bool is_first = lines_.empty() || lines_.back().row != row_;
    Line& line = is_first ? lines_.emplace_back(Line{row_, 1, 0}) : lines_.back();
    if (column_ < line.width) return OutOfPlace();
    text_.append(column_ - line.width, ',').append(cell);
    line = {row_, column_, text_.size()};
    width_ = std::max(width_, column_);
    return CheckSize(text_.size());
  }

  absl::StatusOr<std::string> CellText() {
    if (type_ == "str" || type_ == "inlineStr") return string_.Take();
    if (value_.empty()) return has_formula_ ? kUncalculatedCell : "";
    if (type_ == "b") return value_ == "1" || value_ == "true" ? "TRUE" : "FALSE";
    if (type_ == "s") {
      const std::vector<size_t>& starts = index_.string_starts;
      const size_t number = NumberOf<size_t>(value_).value_or(starts.size());
      if (number >= starts.size() - 1) return absl::DataLossError("a cell's text is missing");
      return index_.strings.substr(starts[number], starts[number + 1] - starts[number]);
    }
    if (const std::optional<double> number = NumberOf<double>(value_)) {
      if (style_ > 0 && style_ >= index_.formats.size()) {
        return absl::DataLossError("a cell's format is missing");
      }
      const CellFormat format =
          style_ < index_.formats.size() ? index_.formats[style_] : CellFormat();
      return format.Text(*number, index_.counts_from_1904);
    }
    string_.End("t", value_);  // An error, or an ISO date.
    return string_.Take();
  }

  const XmlPackage& package_;
  const WorkbookIndex& index_;
  std::string text_;
  std::vector<Line> lines_;
  size_t width_ = 0;

  // These describe the cell that is being read. Rows and columns count from 1.
  size_t row_ = 0;
  size_t column_ = 0;
  std::string type_;
  size_t style_ = 0;
  bool has_formula_ = false;
  std::string value_;
  RichText string_;
};

absl::StatusOr<std::string> FindSheet(const WorkbookIndex& index, const std::string& wanted) {
  std::vector<std::string> names;
  const WorkbookIndex::Sheet* visible = nullptr;
  const std::string folded = FoldName(wanted);
  for (const WorkbookIndex::Sheet& sheet : index.sheets) {
    if (FoldName(sheet.name) == folded) return sheet.path;
    if (sheet.is_hidden) continue;
    names.push_back(QuoteCell(sheet.name));
    visible = &sheet;
  }
  if (wanted.empty() && names.size() == 1) return visible->path;
  return absl::NotFoundError(fmt::format("{}; the sheets are {}",
                                         wanted.empty()
                                             ? "say which sheet to read, with sheet: NAME"
                                             : "there is no sheet " + QuoteCell(wanted),
                                         absl::StrJoin(names, ", ")));
}

absl::StatusOr<std::string> ReadSheet(const Source& workbook, const std::string& sheet) {
  MANYRUN_LET(package, XmlPackage::Open(workbook));
  MANYRUN_LET(index, ReadIndex(package));
  MANYRUN_LET(path, FindSheet(index, sheet));
  return SheetWriter(package, index).Write(path);
}

}  // namespace

absl::StatusOr<std::string> SheetAsCsv(const Source& workbook, const std::string& sheet) {
  absl::StatusOr<std::string> csv = ReadSheet(workbook, sheet);
  if (csv.ok()) return csv;
  const std::string cause(csv.status().message());
  if (!absl::IsDataLoss(csv.status())) return workbook.ErrorAt(std::nullopt, cause);
  return workbook.ErrorAt(std::nullopt, "this cannot be read as an .xlsx workbook: " + cause,
                          "save it as .xlsx with no password, or as CSV");
}

}  // namespace manyrun::client
