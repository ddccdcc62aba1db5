#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_OBJECTS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_OBJECTS_H_

// Lowers the objects of the model's classes, and function values.

#include "engine/language/lowering/context.h"

namespace manyrun::language {

// Adds a record type for each class, and one for boxes.
void DeclareClasses(const SyntaxTree& tree, ModelContext& model);

// Adds the callbacks through which the VM calls special methods. All functions must have been
// lowered.
void LowerSpecialMethods(const SyntaxTree& tree, ModelContext& model);

// The fields that are not given are Unassigned.
ValueId NewObject(Context& context, const Class& type, Values fields, SourceSpan span);

ValueId LowerClosure(Context& context, const Expr& closure);
ValueId LowerIsInstance(Context& context, const Expr& test);

// For a kAttribute whose owner is an object.
ValueId LoadAttribute(Context& context, const Expr& attribute, ValueId object);
void StoreAttribute(Context& context, const Expr& attribute, ValueId object, ValueId value);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_OBJECTS_H_
