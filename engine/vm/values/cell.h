#ifndef MANYRUN_ENGINE_VM_VALUES_CELL_H_
#define MANYRUN_ENGINE_VM_VALUES_CELL_H_

#include <array>
#include <cstdint>
#include <span>

#include "engine/process/value.h"

namespace manyrun::vm {

// A list, tuple or record. It fills a cache line, and holds a few items itself.
struct Cell {
  static constexpr uint32_t kLocalItems = 5;
  // Among the watchers, so that one test finds every change that needs a second look.
  static constexpr uint8_t kFrozen = 0x80;

  enum class Color : uint8_t { kUnreached, kReached, kFree };

  Value AsValue() const { return {Value::Kind::kCell, this}; }
  std::span<Value> span() const { return {items, size}; }
  Value* storage() const { return items - skipped; }
  bool has_buffer() const { return storage() != local.data(); }

  uint32_t size;
  uint16_t shape;
  uint8_t watchers;
  Color color;  // A frozen cell is always reached, so no collector writes to it.
  Value* items;
  uint32_t capacity;  // From `items` on.
  uint32_t skipped;   // Before `items`, so that pop(0) moves nothing.
  std::array<Value, kLocalItems> local;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_CELL_H_
