#include "client/text/scalar_parsing.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"

namespace manyrun::client {
namespace {

constexpr double kFirstInexactWhole = 0x1p53;
constexpr size_t kMaxQuotedBytes = 60;

absl::Status Refuse(std::string_view text, std::string_view cause) {
  if (text.size() > kMaxQuotedBytes) {
    return absl::InvalidArgumentError(fmt::format("this {}", cause));
  }
  return absl::InvalidArgumentError(fmt::format("'{}' {}", text, cause));
}

// Rewrites a number in the form that std::from_chars reads: no '_', leading '+' or YAML's ".inf".
std::string Canonical(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool has_next = i + 1 < text.size();
    const bool before_digit = has_next && absl::ascii_isdigit(text[i + 1]);
    const bool groups_digits =
        text[i] == '_' && i > 0 && absl::ascii_isdigit(text[i - 1]) && before_digit;
    const bool is_plus_sign = text[i] == '+' && i == 0 && has_next && text[1] != '-';
    const bool starts_yaml_infinity =
        text[i] == '.' && has_next && absl::ascii_tolower(text[i + 1]) == 'i';
    if (!groups_digits && !is_plus_sign && !starts_yaml_infinity) plain += text[i];
  }
  return plain;
}

template <typename Number>
std::errc ParseAll(const std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

}  // namespace

absl::StatusOr<double> ParseNumber(std::string_view text) {
  const std::string plain = Canonical(text);
  double number = 0;
  const std::errc error = ParseAll(plain, number);
  if (error == std::errc::result_out_of_range) return Refuse(text, "is out of range");
  if (error != std::errc() || std::isnan(number)) {
    const bool has_comma = text.find(',') != std::string_view::npos;
    return Refuse(
        text, has_comma ? "is not a number; write 1.5 or 1000, with no comma" : "is not a number");
  }
  // Refuse leading zeros: 010 is octal in some YAML, and [1,000] would be read as [1, 0].
  const size_t first = plain.starts_with('-') ? 1 : 0;
  if (plain[first] == '0' && absl::ascii_isdigit(plain[first + 1])) {
    return Refuse(text, "is ambiguous; write numbers with no leading zero and no comma");
  }
  return number;
}

absl::StatusOr<double> ParseFraction(std::string_view text) {
  if (!text.ends_with('%')) return ParseNumber(text);
  std::string digits(text.substr(0, text.size() - 1));
  absl::StripTrailingAsciiWhitespace(&digits);
  const absl::StatusOr<double> number = ParseNumber(digits);
  if (!number.ok()) return Refuse(text, "is not a percentage");
  return ParseNumber(digits + "e-2").value_or(*number / 100);
}

absl::StatusOr<uint64_t> ParseCount(std::string_view text, uint64_t most) {
  const absl::StatusOr<double> number = ParseNumber(text);
  if (!number.ok()) return number.status();
  if (*number < 0) return Refuse(text, "cannot be negative");
  if (*number != std::trunc(*number)) return Refuse(text, "is not a whole number");
  uint64_t count = 0;
  bool fits = ParseAll(Canonical(text), count) == std::errc();
  if (!fits && *number < 0x1p64) {
    // Written with a point or an exponent. Powers of ten are exact well past 2^53.
    count = static_cast<uint64_t>(*number);
    fits = *number < kFirstInexactWhole || count % 1'000'000 == 0;
  }
  if (!fits || count > most) return Refuse(text, fmt::format("is too large; the most is {}", most));
  return count;
}

std::optional<bool> ParseBool(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(std::string(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

}  // namespace manyrun::client
