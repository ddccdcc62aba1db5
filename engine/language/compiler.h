#ifndef MANYRUN_ENGINE_LANGUAGE_COMPILER_H_
#define MANYRUN_ENGINE_LANGUAGE_COMPILER_H_

#include <memory>
#include <string_view>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"

namespace manyrun {

// Has a program, or else at least one error.
struct Compilation {
  std::shared_ptr<const Program> program;
  std::vector<Diagnostic> errors;  // In the order of the text.
};

// Compiles a model's text. Accepts any bytes; time and memory are bounded by the stated limits.
Compilation Compile(std::string_view source);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_LANGUAGE_COMPILER_H_
