#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_FUNCTION_VALUES_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_FUNCTION_VALUES_H_

// Functions as values. Each is an object of a class that the compiler makes, so a call of one picks
// its target as a call of a method does (defunctionalisation).

#include <span>
#include <string>

#include "engine/language/check/context.h"

namespace manyrun::language {

TypeId CheckClosure(Checker check, Expr& closure);

// For a name of a function, a class or a built-in. It becomes a kClosure.
TypeId CheckFunctionName(Checker check, Expr& name);

// The class of `x.method` as a value, where `method` is a kAttribute and `x` has the type `owner`.
Class& NewBoundMethodClass(Checker check, const Expr& method, TypeId owner);

// What a forwarder calls.
struct Forwarding {
  enum Kind {
    kToName,    // The class or built-in `callee`.
    kToMethod,  // The method `callee` of the object that is held by one of `bound_method`.
    kToValue,   // The value of the attribute `callee` of its receiver.
  };

  Kind kind;
  const Expr* callee;
  Class* bound_method = nullptr;
};

// A hidden function that takes the receiver and the arguments of `call`, and makes the same call of
// something else.
Definition& MakeForwarder(Checker check, const Expr& call, std::span<Expr* const> arguments,
                          const Forwarding& forwarding);

// Gives a lambda to stand for a function value that is a `key=` or the like, and to call it. With
// `allows_none`, the lambda gives True if the value is None.
Expr& WrapInLambda(Checker check, Expr& value, bool takes_item, bool allows_none);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_FUNCTION_VALUES_H_
