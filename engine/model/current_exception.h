#ifndef MANYRUN_ENGINE_MODEL_CURRENT_EXCEPTION_H_
#define MANYRUN_ENGINE_MODEL_CURRENT_EXCEPTION_H_

#include "engine/diagnostics/diagnostic.h"

namespace manyrun {

// Turns the exception that is being handled into a diagnostic. Call it only inside a `catch`.
Diagnostic DescribeCurrentException();

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_CURRENT_EXCEPTION_H_
