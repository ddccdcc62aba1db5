// A write-back cache of operands in the processor's registers. A result is stored in its slot only
// when it must be: when its register is wanted, before a jump to where it is live, or before other
// code runs. So a temporary that is soon overwritten is never stored. At a label nothing is
// unsaved.

#ifndef MANYRUN_ENGINE_VM_X86_REGISTER_CACHE_H_
#define MANYRUN_ENGINE_VM_X86_REGISTER_CACHE_H_

#include <asmjit/x86.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/vm/x86/live_registers.h"

namespace manyrun::vm::x86 {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): registers and addresses.
using asmjit::Label;

// These have one use each. rax, rdx, xmm0 and xmm1 are scratch, and the cache has the rest.
inline constexpr Gpq kProcess = rbx;
inline constexpr Gpq kFrame = rbp;
inline constexpr Gpq kRuntime = r14;
inline constexpr Gpq kStatics = r15;
inline constexpr Xmm kIdle = xmm2;  // It is written only to pass an argument.

// Its value may be unsaved. See RegisterCache::Slot.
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

  // Where the code keeps these bits. A vector instruction may read 16 bytes there.
  Mem Constant(uint64_t bits);

  // kIdle supplies the upper half, to avoid a false dependency on the register's previous value.
  void ToNumber(const Xmm& to, const Gp& integer) { vcvtsi2sd(to, kIdle, integer); }

 private:
  std::vector<std::pair<Label, std::function<void()>>> cold_;
  std::map<uint64_t, Label> constants_;
};

// A form in which a register holds an operand.
enum class View : uint8_t {
  kNothing,
  kNumber,   // Its 64 bits, in a vector register.
  kBits,     // Its 64 bits, in a general register.
  kPointer,  // Its address, or 0 for None.
  kIndex,    // The integer if it is whole, and otherwise some negative integer.
  kItems,    // The address of its items. It is a list or tuple, and only stubs move those.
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
  Gp Items(Operand operand) { return GeneralAt(Find({operand, View::kItems})); }
  // If the operand `is_whole`, or else not finite, there is no need to check that.
  Gp Index(Operand operand, bool is_whole) {
    return GeneralAt(Find({operand, View::kIndex}, is_whole));
  }

  // The register that holds this already, if there is one.
  std::optional<Gp> Held(Operand operand, View view);
  std::optional<Gp> Integer(Operand operand);  // As View::kIndex, and known to be its very value.
  bool Holds(Content content) const;
  // The operand's slot, with its value saved there.
  Mem Slot(Operand operand);

  // The register for a new value of the operand, which the caller then writes. It may be that of
  // the old value, so the instruction must have made all its checks. As View::kIndex, the integer
  // must be the value itself.
  Xmm NewNumber(Operand operand) { return VectorAt(Replace({operand, View::kNumber})); }
  Gp New(Operand operand, View view) { return GeneralAt(Replace({operand, view})); }
  // For a further view of that value.
  Gp Also(Operand operand, View view) { return GeneralAt(Take({operand, view})); }

  // Notes that the operand's Pointer is about to be tested for None. Returns false if it has been.
  bool NeedsTestForNone(Operand operand);

  // These drop what is unsaved too.
  void Forget(Operand operand);
  void ForgetAllBut(OperandSet live);

  // Stores the unsaved values of these operands. It changes xmm0, but not the flags.
  void Flush(OperandSet operands = OperandSet::All());
  Contents Unsaved() const;
  void EmitStores(const Contents& unsaved);

  // Reserves registers for as many of `contents` as fit, in order, and returns the assignment.
  Contents Reserve(std::span<const Content> contents);

  const Contents& contents() const { return contents_; }
  Contents ContentsOf(OperandSet operands) const;
  // Brings each of these reserved contents into its register, and keeps the rest as they are.
  void Fetch(const Contents& contents);
  // These are for when all that is live has been saved.
  void Assume(const Contents& contents);
  void Restore(const Contents& contents);  // Emits loads for whatever is missing.

 private:
  static Gp GeneralAt(int index);
  static Xmm VectorAt(int index);

  using Flags = std::bitset<std::tuple_size_v<Contents>>;

  int IndexOf(Content content) const;  // Or -1.
  int Find(Content content, bool is_whole = false);
  int Replace(Content content);
  int Take(Content content);
  int Choose(Content content) const;
  void Drop(int index);
  void Save(int index);
  void EmitStore(int index, Content content);
  asmjit::Operand SourceOf(Content content);
  void Load(int index, Content content, const asmjit::Operand& source, bool is_whole = false);
  void LoadIndex(const Gp& to, const asmjit::Operand& number, bool is_whole);

  Emitter& as_;
  Contents contents_;
  Contents reserved_;
  Flags is_unsaved_;  // At most one view of an operand is.
  Flags is_sure_;     // A pointer has been tested for None, or an index is the value itself.
  std::array<int64_t, std::tuple_size_v<Contents>> last_use_ = {};
  int64_t uses_ = 0;
};

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_REGISTER_CACHE_H_
