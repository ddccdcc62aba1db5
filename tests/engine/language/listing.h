// The compiler's output as text, for tests of what it makes of a model.

#ifndef MANYRUN_TESTS_ENGINE_LANGUAGE_LISTING_H_
#define MANYRUN_TESTS_ENGINE_LANGUAGE_LISTING_H_

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "engine/bytecode/disassembler.h"
#include "engine/language/compiler.h"

namespace manyrun {

inline Compilation CompileOrFail(std::string_view model, PassSet passes = PassSet::All()) {
  Compilation compilation =
      Compile(model, {.passes = passes, .verifies_each_pass = true, .dumps_ir = true});
  if (compilation.program == nullptr) {
    const Diagnostic& error = compilation.errors[0];
    ADD_FAILURE() << error.span.line << ": " << error.message << "\n" << model;
    compilation.program = std::make_shared<Program>();
  }
  return compilation;
}

inline std::string IrOf(std::string_view model, PassSet passes = PassSet::All()) {
  return CompileOrFail(model, passes).ir;
}

inline std::string BytecodeOf(std::string_view model, PassSet passes = PassSet::All()) {
  return Disassemble(*CompileOrFail(model, passes).program);
}

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_LANGUAGE_LISTING_H_
