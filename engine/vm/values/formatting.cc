#include "engine/vm/values/formatting.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>

#include "engine/metrics/meter.h"
#include "engine/process/process_handle.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {
namespace {

constexpr size_t kLongestText = 10'000;

// [[fill]align][sign][0][width][grouping][.precision][type], which the compiler has checked. fmt
// would take most of it, but not grouping or percentages.
struct NumberSpec {
  explicit NumberSpec(std::string_view spec) {
    const auto take = [&spec](std::string_view choices, size_t at = 0) {
      if (at >= spec.size() || choices.find(spec[at]) == std::string_view::npos) return '\0';
      const char taken = spec[at];
      spec.remove_prefix(at + 1);
      return taken;
    };
    const auto take_size = [&spec](int& size) {
      spec.remove_prefix(std::from_chars(spec.begin(), spec.end(), size).ptr - spec.begin());
    };
    const char first = spec.empty() ? ' ' : spec.front();
    align = take("<>^=", 1);
    const bool has_fill = align != '\0';
    if (has_fill) {
      fill = first;
    } else {
      align = take("<>^=");
    }
    sign = take("+- ");
    if (take("0") != '\0') {
      if (!has_fill) fill = '0';
      if (align == '\0') align = '=';
    }
    take_size(width);
    grouping = take(",_");
    if (take(".") != '\0') take_size(precision);
    type = take("deEfFgG%");
  }

  char fill = ' ';
  char align;
  char sign;
  int width = 0;
  char grouping;
  int precision = -1;
  char type;
};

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

std::string Digits(double magnitude, const NumberSpec& spec) {
  const int precision = spec.precision >= 0 ? spec.precision : 6;
  if (spec.type == '%') return fmt::format("{:.{}f}%", 100 * magnitude, precision);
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

class ValueWriter {
 public:
  ValueWriter(const Program& program, const ProcessScheduler& scheduler, std::string& text)
      : program_(program), scheduler_(scheduler), text_(text) {}

  void Write(Value value) {
    if (value.is_number()) {
      text_ += Show(value.number());
    } else if (value.Is(Value::Kind::kCell)) {
      WriteCell(*value.pointer<Cell>());
    } else if (value.Is(Value::Kind::kObject)) {
      text_ += value.pointer<Meter>()->name;
    } else if (value.Is(Value::Kind::kProcess)) {
      WriteProcess(value.pointer<ProcessHandle>()->process());
    } else {
      text_ += "None";
    }
  }

 private:
  void WriteProcess(const Process* process) {
    if (process == nullptr) {
      text_ += "a process that has ended";
    } else {
      text_ += scheduler_.tracing() ? scheduler_.tracer().NameOf(*process) : "a process";
    }
  }

  void WriteCell(const Cell& cell) {
    const RecordType* const record = cell.shape >= kFirstRecordShape
                                         ? &program_.records[cell.shape - kFirstRecordShape]
                                         : nullptr;
    if (record != nullptr) text_ += record->name;
    text_ += cell.shape == kListShape ? '[' : '(';
    for (size_t i = 0; i < cell.size; ++i) {
      if (i > 0) text_ += ", ";
      if (text_.size() > kLongestText) {
        text_ += "...";
        break;
      }
      if (record != nullptr) text_ += record->fields[i] + '=';
      Write(cell.items[i]);
    }
    if (cell.shape == kTupleShape && cell.size == 1) text_ += ',';
    text_ += cell.shape == kListShape ? ']' : ')';
  }

  const Program& program_;
  const ProcessScheduler& scheduler_;
  std::string& text_;
};

}  // namespace

std::string FormatNumber(double number, std::string_view spec_text) {
  const NumberSpec spec(spec_text);
  std::string digits = Digits(std::abs(number), spec);
  std::string sign;
  if (number < 0) {
    sign = "-";
  } else if (spec.sign == '+' || spec.sign == ' ') {
    sign = spec.sign;
  }
  if (spec.grouping != '\0') {
    const bool pads_with_zeros = spec.fill == '0' && spec.align == '=';
    digits = Grouped(digits, spec.grouping, pads_with_zeros ? spec.width - std::ssize(sign) : 0);
  }
  const size_t padding = std::max<ptrdiff_t>(0, spec.width - std::ssize(sign) - std::ssize(digits));
  if (spec.align == '=') return sign + std::string(padding, spec.fill) + digits;
  const size_t after = spec.align == '<' ? padding : spec.align == '^' ? (padding + 1) / 2 : 0;
  return std::string(padding - after, spec.fill) + sign + digits + std::string(after, spec.fill);
}

std::string FormatValues(const Program& program, const ProcessScheduler& scheduler,
                         const Format& format, const Value* values) {
  std::string text = format.pieces.front();
  for (size_t i = 0; i < format.specs.size(); ++i) {
    if (!format.choices[i].empty()) {
      text += format.choices[i][static_cast<size_t>(values[i].number())];
    } else if (values[i].is_number() && !format.specs[i].empty()) {
      text += FormatNumber(values[i].number(), format.specs[i]);
    } else {
      ValueWriter(program, scheduler, text).Write(values[i]);
    }
    text += format.pieces[i + 1];
  }
  return text;
}

}  // namespace manyrun::vm
