#include "engine/bytecode/datum.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace manyrun {
namespace {

using SharedList = std::shared_ptr<const NumberList>;
using SharedDatum = std::shared_ptr<const Datum>;

void AppendValue(const ParameterValue& value, size_t most, std::string& text);

void AppendNumbers(const NumberList& list, size_t most, std::string& text) {
  text += '[';
  for (size_t i = 0; i < list.numbers.size() + list.lists.size() && text.size() <= most; ++i) {
    if (i > 0) text += ", ";
    list.lists.empty() ? AppendValue(list.numbers[i], most, text)
                       : AppendNumbers(list.lists[i], most, text);
  }
  text += ']';
}

void AppendItems(const Datum& datum, size_t most, std::string& text) {
  const bool is_map = datum.kind == Datum::kMap;
  text += is_map ? '{' : '[';
  for (size_t i = 0; i < datum.items.size() && text.size() <= most; ++i) {
    if (i > 0) text += ", ";
    if (is_map) {
      AppendValue(datum.keys[i], most, text);
      text += ": ";
    }
    AppendValue(datum.items[i], most, text);
  }
  text += is_map ? '}' : ']';
}

void AppendValue(const ParameterValue& value, size_t most, std::string& text) {
  if (const auto* number = std::get_if<double>(&value)) {
    text += fmt::format("{}", *number + 0.0);
  } else if (const auto* list = std::get_if<SharedList>(&value)) {
    AppendNumbers(**list, most, text);
  } else if (const Datum& datum = *std::get<SharedDatum>(value);
             datum.kind == Datum::kList || datum.kind == Datum::kMap) {
    AppendItems(datum, most, text);
  } else {
    size_t length = std::min(datum.text.size(), most + 4);
    while (length > 0 && (datum.text[length] & 0xC0) == 0x80) --length;  // Not inside a character.
    text += datum.kind == Datum::kNone ? "None" : datum.text.substr(0, length);
  }
}

}  // namespace

ParameterValue Share(Datum datum) { return std::make_shared<const Datum>(std::move(datum)); }

ParameterValue TextValue(std::string text) {
  return Share({.kind = Datum::kText, .text = std::move(text)});
}

const Datum* AsDatum(const ParameterValue& value, Datum::Kind kind) {
  const auto* const datum = std::get_if<SharedDatum>(&value);
  return datum != nullptr && *datum != nullptr && (*datum)->kind == kind ? datum->get() : nullptr;
}

std::optional<std::vector<ParameterValue>> ItemsOf(const ParameterValue& value) {
  if (const Datum* const list = AsDatum(value, Datum::kList)) return list->items;
  const auto* const list = std::get_if<SharedList>(&value);
  if (list == nullptr || *list == nullptr) return std::nullopt;
  std::vector<ParameterValue> items((*list)->numbers.begin(), (*list)->numbers.end());
  for (const NumberList& inner : (*list)->lists) items.emplace_back(SharedList(*list, &inner));
  return items;
}

ParameterValue ListValue(std::vector<ParameterValue> items) {
  const auto is_like_first = [&](const ParameterValue& item) {
    return item.index() == items[0].index() && !std::holds_alternative<SharedDatum>(item);
  };
  if (!std::ranges::all_of(items, is_like_first)) {
    return Share({.kind = Datum::kList, .items = std::move(items)});
  }
  NumberList list;
  for (const ParameterValue& item : items) {
    const auto* const number = std::get_if<double>(&item);
    number != nullptr ? list.numbers.push_back(*number)
                      : list.lists.push_back(*std::get<SharedList>(item));
  }
  return std::make_shared<const NumberList>(std::move(list));
}

bool AreEqual(const ParameterValue& a, const ParameterValue& b) {
  if (a == b) return true;
  if (a.index() != b.index() || std::holds_alternative<double>(a)) return false;
  if (const auto* list = std::get_if<SharedList>(&a)) return **list == *std::get<SharedList>(b);
  const Datum& x = *std::get<SharedDatum>(a);
  const Datum& y = *std::get<SharedDatum>(b);
  return x.kind == y.kind && x.kind <= Datum::kMap && x.text == y.text &&
         std::ranges::equal(x.keys, y.keys, AreEqual) &&
         std::ranges::equal(x.items, y.items, AreEqual);
}

std::string ValueText(const ParameterValue& value, size_t most) {
  std::string text;
  AppendValue(value, most, text);
  return text;
}

}  // namespace manyrun
