// The standard library, which is written in the model language. README.md has its rules.

#ifndef MANYRUN_ENGINE_LANGUAGE_LIBRARY_LIBRARY_H_
#define MANYRUN_ENGINE_LANGUAGE_LIBRARY_LIBRARY_H_

#include <optional>
#include <string_view>

namespace manyrun::language {

// The text of a module, such as "heapq" or "builtins".
std::optional<std::string_view> LibraryModule(std::string_view name);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LIBRARY_LIBRARY_H_
