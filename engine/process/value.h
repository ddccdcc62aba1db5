#ifndef MANYRUN_ENGINE_PROCESS_VALUE_H_
#define MANYRUN_ENGINE_PROCESS_VALUE_H_

#include <bit>
#include <cmath>
#include <cstdint>

namespace manyrun {

// Any value that a variable can hold, NaN-boxed in the eight bytes of a double. Anything other than
// a number is encoded as a signalling NaN, which arithmetic never produces. So numbers need no
// unpacking, and the garbage collector needs no map of types.
class Value {
 public:
  enum class Kind : uint16_t { kCell = 0x7ff1, kProcess, kObject, kString, kNone, kUnassigned };

  Value() = default;
  explicit constexpr Value(double number) : bits_(std::bit_cast<Bits>(number)) {}
  Value(Kind kind, const void* address)
      : bits_(Bits{Tag(kind) | reinterpret_cast<uint64_t>(address)}) {}

  static Value None() { return {Kind::kNone, nullptr}; }
  static Value Unassigned() { return {Kind::kUnassigned, nullptr}; }

  double number() const { return std::bit_cast<double>(bits_); }

  // Null for None.
  template <typename T>
  T* pointer() const {
    return reinterpret_cast<T*>(static_cast<uint64_t>(bits_) << 16 >> 16);
  }

  bool Is(Kind kind) const { return top() == static_cast<uint64_t>(kind); }
  bool is_number() const {
    return top() < static_cast<uint64_t>(Kind::kCell) ||
           top() > static_cast<uint64_t>(Kind::kUnassigned);
  }
  bool SameAs(Value other) const { return bits_ == other.bits_; }

 private:
  // A distinct type, so that alias analysis knows that storing a Value changes no count or time.
  enum class Bits : uint64_t {};

  static constexpr uint64_t Tag(Kind kind) { return static_cast<uint64_t>(kind) << 48; }
  uint64_t top() const { return static_cast<uint64_t>(bits_) >> 48; }

  Bits bits_;
};

// Whether `number` is whole and finite.
inline bool IsWhole(double number) {
  if (std::abs(number) < 0x1p53) [[likely]] {
    return static_cast<double>(static_cast<int64_t>(number)) == number;
  }
  return std::isfinite(number);
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_VALUE_H_
