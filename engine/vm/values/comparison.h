// Python's comparisons, on values of any type. They may call a class's `__eq__` and `__lt__`.

#ifndef MANYRUN_ENGINE_VM_VALUES_COMPARISON_H_
#define MANYRUN_ENGINE_VM_VALUES_COMPARISON_H_

#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

// `left == right`.
bool Equal(ValueContext& context, Value left, Value right);

// The same for the items of containers, where an object is equal to itself whatever its `__eq__`.
bool EqualItems(ValueContext& context, Value left, Value right);

// That of the first of the cell's items for which EqualItems holds. If there is none, it is at or
// past the end.
size_t PositionOfEqual(ValueContext& context, const Cell& cell, Value item);

// -1, 0 or 1, or NaN if the result depends on a NaN. Fails the model if they have no order.
double Order(ValueContext& context, Value left, Value right);

// `left < right`. It is for keys, and so also fails the model if the result depends on a NaN.
bool Less(ValueContext& context, Value left, Value right);

// A new list: `items` in stable order of `keys`.
Value Sort(ValueContext& context, const Cell& items, const Cell& keys, bool descending);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_COMPARISON_H_
