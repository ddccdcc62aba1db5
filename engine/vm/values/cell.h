#ifndef MANYRUN_ENGINE_VM_VALUES_CELL_H_
#define MANYRUN_ENGINE_VM_VALUES_CELL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/bytecode/compile_limits.h"
#include "engine/bytecode/program.h"
#include "engine/process/value.h"

namespace manyrun::vm {

// What a dict or set keeps in place of inline items. See dict.h.
struct DictState {
  uint32_t count;        // Of keys.
  uint32_t first;        // The position of the oldest entry that has not been deleted.
  uint32_t room;         // How many entries fit in the buffer.
  uint32_t mask;         // The number of slots in the index less 1, or 0 if there is no index.
  uint32_t compactions;  // How often entries have moved, which an iterator must notice.
  int32_t key_names;     // An index into Program::int_enums, or -1.
  Value factory;         // A defaultdict's function, or None.
};

// A list, tuple, dict, set or record on the heap. It fills a cache line. Up to kLocalItems items
// are stored inline, and more go in a separate buffer. But a record or tuple is usually wide
// instead: its items run on past the end of the struct, so that reading one takes a single load.
struct Cell {
  static constexpr uint32_t kLocalItems = 5;
  // A bit of `watchers`, so that one test sends both frozen and watched cells to the slow path.
  static constexpr uint8_t kFrozen = 0x80;
  static constexpr uint8_t kBounded = 0x40;  // Likewise, for a deque that has a maxlen.
  static constexpr uint8_t kStamped = 0x20;  // And for a list whose stamp a change must void.

  enum class Color : uint8_t { kUnreached, kReached, kFree };

  static constexpr size_t kHeaderItems = 3;  // The room that the fields before `local` take.

  static bool IsWide(int shape, size_t size) {
    return size > kLocalItems && size <= language::kMostInlineFields &&
           (shape == kTupleShape || shape >= kFirstRecordShape);
  }

  Value* inline_items() { return reinterpret_cast<Value*>(this) + kHeaderItems; }
  Value AsValue() const { return {Value::Kind::kCell, this}; }
  std::span<Value> span() const { return {items, size}; }
  Value* storage() const { return items - skipped; }
  bool has_buffer() const { return storage() != local.data(); }
  bool is_dict_or_set() const { return shape == kDictShape || shape == kSetShape; }

  // A deque is a list that always has a buffer. So its inline items are free to hold a mark, which
  // no other list has there, and its maxlen.
  bool is_deque() const {
    return shape == kListShape && has_buffer() && local[0].Is(Value::Kind::kUnassigned);
  }
  Value maxlen() const { return local[1]; }
  // In a list that has a buffer, or a wide tuple, if it is kStamped. See Heap::StampOf.
  Value& stamp() { return has_buffer() ? local[2] : items[size]; }

  uint32_t size;
  uint16_t shape;
  uint8_t watchers;
  Color color;  // A frozen cell is always kReached, so that no thread's collector writes to it.
  Value* items;
  uint32_t capacity;  // How many items fit, counting from `items`.
  uint32_t skipped;   // Unused positions before `items`, so that pop(0) moves nothing.
  union {
    std::array<Value, kLocalItems> local;
    DictState dict;
  };
};

static_assert(sizeof(Cell) == 64 && offsetof(Cell, local) == Cell::kHeaderItems * sizeof(Value));

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_CELL_H_
