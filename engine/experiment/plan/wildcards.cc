#include "engine/experiment/plan/wildcards.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/bytecode/datum.h"
#include "engine/experiment/plan/message_text.h"

namespace manyrun {
namespace {

constexpr std::string_view kWildcard = "[*]";
constexpr size_t kMostMatches = 1000;

// As a part's name spells it, with a tuple as `Ash,Bray`.
std::string KeyText(const ParameterValue& key) {
  const auto items = ItemsOf(key);
  if (!items) return ValueText(key, kMostMatches);
  std::string text;
  for (const ParameterValue& item : *items) text += (text.empty() ? "" : ",") + KeyText(item);
  return text;
}

std::string KeyOfRow(const ParameterValue& row, const ParameterType& table) {
  const Datum& fields = *AsDatum(row, Datum::kMap);
  for (size_t i = 0; i < fields.keys.size(); ++i) {
    if (ValueText(fields.keys[i], kMostMatches) == table.parts[0].names[table.key])
      return KeyText(fields.items[i]);
  }
  return "";
}

// Nothing if the value has no items.
std::optional<std::vector<std::string>> KeysOf(const PresentValue& present) {
  const auto& [value, type] = present;
  std::vector<std::string> keys;
  if (const Datum* const map = AsDatum(value, Datum::kMap);
      map != nullptr && type.kind == ParameterType::kDict) {
    for (const ParameterValue& key : map->keys) keys.push_back(KeyText(key));
  } else if (const Datum* const rows = AsDatum(value, Datum::kRows)) {
    for (size_t i = 0; i < std::min(rows->row_count, kMostMatches + 1); ++i) {
      const DataColumn* const column = type.key >= 0 ? &rows->columns[type.key] : nullptr;
      if (column == nullptr || column->cells.empty()) {
        keys.push_back(std::to_string(i));
      } else {
        const double cell = column->cells[i];
        const bool is_text = cell >= 0 && cell < static_cast<double>(column->texts.size());
        keys.push_back(is_text ? column->texts[static_cast<size_t>(cell)] : ValueText(cell));
      }
    }
  } else if (const auto items = ItemsOf(value)) {
    for (const ParameterValue& item : *items) {
      keys.push_back(type.key >= 0 ? KeyOfRow(item, type) : std::to_string(keys.size()));
    }
  } else {
    return std::nullopt;
  }
  return keys;
}

absl::Status AddMatches(const std::string& field, const std::string& pattern,
                        const std::string& name, const PresentValueFinder& find,
                        std::vector<std::string>& matches) {
  const size_t mark = name.find(kWildcard);
  const std::string place = FieldPath(field, pattern);
  const auto too_many = [&] {
    return SpecError("{}: stands for more than {} items", place, kMostMatches);
  };
  if (mark == std::string::npos) {
    matches.push_back(name);
    return matches.size() > kMostMatches ? too_many() : absl::OkStatus();
  }
  const std::string whole = name.substr(0, mark);
  const absl::StatusOr<PresentValue> present = find({field, whole});
  if (!present.ok()) return present.status();
  if (AsDatum(present->value, Datum::kElided) != nullptr) return too_many();
  const auto keys = KeysOf(*present);
  if (!keys || keys->empty()) return SpecError("{}: {} has no items", place, Quoted(whole));
  for (const std::string& key : *keys) {
    if (key == "*") return SpecError("{}: a key of {} is itself '*'", place, Quoted(whole));
    const std::string item =
        fmt::format("{}[{}]{}", whole, key, name.substr(mark + kWildcard.size()));
    if (absl::Status status = AddMatches(field, pattern, item, find, matches); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

template <typename Entry>
absl::Status ExpandEntries(const std::string& field, std::string Entry::* name,
                           bool yields_to_named, const PresentValueFinder& find,
                           std::vector<Entry>& entries) {
  std::vector<Entry> expanded;
  for (const Entry& entry : entries) {
    std::vector<std::string> matches;
    if (absl::Status status = AddMatches(field, entry.*name, entry.*name, find, matches);
        !status.ok())
      return status;
    for (const std::string& match : matches) {
      if (yields_to_named && match != entry.*name && std::ranges::count(entries, match, name) > 0)
        continue;
      expanded.emplace_back(entry).*name = match;
    }
    if (expanded.size() > entries.size() + kMostMatches)
      return LimitError("items that [*] stands for", kMostMatches);
  }
  entries = std::move(expanded);
  return absl::OkStatus();
}

}  // namespace

absl::Status ExpandWildcards(ExperimentSpec& spec, std::vector<Constraint>& constraints,
                             const PresentValueFinder& find) {
  absl::Status status = ExpandEntries("over", &OverRange::parameter, true, find, spec.over);
  if (status.ok() && spec.sample) {
    status =
        ExpandEntries("sample.ranges", &SampleRange::parameter, true, find, spec.sample->ranges);
  }
  for (Constraint& constraint : constraints) {
    if (status.ok())
      status = ExpandEntries(constraint.place, &Constraint::Term::name, false, find,
                             constraint.parameters);
  }
  return status;
}

}  // namespace manyrun
