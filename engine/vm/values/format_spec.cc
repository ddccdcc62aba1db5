#include "engine/vm/values/format_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "engine/bytecode/compile_limits.h"
#include "engine/process/value.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/characters.h"

namespace manyrun::vm {
namespace {

// [[fill]align][sign][#][0][width][grouping][.precision][type]. fmt would take most of it, but not
// grouping or percentages.
struct Spec {
  explicit Spec(std::string_view spec) {
    const auto take = [&spec](std::string_view choices, size_t at = 0) {
      if (at >= spec.size() || choices.find(spec[at]) == std::string_view::npos) return '\0';
      const char taken = spec[at];
      spec.remove_prefix(at + 1);
      return taken;
    };
    const auto take_size = [&take] {
      int size = -1;
      while (const char digit = take("0123456789")) {
        size = 10 * std::max(size, 0) + (digit - '0');
        if (size > language::kMaxFormatWidth) {
          Fail("a format's width and precision can be at most {}",
               double{language::kMaxFormatWidth});
        }
      }
      return size;
    };
    const std::string_view first = spec.substr(0, OffsetOfCharacter(spec, 1));
    align = take("<>^=", first.size());
    const bool has_fill = align != '\0';
    if (has_fill) {
      fill = first;
    } else {
      align = take("<>^=");
    }
    sign = take("+- ");
    shows_base = take("#") != '\0';
    has_zero = take("0") != '\0';
    if (has_zero && !has_fill) fill = "0";
    width = take_size();
    grouping = take(",_");
    const bool has_point = take(".") != '\0';
    if (has_point) precision = take_size();
    type = take("sdbxXoeEfFgG%");
    is_well_formed = spec.empty() && has_point == (precision >= 0);
  }

  bool has_other_base() const {
    return std::string_view("bxXo").find(type) != std::string_view::npos;
  }

  bool SuitsText() const {
    return is_well_formed && (type == '\0' || type == 's') && align != '=' && sign == '\0' &&
           !shows_base && grouping == '\0';
  }

  bool SuitsNumber() const {
    if (!is_well_formed || type == 's') return false;
    if (has_other_base()) return precision < 0 && grouping == '\0';
    return !shows_base && (type != 'd' || precision < 0);
  }

  std::string_view fill = " ";
  char align;
  char sign;
  bool shows_base;
  bool has_zero;
  int width;
  char grouping;
  int precision = -1;
  char type;
  bool is_well_formed;
};

[[noreturn]] void FailBadSpec(std::string_view spec, const char* what, const char* hint) {
  FailWithHint(hint, "{} is not a format for {}",
               Quoted(spec.substr(0, OffsetOfCharacter(spec, 60))), what);
}

// An alignment of `=` puts the padding between the prefix and the body.
std::string Padded(std::string_view prefix, std::string_view body, const Spec& spec, char align) {
  const auto length = static_cast<ptrdiff_t>(prefix.size() + CountCharacters(body));
  const ptrdiff_t padding = std::max<ptrdiff_t>(0, spec.width - length);
  const ptrdiff_t after = align == '<' ? padding : align == '^' ? (padding + 1) / 2 : 0;
  std::string text(align == '=' ? prefix : "");
  for (ptrdiff_t i = after; i < padding; ++i) text += spec.fill;
  text.append(align == '=' ? "" : prefix).append(body);
  for (ptrdiff_t i = 0; i < after; ++i) text += spec.fill;
  return text;
}

// With a precision but no type, Python is like `g`, except that it always leaves room for a digit
// after the point, and shows one.
std::string SignificantDigits(double magnitude, int precision) {
  std::string digits = fmt::format("{:.{}g}", magnitude, precision);
  if (digits.find_first_not_of("0123456789") != std::string::npos) return digits;
  if (std::ssize(digits) < precision) return digits + ".0";
  const int exponent = static_cast<int>(digits.size()) - 1;
  digits.insert(1, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.') digits.pop_back();
  return fmt::format("{}e+{:02}", digits, exponent);
}

std::string Digits(double magnitude, const Spec& spec) {
  const int precision = spec.precision >= 0 ? spec.precision : 6;
  if (spec.type == '%') return fmt::format("{:.{}f}%", 100 * magnitude, precision);
  if (spec.has_other_base()) {
    if (!IsWhole(magnitude) || magnitude >= 0x1p64) {
      FailBadNumber("a number that is written in another base", "whole, and below 2 ** 64",
                    magnitude);
    }
    return fmt::format(fmt::runtime(fmt::format("{{:{}}}", spec.type)),
                       static_cast<uint64_t>(magnitude));
  }
  if (spec.type == 'd' && IsWhole(magnitude)) return fmt::format("{:.0f}", magnitude);
  if (spec.type == 'd' || (spec.type == '\0' && spec.precision < 0)) return Show(magnitude);
  if (spec.type == '\0') return SignificantDigits(magnitude, std::max(precision, 1));
  return fmt::format(fmt::runtime(fmt::format("{{:.{}{}}}", precision, spec.type)), magnitude);
}

// Puts separators into the whole part, after adding zeros until the text fills `width`.
std::string Grouped(std::string digits, char separator, ptrdiff_t width) {
  auto whole =
      static_cast<ptrdiff_t>(std::min(digits.find_first_not_of("0123456789"), digits.size()));
  if (whole == 0) return digits;  // inf or nan.
  for (; std::ssize(digits) + (whole - 1) / 3 < width; ++whole) digits.insert(0, 1, '0');
  for (; whole > 3; whole -= 3) digits.insert(whole - 3, 1, separator);
  return digits;
}

}  // namespace

std::string FormatNumber(double number, std::string_view spec_text) {
  const Spec spec(spec_text);
  if (!spec.SuitsNumber()) FailBadSpec(spec_text, "a number", "write one such as `.2f` or `>8,d`");
  const char align = spec.align != '\0' ? spec.align : spec.has_zero ? '=' : '>';
  std::string digits = Digits(std::abs(number), spec);
  std::string prefix;
  if (number < 0) {
    prefix = "-";
  } else if (spec.sign == '+' || spec.sign == ' ') {
    prefix = spec.sign;
  }
  if (spec.shows_base) prefix += {'0', spec.type};
  if (spec.grouping != '\0') {
    const bool pads_with_zeros = spec.fill == "0" && align == '=';
    digits = Grouped(digits, spec.grouping, pads_with_zeros ? spec.width - std::ssize(prefix) : 0);
  }
  return Padded(prefix, digits, spec, align);
}

std::string FormatText(std::string_view text, std::string_view spec_text) {
  const Spec spec(spec_text);
  if (!spec.SuitsText()) FailBadSpec(spec_text, "a string", "write one such as `>12` or `.3`");
  if (spec.precision >= 0) text = text.substr(0, OffsetOfCharacter(text, spec.precision));
  return Padded("", text, spec, spec.align != '\0' ? spec.align : '<');
}

}  // namespace manyrun::vm
