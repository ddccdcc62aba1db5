#include "engine/experiment/plan/parameter_values.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "engine/bytecode/datum.h"
#include "engine/calendar/time_text.h"
#include "engine/diagnostics/suggest.h"
#include "engine/experiment/plan/message_text.h"

namespace manyrun {
namespace {

bool HasDepth(const NumberList& list, const ParameterType& item) {
  if (item.is_number()) {
    return list.lists.empty() &&
           std::ranges::all_of(list.numbers, [&](double x) { return FitsNumber(x, item); });
  }
  return list.numbers.empty() && std::ranges::all_of(list.lists, [&](const NumberList& inner) {
           return HasDepth(inner, item.parts[0]);
         });
}

std::optional<double> NumberIn(const std::string& text, const ParameterType& type) {
  // YAML may take 010 for eight, and [1,000] is a list of two.
  const size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  if (text[first] == '0' && absl::ascii_isdigit(text[first + 1])) return std::nullopt;
  if (double number = 0; absl::SimpleAtod(text, &number)) return number;
  const bool is_bool = type.kind == ParameterType::kBool;
  if (type.kind != ParameterType::kNumber && !is_bool) return std::nullopt;
  for (const char* word : {"true", "yes", "y", "on"}) {
    if (absl::EqualsIgnoreCase(text, word) && (word[1] != 0 || is_bool)) return 1;
  }
  for (const char* word : {"false", "no", "n", "off"}) {
    if (absl::EqualsIgnoreCase(text, word) && (word[1] != 0 || is_bool)) return 0;
  }
  return std::nullopt;
}

// The name that is `text`; or else the only one that differs in case, spaces or underscores.
std::optional<size_t> FindName(const std::vector<std::string>& names, const std::string& text) {
  const auto loosely = [](const std::string& name) {
    std::string folded = absl::AsciiStrToLower(name);
    std::erase_if(folded, [](char c) { return c == ' ' || c == '_'; });
    return folded;
  };
  auto found = std::ranges::find(names, text);
  if (found == names.end() && std::ranges::count(names, loosely(text), loosely) == 1) {
    found = std::ranges::find(names, loosely(text), loosely);
  }
  return found != names.end() ? std::optional<size_t>(found - names.begin()) : std::nullopt;
}

absl::Status MismatchError(const ParameterValue& value, const ParameterType& type,
                           const std::string& place) {
  const bool is_scalar = std::holds_alternative<double>(value) || AsDatum(value, Datum::kText);
  if (type.kind == ParameterType::kString && is_scalar) {
    return SpecError("{}: must be text, so put the number in quotes", place);
  }
  if (type.kind == ParameterType::kTable) {
    return SpecError("{}: must be {}; write {{csv: FILE}}, or a list of rows", place,
                     Describe(type));
  }
  if (!is_scalar || !type.is_scalar()) return SpecError("{}: must be {}", place, Describe(type));
  const std::string text = ValueText(value);
  const bool is_unclear = AsDatum(value, Datum::kText) && type.is_number() && !text.empty() &&
                          text.find_first_not_of("-0123456789.,") == std::string::npos &&
                          (text[0] == '0' || text.find(',') != std::string::npos);
  return SpecError("{}: must be {}, but it is {}{}", place, Describe(type), Quoted(text),
                   is_unclear ? "; write numbers with no leading zero and no comma" : "");
}

// A table's row may have other keys, as a file may have other columns, unless one seems to be a
// misspelling of a field that the row lacks.
absl::StatusOr<ParameterValue> ConformRecord(const Datum& map, const ParameterType& type,
                                             const std::optional<ModelClock>& clock,
                                             const std::string& place, bool is_row = false) {
  std::vector<const ParameterValue*> given(type.parts.size());
  std::vector<std::string> others;
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const std::string key = ValueText(map.keys[i], 1000);
    const std::optional<size_t> field = FindName(type.names, key);
    if (!field) {
      others.push_back(key);
    } else if (std::exchange(given[*field], &map.items[i]) != nullptr) {
      return SpecError("{}: is set twice", FieldPath(place, key));
    }
  }
  for (const std::string& key : others) {
    const std::optional<std::string> meant = NearestName(key, type.names);
    if (!is_row || (meant && given[*FindName(type.names, *meant)] == nullptr)) {
      return UnknownNameError(place, "field", key, type.names);
    }
  }
  Datum record = {.kind = Datum::kMap};
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] == nullptr && type.parts[i].may_be_omitted()) continue;
    if (given[i] == nullptr) return SpecError("{}: {} is missing", place, Quoted(type.names[i]));
    const auto field = Conform(*given[i], type.parts[i], clock, FieldPath(place, type.names[i]));
    if (!field.ok()) return field;
    record.keys.push_back(TextValue(type.names[i]));
    record.items.push_back(*field);
  }
  return Share(std::move(record));
}

absl::StatusOr<ParameterValue> ConformDict(const Datum& map, const ParameterType& type,
                                           const std::optional<ModelClock>& clock,
                                           const std::string& place) {
  Datum dict = {.kind = Datum::kMap};
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const std::string here = FieldPath(place, ValueText(map.keys[i]));
    const auto key = ConformKey(map.keys[i], type.parts[0], clock, here);
    const auto item = key.ok() ? Conform(map.items[i], type.parts[1], clock, here) : key;
    if (!item.ok()) return item;
    dict.keys.push_back(*key);
    dict.items.push_back(*item);
  }
  return Share(std::move(dict));
}

