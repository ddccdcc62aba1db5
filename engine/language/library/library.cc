#include "engine/language/library/library.h"

#include <utility>

namespace manyrun::language {

std::optional<std::string_view> LibraryModule(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kModules[] = {
#include "modules.inc"
  };
  for (const auto& [module, text] : kModules) {
    if (module == name) return text;
  }
  return std::nullopt;
}

}  // namespace manyrun::language
