#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_CALLS_H_

// Calls of built-in functions, and of the methods of lists, resources and the like.

#include <string>

#include "engine/language/check/context.h"

namespace manyrun::language {

// Returns the type of the result, which may be `call.type`.
TypeId CheckBuiltinCall(Checker check, Expr& call);

// For a call whose receiver has a known kind. The result flows into `call.type`.
void CheckBuiltinMethod(Checker check, Expr& call);

// A method that the standard library defines, or null.
const Definition* FindLibraryMethod(Checker check, TypeKind receiver, const std::string& name);

// Reports that `spawn` or `arrivals` cannot start what it is given. `function` may be null.
void RefuseAsProcess(Checker check, const Expr& call, const Definition* function);

// Reports a lambda that name resolution took for an argument of a store's `get`, if there is one.
bool RefuseLambdaInPlace(Checker check, const Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_CALLS_H_
