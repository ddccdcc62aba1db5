// Name resolution: what each name refers to.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_RESOLVER_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_RESOLVER_H_

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Makes the symbols, by Python's rules of scope, and checks that `break`, `return` and `raise` are
// inside a loop, function or handler. Also folds arithmetic on literals, and turns `key=f` into a
// lambda.
void ResolveNames(SyntaxTree& tree, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_RESOLVER_H_
