#include "client/spec/csv_reference.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/input/source.h"
#include "client/text/scalar_parsing.h"
#include "common/text/did_you_mean.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr char kReferenceHint[] =
    "write {csv: FILE, column: NAME}, or {csv: FILE, columns: [NAME, NAME]} for a list of rows";
constexpr char kRowsHint[] = "write rows: 2-13, or rows: [2-5, 7, 9-], or rows: all";

bool IsFileKey(const std::string& key) { return key == "csv" || key == "xlsx"; }
bool IsColumnKey(const std::string& key) { return key == "column" || key == "columns"; }

absl::StatusOr<RowChoice> ParseRows(const DocumentNode& node) {
  RowChoice rows;
  if (node.kind != DocumentNode::Kind::kList || node.children.empty()) {
    MANYRUN_RETURN_IF_ERROR(rows.Add(node.text));
  }
  for (const auto& child : node.children) MANYRUN_RETURN_IF_ERROR(rows.Add(child->text));
  return rows;
}

}  // namespace

bool CsvReference::IsCsvReference(const DocumentNode& map, bool is_within_value) {
  for (size_t i = 0; i < map.children.size(); i += 2) {
    const std::string& key = map.children[i]->text;
    // A parameter such as {rows: 3, columns: 4} names no column.
    const bool names_column = IsColumnKey(key) && !ParseNumber(map.children[i + 1]->text).ok();
    if (IsFileKey(key) || (names_column && !is_within_value)) return true;
  }
  return false;
}

absl::StatusOr<CsvReference> CsvReference::Parse(const Source& source, const DocumentNode& map,
                                                 const std::string& prefix) {
  CsvReference reference;
  for (size_t i = 0; i < map.children.size(); i += 2) {
    const DocumentNode& key = *map.children[i];
    const DocumentNode& value = *map.children[i + 1];
    const auto refuse = [&](const std::string& cause, const std::string& hint = "") {
      return source.ErrorAt(key.offset, prefix + cause, hint.empty() ? kReferenceHint : hint);
    };
    if (IsFileKey(key.text)) {
      if (!reference.file.empty()) return refuse("give csv or xlsx, not both");
      reference.file = value.text;
      reference.is_workbook = key.text == "xlsx";
    } else if (key.text == "sheet") {
      reference.sheet = value.text;
    } else if (key.text == "header") {
      const std::optional<bool> has_header = ParseBool(value.text);
      if (!has_header) return refuse("header is true or false", "write header: false");
      reference.options.lacks_header = !*has_header;
    } else if (key.text == "dates") {
      if (std::ranges::count(kDateOptions, value.text) == 0) {
        return refuse(kBadDateOption, "write dates: dmy if the day comes first");
      }
      reference.dates = value.text;
    } else if (key.text == "columns" && value.kind == DocumentNode::Kind::kMap) {
      for (size_t field = 0; field < value.children.size(); field += 2) {
        reference.headings.emplace_back(value.children[field]->text,
                                        value.children[field + 1]->text);
      }
    } else if (key.text == "decimal") {
      if (value.text != "." && value.text != ",") {
        return refuse("decimal is a point or a comma", R"(write "." or ",", with the quotes)");
      }
      reference.options.decimal_mark = value.text[0];
    } else if (key.text == "rows") {
      const absl::StatusOr<RowChoice> rows = ParseRows(value);
      if (!rows.ok()) return refuse(std::string(rows.status().message()), kRowsHint);
      reference.options.rows = *rows;
    } else if (IsColumnKey(key.text)) {
      if (!reference.names.empty()) return refuse("give column or columns, not both");
      reference.is_nested = value.kind == DocumentNode::Kind::kList;
      if (!reference.is_nested) reference.names = {value.text};
      for (const auto& child : value.children) reference.names.push_back(child->text);
      if (reference.names.empty() || std::ranges::count(reference.names, "") > 0) {
        return refuse("a column's name is missing");
      }
    } else {
      const std::string keys[] = {"csv",    "xlsx",    "sheet", "column", "columns",
                                  "header", "decimal", "dates", "rows"};
      return refuse("unknown key '" + key.text + "'", DidYouMean(key.text, keys));
    }
  }
  if (reference.file.empty()) {
    return source.ErrorAt(map.offset, prefix + "the file's name is missing", kReferenceHint);
  }
  if (!reference.sheet.empty() && !reference.is_workbook) {
    return source.ErrorAt(map.offset, prefix + "only a workbook has sheets",
                          "write {xlsx: FILE, sheet: NAME}");
  }
  return reference;
}

absl::StatusOr<CsvReference> CsvReference::FromText(const std::string& text) {
  const Source source{.text = text};
  MANYRUN_LET(root, ParseDocument(source));
  if (root->kind != DocumentNode::Kind::kMap) return absl::InvalidArgumentError(kReferenceHint);
  return Parse(source, *root, "");
}

std::string CsvReference::Text() const {
  const auto quote = [](std::string* out, const std::string& text) {
    *out += '"' + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}) + '"';
  };
  std::string text = is_workbook ? "{xlsx: " : "{csv: ";
  quote(&text, file);
  if (!sheet.empty()) quote(&text.append(", sheet: "), sheet);
  const std::string list = absl::StrJoin(names, ", ", quote);
  if (!names.empty()) text += is_nested ? ", columns: [" + list + "]" : ", column: " + list;
  if (!headings.empty()) {
    text += ", columns: {" +
            absl::StrJoin(headings, ", ", absl::PairFormatter(quote, ": ", quote)) + "}";
  }
  if (options.lacks_header) text += ", header: false";
  if (!dates.empty()) text += ", dates: " + dates;
  if (options.decimal_mark != 0) text += fmt::format(R"(, decimal: "{}")", options.decimal_mark);
  if (options.rows) text += ", rows: " + options.rows->Text();
  return text + "}";
}

}  // namespace manyrun::client
