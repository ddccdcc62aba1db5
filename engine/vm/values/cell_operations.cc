#include "engine/vm/values/cell_operations.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/comparison.h"
#include "engine/vm/values/frozen_cells.h"

namespace manyrun::vm {
namespace {

size_t RepeatedSize(const Cell& cell, double times) {
  if (!IsWhole(times)) FailBadNumber("the number of repeats", "whole", times);
  // The clamp keeps it an integer, and still beyond any memory limit.
  return static_cast<size_t>(std::clamp(times * cell.size, 0.0, 0x1p50));
}

// Repeats the first `period` items to the cell's end.
void FillWithRepeats(Cell& cell, size_t period) {
  for (size_t filled = period; filled < cell.size; filled *= 2) {
    std::copy_n(cell.items, std::min(filled, cell.size - filled), cell.items + filled);
  }
}

// Whether to move the items before a change, and not those after it.
bool MovesFront(size_t before, size_t after) {
  constexpr size_t kLeastSaving = 64;
  return before + kLeastSaving < after;
}

bool IsFullDeque(const Cell& list) {
  return (list.watchers & Cell::kBounded) != 0 && list.size >= list.maxlen().number();
}

// Leaves `count` items at the front of the buffer unused. The caller reduces the size.
void SkipItems(Cell& list, size_t count) {
  list.items += count;
  list.skipped += count;
  list.capacity -= count;
}

}  // namespace

void FailNone() { FailWithHint("check first with `is None`", "this uses a value that is None"); }

void FailIndex(const Cell& cell, double index) {
  if (!IsWhole(index)) FailBadNumber("an index", "a whole number", index);
  if (cell.size == 0) Fail("index {} is out of range: the list is empty", index);
  Fail("index {} is out of range: there are {} items, from 0 to {}", index,
       static_cast<double>(cell.size), cell.size - 1.0);
}

size_t ResolveIndexSlowPath(const Cell& cell, double index) {
  if (!(index < 0 && -index <= cell.size && IsWhole(index))) FailIndex(cell, index);
  return cell.size - static_cast<size_t>(-index);
}

void CellOperations::NotifyItemChange(Cell& cell, size_t position, Value item) {
  CheckNotFrozen(cell);
  if (item.SameAs(cell.items[position])) return;
  cell.watchers &= ~Cell::kStamped;
  const auto part = static_cast<int64_t>(position);
  context_.conditions.Changed(cell.watchers, &cell, part, part);
  context_.conditions.Changed(cell.watchers, &cell, Conditions::kAnyItem, Conditions::kAnyItem);
}

void CellOperations::NotifyResize(Cell& list, size_t first_moved) {
  CheckNotFrozen(list);
  list.watchers &= ~Cell::kStamped;
  context_.conditions.Changed(list.watchers, &list, Conditions::kLength, Conditions::kAnyItem);
  context_.conditions.Changed(list.watchers, &list, static_cast<int64_t>(first_moved),
                              Conditions::kLastPart);
}

void CellOperations::AppendToWatched(Cell& list, Value item) {
  const size_t size = list.size;
  Resize(list, size + 1, size);
  list.items[size] = item;
  DropBeyondMaxlen(list);
}

// A deque that has grown too long loses its first items.
void CellOperations::DropBeyondMaxlen(Cell& list) {
  if (!IsFullDeque(list)) return;
  const auto maxlen = static_cast<size_t>(list.maxlen().number());
  if (list.size == maxlen) return;
  const size_t dropped = list.size - maxlen;
  Resize(list, maxlen, 0);
  SkipItems(list, dropped);
}

void CellOperations::PushFront(Cell& list, Value item) {
  if (IsFullDeque(list)) {
    if (list.size == 0) return;
    Resize(list, list.size - 1, 0);
  }
  if (!list.has_buffer() && list.size < Cell::kLocalItems) return Insert(list, 0, item);
  OpenNearFront(list, 0);
  list.items[0] = item;
}

// Makes a gap for an item, by moving those before it.
void CellOperations::OpenNearFront(Cell& list, size_t position) {
  if (list.watchers != 0) NotifyResize(list, position);
  if (list.skipped == 0) {
    // Both ends get room, so that no mixture of pushes and appends copies often.
    const std::span<Value> buffer =
        heap_.NewBufferFor(list, Heap::RoundedCapacity(2 * size_t{list.size}));
    const size_t skipped = (buffer.size() - list.size) / 2;
    std::ranges::copy(list.span(), &buffer[skipped]);
    heap_.ReplaceBuffer(list, buffer, skipped);
  }
  --list.skipped;
  ++list.capacity;
  ++list.size;
  --list.items;
  std::copy(list.items + 1, list.items + 1 + position, list.items);
}

void CellOperations::Extend(Cell& list, const Cell& more) {
  const size_t size = list.size;
  const size_t added = more.size;  // Read first, since `more` may be `list`.
  Resize(list, size + added, size);
  std::copy_n(more.items, added, list.items + size);
  DropBeyondMaxlen(list);
  Spend(added / 4);
}

void CellOperations::Insert(Cell& list, double index, Value item) {
  if (!IsWhole(index)) FailIndex(list, index);
  if (IsFullDeque(list)) Fail("cannot insert into a deque that is at its maxlen");
  const size_t size = list.size;
  const auto end = static_cast<double>(size);
  const auto position = static_cast<size_t>(std::clamp(index < 0 ? index + end : index, 0.0, end));
  const bool moves_front = MovesFront(position, size - position);
  if (moves_front) {
    OpenNearFront(list, position);
  } else {
    Resize(list, size + 1, position);
    std::copy_backward(list.items + position, list.items + size, list.items + size + 1);
  }
  list.items[position] = item;
  Spend((moves_front ? position : size - position) / 4);
}

Value CellOperations::Pop(Cell& list, double index) {
  if (list.size == 0) Fail("cannot pop from an empty list");
  return TakeAt(list, ResolveIndex(list, index));
}

void CellOperations::Remove(Cell& list, Value item) { TakeAt(list, IndexOf(list, item)); }

Value CellOperations::TakeAt(Cell& list, size_t position) {
  const Value item = list.items[position];
  Erase(list, position, 1);
  return item;
}

void CellOperations::Erase(Cell& list, size_t position, size_t count) {
  Resize(list, list.size - count, position);
  const size_t after = list.size - position;
  Value* const gap = list.items + position;
  if (position == 0 && list.size > Cell::kLocalItems) {
    SkipItems(list, count);
  } else if (MovesFront(position, after)) {
    std::copy_backward(list.items, gap, gap + count);
    SkipItems(list, count);
    Spend(position / 4);
  } else {
    std::copy_n(gap + count, after, gap);
    Spend(after / 4);
  }
}

void CellOperations::RepeatInPlace(Cell& list, double times) {
  const size_t period = list.size;
  Resize(list, RepeatedSize(list, times), 0);
  FillWithRepeats(list, period);
  Spend(list.size);
  DropBeyondMaxlen(list);
}

void CellOperations::Reverse(Cell& list) {
  Resize(list, list.size, 0);
  std::ranges::reverse(list.span());
  Spend(list.size / 4);
}

void CellOperations::SetSlice(Cell& list, const SliceBounds& bounds, const Cell& items) {
  const SliceRange range(bounds, list.size);
  std::span<const Value> added = items.span();
  std::vector<Value> copy;
  if (&items == &list) added = copy = std::vector(added.begin(), added.end());
  if (range.step == 1) {
    const size_t start = range[0];
    const size_t tail = list.size - start - range.count;
    Resize(list, start + added.size() + tail, start);
    std::memmove(list.items + start + added.size(), list.items + start + range.count,
                 tail * sizeof(Value));
    std::ranges::copy(added, list.items + start);
    DropBeyondMaxlen(list);
    return Spend((added.size() + tail) / 4);
  }
  if (added.size() != range.count) {
    Fail("cannot assign {} items to a slice that has a step and {} items",
         static_cast<double>(added.size()), static_cast<double>(range.count));
  }
  for (size_t i = 0; i < range.count; ++i) Set(list, range[i], added[i]);
  Spend(range.count);
}

void CellOperations::DeleteSlice(Cell& list, const SliceBounds& bounds) {
  const SliceRange range(bounds, list.size);
  if (range.count == 0) return;
  const size_t size = list.size;
  const size_t lowest = std::min(range[0], range[range.count - 1]);
  const size_t stride = std::abs(range.step);
  if (stride == 1) return Erase(list, lowest, range.count);
  Resize(list, size - range.count, lowest);
  size_t kept = lowest;
  for (size_t i = lowest, deleted = 0; i < size; ++i) {
    if (deleted < range.count && i == lowest + deleted * stride) {
      ++deleted;
    } else {
      list.items[kept++] = list.items[i];
    }
  }
  Spend((size - lowest) / 2);
}

Value CellOperations::NewDeque(Value maxlen) {
  if (maxlen.is_number() && !(IsWhole(maxlen.number()) && maxlen.number() >= 0)) {
    FailBadNumber("maxlen", "a whole number, 0 or more", maxlen.number());
  }
  Cell& deque = heap_.NewCell(kListShape, 0);
  heap_.ReplaceBuffer(deque, heap_.NewBufferFor(deque, Heap::RoundedCapacity(1)));
  deque.local = {Value::Unassigned(), maxlen};
  if (maxlen.is_number()) deque.watchers = Cell::kBounded;
  return deque.AsValue();
}

Value CellOperations::Slice(const Cell& cell, const SliceBounds& bounds) {
  const SliceRange range(bounds, cell.size);
  Cell& slice = heap_.NewCell(cell.shape, range.count);
  for (size_t i = 0; i < range.count; ++i) slice.items[i] = cell.items[range[i]];
  return slice.AsValue();
}

Value CellOperations::ToTuple(const Cell& cell) {
  Cell& tuple = heap_.NewCell(kTupleShape, cell.size);
  std::ranges::copy(cell.span(), tuple.items);
  return tuple.AsValue();
}

Value CellOperations::Concatenate(const Cell& left, const Cell& right) {
  Cell& both = heap_.NewCell(left.shape, size_t{left.size} + right.size);
  std::ranges::copy(right.span(), std::ranges::copy(left.span(), both.items).out);
  return both.AsValue();
}

Value CellOperations::Repeat(const Cell& cell, double times) {
  Cell& repeated = heap_.NewCell(cell.shape, RepeatedSize(cell, times));
  std::copy_n(cell.items, std::min(cell.size, repeated.size), repeated.items);
  FillWithRepeats(repeated, cell.size);
  return repeated.AsValue();
}

std::optional<size_t> CellOperations::Find(const Cell& cell, Value item) {
  const size_t position = PositionOfEqual(context_, cell, item);
  Spend(position);
  return position < cell.size ? std::optional(position) : std::nullopt;
}

size_t CellOperations::IndexOf(const Cell& list, Value item) {
  const std::optional<size_t> position = Find(list, item);
  if (!position) FailWithHint("check first with `in`", "that item is not in the list");
  return *position;
}

}  // namespace manyrun::vm
