#include "engine/vm/values/frozen_list.h"

#include <cstdint>

#include "engine/bytecode/program.h"

namespace manyrun::vm {

Value FrozenList::Freeze(const NumberList& list) {
  const auto size = static_cast<uint32_t>(list.numbers.size() + list.lists.size());
  Cell& cell = cells_.emplace_back(Cell{.size = size,
                                        .shape = kListShape,
                                        .watchers = Cell::kFrozen,
                                        .color = Cell::Color::kReached,
                                        .local = {}});
  cell.items = size <= Cell::kLocalItems ? cell.local.data() : buffers_.emplace_back(size).data();
  Value* item = cell.items;
  for (const double number : list.numbers) *item++ = Value(number);
  for (const NumberList& inner : list.lists) *item++ = Freeze(inner);
  return cell.AsValue();
}

}  // namespace manyrun::vm
