// The IR as text, for `manyrun check --dump ir` and for tests.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_PRINTER_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_PRINTER_H_

#include <string>

#include "engine/language/ir/module.h"

namespace manyrun::ir {

// Values are numbered afresh in each function, in the order of the code.
std::string Print(const Module& module);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_PRINTER_H_
