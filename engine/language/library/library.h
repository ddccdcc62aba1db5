// The standard library, which is written in the model language. README.md has its rules.

#ifndef MANYRUN_ENGINE_LANGUAGE_LIBRARY_LIBRARY_H_
#define MANYRUN_ENGINE_LANGUAGE_LIBRARY_LIBRARY_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace manyrun::language {

// The text of a module, such as "heapq" or "builtins".
std::optional<std::string_view> LibraryModule(std::string_view name);

inline constexpr std::string_view kPartsPackage = "manyrun.parts";

// A file of that package. It is compiled like a module of the model's own, and SourceSpan::file
// numbers these files after those modules.
struct PartsFile {
  std::string module_name() const;
  std::string file_name() const;

  std::string_view stem;
  std::string_view text;
};

std::span<const PartsFile> PartsFiles();

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LIBRARY_LIBRARY_H_
