#include "engine/experiment/plan/parameter_parts.h"

#include <algorithm>
#include <cstdint>

#include "engine/bytecode/datum.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/parameter_values.h"

namespace manyrun {
namespace {

// Removes `.name` or `[key]` from the front of `rest`, and returns the name or key, without any
// quotes. A key may hold brackets, so it ends at one that another step, or nothing, follows.
std::optional<std::string> TakeStep(std::string_view& rest) {
  const bool is_key = rest[0] == '[';
  size_t end = is_key ? rest.find(']') : std::min(rest.find_first_of(".[", 1), rest.size());
  while (is_key && end < rest.size() - 1 && rest[end + 1] != '.' && rest[end + 1] != '[') {
    end = rest.find(']', end + 1);
  }
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view step = rest.substr(1, end - 1);
  rest.remove_prefix(is_key ? end + 1 : end);
  if (step.size() >= 2 && step.front() == step.back() && (step[0] == '"' || step[0] == '\'')) {
    step = step.substr(1, step.size() - 2);
  }
  return std::string(step);
}

// Adds a step to the part, whose type must have parts.
absl::Status AddStep(const std::string& step, const std::optional<ModelClock>& clock,
                     const std::string& place, ParameterPart& part) {
  const ParameterType& type = *part.type;
  if (type.kind == ParameterType::kRecord) {
    const auto field = std::ranges::find(type.names, step);
    if (field == type.names.end()) return UnknownNameError(place, "field", step, type.names);
    part.path.push_back(TextValue(step));
    part.type = &type.parts[field - type.names.begin()];
    return absl::OkStatus();
  }
  const ParameterType index = {.kind = ParameterType::kWhole};
  const ParameterType& key_type = type.kind == ParameterType::kDict ? type.parts[0]
                                  : type.key >= 0                   ? type.parts[0].parts[type.key]
                                                                    : index;
  const absl::StatusOr<ParameterValue> key = ConformKey(TextValue(step), key_type, clock, place);
  if (!key.ok()) return key.status();
  part.path.push_back(*key);
  if (type.kind != ParameterType::kTuple) {
    part.type = &type.parts.back();
    return absl::OkStatus();
  }
  const double position = std::get<double>(*key);
  if (position < 0 || position >= static_cast<double>(type.parts.size())) {
    return SpecError("{}: there are {} items, counted from 0", place, type.parts.size());
  }
  part.type = &type.parts[static_cast<size_t>(position)];
  return absl::OkStatus();
}

absl::Status KeyChangedError(const std::string& place) {
  return SpecError("{}: a row's key cannot be changed", place);
}

}  // namespace

std::string_view WholeOf(std::string_view name) { return name.substr(0, name.find_first_of(".[")); }

absl::StatusOr<ParameterPart> FindPart(const std::string& name, const ParameterType& whole,
                                       const std::optional<ModelClock>& clock,
                                       const std::string& place) {
  ParameterPart part = {.name = name, .type = &whole};
  std::string_view rest = std::string_view(name).substr(WholeOf(name).size());
  while (!rest.empty()) {
    if (part.type->is_scalar()) {
      return SpecError("{}: {} is {}, which has no parts", place,
                       Quoted(name.substr(0, name.size() - rest.size())), Describe(*part.type));
    }
    const std::optional<std::string> step = TakeStep(rest);
    if (!step) return SpecError("{}: a bracket is never closed", place);
    if (absl::Status status = AddStep(*step, clock, place, part); !status.ok()) return status;
  }
  if (whole.key >= 0 && part.type == &whole.parts[0].parts[whole.key]) {
    return KeyChangedError(place);
  }
  if (whole.key >= 0 && part.path.size() == 1) part.key_field = part.type->names[whole.key];
  return part;
}

absl::Status CheckKeepsKey(const ParameterPart& part, const ParameterValue& value,
                           const std::string& place) {
  if (part.key_field.empty()) return absl::OkStatus();
  const auto whole_text = [](const ParameterValue& each) { return ValueText(each, SIZE_MAX); };
  const Datum& row = *AsDatum(value, Datum::kMap);
  const auto field = std::ranges::find(row.keys, part.key_field, whole_text);
  const bool keeps_key =
      field != row.keys.end() &&
      whole_text(row.items[field - row.keys.begin()]) == whole_text(part.path[0]);
  return keeps_key ? absl::OkStatus() : KeyChangedError(place);
}

}  // namespace manyrun
