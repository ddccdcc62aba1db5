#ifndef MANYRUN_ENGINE_VM_VALUES_CELL_H_
#define MANYRUN_ENGINE_VM_VALUES_CELL_H_

#include <array>
#include <cstdint>
#include <span>

#include "engine/process/value.h"

namespace manyrun::vm {

// A list, tuple or record on the heap. It fills a cache line. Up to kLocalItems items are stored
// inline, and more go in a separate buffer.
struct Cell {
  static constexpr uint32_t kLocalItems = 5;
  // A bit of `watchers`, so that one test sends both frozen and watched cells to the slow path.
  static constexpr uint8_t kFrozen = 0x80;

  enum class Color : uint8_t { kUnreached, kReached, kFree };

  Value AsValue() const { return {Value::Kind::kCell, this}; }
  std::span<Value> span() const { return {items, size}; }
  Value* storage() const { return items - skipped; }
  bool has_buffer() const { return storage() != local.data(); }

  uint32_t size;
  uint16_t shape;
  uint8_t watchers;
  Color color;  // A frozen cell is always kReached, so that no thread's collector writes to it.
  Value* items;
  uint32_t capacity;  // How many items fit, counting from `items`.
  uint32_t skipped;   // Unused positions before `items`, so that pop(0) moves nothing.
  std::array<Value, kLocalItems> local;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_CELL_H_
