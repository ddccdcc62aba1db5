#include "engine/vm/x86/translate.h"

#include <asmjit/x86.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "engine/diagnostics/internal_error.h"
#include "engine/vm/x86/code_memory.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

// Asmjit rejects an instruction only if it is out of memory, or if the translator has a bug.
struct FirstError final : asmjit::ErrorHandler {
  void handleError(asmjit::Error found, const char* /*message*/,
                   asmjit::BaseEmitter* /*origin*/) override {
    if (error == asmjit::kErrorOk) error = found;
  }

  asmjit::Error error = asmjit::kErrorOk;
};

// Emits JitCode::enter, and then the code that returns from it. Returns the label of the latter.
Label EmitEnterAndLeave(Emitter& as) {
  as.endbr64();
  for (const Gp& preserved : kPreservedRegisters) as.push(preserved);
  as.push(rax);  // Aligns the stack for calls.
  as.mov(kRuntime, rdi);
  as.mov(kStatics, qword_ptr(kRuntime, Fields::kStatics));
  as.mov(rax, rsi);
  SwitchProcess(as);

  const Label leave = as.newLabel();
  as.bind(leave);
  as.pop(rax);
  for (const Gp& preserved : std::views::reverse(kPreservedRegisters)) as.pop(preserved);
  as.ret();
  return leave;
}

}  // namespace

std::optional<JitCode> Translate(const ProgramImage& image, std::span<Instruction> code) {
  if (!__builtin_cpu_supports("avx")) return std::nullopt;
  FirstError handler;
  asmjit::CodeHolder holder;
  if (holder.init(asmjit::Environment::host()) != asmjit::kErrorOk) return std::nullopt;
  holder.setErrorHandler(&handler);
  Emitter as(&holder);
  as.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  const Label leave = EmitEnterAndLeave(as);
  const std::vector<InstructionPlan> plans = PlanInstructions(image);
  std::vector<Translator::Entry> entries;
  for (const Function& function : image.program().functions) {
    if (function.length == 0) continue;
    std::ranges::copy(Translator(image.program(), function, code, plans, as, leave).Run(),
                      std::back_inserter(entries));
  }
  if (handler.error != asmjit::kErrorOk) return std::nullopt;
  if (holder.hasUnresolvedLinks() || holder.hasRelocEntries()) {
    throw InternalError("a jump in machine code leads nowhere");
  }
  const std::shared_ptr<const std::byte> memory = Install(holder);
  if (memory == nullptr) return std::nullopt;
  for (const auto [position, offset] : entries) code[position].code = memory.get() + offset;
  return JitCode{.memory = memory,
                 .enter = std::bit_cast<decltype(JitCode::enter)>(memory.get()),
                 .leave = {.code = memory.get() + holder.labelOffset(leave)}};
}

}  // namespace manyrun::vm::x86