absl::StatusOr<ParameterValue> ConformList(const ParameterValue& value, const ParameterType& type,
                                           const std::optional<ModelClock>& clock,
                                           const std::string& place) {
  // A long list of numbers must stay the one that the scenarios share.
  if (const auto* list = std::get_if<1>(&value); list != nullptr && type.is_plain()) {
    if (*list != nullptr && HasDepth(**list, type.parts[0])) return value;
    return MismatchError(value, type, place);
  }
  std::optional<std::vector<ParameterValue>> items = ItemsOf(value);
  const bool is_tuple = type.kind == ParameterType::kTuple;
  if (!items || (is_tuple && items->size() != type.parts.size())) {
    return MismatchError(value, type, place);
  }
  for (size_t i = 0; i < items->size(); ++i) {
    const std::string here = fmt::format("{}[{}]", place, i);
    const Datum* const map = AsDatum((*items)[i], Datum::kMap);
    const auto item = map != nullptr && type.kind == ParameterType::kTable
                          ? ConformRecord(*map, type.parts[0], clock, here, /*is_row=*/true)
                          : Conform((*items)[i], type.parts[is_tuple ? i : 0], clock, here);
    if (!item.ok()) return item;
    (*items)[i] = *item;
  }
  return ListValue(*std::move(items));
}

}  // namespace

bool FitsNumber(double number, const ParameterType& type) {
  if (type.kind == ParameterType::kBool) return number == 0 || number == 1;
  if (type.kind == ParameterType::kWhole)
    return std::isfinite(number) && number == std::floor(number);
  return !std::isnan(number);
}

std::optional<ParameterValue> ConformScalar(const ParameterValue& value,
                                            const ParameterType& type) {
  const Datum* const text = AsDatum(value, Datum::kText);
  if (text == nullptr && !std::holds_alternative<double>(value)) return std::nullopt;
  if (type.kind == ParameterType::kString) {
    if (text != nullptr) return value;
    // Other numbers have lost their spelling: 1.10 is 1.1, and a long code is rounded.
    const double number = std::get<double>(value);
    if (number != std::floor(number) || std::abs(number) >= 1e15) return std::nullopt;
    return TextValue(ValueText(value));
  }
  if (!type.is_number() && text != nullptr) {
    if (const auto member = FindName(type.names, text->text)) return TextValue(type.names[*member]);
  }
  const std::optional<double> number =
      text != nullptr ? NumberIn(text->text, type) : std::get<double>(value);
  if (!number) return std::nullopt;
  if (type.is_number()) {
    return FitsNumber(*number, type) ? std::optional<ParameterValue>(*number) : std::nullopt;
  }
  const auto member = std::ranges::find(type.numbers, *number);
  if (member == type.numbers.end()) return std::nullopt;
  return TextValue(type.names[member - type.numbers.begin()]);
}

absl::StatusOr<ParameterValue> Conform(const ParameterValue& value, const ParameterType& type,
                                       const std::optional<ModelClock>& clock,
                                       const std::string& place) {
  const Datum* const text = AsDatum(value, Datum::kText);
  if (type.is_optional && (AsDatum(value, Datum::kNone) || (text && text->text == "None"))) {
    return Share({});
  }
  if (text != nullptr && type.is_temporal() && !ConformScalar(value, type)) {
    const absl::StatusOr<double> time = type.kind == ParameterType::kTime
                                            ? ReadTime(text->text, clock)
                                            : ReadDuration(text->text, clock);
    if (time.ok()) return ParameterValue(*time);
    return SpecError("{}: {} {}", place, Quoted(text->text), std::string(time.status().message()));
  }
  if (type.is_scalar()) {
    if (std::optional<ParameterValue> scalar = ConformScalar(value, type)) return *scalar;
    return MismatchError(value, type, place);
  }
  // Its cells were checked as they were read.
  if (type.kind == ParameterType::kTable && AsDatum(value, Datum::kRows)) return value;
  if (type.kind != ParameterType::kDict && type.kind != ParameterType::kRecord) {
    return ConformList(value, type, clock, place);
  }
  const Datum* const map = AsDatum(value, Datum::kMap);
  if (map == nullptr) return MismatchError(value, type, place);
  return type.kind == ParameterType::kDict ? ConformDict(*map, type, clock, place)
                                           : ConformRecord(*map, type, clock, place);
}

absl::StatusOr<ParameterValue> ConformKey(const ParameterValue& key, const ParameterType& type,
                                          const std::optional<ModelClock>& clock,
                                          const std::string& place) {
  const Datum* const text = AsDatum(key, Datum::kText);
  if (type.kind != ParameterType::kTuple || text == nullptr)
    return Conform(key, type, clock, place);
  std::vector<ParameterValue> items;
  for (const absl::string_view item : absl::StrSplit(text->text, ',')) {
    items.push_back(TextValue(std::string(absl::StripAsciiWhitespace(item))));
  }
  return Conform(ListValue(std::move(items)), type, clock, place);
}

}  // namespace manyrun
