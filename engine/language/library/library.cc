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

std::string PartsFile::module_name() const {
  std::string name(kPartsPackage);
  return stem == "__init__" ? name : name.append(".").append(stem);
}

std::string PartsFile::file_name() const {
  return std::string("manyrun/parts/").append(stem).append(".py");
}

std::span<const PartsFile> PartsFiles() {
  static constexpr PartsFile kFiles[] = {
#include "parts.inc"
  };
  return kFiles;
}

}  // namespace manyrun::language
