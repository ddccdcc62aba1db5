#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CALLS_H_

// Calls of the model's own functions, methods and classes. A call gets a target for each class that
// its receiver, or the function value that it calls, may have.

#include <vector>

#include "engine/language/check/context.h"

namespace manyrun::language {

// For any call. Returns the type of its result.
TypeId CheckCall(Checker check, Expr& call);

// Finds the targets of a call whose arguments have been checked, or of the process that it starts.
// Their results flow into `call.type`.
void FindTargets(Checker check, Expr& call);

// Makes a method of `call.receiver` a target. `call` may be the read of a property.
void CallMethod(Checker check, Expr& call, const ClassMember& method, Class& type);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CALLS_H_
