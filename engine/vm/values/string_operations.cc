#include "engine/vm/values/string_operations.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/characters.h"

namespace manyrun::vm {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

// Removes characters from the ends for as long as `is_unwanted`.
std::string_view Trimmed(std::string_view text, StringOperations::Ends ends,
                         const auto& is_unwanted) {
  for (std::string_view rest = text; (ends & StringOperations::kLeft) != 0 && !rest.empty();
       text = rest) {
    if (!is_unwanted(CodePointOf(TakeFirstCharacter(rest)))) break;
  }
  for (std::string_view rest = text; (ends & StringOperations::kRight) != 0 && !rest.empty();
       text = rest) {
    if (!is_unwanted(CodePointOf(TakeLastCharacter(rest)))) break;
  }
  return text;
}

size_t LimitFrom(const char* what, double most) {
  if (!IsWhole(most)) FailBadNumber(what, "a whole number", most);
  return static_cast<size_t>(most < 0 ? 0x1p53 : std::min(most, 0x1p53));
}

// The number, if the text is one in Python's syntax and has no characters but digits and `others`.
std::optional<double> ReadNumber(std::string_view text, std::string_view others) {
  text = Trimmed(text, StringOperations::kBothEnds, IsSpace);
  const auto is_digit = [text](size_t i) {
    return i < text.size() && absl::ascii_isdigit(text[i]);
  };
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '_' && is_digit(i - 1) && is_digit(i + 1)) continue;
    if (!is_digit(i) && others.find(absl::ascii_tolower(text[i])) == kNotFound) return std::nullopt;
    plain += text[i];
  }
  double number = 0;
  if (!absl::SimpleAtod(plain, &number)) return std::nullopt;
  return std::isnan(number) ? NAN : number;
}

