#include "engine/vm/values/frozen_cells.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "engine/bytecode/program.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm {
namespace {

constexpr size_t kMostItemsPerBuffer = 4096;

// A table's rows are many and small, so they share buffers. These never grow past their capacity,
// and so never move.
Value* AllocateFrozenItems(std::vector<std::vector<Value>>& buffers, size_t size) {
  if (buffers.empty() || buffers.back().capacity() - buffers.back().size() < size) {
    const size_t room = std::max(size, std::min(16 * buffers.size(), kMostItemsPerBuffer));
    buffers.emplace_back().reserve(room);
  }
  std::vector<Value>& buffer = buffers.back();
  return std::to_address(buffer.insert(buffer.end(), size, Value(0.0)));
}

}  // namespace

Cell& FrozenCells::New(int shape, size_t size) {
  const size_t inline_items = Cell::IsWide(shape, size) ? size : Cell::kLocalItems;
  void* const memory = AllocateFrozenItems(buffers_, Cell::kHeaderItems + inline_items);
  Cell& cell = *new (memory) Cell{.size = static_cast<uint32_t>(size),
                                  .shape = static_cast<uint16_t>(shape),
                                  .watchers = Cell::kFrozen,
                                  .color = Cell::Color::kReached,
                                  .local = {}};
  const bool is_inline = size <= inline_items && shape != kDictShape;
  cell.items = is_inline ? cell.inline_items() : AllocateFrozenItems(buffers_, size);
  return cell;
}

Value FrozenCells::NewList(const NumberList& list) {
  const Cell& cell = New(kListShape, list.numbers.size() + list.lists.size());
  Value* item = cell.items;
  for (const double number : list.numbers) *item++ = Value(number);
  for (const NumberList& inner : list.lists) *item++ = NewList(inner);
  return cell.AsValue();
}

Cell& FrozenCells::NewDict(size_t count, int32_t key_names) {
  Cell& dict = New(kDictShape, FrozenDictCapacity(count));
  StartFrozenDict(dict, count, key_names);
  return dict;
}

Cell& FrozenCells::Copy(const Cell& frozen) {
  const bool is_dict = frozen.shape == kDictShape;
  Cell& copy = New(frozen.shape, is_dict ? FrozenDictCapacity(frozen.dict.room) : frozen.size);
  std::copy_n(frozen.items, copy.size, copy.items);
  copy.size = frozen.size;
  if (is_dict) copy.dict = frozen.dict;
  return copy;
}

void FailFrozen(const Cell& cell) {
  const bool is_list = cell.shape == kListShape;
  const bool is_dict = cell.shape == kDictShape;
  FailWithHint(is_list   ? "work on a copy, such as [x for x in the_list]"
               : is_dict ? "work on a copy, such as dict(the_dict)"
                         : "keep what changes in an object of another class",
               "this {} is a parameter, or part of one, and cannot be changed",
               is_list   ? "list"
               : is_dict ? "dict"
                         : "object");
}

}  // namespace manyrun::vm
