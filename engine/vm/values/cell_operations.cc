#include "engine/vm/values/cell_operations.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm {
namespace {

void CheckNotFrozen(const Cell& cell) {
  if ((cell.watchers & Cell::kFrozen) == 0) return;
  FailWithHint("work on a copy, such as [x for x in the_list]",
               "this list is a parameter, or part of one, and cannot be changed");
}

size_t RepeatedSize(const Cell& cell, double times) {
  if (!IsWhole(times)) FailBadNumber("the number of repeats", "whole", times);
  // The clamp keeps it an integer, and still beyond any memory limit.
  return static_cast<size_t>(std::clamp(times * cell.size, 0.0, 0x1p50));
}

// Repeats the first `period` items to the cell's end.
void FillWithRepeats(Cell& cell, size_t period) {
  for (size_t i = period; i < cell.size; ++i) cell.items[i] = cell.items[i - period];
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

void CellOperations::NotifyItemChange(const Cell& cell, size_t position, Value item) {
  CheckNotFrozen(cell);
  if (item.SameAs(cell.items[position])) return;
  const auto part = static_cast<int64_t>(position);
  conditions_.Changed(cell.watchers, &cell, part, part);
  conditions_.Changed(cell.watchers, &cell, Conditions::kAnyItem, Conditions::kAnyItem);
}

void CellOperations::NotifyResize(const Cell& list, size_t first_moved) {
  CheckNotFrozen(list);
  conditions_.Changed(list.watchers, &list, Conditions::kLength, Conditions::kAnyItem);
  conditions_.Changed(list.watchers, &list, static_cast<int64_t>(first_moved),
                      Conditions::kLastPart);
}

void CellOperations::Extend(Cell& list, const Cell& more) {
  const size_t size = list.size;
  const size_t added = more.size;  // Read first, since `more` may be `list`.
  Resize(list, size + added, size);
  std::copy_n(more.items, added, list.items + size);
  Spend(added / 4);
}

void CellOperations::Insert(Cell& list, double index, Value item) {
  if (!IsWhole(index)) FailIndex(list, index);
  const size_t size = list.size;
  const auto end = static_cast<double>(size);
  const auto position = static_cast<size_t>(std::clamp(index < 0 ? index + end : index, 0.0, end));
  Resize(list, size + 1, position);
  std::copy_backward(list.items + position, list.items + size, list.items + size + 1);
  list.items[position] = item;
  Spend((size - position) / 4);
}

Value CellOperations::Pop(Cell& list, double index) {
  if (list.size == 0) Fail("cannot pop from an empty list");
  return TakeAt(list, ResolveIndex(list, index));
}

void CellOperations::Remove(Cell& list, Value item) { TakeAt(list, IndexOf(list, item)); }

Value CellOperations::TakeAt(Cell& list, size_t position) {
  const Value item = list.items[position];
  Resize(list, list.size - 1, position);
  if (position == 0 && list.size > Cell::kLocalItems) {
    ++list.items;
    ++list.skipped;
    --list.capacity;
  } else {
    std::copy_n(list.items + position + 1, list.size - position, list.items + position);
    Spend((list.size - position) / 4);
  }
  return item;
}

void CellOperations::RepeatInPlace(Cell& list, double times) {
  const size_t period = list.size;
  Resize(list, RepeatedSize(list, times), 0);
  FillWithRepeats(list, period);
  Spend(list.size);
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

Value CellOperations::Sort(const Cell& items, const Cell& keys, bool descending) {
  struct Entry {
    Value key;
    Value item;
  };
  std::vector<Entry> entries(items.size);
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = {keys.items[i], items.items[i]};
  std::ranges::stable_sort(
      entries,
      [&](Value left, Value right) {
        Spend(4);
        if (descending) std::swap(left, right);
        // A Value that is not a number reads as NaN.
        return std::isunordered(left.number(), right.number()) ? Less(left, right)
                                                               : left.number() < right.number();
      },
      &Entry::key);
  Cell& sorted = heap_.NewCell(kListShape, items.size);
  std::ranges::transform(entries, sorted.items, &Entry::item);
  return sorted.AsValue();
}

size_t CellOperations::Find(const Cell& cell, Value item) {
  const std::span<const Value> items = cell.span();
  const auto found =
      item.is_number()
          ? std::ranges::find(items, item.number(), [](Value other) { return other.number(); })
          : std::ranges::find_if(items, [&](Value other) { return Equal(other, item); });
  const size_t position = found - items.begin();
  Spend(position);
  return position;
}

size_t CellOperations::IndexOf(const Cell& list, Value item) {
  const size_t position = Find(list, item);
  if (position == list.size) FailWithHint("check first with `in`", "that item is not in the list");
  return position;
}

bool CellOperations::Equal(Value left, Value right) {
  if (left.is_number()) return left.number() == right.number();
  if (left.SameAs(right)) return true;
  if (!left.Is(Value::Kind::kCell) || !right.Is(Value::Kind::kCell)) return false;
  const Cell& cell = *left.pointer<Cell>();
  Spend(cell.size);
  return std::ranges::equal(cell.span(), right.pointer<Cell>()->span(),
                            [this](Value a, Value b) { return Equal(a, b); });
}

double CellOperations::Order(Value left, Value right) {
  if (left.is_number()) {
    const double a = left.number();
    const double b = right.number();
    return std::isunordered(a, b) ? a + b : static_cast<double>((a > b) - (a < b));
  }
  if (!left.Is(Value::Kind::kCell) || !right.Is(Value::Kind::kCell) ||
      left.pointer<Cell>()->shape >= kFirstRecordShape) {
    if (Equal(left, right)) return 0;
    FailWithHint("sort by numbers alone, with key=", "records and handles have no order");
  }
  const Cell& a = *left.pointer<Cell>();
  const Cell& b = *right.pointer<Cell>();
  for (size_t i = 0; i < a.size && i < b.size; ++i) {
    Spend(1);
    if (const double order = Order(a.items[i], b.items[i]); order != 0) return order;
  }
  return (a.size > b.size) - (a.size < b.size);
}

bool CellOperations::Less(Value left, Value right) {
  const double order = Order(left, right);
  if (std::isnan(order)) FailBadNumber("a key", "a number", order);
  return order < 0;
}

}  // namespace manyrun::vm
