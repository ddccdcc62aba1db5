#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_OBJECTS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_OBJECTS_H_

// The objects of the model's classes: which classes have any, and what attributes they have.

#include <string>

#include "engine/language/check/context.h"

namespace manyrun::language {

// The type of the class's objects. The first call also checks its special methods.
TypeId ObjectType(Checker check, Class& type);

// Finds the attribute, or adds it. The reference holds only until the next call.
Attribute& AttributeOf(Checker check, Class& type, const std::string& name);

// Gives each attribute its place. Those that a base assigns have the same in all its subclasses.
void LayOut(Class& type);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_OBJECTS_H_
