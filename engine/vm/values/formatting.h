#ifndef MANYRUN_ENGINE_VM_VALUES_FORMATTING_H_
#define MANYRUN_ENGINE_VM_VALUES_FORMATTING_H_

#include <string>
#include <string_view>

#include "engine/bytecode/program.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/value.h"

namespace manyrun::vm {

// Fills the fields of `format` with `values` as Python would, except that a whole number has no
// decimal point. Very long lists are cut short.
std::string FormatValues(const Program& program, const ProcessScheduler& scheduler,
                         const Format& format, const Value* values);

// Formats a number by a Python format specification, such as "8,.2f".
std::string FormatNumber(double number, std::string_view spec);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_FORMATTING_H_
