// Resolves type annotations. Types are inferred, so an annotation only adds a check. One that says
// nothing checkable, such as `Callable` or `Any`, is accepted and ignored.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_ANNOTATIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_ANNOTATIONS_H_

#include "engine/language/names/environment.h"

namespace manyrun::language {

// Gives a kName, which either has a `named_class` or is NameOf a kind of type, with its parts as
// operands. Gives a kNone for an annotation that allows any type, and null for null.
Expr* ResolveAnnotation(Environment& env, const Expr* annotation);

// Whether it is `ClassVar` or `ClassVar[...]`.
bool IsClassVariable(const Environment& env, const Expr& annotation);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_ANNOTATIONS_H_
