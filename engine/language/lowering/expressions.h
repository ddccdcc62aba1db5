// Lowers expressions for their value.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_EXPRESSIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_EXPRESSIONS_H_

#include "engine/language/lowering/context.h"

namespace manyrun::language {

ValueId LowerValue(Context& context, const Expr& expr);

// Lowers what does the work of an operation, given the operation's operands.
ValueId LowerHelper(Context& context, const Expr& helper, Values operands);

// Does not check that the variable has been assigned.
ValueId ReadVariable(Context& context, const Expr& name);

// The operands of an item or attribute: its owner, and any index.
Values LowerPlace(Context& context, const Expr& part);
ValueId LoadPart(Context& context, const Expr& part, const Values& place);

// Applies an operator to two values.
ValueId Arithmetic(Context& context, const ChainOperator& step, TypedValue left, TypedValue right);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_EXPRESSIONS_H_
