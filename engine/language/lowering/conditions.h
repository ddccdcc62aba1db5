// Lowers expressions for their truth, as jumps.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_CONDITIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_CONDITIONS_H_

#include "absl/functional/function_ref.h"
#include "engine/language/lowering/context.h"
#include "engine/language/lowering/expressions.h"

namespace manyrun::language {

// These jump to `target` if the truth of their subject is `when`, and otherwise carry on.
void BranchOn(Context& context, const Expr& expr, bool when, Label target);
void BranchOnValue(Context& context, TypedValue subject, SourceSpan span, bool when, Label target);

// Lowers `a if test else b`, calling `lower_part` on each of a and b in its place.
void Choose(Context& context, const Expr& conditional,
            absl::FunctionRef<void(const Expr&)> lower_part);

// 1 or 0. `branch` jumps to its label for 0.
ValueId TruthValue(Context& context, SourceSpan span, absl::FunctionRef<void(Label no)> branch);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_CONDITIONS_H_
