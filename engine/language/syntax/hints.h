// What to write instead of things that people bring from Python, SimPy and other languages.
// Each function returns an empty hint if it has none. Following a hint must give a model that means
// what the original did; where that depends on something, the hint says on what.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_HINTS_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_HINTS_H_

#include <span>
#include <string>
#include <string_view>

namespace manyrun::language {

std::string_view HintForCharacter(std::string_view character);

// For a keyword or operator that models do not have.
std::string_view HintForSymbol(std::string_view symbol);

// For a name that is not defined.
std::string_view HintForName(std::string_view name);

// For `module.name`, where the module is `env`, `random` or another that cannot be imported.
bool IsFamiliarModule(std::string_view module);
std::string HintForModuleMember(std::string_view module, std::string_view name,
                                bool is_builtin_function);

// For importing a familiar module. It tells of the `names` that are built in with another meaning.
std::string HintForImport(std::string_view module, std::span<const std::string_view> names);

// For a module of Python's, or a well-known package, that models do not have.
std::string_view HintForModule(std::string_view module);

// For a keyword that a built-in function does not take.
std::string_view HintForKeyword(std::string_view function, std::string_view keyword);

// For an attribute or method that its object does not have.
std::string_view HintForMember(std::string_view name);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_HINTS_H_