std::string QuotedExcerpt(std::string_view text) {
  const size_t end = OffsetOfCharacter(text, 60);
  return Quoted(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

}  // namespace

size_t StringOperations::OffsetOf(const String& string, size_t position) {
  if (string.is_ascii()) return position;
  context_.Spend(position);
  return OffsetOfCharacter(string.text(), position);
}

// memmem takes linear time, which string_view::find does not.
size_t StringOperations::Search(std::string_view text, std::string_view part) {
  const auto* const found =
      static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
  context_.Spend(4 + (found != nullptr ? found - text.data() + part.size() : text.size()) / 2);
  return found != nullptr ? found - text.data() : kNotFound;
}

// The list grows first, since that could collect a string that is not yet in it.
void StringOperations::AppendString(Cell& list, std::string_view text) {
  context_.heap.Resize(list, list.size + 1);
  list.span().back() = Value::None();
  list.span().back() = Intern(text);
}

std::string_view StringOperations::TextOfItem(Value item) const {
  if (!item.Is(Value::Kind::kString)) {
    FailWithHint("convert it with `str(...)`", "each item must be a string, but one is {}",
                 DescribeType(context_, item));
  }
  return TextOf(item);
}

Value StringOperations::Item(const String& string, double index) {
  if (!IsWhole(index)) FailBadNumber("an index", "a whole number", index);
  const double position = index < 0 ? index + string.length : index;
  if (position < 0 || position >= string.length) {
    Fail("index {} is out of range: the string {} has {} characters", index,
         QuotedExcerpt(string.text()), static_cast<double>(string.length));
  }
  std::string_view rest = string.text().substr(OffsetOf(string, static_cast<size_t>(position)));
  return Intern(TakeFirstCharacter(rest));
}

Value StringOperations::Slice(const String& string, const SliceBounds& bounds) {
  const SliceRange range(bounds, string.length);
  if (range.step == 1) {
    const size_t start = OffsetOf(string, range[0]);
    return Intern(string.text().substr(start, OffsetOf(string, range[range.count]) - start));
  }
  context_.Spend(string.size);
  std::vector<std::string_view> characters;
  for (std::string_view rest = string.text(); !rest.empty();) {
    characters.push_back(TakeFirstCharacter(rest));
  }
  std::string slice;
  for (size_t i = 0; i < range.count; ++i) slice += characters[range[i]];
  return Intern(slice);
}

Value StringOperations::Characters(std::string_view text) {
  Cell& list = context_.heap.NewCell(kListShape, 0);
  const Heap::Root root(context_.heap, list.AsValue());
  while (!text.empty()) AppendString(list, TakeFirstCharacter(text));
  return list.AsValue();
}

Value StringOperations::Concatenate(std::string_view left, std::string_view right) {
  return Intern(std::string(left).append(right));
}

Value StringOperations::Repeat(std::string_view text, double times) {
  if (!IsWhole(times)) FailBadNumber("the number of repeats", "whole", times);
  const auto size =
      static_cast<size_t>(std::clamp(times * static_cast<double>(text.size()), 0.0, 0x1p50));
  CheckStringSize(size);
  std::string repeated(size, ' ');
  for (size_t i = 0; i < size; ++i)
    repeated[i] = i < text.size() ? text[i] : repeated[i - text.size()];
  return Intern(repeated);
}

bool StringOperations::Contains(std::string_view text, std::string_view part) {
  return Search(text, part) != kNotFound;
}

double StringOperations::Find(const String& string, std::string_view part, double start) {
  if (!IsWhole(start)) FailBadNumber("an index", "a whole number", start);
  if (start > string.length) return -1;
  if (start < 0) start = std::max(0.0, start + string.length);
  const std::string_view rest = string.text().substr(OffsetOf(string, static_cast<size_t>(start)));
  const size_t offset = Search(rest, part);
  if (offset == kNotFound) return -1;
  return start + static_cast<double>(CountCharacters(rest.substr(0, offset)));
}

bool StringOperations::HasAffix(std::string_view text, Value string_or_tuple, Ends end) {
  const auto has = [&](Value item) {
    const std::string_view affix = TextOfItem(item);
    context_.Spend(1 + affix.size() / 16);
    return end == kLeft ? text.starts_with(affix) : text.ends_with(affix);
  };
  if (!string_or_tuple.Is(Value::Kind::kCell)) return has(string_or_tuple);
  return std::ranges::any_of(string_or_tuple.pointer<Cell>()->span(), has);
}

bool StringOperations::ConsistsOf(std::string_view text, bool (*is_wanted)(char32_t)) {
  const size_t rest = Trimmed(text, kLeft, is_wanted).size();
  context_.Spend(4 * (text.size() - rest));
  return !text.empty() && rest == 0;
}

Value StringOperations::Split(std::string_view text, Value separator, double most) {
  size_t splits = LimitFrom("maxsplit", most);
  Cell& list = context_.heap.NewCell(kListShape, 0);
  const Heap::Root root(context_.heap, list.AsValue());
  if (separator.Is(Value::Kind::kNone)) {
    context_.Spend(4 * text.size());
    for (text = Trimmed(text, kLeft, IsSpace); !text.empty() && splits > 0; --splits) {
      const std::string_view rest = Trimmed(text, kLeft, [](char32_t c) { return !IsSpace(c); });
      AppendString(list, text.substr(0, text.size() - rest.size()));
      text = Trimmed(rest, kLeft, IsSpace);
    }
    if (!text.empty()) AppendString(list, text);
    return list.AsValue();
  }
  const std::string_view mark = TextOf(separator);
  if (mark.empty()) FailWithHint("for its characters, use `list(text)`", "the separator is empty");
  for (; splits > 0; --splits) {
    const size_t offset = Search(text, mark);
    if (offset == kNotFound) break;
    AppendString(list, text.substr(0, offset));
    text.remove_prefix(offset + mark.size());
  }
  AppendString(list, text);
  return list.AsValue();
}

Value StringOperations::Join(std::string_view separator, const Cell& strings) {
  context_.Spend(2 * size_t{strings.size});
  std::string joined;
  for (size_t i = 0; i < strings.size; ++i) {
    if (i > 0) joined += separator;
    joined += TextOfItem(strings.items[i]);
    CheckStringSize(joined.size());
  }
  return Intern(joined);
}

Value StringOperations::Strip(std::string_view text, Value characters, Ends ends) {
  std::string_view stripped;
  if (characters.Is(Value::Kind::kNone)) {
    stripped = Trimmed(text, ends, IsSpace);
  } else {
    context_.Spend(8 * TextOf(characters).size());
    absl::flat_hash_set<char32_t> unwanted;
    for (std::string_view rest = TextOf(characters); !rest.empty();) {
      unwanted.insert(CodePointOf(TakeFirstCharacter(rest)));
    }
    stripped = Trimmed(text, ends, [&](char32_t c) { return unwanted.contains(c); });
  }
  context_.Spend(4 * (text.size() - stripped.size()));
  return Intern(stripped);
}

Value StringOperations::Replace(std::string_view text, std::string_view old,
                                std::string_view replacement, double most) {
  std::string replaced;
  for (size_t left = LimitFrom("the count", most); left > 0; --left) {
    const size_t offset = Search(text, old);
    if (offset == kNotFound) break;
    replaced.append(text, 0, offset).append(replacement);
    CheckStringSize(replaced.size());
    text.remove_prefix(offset + old.size());
    if (!old.empty()) continue;
    // An empty string is found before each character, and at the end.
    if (text.empty()) break;
    replaced += TakeFirstCharacter(text);
  }
  return Intern(replaced.append(text));
}

Value StringOperations::Lower(std::string_view text) {
  context_.Spend(8 * text.size());
  return Intern(LowerCase(text));
}

Value StringOperations::Upper(std::string_view text) {
  context_.Spend(8 * text.size());
  return Intern(UpperCase(text));
}

double StringOperations::ParseFloat(std::string_view text) {
  context_.Spend(16 + 4 * text.size());
  const std::optional<double> number = ReadNumber(text, "+-.einfinitynan");
  if (!number) Fail("the string {} is not a number", QuotedExcerpt(text));
  return *number;
}

double StringOperations::ParseInt(std::string_view text) {
  context_.Spend(16 + 4 * text.size());
  const std::optional<double> number = ReadNumber(text, "+-");
  if (!number) {
    FailWithHint("for one with a fraction, use `int(float(text))`",
                 "the string {} is not a whole number", QuotedExcerpt(text));
  }
  if (std::isinf(*number)) Fail("the number {} is too large", QuotedExcerpt(text));
  return *number + 0.0;  // The sum turns -0 into 0.
}

double StringOperations::Ord(const String& string) {
  if (string.length != 1)
    Fail("`ord` takes one character, but was given {}", QuotedExcerpt(string.text()));
  return CodePointOf(string.text());
}

Value StringOperations::Chr(double code_point) {
  if (!IsWhole(code_point) || code_point < 0 || code_point > 0x10ffff ||
      (code_point >= 0xd800 && code_point <= 0xdfff)) {
    FailBadNumber("the argument of chr", "the number of a Unicode character", code_point);
  }
  std::string text;
  AppendCodePoint(text, static_cast<char32_t>(code_point));
  return Intern(text);
}

}  // namespace manyrun::vm
