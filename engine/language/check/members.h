#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_MEMBERS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_MEMBERS_H_

// The types of attributes: those of objects and exceptions, and the properties of handles.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Returns the type of `a.b`, as it is read.
TypeId CheckAttribute(Checker check, Expr& expr);

// For `a.b = value`.
void CheckAttributeTarget(Checker check, Expr& target, TypeId value);

// Reports that the owner of a kAttribute, whose type is known, has no such thing.
void RefuseMember(Checker check, const Expr& attribute);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_MEMBERS_H_
