#ifndef MANYRUN_TESTS_ENGINE_VM_TRANSLATED_H_
#define MANYRUN_TESTS_ENGINE_VM_TRANSLATED_H_

#include "engine/vm/executable.h"
#include "engine/vm/jit.h"

namespace manyrun {

#ifdef MANYRUN_SHOULD_TRANSLATE
inline constexpr bool kBuildShouldTranslate = true;
#else
inline constexpr bool kBuildShouldTranslate = false;
#endif

// The interpreter quietly takes over what the translator fails on, which would hide its bugs.
inline bool IsTranslatedIfPossible(const vm::Executable& executable) {
  return executable.jit_code() || !kBuildShouldTranslate ||
         executable.code().size() > vm::kMaxTranslatedInstructions;
}

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_VM_TRANSLATED_H_
