#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_

// The type checker. Each module in this folder checks one kind of construct, and
// types/type_solver.h explains the inference that they share.

#include <string>

#include "absl/functional/function_ref.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// Gives a function of the standard library, or null.
using LibraryLookup =
    absl::FunctionRef<Symbol*(const std::string& module, const std::string& name)>;

// Infers the type of every expression from the whole model, and binds calls to what they call. Adds
// to the tree's functions the instances that are needed. Returns false if it had to give up.
bool CheckTypes(SyntaxTree& tree, TypeTable& types, LibraryLookup library, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_
