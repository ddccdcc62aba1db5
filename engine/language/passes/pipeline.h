// Runs the passes over the IR, in order.

#ifndef MANYRUN_ENGINE_LANGUAGE_PASSES_PIPELINE_H_
#define MANYRUN_ENGINE_LANGUAGE_PASSES_PIPELINE_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "engine/language/ir/module.h"
#include "engine/language/passes/pass_set.h"

namespace manyrun::ir {

// Thrown by RunPasses for a callback that may call the function which it stands in. It runs in that
// function's frame, so it cannot.
struct CallbackOnCycle {
  SourceSpan span;
};

// Runs the steps that every model needs, and the optimisations in `passes`. It calls `after_each`
// with the name of each one that it has run.
void RunPasses(Module& module, PassSet passes,
               absl::FunctionRef<void(std::string_view name)> after_each);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_PASSES_PIPELINE_H_
