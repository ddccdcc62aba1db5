// A spec's model and its modules, as the compiler's input.

#ifndef MANYRUN_SERVER_EXPERIMENTS_MODEL_SOURCES_H_
#define MANYRUN_SERVER_EXPERIMENTS_MODEL_SOURCES_H_

#include "absl/status/status.h"
#include "engine/language/compiler.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::server {

// Fails if the spec's modules are too many or too large, or one could not be imported by its name.
absl::Status CheckModules(const v1::ExperimentSpec& spec);

// Adds the spec's modules to `options`, and compiles its model.
Compilation CompileSpec(const v1::ExperimentSpec& spec, CompileOptions options = {});

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_MODEL_SOURCES_H_
