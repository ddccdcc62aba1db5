#include "engine/vm/x86/translate.h"

#include <asmjit/x86.h>

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "engine/diagnostics/internal_error.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

namespace virtual_memory = asmjit::VirtMem;

// Asmjit rejects an instruction only if it is out of memory, or if the translator has a bug.
struct FirstError final : asmjit::ErrorHandler {
  void handleError(asmjit::Error found, const char* /*message*/,
                   asmjit::BaseEmitter* /*origin*/) override {
    if (error == asmjit::kErrorOk) error = found;
  }

  asmjit::Error error = asmjit::kErrorOk;
};

// Copies the code to memory that is never writable and executable at once. Returns null if the
// operating system refuses.
std::shared_ptr<const std::byte> Install(asmjit::CodeHolder& holder) {
  using enum virtual_memory::MemoryFlags;
  const size_t size = holder.codeSize();
  void* start = nullptr;
  if (virtual_memory::alloc(&start, size, kAccessRW) != asmjit::kErrorOk) return nullptr;
  std::shared_ptr<const std::byte> memory(static_cast<std::byte*>(start), [size](std::byte* pages) {
    virtual_memory::release(pages, size);
  });
  const bool is_installed = holder.copyFlattenedData(start, size) == asmjit::kErrorOk &&
                            virtual_memory::protect(start, size, kAccessRX) == asmjit::kErrorOk;
  return is_installed ? memory : nullptr;
}

// Emits JitCode::enter, and then the code that returns from it. Returns the offset of the latter.
size_t EmitEnterAndLeave(Emitter& as) {
  constexpr std::array kPreserved = {rbx, rbp, r12, r13, r14, r15};
  as.endbr64();
  for (const Gp& preserved : kPreserved) as.push(preserved);
  as.push(rax);  // Aligns the stack for calls.
  as.mov(kRuntime, rdi);
  as.mov(kStatics, qword_ptr(kRuntime, Fields::kStatics));
  as.mov(rax, rsi);
  SwitchProcess(as);

  const size_t leave = as.offset();
  as.endbr64();
  as.pop(rax);
  for (const Gp& preserved : std::views::reverse(kPreserved)) as.pop(preserved);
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
  const size_t leave = EmitEnterAndLeave(as);
  const std::vector<InstructionPlan> plans = PlanInstructions(image);
  std::vector<Translator::Entry> entries;
  for (const Function& function : image.program().functions) {
    Translator translator(image.program(), code.subspan(function.entry, function.length),
                          std::span(plans).subspan(function.entry, function.length), as);
    for (const auto [position, offset] : translator.Run()) {
      entries.push_back({function.entry + position, offset});
    }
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
                 .leave = {.code = memory.get() + leave}};
}

}  // namespace manyrun::vm::x86
