#include "engine/vm/x86/register_cache.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "engine/vm/values/cell.h"

namespace manyrun::vm::x86 {
namespace {

// This many registers of each kind are kept free for the operands of a single instruction.
constexpr int kNeverReserved = 4;

// As in Value::pointer.
constexpr uint64_t kAddressBits = (uint64_t{1} << 48) - 1;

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
  if (!constants_.empty()) align(asmjit::AlignMode::kData, 16);
  for (const auto& [bits, label] : std::exchange(constants_, {})) {
    bind(label);
    embedUInt64(bits, /*repeatCount=*/2);
  }
}

Mem Emitter::Constant(uint64_t bits) {
  const auto [entry, is_new] = constants_.try_emplace(bits);
  if (is_new) entry->second = newLabel();
  return ptr(entry->second);
}

Gp RegisterCache::GeneralAt(int index) {
  return std::array{rcx, rsi, rdi, r8, r9, r10, r11, r12, r13}[index];
}

Xmm RegisterCache::VectorAt(int index) { return xmm(index - kGeneralRegisters + 3); }

int RegisterCache::IndexOf(Content content) const {
  const auto* const found = std::ranges::find(contents_, content);
  return found != contents_.end() ? static_cast<int>(found - contents_.begin()) : -1;
}

bool RegisterCache::Holds(Content content) const { return IndexOf(content) >= 0; }

std::optional<Gp> RegisterCache::Held(Operand operand, View view) {
  if (!Holds({operand, view})) return std::nullopt;
  return GeneralAt(Take({operand, view}));
}

std::optional<Gp> RegisterCache::Integer(Operand operand) {
  const int index = IndexOf({operand, View::kIndex});
  return index >= 0 && is_sure_[index] ? Held(operand, View::kIndex) : std::nullopt;
}

Mem RegisterCache::Slot(Operand operand) {
  for (int index = 0; index < std::ssize(contents_); ++index) {
    if (contents_[index].operand == operand) Save(index);
  }
  return SlotOf(operand);
}

bool RegisterCache::NeedsTestForNone(Operand operand) {
  const int index = IndexOf({operand, View::kPointer});
  const bool is_known = is_sure_[index];
  is_sure_[index] = true;
  return !is_known;
}

void RegisterCache::Drop(int index) {
  contents_[index] = {};
  is_unsaved_[index] = false;
  is_sure_[index] = false;
}

void RegisterCache::Forget(Operand operand) {
  for (int index = 0; index < std::ssize(contents_); ++index) {
    if (contents_[index].operand == operand) Drop(index);
  }
}

void RegisterCache::ForgetAllBut(OperandSet live) {
  for (int index = 0; index < std::ssize(contents_); ++index) {
    if (!live.Has(contents_[index].operand)) Drop(index);
  }
}

void RegisterCache::Flush(OperandSet operands) {
  for (int index = 0; index < std::ssize(contents_); ++index) {
    if (operands.Has(contents_[index].operand)) Save(index);
  }
}

RegisterCache::Contents RegisterCache::Unsaved() const {
  Contents unsaved;
  for (size_t index = 0; index < unsaved.size(); ++index) {
    if (is_unsaved_[index]) unsaved[index] = contents_[index];
  }
  return unsaved;
}

RegisterCache::Contents RegisterCache::ContentsOf(OperandSet operands) const {
  Contents some = contents_;
  for (Content& content : some) {
    if (!operands.Has(content.operand)) content = {};
  }
  return some;
}

void RegisterCache::EmitStores(const Contents& unsaved) {
  for (int index = 0; index < std::ssize(unsaved); ++index) {
    if (unsaved[index] != Content{}) EmitStore(index, unsaved[index]);
  }
}

void RegisterCache::Save(int index) {
  if (is_unsaved_[index]) EmitStore(index, contents_[index]);
  is_unsaved_[index] = false;
}

void RegisterCache::EmitStore(int index, Content content) {
  const Mem slot = SlotOf(content.operand);
  if (content.view == View::kBits) {
    as_.mov(slot, GeneralAt(index));
    return;
  }
  if (content.view == View::kIndex) as_.ToNumber(xmm0, GeneralAt(index));
  as_.vmovsd(slot, content.view == View::kIndex ? xmm0 : VectorAt(index));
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
  is_unsaved_ = is_sure_ = {};
  for (size_t index = 0; index < contents.size(); ++index) {
    // Otherwise loading the reserved operand could overwrite another input of the same instruction.
    if (reserved_[index] != Content{} && reserved_[index] != contents[index]) contents_[index] = {};
  }
}

void RegisterCache::Fetch(const Contents& contents) {
  for (const Content content : contents) {
    if (content != Content{}) Find(content);
  }
}

void RegisterCache::Restore(const Contents& contents) {
  for (int index = 0; index < std::ssize(contents); ++index) {
    if (contents[index] == Content{} || contents[index] == contents_[index]) continue;
    Load(index, contents[index], SlotOf(contents[index].operand));
  }
  contents_ = contents;
  is_unsaved_ = is_sure_ = {};
}

int RegisterCache::Find(Content content, bool is_whole) {
  const bool is_held = Holds(content);
  const int index = Take(content);
  if (is_held) return index;
  const int exact = IndexOf({content.operand, View::kIndex});
  if (content.view == View::kNumber && exact >= 0 && is_unsaved_[exact]) {
    as_.ToNumber(VectorAt(index), GeneralAt(exact));
    is_unsaved_[exact] = false;
    is_unsaved_[index] = true;
  } else {
    Load(index, content, SourceOf(content), is_whole);
  }
  return index;
}

// The best place from which to get the bits of the operand, for a view that is not yet loaded.
asmjit::Operand RegisterCache::SourceOf(Content content) {
  const int bits = IndexOf({content.operand, View::kBits});
  const int number = IndexOf({content.operand, View::kNumber});
  if (bits >= 0 && content.view != View::kBits && content.view != View::kIndex) {
    return GeneralAt(bits);
  }
  if (number >= 0 && content.view != View::kNumber) return VectorAt(number);
  return Slot(content.operand);
}

int RegisterCache::Replace(Content content) {
  const int index = Take(content);
  Forget(content.operand);
  contents_[index] = content;
  is_unsaved_[index] = true;
  is_sure_[index] = content.view == View::kIndex;
  return index;
}

int RegisterCache::Take(Content content) {
  const int index = Choose(content);
  if (contents_[index] != content) {
    Save(index);
    Drop(index);
  }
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
  // Paths that will merge should choose alike, so each operand has a register that it prefers.
  const int preferred = first + (content.operand & 0xffff) % (end - first);
  int best = reserved_[preferred] == Content{} ? preferred : first;
  for (int index = first; index < end; ++index) {
    if (reserved_[index] == Content{} && worth(index) < worth(best)) best = index;
  }
  return best;
}

void RegisterCache::Load(int index, Content content, const asmjit::Operand& source, bool is_whole) {
  if (content.view == View::kNumber) {
    as_.emit(source.isMem() ? Inst::kIdVmovsd : Inst::kIdVmovq, VectorAt(index), source);
    return;
  }
  const Gp to = GeneralAt(index);
  if (content.view == View::kIndex) return LoadIndex(to, source, is_whole);
  if (Reg::isXmm(source)) {
    as_.vmovq(to, source.as<Xmm>());
    if (content.view != View::kBits) as_.and_(to, as_.Constant(kAddressBits));
  } else if (content.view == View::kBits) {
    as_.emit(Inst::kIdMov, to, source);
  } else {
    as_.mov(to, kAddressBits);
    as_.emit(Inst::kIdAnd, to, source);
  }
  if (content.view == View::kItems) as_.mov(to, qword_ptr(to, offsetof(Cell, items)));
}

void RegisterCache::LoadIndex(const Gp& to, const asmjit::Operand& number, bool is_whole) {
  // NaN, and any number that is too large, converts to the most negative integer.
  as_.emit(Inst::kIdVcvttsd2si, to, number);
  if (is_whole) return;
  as_.ToNumber(xmm0, to);
  as_.emit(Inst::kIdVucomisd, xmm0, number);
  const Label done = as_.newLabel();
  as_.jne(as_.Cold([&as = as_, to, done] {
    as.mov(to, -1);
    as.jmp(done);
  }));
  as_.bind(done);
}

}  // namespace manyrun::vm::x86
