#include "client/spec/csv_reference.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/input/source.h"
#include "client/text/did_you_mean.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr char kReferenceHint[] =
    "write {csv: FILE, column: NAME}, or {csv: FILE, columns: [NAME, NAME]} for a list of rows";
constexpr char kRowsHint[] = "write rows: 2-13, or rows: [2-5, 7, 9-], or rows: all";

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

bool CsvReference::IsCsvReference(const DocumentNode& map) {
  for (size_t i = 0; i < map.children.size(); i += 2) {
    if (map.children[i]->text == "csv" || IsColumnKey(map.children[i]->text)) return true;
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
    if (key.text == "csv") {
      reference.file = value.text;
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
      const std::string keys[] = {"csv", "column", "columns", "decimal", "rows"};
      return refuse("unknown key '" + key.text + "'", DidYouMean(key.text, keys));
    }
  }
  if (reference.file.empty() || reference.names.empty()) {
    return source.ErrorAt(
        map.offset,
        prefix + (reference.file.empty() ? "the file's" : "a column's") + " name is missing",
        kReferenceHint);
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
  std::string text = "{csv: ";
  quote(&text, file);
  const std::string list = absl::StrJoin(names, ", ", quote);
  text += is_nested ? ", columns: [" + list + "]" : ", column: " + list;
  if (options.decimal_mark != 0) text += fmt::format(R"(, decimal: "{}")", options.decimal_mark);
  if (options.rows) text += ", rows: " + options.rows->Text();
  return text + "}";
}

}  // namespace manyrun::client
