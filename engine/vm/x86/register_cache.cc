#include "engine/vm/x86/register_cache.h"

#include <algorithm>
#include <utility>

namespace manyrun::vm::x86 {
namespace {

// This many registers of each kind are kept free for the operands of a single instruction.
constexpr int kNeverReserved = 4;

struct RegisterRange {
  int first;
  int end;
};

RegisterRange RegistersFor(View view) {
  constexpr int kSplit = RegisterCache::kGeneralRegisters;
  return view == View::kNumber ? RegisterRange{kSplit, kSplit + RegisterCache::kVectorRegisters}
                               : RegisterRange{0, kSplit};
}

}  // namespace

Label Emitter::Cold(std::function<void()> emit) {
  return cold_.emplace_back(newLabel(), std::move(emit)).first;
}

void Emitter::EmitCold() {
  while (!cold_.empty()) {
    for (const auto& [label, emit] : std::exchange(cold_, {})) {
      bind(label);
      emit();
    }
  }
}

Gp RegisterCache::GeneralAt(int index) {
  return std::array{rcx, rsi, rdi, r8, r9, r10, r11, r12, r13}[index];
}

Xmm RegisterCache::VectorAt(int index) { return xmm(index - kGeneralRegisters + 3); }

bool RegisterCache::Holds(Content content) const {
  return std::ranges::count(contents_, content) > 0;
}

void RegisterCache::Forget(Operand operand) {
  for (Content& content : contents_) {
    if (content.operand == operand) content = {};
  }
}

RegisterCache::Contents RegisterCache::Reserve(std::span<const Content> contents) {
  reserved_ = {};
  for (const Content content : contents) {
    const auto [first, end] = RegistersFor(content.view);
    const std::span registers(reserved_.begin() + first + kNeverReserved, reserved_.begin() + end);
    if (const auto free = std::ranges::find(registers, Content{}); free != registers.end())
      *free = content;
  }
  return reserved_;
}

void RegisterCache::Assume(const Contents& contents) {
  contents_ = contents;
  for (size_t index = 0; index < contents.size(); ++index) {
    // Otherwise loading the reserved operand could overwrite another input of the same instruction.
    if (reserved_[index] != Content{} && reserved_[index] != contents[index]) contents_[index] = {};
  }
}

void RegisterCache::Restore(const Contents& contents) {
  for (int index = 0; index < std::ssize(contents); ++index) {
    if (contents[index] == Content{} || contents[index] == contents_[index]) continue;
    Load(index, contents[index]);
  }
  contents_ = contents;
}

int RegisterCache::Find(Content content, bool is_whole) {
  const bool is_held = Holds(content);
  const int index = Take(content);
  if (!is_held) Load(index, content, is_whole);
  return index;
}

int RegisterCache::Replace(Content content) {
  const int index = Take(content);
  Forget(content.operand);
  contents_[index] = content;
  return index;
}

int RegisterCache::Take(Content content) {
  const int index = Choose(content);
  contents_[index] = content;
  last_use_[index] = ++uses_;
  return index;
}

// The register that already holds it, or else the one reserved for it, or else a free one, or else
// the least recently used.
int RegisterCache::Choose(Content content) const {
  for (const Contents* registers : {&contents_, &reserved_}) {
    const auto found = std::ranges::find(*registers, content);
    if (found != registers->end()) return found - registers->begin();
  }
  const auto worth = [&](int index) {
    // A register that was just forgotten may still hold an input of this instruction.
    const bool is_free = contents_[index] == Content{} && last_use_[index] + kNeverReserved < uses_;
    return is_free ? 0 : last_use_[index];
  };
  const auto [first, end] = RegistersFor(content.view);
  int best = first;
  for (int index = first; index < end; ++index) {
    if (reserved_[index] == Content{} && worth(index) < worth(best)) best = index;
  }
  return best;
}

void RegisterCache::Load(int index, Content content, bool is_whole) {
  const Mem slot = SlotOf(content.operand);
  if (content.view == View::kNumber) {
    as_.vmovsd(VectorAt(index), slot);
    return;
  }
  const Gp to = GeneralAt(index);
  if (content.view != View::kIndex) {
    as_.mov(to, slot);
    if (content.view == View::kPointer) as_.StripKind(to);
    return;
  }
  // NaN, and any number that is too large, converts to the most negative integer.
  as_.vcvttsd2si(to, slot);
  if (is_whole) return;
  as_.ToNumber(xmm0, to);
  as_.vucomisd(xmm0, slot);
  const Label done = as_.newLabel();
  as_.jne(as_.Cold([&as = as_, to, done] {
    as.mov(to, -1);
    as.jmp(done);
  }));
  as_.bind(done);
}

}  // namespace manyrun::vm::x86
