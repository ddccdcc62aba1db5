// Values as text, as Python writes them, except that a whole number has no decimal point. These may
// call a class's `__str__` and `__repr__`.

#ifndef MANYRUN_ENGINE_VM_VALUES_FORMATTING_H_
#define MANYRUN_ENGINE_VM_VALUES_FORMATTING_H_

#include <string>
#include <string_view>

#include "engine/bytecode/program.h"
#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

// Fills the gaps of `format` with `values`, for a trace or an error. A long text is cut short.
std::string FormatValues(ValueContext& context, const Format& format, const Value* values);

// The same for an f-string, which is never cut short and does not depend on whether there is a
// trace.
Value FormatString(ValueContext& context, const Format& format, const Value* values);

// `format(value, spec)`.
Value FormatWith(ValueContext& context, Value value, std::string_view spec);

// The `repr` of a key for this dict, cut short for an error.
std::string DescribeKey(ValueContext& context, const Cell& dict, Value key);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_FORMATTING_H_
