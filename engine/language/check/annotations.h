#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_ANNOTATIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_ANNOTATIONS_H_

// Annotations such as `list[Job]`. Each is one more source of its variable's type, so that a value
// of another type clashes with it.

#include <string>

#include "engine/language/check/context.h"

namespace manyrun::language {

// `annotation` has been resolved, and may be null. `name` is for the error.
void ApplyAnnotation(Checker check, const Expr* annotation, TypeId type, const std::string& name);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_ANNOTATIONS_H_
