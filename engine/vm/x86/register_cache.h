// A write-through cache of operands in the processor's registers. Every result is also stored to
// memory at once, so any register may be forgotten at any time and loaded again.

#ifndef MANYRUN_ENGINE_VM_X86_REGISTER_CACHE_H_
#define MANYRUN_ENGINE_VM_X86_REGISTER_CACHE_H_

#include <asmjit/x86.h>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "engine/bytecode/program.h"

namespace manyrun::vm::x86 {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): registers and addresses.
using asmjit::Label;

// These have one use each. rax, rdx, xmm0 and xmm1 are scratch, and the cache has the rest.
inline constexpr Gpq kProcess = rbx;
inline constexpr Gpq kFrame = rbp;
inline constexpr Gpq kRuntime = r14;
inline constexpr Gpq kStatics = r15;
inline constexpr Xmm kZero = xmm2;  // Unlike the others, a call does not preserve it.

inline Mem SlotOf(Operand operand) {
  return qword_ptr(operand < 0 ? kStatics : kFrame, operand * 8);
}

// An assembler that moves slow paths to the end of the function, out of the way of fast paths.
class Emitter : public Assembler {
 public:
  using Assembler::Assembler;

  // The label of the code that `emit` will write after all the rest.
  Label Cold(std::function<void()> emit);
  void EmitCold();

  // As Value::pointer.
  void StripKind(const Gp& value) {
    shl(value, 16);
    shr(value, 16);
  }

  // kZero supplies the upper half, to avoid a false dependency on the register's previous value.
  void ToNumber(const Xmm& to, const Gp& integer) { vcvtsi2sd(to, kZero, integer); }

 private:
  std::vector<std::pair<Label, std::function<void()>>> cold_;
};

// A form in which a register holds an operand.
enum class View : uint8_t {
  kNothing,
  kNumber,   // Its 64 bits, in a vector register.
  kBits,     // Its 64 bits, in a general register.
  kPointer,  // Its address, or 0 for None.
  kIndex,    // The integer if it is whole, and otherwise some negative integer.
};

struct Content {
  Operand operand = 0;
  View view = View::kNothing;

  bool operator==(const Content&) const = default;
};

class RegisterCache {
 public:
  static constexpr int kGeneralRegisters = 9;
  static constexpr int kVectorRegisters = 13;
  using Contents = std::array<Content, kGeneralRegisters + kVectorRegisters>;

  explicit RegisterCache(Emitter& as) : as_(as) {}

  // These load the operand if necessary, which may change xmm0 and the flags. The register must not
  // be written. It stays valid until the instruction has asked for three more of its kind.
  Xmm Number(Operand operand) { return VectorAt(Find({operand, View::kNumber})); }
  Gp Bits(Operand operand) { return GeneralAt(Find({operand, View::kBits})); }
  Gp Pointer(Operand operand) { return GeneralAt(Find({operand, View::kPointer})); }
  // If the operand `is_whole`, or else not finite, there is no need to check that.
  Gp Index(Operand operand, bool is_whole) {
    return GeneralAt(Find({operand, View::kIndex}, is_whole));
  }

  // The register for a new value of the operand, which the caller then writes and stores. It may be
  // that of the old value.
  Xmm NewNumber(Operand operand) { return VectorAt(Replace({operand, View::kNumber})); }
  Gp New(Operand operand, View view) { return GeneralAt(Replace({operand, view})); }
  // For a second view of that value.
  Xmm AlsoNumber(Operand operand) { return VectorAt(Take({operand, View::kNumber})); }

  void Forget(Operand operand);

  // Reserves registers for as many of `contents` as fit, in order, and returns the assignment.
  Contents Reserve(std::span<const Content> contents);

  const Contents& contents() const { return contents_; }
  void Assume(const Contents& contents);
  void Restore(const Contents& contents);  // Emits loads for whatever is missing.

 private:
  static Gp GeneralAt(int index);
  static Xmm VectorAt(int index);

  bool Holds(Content content) const;
  int Find(Content content, bool is_whole = false);
  int Replace(Content content);
  int Take(Content content);
  int Choose(Content content) const;
  void Load(int index, Content content, bool is_whole = false);

  Emitter& as_;
  Contents contents_;
  Contents reserved_;
  std::array<int64_t, std::tuple_size_v<Contents>> last_use_ = {};
  int64_t uses_ = 0;
};

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_REGISTER_CACHE_H_
