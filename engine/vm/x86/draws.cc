// The fast path of a draw, which takes a number that was made ahead in a batch.

#include <array>
#include <cstddef>

#include "engine/bytecode/compile_limits.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

static_assert(Fields::kSiteSize * language::kMaxTokens / 2 < INT32_MAX,
              "a site is at least 3 tokens");

Mem FieldOfSite(int32_t site, size_t offset) {
  return qword_ptr(rax, static_cast<int32_t>(site * Fields::kSiteSize + offset));
}
Mem ArgumentOfSite(int32_t site, size_t i) { return FieldOfSite(site, Fields::kArguments + i * 8); }

}  // namespace

void Translator::Draw(int32_t position) {
  const Instruction& instruction = code_[position];
  const std::array arguments = {instruction.b, instruction.c, instruction.d, instruction.e};
  const size_t to_check =
      plans_[position].has_fixed_arguments ? 0 : SignatureOf(instruction.opcode).size() - 2;
  as_.mov(rax, qword_ptr(kRuntime, Fields::kDrawSites));
  const Mem draw = TakeDraw(instruction.a, std::span(arguments).first(to_check));
  as_.vmovsd(cache_.NewNumber(instruction.to), draw);
}

void Translator::Choose(int32_t position) {
  const Instruction& choice = code_[position];
  const Gp values = cache_.Pointer(choice.b);
  as_.mov(rax, qword_ptr(kRuntime, Fields::kDrawSites));
  as_.mov(edx, SizeOf(values));
  as_.cmp(rdx, ArgumentOfSite(choice.a, 1));
  as_.jne(SlowPath());
  as_.vcvttsd2si(rdx, TakeDraw(choice.a, {&choice.c, 1}));
  as_.mov(rax, ItemsOf(values));
  Load(position, choice.to, qword_ptr(rax, rdx, 3));
}

// The address of a draw that was made ahead with the same arguments. rax must point to the sites.
Mem Translator::TakeDraw(int32_t site, std::span<const Operand> arguments) {
  const Mem next = FieldOfSite(site, Fields::kNextDraw);
  as_.mov(rdx, next);
  as_.add(rdx, 1);
  as_.jg(SlowPath());
  for (size_t i = 0; i < arguments.size(); ++i) {
    as_.cmp(cache_.Bits(arguments[i]), ArgumentOfSite(site, i));
    as_.jne(SlowPath());
  }
  as_.mov(next, rdx);
  Mem draw = FieldOfSite(site, Fields::kEndOfDraws - sizeof(double));
  draw.setIndex(rdx, 3);
  return draw;
}

}  // namespace manyrun::vm::x86
