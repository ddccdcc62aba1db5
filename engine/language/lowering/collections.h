#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_COLLECTIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_COLLECTIONS_H_

// Lowers lists, tuples, dicts and sets that are written out, and their comprehensions.

#include "engine/language/lowering/context.h"

namespace manyrun::language {

// For a display or a comprehension.
ValueId LowerCollection(Context& context, const Expr& expr);

// Where Program::int_enums has the names of such keys, or -1 if they have none.
int32_t NamesOfKeys(ModelContext& model, TypeId key);

// For anything that has a length, but an object.
Opcode LengthOpcode(TypeKind kind);

// A list or tuple of the iterable's items, which is only to be read.
ValueId LowerSequence(Context& context, const Expr& iterable);

// The same for a value of `iterable` that has been worked out.
ValueId AsSequence(Context& context, const Expr& iterable, ValueId value);

// Fails the model if the sequence holds a None, at any depth up to `depth`.
void CheckItemsNotNone(Context& context, const Expr& at, ValueId sequence, TypeId item, int depth);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_COLLECTIONS_H_
