#ifndef MANYRUN_ENGINE_VM_VALUES_DICT_KEY_H_
#define MANYRUN_ENGINE_VM_VALUES_DICT_KEY_H_

#include <bit>
#include <cmath>
#include <cstdint>

#include "absl/hash/hash.h"
#include "engine/process/value.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

// A value as the key of a dict or set. Tuples and dataclasses are keys by their contents, and all
// else by its bits.
//
// The hash depends on addresses and on a seed that differs between processes, so a model cannot
// choose keys that collide. No order, and no count of work, may depend on it.
class DictKey {
 public:
  // Fails the model if the value cannot be a key.
  DictKey(ValueContext& context, Value value) : context_(context), value_(Canonical(value)) {
    const uint64_t hash = value.Is(Value::Kind::kCell) ? HashOfCell(value) : HashOfBits(value_);
    hash_ = hash >> 12;
  }

  Value value() const { return value_; }

  // Its top bits are 0, so the collector takes it for a number.
  uint64_t hash() const { return hash_; }

  // Whether it equals the key of an entry. This counts no work, which the hashing has covered.
  bool Matches(Value other, uint64_t other_hash) const {
    return hash_ == other_hash && (value_.SameAs(other) || AreEqual(value_, other));
  }

 private:
  // There is one zero, and one NaN.
  static Value Canonical(Value value) {
    if (!value.is_number()) return value;
    return Value(std::isnan(value.number()) ? double{NAN} : value.number() + 0.0);
  }

  // One round of mixing leaves evenly spaced numbers in clusters, so this has two.
  static uint64_t HashOfBits(Value value) {
    return absl::HashOf(std::bit_cast<uint64_t>(value), uint64_t{0});
  }

  uint64_t HashOfCell(Value value) const;
  bool AreEqual(Value left, Value right) const;

  ValueContext& context_;
  Value value_;
  uint64_t hash_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_DICT_KEY_H_
