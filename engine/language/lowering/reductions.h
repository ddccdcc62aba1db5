// Lowers the built-in functions that consume an iterable. Each becomes a plain loop, which the
// passes treat like one that the model had written.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_REDUCTIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_REDUCTIONS_H_

#include "absl/functional/function_ref.h"
#include "engine/language/lowering/context.h"
#include "engine/language/lowering/iteration.h"

namespace manyrun::language {

// A new list of the items of what `open` opens.
ValueId Collect(Context& context, SourceSpan span, absl::FunctionRef<Iterable()> open);
ValueId CopyList(Context& context, ValueId list, SourceSpan span);

ValueId LowerNext(Context& context, const Expr& call);
ValueId LowerSum(Context& context, const Expr& call);
ValueId LowerAnyOrAll(Context& context, const Expr& call);
ValueId LowerMinOrMax(Context& context, const Expr& call);
ValueId LowerSorted(Context& context, const Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_REDUCTIONS_H_
