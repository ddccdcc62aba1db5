// Matches the arguments of a call with parameters, as Python does.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_ARGUMENTS_H_

#include <optional>
#include <span>

#include "engine/diagnostics/diagnostic.h"
#include "engine/language/check/builtins.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Each of these sets the `slot` of every argument, or else reports why the arguments do not fit.

bool BindToDefinition(const Definition& definition, std::span<Expr* const> arguments,
                      SourceSpan call, Reporter& reporter);

// Returns the first overload that fits, or null. A variadic one binds only keyword arguments.
const Builtin* BindToBuiltin(std::span<const Builtin> overloads, std::span<Expr* const> arguments,
                             SourceSpan call, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_ARGUMENTS_H_
