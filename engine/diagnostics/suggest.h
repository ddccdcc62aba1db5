#ifndef MANYRUN_ENGINE_DIAGNOSTICS_SUGGEST_H_
#define MANYRUN_ENGINE_DIAGNOSTICS_SUGGEST_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace manyrun {

// The candidate that `name` is most likely a misspelling of, if any is close enough and is not
// likely to mean something else. Case is ignored, and of equally close candidates the first wins.
std::optional<std::string> NearestName(std::string_view name,
                                       std::span<const std::string> candidates);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_DIAGNOSTICS_SUGGEST_H_
