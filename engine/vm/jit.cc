#include "engine/vm/jit.h"

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "engine/vm/runtime/runtime.h"
#include "engine/vm/x86/translate.h"

namespace manyrun::vm {

JitUse JitUseFromEnvironment() {
  const char* const setting = std::getenv("MANYRUN_JIT");
  return setting != nullptr && std::string_view(setting) == "off" ? JitUse::kOff : JitUse::kOn;
}

std::optional<JitCode> MakeJitCode(const ProgramImage& image, std::span<Instruction> code) {
  if constexpr (x86::kIsBuilt) {
    try {
      if (code.size() <= kMaxTranslatedInstructions) return x86::Translate(image, code);
    } catch (const std::logic_error&) {
      // A bug in the translator need cost only speed. Tests require that it translates everything.
      return std::nullopt;
    }
  }
  return std::nullopt;
}

void RunJitCode(const JitCode& code, Runtime& vm, Process& first) {
  vm.halt.resume = &code.leave;
  code.enter(&vm, &first);
}

}  // namespace manyrun::vm
