#ifndef MANYRUN_ENGINE_LANGUAGE_COMPILER_H_
#define MANYRUN_ENGINE_LANGUAGE_COMPILER_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/language/passes/pass_set.h"

namespace manyrun {

// A file that the model can import.
struct ModuleSource {
  std::string name;  // As `import` spells it.
  std::string text;
};

struct CompileOptions {
  std::vector<ModuleSource> modules;
  PassSet passes = PassSet::All();
  // The final IR and the bytecode are verified in any case. This finds which pass is at fault.
  bool verifies_each_pass = false;
  bool dumps_ir = false;
};

// Has a program, or else at least one error.
struct Compilation {
  std::shared_ptr<const Program> program;
  std::vector<Diagnostic> errors;  // In the order of the text.
  std::string ir;                  // With `dumps_ir`: a listing, after all the passes.
};

// Compiles a model's text. Accepts any bytes; time and memory are bounded by the stated limits.
Compilation Compile(std::string_view source, const CompileOptions& options = {});

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_LANGUAGE_COMPILER_H_
