// The wording that errors and notes share.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_MESSAGE_TEXT_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_MESSAGE_TEXT_H_

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"

namespace manyrun {

template <typename... Args>
absl::Status SpecError(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// "sweep.gap". A message about a field of the spec starts with its path and a colon.
std::string FieldPath(std::string_view parent, std::string_view name);

// `what` is plural, such as "scenarios".
absl::Status LimitError(std::string_view what, int64_t limit);

// Suggests the nearest of `known`, or else lists the first few. `place` is a field's path.
absl::Status UnknownNameError(std::string_view place, std::string_view kind, std::string_view name,
                              std::span<const std::string> known);

// "a", "a and b", or "a, b, c and 5 more".
std::string ListNames(std::span<const std::string> names, size_t total, size_t most = 3);

// In quotes, and cut short if very long.
std::string Quoted(std::string_view name);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_MESSAGE_TEXT_H_
