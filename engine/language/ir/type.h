// The type of a value in the IR. It is coarser than the checker's: it keeps only what the passes
// and the back ends act on.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_TYPE_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_TYPE_H_

#include <cstdint>

namespace manyrun::ir {

struct Type {
  enum Kind : uint8_t {
    kVoid,  // Of a node that has no result.
    kNumber,
    kCell,      // A list, a tuple, or a record, which may be None.
    kObject,    // A simulation object or a process, which may be None.
    kIterator,  // The state of a `for` loop.
    kAny,       // Not known, or None itself.
  };

  // A longer tuple is a plain kCell.
  static constexpr int kLongestDescribedTuple = 8;

  Kind kind = kVoid;
  bool is_whole = false;     // Of a number: it is an integer, or else not finite.
  uint8_t tuple_size = 0;    // Or 0, if it is not known to be a tuple.
  uint8_t number_items = 0;  // Of a tuple: bit i says that item i is a number.

  bool is_reference() const { return kind == kCell || kind == kObject; }
  Type item(int index) const { return {(number_items >> index & 1) != 0 ? kNumber : kAny}; }
};

inline constexpr Type kVoid = {Type::kVoid};
inline constexpr Type kNumber = {Type::kNumber};
inline constexpr Type kCell = {Type::kCell};
inline constexpr Type kObject = {Type::kObject};
inline constexpr Type kIterator = {Type::kIterator};
inline constexpr Type kAny = {Type::kAny};

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_TYPE_H_
