#include "client/input/source.h"

#include <iconv.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include "client/input/file_diagnostics.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr size_t kLongestQuotedLine = 4000;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Excel's "Unicode Text" and PowerShell write UTF-16, with a byte-order mark.
absl::Status DecodeUtf16(Source& source) {
  std::string& bytes = source.text;
  std::string text(bytes.size() / 2 * 3, '\0');
  auto [in, in_left] = std::pair(bytes.data(), bytes.size());
  auto [out, out_left] = std::pair(text.data(), text.size());
  const iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) {
    return source.ErrorAt(std::nullopt, "this is UTF-16, which this system has no converter for",
                          "save it as UTF-8, or install the C library's gconv modules");
  }
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return source.ErrorAt(std::nullopt, "this is broken UTF-16", "save it as UTF-8");
  text.resize(text.size() - out_left);
  source.text = std::move(text);
  return absl::OkStatus();
}

void UnifyLineEnds(std::string& text) {
  size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

void PointAt(std::string_view text, size_t offset, v1::Diagnostic& diagnostic) {
  const std::string_view before = text.substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;
  const auto starts_code_point = [](char byte) { return (byte & 0xC0) != 0x80; };
  v1::SourceSpan& span = *diagnostic.mutable_span();
  span.set_line(1 + std::ranges::count(before, '\n'));
  span.set_column(1 + std::ranges::count_if(before.substr(line_start), starts_code_point));
  const std::string_view line = text.substr(line_start, text.find('\n', line_start) - line_start);
  if (line.size() > kLongestQuotedLine) return;
  diagnostic.set_source_line(std::string(line.substr(0, ValidUtf8Bytes(line))));
}

}  // namespace

absl::StatusOr<Source> Source::Read(const std::string& path, const FileSource& files) {
  MANYRUN_LET(source, ReadUnchecked(path, kMaxRequestBytes, files));
  if (const size_t valid = ValidUtf8Bytes(source.text); valid < source.text.size()) {
    return source.ErrorAt(valid, "this is not UTF-8 text", "save the file as UTF-8");
  }
  return std::move(source);
}

absl::StatusOr<Source> Source::ReadUnchecked(const std::string& path, size_t max_bytes,
                                             const FileSource& files) {
  MANYRUN_LET(source, ReadBinary(path, max_bytes, files));
  std::string& text = source.text;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    MANYRUN_RETURN_IF_ERROR(DecodeUtf16(source));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  UnifyLineEnds(text);
  return std::move(source);
}

absl::StatusOr<Source> Source::ReadBinary(const std::string& path, size_t max_bytes,
                                          const FileSource& files) {
  MANYRUN_LET(bytes, files.Read(path, max_bytes));
  return Source{path, std::move(bytes), &files};
}

CsvFile Source::AsCsv() const { return {text, std::bind_front(&Source::ErrorAt, this)}; }

std::string Source::PathOf(const std::string& file) const {
  return std::filesystem::path(name).parent_path() / file;
}

absl::Status Source::ErrorAt(std::optional<size_t> offset, const std::string& message,
                             const std::string& hint) const {
  if (name.empty()) {
    return absl::InvalidArgumentError(hint.empty() ? message : message + "; " + hint);
  }
  Diagnostics diagnostics{.file = name};
  v1::Diagnostic& diagnostic = *diagnostics.list.add_diagnostics();
  diagnostic.set_message(message);
  diagnostic.set_hint(hint);
  if (offset) PointAt(text, *offset, diagnostic);
  return diagnostics.ToStatus();
}

}  // namespace manyrun::client
