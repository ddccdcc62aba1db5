#include "engine/vm/values/heap.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <limits>
#include <memory>
#include <utility>

#include "engine/bytecode/program.h"
#include "engine/kernel/large_allocator.h"

namespace manyrun::vm {
namespace {

int64_t BytesOf(size_t items) { return static_cast<int64_t>(items * sizeof(Value)); }

// The heap's own cells start on cache lines. So most rows of a table can be told to be frozen
// without fetching them, which is the chief cost of marking a list of them.
bool IsPlainlyFrozen(Value value) {
  return value.Is(Value::Kind::kCell) && std::bit_cast<uint64_t>(value) % sizeof(Cell) != 0;
}

}  // namespace

Heap::Heap(ProcessScheduler& scheduler, const StringTable& constants, Hooks hooks)
    : cells_{Pool(sizeof(Cell), scheduler.budget()), Pool(2 * sizeof(Cell), scheduler.budget()),
             Pool(3 * sizeof(Cell), scheduler.budget()),
             Pool(4 * sizeof(Cell), scheduler.budget())},
      buffer_pools_{Pool(BytesOf(kPooledCapacities[0]), scheduler.budget()),
                    Pool(BytesOf(kPooledCapacities[1]), scheduler.budget())},
      handle_pool_(sizeof(ProcessHandle), scheduler.budget(), sizeof(ProcessHandle*)),
      constants_(constants),
      scheduler_(scheduler),
      hooks_(std::move(hooks)) {}

void Heap::FreeAll() {
  if (buffer_bytes_ > 0) {
    cells_[0].ForEach<Cell>([this](const Cell& cell) {
      if (cell.color != Cell::Color::kFree) FreeBuffer(cell);
    });
  }
  for (ProcessHandle* handle : handles_) std::destroy_at(handle);
  handles_.clear();
  counting_lists_.clear();
  strings_.Clear();
  unscanned_ = std::vector<Cell*>();
  for (Pool& pool : cells_) pool.Reset();
  for (Pool& pool : buffer_pools_) pool.Reset();
  handle_pool_.Reset();
}

ProcessHandle& Heap::HandleOf(Process& process, Conditions& conditions) {
  if ((process.flags & Process::kHasHandle) == 0) {
    CountAllocation(sizeof(ProcessHandle));
    handles_.push_back(new (handle_pool_.Allocate())
                           ProcessHandle(scheduler_, conditions, process));
  }
  return *process.handle;
}

Cell& Heap::NewWideCell(int shape, size_t size) {
  constexpr size_t kItemsPerLine = sizeof(Cell) / sizeof(Value);
  static_assert(Cell::kHeaderItems + language::kMostInlineFields + 1 ==
                std::tuple_size_v<decltype(cells_)> * kItemsPerLine);
  CountAllocation(sizeof(Cell) + BytesOf(size));
  scheduler_.work().SpendWithoutPause(static_cast<int64_t>(size));
  const size_t room = shape == kTupleShape ? size + 1 : size;  // For a stamp.
  Cell& cell = TakeCell(cells_[(Cell::kHeaderItems + room - 1) / kItemsPerLine], shape, size);
  cell.size = static_cast<uint32_t>(size);
  return cell;
}

void Heap::Grow(Cell& cell, size_t size) {
  size_t capacity = std::max(size, 2 * size_t{cell.size});
  if (cell.size > 0) capacity = RoundedCapacity(capacity);
  const std::span<Value> buffer = NewBufferFor(cell, capacity);
  std::ranges::copy(cell.span(), buffer.begin());
  ReplaceBuffer(cell, buffer);
}

std::span<Value> Heap::NewBufferFor(Cell& cell, size_t capacity) {
  MemoryBudget& budget = scheduler_.budget();
  if (capacity > std::numeric_limits<uint32_t>::max()) budget.Exceeded();
  if ((allowance_ -= BytesOf(capacity)) < 0 || BytesOf(capacity) > budget.left()) {
    Mark(cell.AsValue());  // The cell may be new, and not yet in any register.
    Collect();
  }
  scheduler_.work().SpendWithoutPause(static_cast<int64_t>(capacity));
  return {NewBuffer(capacity), capacity};
}

void Heap::ReplaceBuffer(Cell& cell, std::span<Value> buffer, size_t skipped) {
  // What is left in the inline items must not pass for the mark of a deque.
  if (cell.shape == kListShape && !cell.has_buffer()) cell.local[0] = Value::None();
  FreeBuffer(cell);
  cell.items = buffer.data() + skipped;
  cell.capacity = static_cast<uint32_t>(buffer.size() - skipped);
  cell.skipped = static_cast<uint32_t>(skipped);
}

Cell& Heap::ViewOfRange(int64_t start, int64_t stop, int64_t step) {
  constexpr int64_t kMostShared = 1 << 22;  // They are never collected.
  const int64_t count = std::max<int64_t>(
      step == 1 ? stop - start : (stop - start + step + (step > 0 ? -1 : 1)) / step, 0);
  if (step != 1 || start < 0 || stop > kMostShared || count <= Cell::kLocalItems) {
    return NewRange(start, count, step);
  }
  const int64_t shared = counting_lists_.empty() ? 0 : counting_lists_.back()->size;
  if (stop > shared) {
    if (start > count) return NewRange(start, count, step);
    counting_lists_.push_back(&NewRange(0, std::max(stop, 2 * shared), 1));
  }
  Cell& view = NewCell(kListShape, 0);
  view.local[0] = Value::None();  // It must not pass for a deque.
  view.items = counting_lists_.back()->items + start;
  view.size = static_cast<uint32_t>(count);
  view.capacity = 0;
  return view;
}

Cell& Heap::NewRange(int64_t start, int64_t count, int64_t step) {
  Cell& list = NewCell(kListShape, count);
  for (Value& item : list.span()) {
    item = Value(static_cast<double>(start));
    start += step;
  }
  return list;
}

Value Heap::Intern(std::string_view text) {
  CheckStringSize(text.size());
  scheduler_.work().SpendWithoutPause(8 + std::ssize(text) / 4);
  const HashedText key(text);
  if (const String* const constant = constants_.Find(key)) return constant->AsValue();
  for (const StringSet* shared : shared_strings_) {
    if (const auto found = shared->find(key); found != shared->end()) return (*found)->AsValue();
  }
  if (const String* const known = strings_.Find(key)) return known->AsValue();
  const int64_t bytes = StringTable::BytesFor(text);
  if ((allowance_ -= bytes) < 0 || bytes > scheduler_.budget().left()) Collect();
  scheduler_.budget().Charge(bytes);
  return strings_.Add(key, /*is_constant=*/false).AsValue();
}

Pool* Heap::PoolOfCapacity(size_t capacity) {
  if (capacity == kPooledCapacities[0]) return buffer_pools_.data();
  return capacity == kPooledCapacities[1] ? &buffer_pools_[1] : nullptr;
}

Value* Heap::NewBuffer(size_t capacity) {
  if (Pool* const pool = PoolOfCapacity(capacity)) return static_cast<Value*>(pool->Allocate());
  scheduler_.budget().Charge(BytesOf(capacity));
  buffer_bytes_ += BytesOf(capacity);
  return LargeAllocator<Value>().allocate(capacity);
}

void Heap::FreeBuffer(const Cell& cell) {
  if (!cell.has_buffer()) return;
  const size_t capacity = size_t{cell.capacity} + cell.skipped;
  if (capacity == 0) return;  // A view owns no items.
  if (Pool* const pool = PoolOfCapacity(capacity)) return pool->Free(cell.storage());
  buffer_bytes_ -= BytesOf(capacity);
  scheduler_.budget().Refund(BytesOf(capacity));
  LargeAllocator<Value>().deallocate(cell.storage(), capacity);
}

void Heap::ScanCells() {
  while (!unscanned_.empty()) {
    const Cell& cell = *unscanned_.back();
    unscanned_.pop_back();
    // A list's items all have one type, so if the first is a number the rest are numbers or None.
    if (cell.shape == kListShape && cell.size > 0 && cell.items[0].is_number()) {
      assert(std::ranges::all_of(
          cell.span(), [](Value item) { return item.is_number() || item.Is(Value::Kind::kNone); }));
      continue;
    }
    CountAsMarked(cell.size);
    for (const Value item : cell.span()) {
      if (!item.is_number() && !IsPlainlyFrozen(item)) MarkReference(item);
    }
    if (cell.is_dict_or_set()) Mark(cell.dict.factory);
  }
}

void Heap::Collect() {
  hooks_.mark_roots();
  for (const Value value : temporaries_) Mark(value);
  for (Cell* const list : counting_lists_) MarkCell(*list);
  for (ScanCells(); !unscanned_objects_.empty() || !unscanned_results_.empty(); ScanCells()) {
    if (!unscanned_results_.empty()) {
      const Value result = unscanned_results_.back();
      unscanned_results_.pop_back();
      Mark(result);
      continue;
    }
    const Meter& object = *unscanned_objects_.back();
    unscanned_objects_.pop_back();
    hooks_.mark_values_in(object);
  }
  hooks_.sweep_objects();
  Sweep();

  // The next collection comes after allocating in proportion to this one's work, but sooner as
  // memory nears the limit.
  const int64_t work = std::exchange(values_marked_, 0);
  const auto swept = static_cast<int64_t>(CellRecords() * sizeof(Cell));
  const MemoryBudget& budget = scheduler_.budget();
  allowance_ = std::min(std::max(BytesOf(2 * work), swept / 2),
                        std::max(budget.left() / 2, budget.limit() / 64));
  allowance_ = std::max(allowance_, kMinAllowance);
  scheduler_.work().Spend(work);
}

void Heap::Sweep() {
  for (Pool& pool : cells_) {
    pool.ForEach<Cell>([&](Cell& cell) {
      if (cell.color == Cell::Color::kReached) {
        cell.color = Cell::Color::kUnreached;
      } else if (cell.color == Cell::Color::kUnreached) {
        FreeBuffer(cell);
        cell.color = Cell::Color::kFree;
        pool.Free(&cell);
      }
    });
  }
  scheduler_.budget().Refund(strings_.Sweep());
  std::erase_if(handles_, [this](ProcessHandle* handle) {
    if (std::exchange(handle->marked, false) || handle->process() != nullptr) return false;
    std::destroy_at(handle);
    handle_pool_.Free(handle);
    return true;
  });
}

}  // namespace manyrun::vm
