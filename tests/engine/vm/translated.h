#ifndef MANYRUN_TESTS_ENGINE_VM_TRANSLATED_H_
#define MANYRUN_TESTS_ENGINE_VM_TRANSLATED_H_

#include "engine/language/compiler.h"
#include "engine/vm/executable.h"
#include "engine/vm/jit.h"

namespace manyrun {

// The interpreter quietly takes over what the translator fails on, which would hide its bugs.
inline bool IsTranslatedIfPossible(const vm::Executable& executable) {
  static const bool kCanTranslate =
      vm::Executable(Compile("").program, vm::JitUse::kOn).jit_code().has_value();
  return executable.jit_code() || !kCanTranslate ||
         executable.code().size() > vm::kMaxTranslatedInstructions;
}

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_VM_TRANSLATED_H_
