#include "engine/vm/x86/register_cache.h"

#include <algorithm>
#include <utility>

namespace manyrun::vm::x86 {
namespace {

// Of each kind, for what one instruction reads and writes.
constexpr int kNeverReserved = 4;

struct Places {
  int first;
  int end;
};

Places PlacesFor(View view) {
  constexpr int kSplit = RegisterCache::kGeneralRegisters;
  return view == View::kNumber ? Places{kSplit, kSplit + RegisterCache::kVectorRegisters}
                               : Places{0, kSplit};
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

Gp RegisterCache::GeneralAt(int place) {
  return std::array{rcx, rsi, rdi, r8, r9, r10, r11, r12, r13}[place];
}

Xmm RegisterCache::VectorAt(int place) { return xmm(place - kGeneralRegisters + 3); }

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
    const auto [first, end] = PlacesFor(content.view);
    const std::span places(reserved_.begin() + first + kNeverReserved, reserved_.begin() + end);
    if (const auto free = std::ranges::find(places, Content{}); free != places.end())
      *free = content;
  }
  return reserved_;
}

void RegisterCache::Assume(const Contents& contents) {
  contents_ = contents;
  for (size_t place = 0; place < contents.size(); ++place) {
    // Else loading what belongs there could overwrite another input of the same instruction.
    if (reserved_[place] != Content{} && reserved_[place] != contents[place]) contents_[place] = {};
  }
}

void RegisterCache::Restore(const Contents& contents) {
  for (int place = 0; place < std::ssize(contents); ++place) {
    if (contents[place] == Content{} || contents[place] == contents_[place]) continue;
    Load(place, contents[place]);
  }
  contents_ = contents;
}

int RegisterCache::Find(Content content) {
  const bool is_held = Holds(content);
  const int place = Take(content);
  if (!is_held) Load(place, content);
  return place;
}

int RegisterCache::Replace(Content content) {
  const int place = Take(content);
  Forget(content.operand);
  contents_[place] = content;
  return place;
}

int RegisterCache::Take(Content content) {
  const int place = Choose(content);
  contents_[place] = content;
  last_use_[place] = ++uses_;
  return place;
}

// Where it is, or else where it belongs, or else the place that will be missed least.
int RegisterCache::Choose(Content content) const {
  for (const Contents* places : {&contents_, &reserved_}) {
    const auto found = std::ranges::find(*places, content);
    if (found != places->end()) return found - places->begin();
  }
  const auto worth = [&](int place) {
    // One that was just forgotten may still hold an input of this instruction.
    const bool is_free = contents_[place] == Content{} && last_use_[place] + kNeverReserved < uses_;
    return is_free ? 0 : last_use_[place];
  };
  const auto [first, end] = PlacesFor(content.view);
  int best = first;
  for (int place = first; place < end; ++place) {
    if (reserved_[place] == Content{} && worth(place) < worth(best)) best = place;
  }
  return best;
}

void RegisterCache::Load(int place, Content content) {
  const Mem slot = SlotOf(content.operand);
  if (content.view == View::kNumber) {
    as_.vmovsd(VectorAt(place), slot);
    return;
  }
  const Gp to = GeneralAt(place);
  if (content.view != View::kIndex) {
    as_.mov(to, slot);
    if (content.view == View::kPointer) as_.StripKind(to);
    return;
  }
  // NaN, and whatever is too large, converts to the least integer.
  as_.vcvttsd2si(to, slot);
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
