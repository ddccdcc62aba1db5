#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_ARGUMENTS_H_

// Matches the arguments of a call with parameters, as Python does.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {

struct Binding {
  std::vector<Expr*>
      arguments;  // By field; null if it is not given. That of `*args` is a new kTuple.
  std::optional<Diagnostic> fault;
};

// `name` and `definition` say what the fields belong to.
Binding BindToFields(std::span<const Field> fields, const std::string& name, SourceSpan definition,
                     std::span<Expr* const> arguments, SourceSpan call, SyntaxTree& tree);

// Returns the first overload that fits, and sets the `slot` of each argument; or else reports why
// none does, and returns null. A variadic one binds only keyword arguments.
const Builtin* BindToBuiltin(std::span<const Builtin> overloads, std::span<Expr* const> arguments,
                             SourceSpan call, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_ARGUMENTS_H_
