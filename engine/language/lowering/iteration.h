// Lowers iteration. There are no iterator objects at run time: a generator, `enumerate` or `zip`
// becomes part of the loop that consumes it.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_ITERATION_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_ITERATION_H_

#include <array>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

// An iterable whose operands have been evaluated, and whose items have yet to be taken.
struct Iterable {
  enum Kind {
    kRange,
    kSequence,
    kKeys,
    kValues,
    kEntries,
    kObject,
    kEnumerate,
    kZip,
    kComprehension
  };

  Kind kind;
  const Expr* expr = nullptr;
  ValueId iterator = 0;  // Of a range, a sequence or a dict; or the object that has a `__next__`.
  ir::Type item_type;    // Of a sequence, or of the keys of a dict.
  VariableId count = 0;  // Of `enumerate`.
  // What `enumerate` or `zip` was given, or what the first clause of a comprehension runs over.
  std::vector<Iterable> inner;
};

Iterable OpenIterable(Context& context, const Expr& iterable);
Iterable OpenValue(Context& context, const Expr& iterable,
                   ValueId value);  // It has been evaluated.
Iterable OpenComprehension(Context& context, const Expr& comprehension);
Iterable OpenSequence(Context& context, const Expr& expr, ValueId sequence, ir::Type item_type);

// Evaluates the arguments of `enumerate` or `sum` in the order of the text. `start` is stored in
// the variable, and `open` opens the iterable.
Iterable OpenWithStart(Context& context, const Expr& call, VariableId start,
                       absl::FunctionRef<Iterable(const Expr&)> open);

// The start, stop and step of a call of `range`.
std::array<ValueId, 3> LowerRangeArguments(Context& context, const Expr& range);
// The range's numbers, as a list that must only be read.
ValueId LowerRangeView(Context& context, const Expr& range);

// Emits a loop. `body` emits its body, in which a jump to `next` goes on to the next item.
void ForEachItem(Context& context, const Iterable& iterable,
                 absl::FunctionRef<void(ValueId item, Label next)> body);

// The same for a comprehension, but leaves the expression of its item for `body` to lower.
void ForEachRound(Context& context, const Iterable& comprehension,
                  absl::FunctionRef<void(const Expr& item, Label next)> body);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_ITERATION_H_
