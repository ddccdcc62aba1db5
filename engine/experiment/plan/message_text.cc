#include "engine/experiment/plan/message_text.h"

#include <algorithm>

#include "engine/diagnostics/suggest.h"

namespace manyrun {
namespace {

std::string Shortened(std::string_view name) {
  size_t length = 200;
  if (name.size() <= length) return std::string(name);
  while (length > 0 && (name[length] & 0xC0) == 0x80) --length;  // Not inside a character.
  return fmt::format("{}...", name.substr(0, length));
}

}  // namespace

std::string FieldPath(std::string_view parent, std::string_view name) {
  return fmt::format("{}.{}", parent, Shortened(name));
}

absl::Status LimitError(std::string_view what, int64_t limit) {
  return absl::ResourceExhaustedError(
      fmt::format("the experiment has too many {}: the limit is {}", what, limit));
}

absl::Status UnknownNameError(std::string_view place, std::string_view kind, std::string_view name,
                              std::span<const std::string> known) {
  std::string advice = "the model has none";
  if (const auto nearest = NearestName(name, known)) {
    advice = fmt::format("did you mean {}?", Quoted(*nearest));
  } else if (!known.empty()) {
    advice = "the choices are " + ListNames(known, known.size(), 8);
  }
  return SpecError("{}: unknown {} {}; {}", place, kind, Quoted(name), advice);
}

std::string ListNames(std::span<const std::string> names, size_t total, size_t most) {
  const size_t shown = std::min(names.size(), most);
  std::string list;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) list += i + 1 == total ? " and " : ", ";
    list += Quoted(names[i]);
  }
  return shown < total ? fmt::format("{} and {} more", list, total - shown) : list;
}

std::string Quoted(std::string_view name) { return fmt::format("'{}'", Shortened(name)); }

}  // namespace manyrun
