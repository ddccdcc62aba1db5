#include "server/fit/model_code.h"

#include <fmt/core.h>

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/fit/findings.h"

namespace manyrun::server {
namespace {

constexpr size_t kLineLength = 92;
constexpr size_t kLongestIdentifier = 40;

std::string IdentifierFor(const std::string& heading, const char* otherwise) {
  std::string words = heading.substr(0, kLongestIdentifier);
  for (char& c : words) c = absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : ' ';
  const std::string name = absl::StrJoin(absl::StrSplit(words, ' ', absl::SkipEmpty()), "_");
  return name.empty() || absl::ascii_isdigit(name[0]) ? otherwise : name;
}

std::string StringLiteral(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += absl::ascii_iscntrl(c) ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return literal + '"';
}

// Breaks a line after commas, which are all within brackets, and ends it. It has no strings.
std::string WrappedLine(const std::string& indent, const std::string& start,
                        std::string_view code) {
  std::string text = indent + start;
  size_t line_start = 0;
  while (!code.empty()) {
    const size_t comma = code.find(", ");
    const std::string_view piece = code.substr(0, comma == code.npos ? comma : comma + 2);
    if (text.ends_with(", ") && text.size() - line_start + piece.size() > kLineLength) {
      text.back() = '\n';
      line_start = text.size();
      text += indent + "    ";
    }
    text += piece;
    code.remove_prefix(piece.size());
  }
  return text + "\n";
}

// Draws a group's name, as often as the data have it.
std::string NameDrawingCode(const std::string& kind, std::span<const GroupCode> groups) {
  std::vector<std::string> names;
  std::vector<double> counts;
  for (const GroupCode& group : groups) {
    names.push_back(StringLiteral(group.name));
    counts.push_back(static_cast<double>(group.count));
  }
  return fmt::format("def pick_{}():\n    return choice([{}], weights={})\n", kind,
                     absl::StrJoin(names, ", "), fit::ListCode(counts));
}

}  // namespace

std::string DrawingCode(const std::string& heading, const std::string& by,
                        std::span<const GroupCode> groups) {
  const std::string name = IdentifierFor(heading, "value");
  std::string lists;
  std::string body;
  for (size_t i = 0; i < groups.size(); ++i) {
    const GroupCode& group = groups[i];
    std::string expression = group.expression;
    if (!group.empirical_values.empty()) {
      // Only a parameter's list is sorted once, and not at each draw.
      const std::string list =
          fmt::format("observed_{}{}", name, by.empty() ? "" : fmt::format("_{}", i + 1));
      lists +=
          WrappedLine("", list + " = ", "param(" + fit::ListCode(group.empirical_values) + ")") +
          "\n";
      expression = "empirical(" + list + ")";
    }
    if (by.empty()) {
      body += WrappedLine("    ", "return ", expression);
    } else if (i + 1 < groups.size()) {
      body += fmt::format("    if kind == {}:\n", StringLiteral(group.name)) +
              WrappedLine("        ", "return ", expression);
    } else {
      body += fmt::format("    assert kind == {}\n", StringLiteral(group.name)) +
              WrappedLine("    ", "return ", expression);
    }
  }
  if (by.empty()) return fmt::format("{}def draw_{}():\n{}", lists, name, body);
  return fmt::format("{}def draw_{}(kind):\n{}\n{}", lists, name, body,
                     NameDrawingCode(IdentifierFor(by, "kind"), groups));
}

std::string RateCode(const std::string& by, std::span<const GroupCode> groups) {
  if (by.empty()) return WrappedLine("", "arrival_rate = ", groups[0].expression);
  std::string code = "arrival_rates = {\n";
  for (const GroupCode& group : groups)
    code += WrappedLine("    ", StringLiteral(group.name) + ": ", group.expression + ",");
  return code + "}\n";
}

}  // namespace manyrun::server
