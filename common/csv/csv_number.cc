#include "common/csv/csv_number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "absl/strings/ascii.h"

namespace manyrun {
namespace {

constexpr size_t kLongestCell = 400;
constexpr std::string_view kSpaces[] = {" ", "\t", "\n", "\u00A0", "\u202F"};
constexpr std::string_view kGroupMarks[] = {",", ".", " ", "\u00A0", "\u202F", "'", "\u2019"};
constexpr std::string_view kMinusSigns[] = {"-", "\u2212"};

// Removes whichever of `marks` starts `text`, and returns it.
std::string_view TakeMark(std::string_view& text, std::span<const std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return mark;
  }
  return {};
}

size_t CopyDigits(std::string_view& text, char*& out) {
  const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
  out = std::copy_n(text.begin(), count, out);
  text.remove_prefix(count);
  return count;
}

// Copies the digits before the fraction. False if they are grouped wrongly: not in threes, or
// before an exponent.
bool CopyWholePart(std::string_view& text, char decimal_mark, char*& out) {
  const bool starts_with_zero = text.starts_with('0');
  const size_t leading = CopyDigits(text, out);
  std::string_view first_mark;
  while (!text.empty() && text[0] != decimal_mark) {
    const std::string_view mark = TakeMark(text, kGroupMarks);
    if (mark.empty()) break;
    if (first_mark.empty()) first_mark = mark;
    if (mark != first_mark || leading == 0 || leading > 3 || starts_with_zero) return false;
    if (CopyDigits(text, out) != 3) return false;
  }
  return first_mark.empty() || text.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

std::optional<double> ParseCell(std::string_view text, char decimal_mark) {
  if (text.size() > kLongestCell) return std::nullopt;
  const bool is_percentage = text.ends_with('%');
  if (is_percentage) text = TrimCell(text.substr(0, text.size() - 1));
  const bool is_negative = !TakeMark(text, kMinusSigns).empty();
  if (!is_negative && text.starts_with('+')) text.remove_prefix(1);

  char plain[kLongestCell + 3];  // The form that std::from_chars reads.
  char* end = plain;
  if (text.starts_with('-') || !CopyWholePart(text, decimal_mark, end)) return std::nullopt;
  if (text.starts_with(decimal_mark)) {
    *end++ = '.';
    text.remove_prefix(1);
  }
  end = std::ranges::copy(text, end).out;
  if (is_percentage) end = std::copy_n("e-2", 3, end);

  double number = 0;
  const auto [stop, error] = std::from_chars(plain, end, number);
  if (error != std::errc() || stop != end || std::isnan(number)) return std::nullopt;
  return is_negative ? -number : number;
}

std::string_view TrimCell(std::string_view text) {
  if (text.empty() || (absl::ascii_isgraph(text.front()) && absl::ascii_isgraph(text.back()))) {
    return text;
  }
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    TakeMark(text, kSpaces);
    for (const std::string_view space : kSpaces) {
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace manyrun
