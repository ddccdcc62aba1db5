#include "engine/vm/jit.h"

#include <cstdlib>
#include <string_view>
#include <utility>

#include "engine/vm/runtime.h"
#include "engine/vm/x86/translate.h"

namespace manyrun::vm {

JitUse JitUseFromEnvironment() {
  const char* const setting = std::getenv("MANYRUN_JIT");
  return setting != nullptr && std::string_view(setting) == "off" ? JitUse::kOff : JitUse::kOn;
}

std::optional<JitCode> MakeJitCode(const Executable& executable, std::span<Instruction> code) {
  constexpr size_t kMostInstructions = 200'000;  // Bounds the time that translation takes.
  if constexpr (x86::kIsBuilt) {
    if (code.size() <= kMostInstructions) return x86::Translate(executable, code);
  }
  return std::nullopt;
}

void RunJitCode(const JitCode& code, Runtime& vm, Process& first) {
  vm.jit.halt.resume = &code.leave;
  code.enter(&vm, &first);
  if (vm.jit.error) std::rethrow_exception(std::exchange(vm.jit.error, nullptr));
}

}  // namespace manyrun::vm
