// Lowers expressions for their value.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_EXPRESSIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_EXPRESSIONS_H_

#include "engine/language/lowering/context.h"

namespace manyrun::language {

ValueId LowerValue(Context& context, const Expr& expr);

// A list or tuple of the iterable's items, which is only to be read.
ValueId LowerSequence(Context& context, const Expr& iterable);

// Does not check that the variable has been assigned.
ValueId ReadVariable(Context& context, const Expr& name);

// The operands of an item or attribute: its owner, and any index.
Values LowerPlace(Context& context, const Expr& part);
ValueId LoadPart(Context& context, const Expr& part, const Values& place);

struct TypedValue {
  ValueId value;
  TypeId type;
};

// Applies an operator to numbers or sequences.
ValueId Arithmetic(Context& context, const ChainOperator& step, TypedValue left, TypedValue right);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_EXPRESSIONS_H_
