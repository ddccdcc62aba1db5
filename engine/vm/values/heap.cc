#include "engine/vm/values/heap.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "engine/bytecode/program.h"
#include "engine/kernel/large_allocator.h"

namespace manyrun::vm {
namespace {

int64_t BytesOf(size_t items) { return static_cast<int64_t>(items * sizeof(Value)); }

}  // namespace

Heap::Heap(ProcessScheduler& scheduler, std::function<void()> mark_roots)
    : cells_(sizeof(Cell), scheduler.budget()),
      buffer_pools_{Pool(BytesOf(kPooledCapacities[0]), scheduler.budget()),
                    Pool(BytesOf(kPooledCapacities[1]), scheduler.budget())},
      handle_pool_(sizeof(ProcessHandle), scheduler.budget(), sizeof(ProcessHandle*)),
      scheduler_(scheduler),
      mark_roots_(std::move(mark_roots)) {}

void Heap::FreeAll() {
  if (buffer_bytes_ > 0) {
    cells_.ForEach<Cell>([this](const Cell& cell) {
      if (cell.color != Cell::Color::kFree) FreeBuffer(cell);
    });
  }
  for (ProcessHandle* handle : handles_) std::destroy_at(handle);
  handles_.clear();
  cells_.Reset();
  for (Pool& pool : buffer_pools_) pool.Reset();
  handle_pool_.Reset();
  allowance_ = kMinAllowance;
}

ProcessHandle& Heap::HandleOf(Process& process, Conditions& conditions) {
  if ((process.flags & Process::kHasHandle) == 0) {
    if ((allowance_ -= sizeof(ProcessHandle)) < 0) Collect();
    handles_.push_back(new (handle_pool_.Allocate())
                           ProcessHandle(scheduler_, conditions, process));
  }
  return *process.handle;
}

void Heap::Grow(Cell& cell, size_t size) {
  MemoryBudget& budget = scheduler_.budget();
  size_t capacity = std::max(size, 2 * size_t{cell.size});
  if (cell.size > 0 && capacity <= kPooledCapacities[1]) {
    capacity = kPooledCapacities[capacity <= kPooledCapacities[0] ? 0 : 1];
  }
  if (capacity > std::numeric_limits<uint32_t>::max()) budget.Exceeded();
  if ((allowance_ -= BytesOf(capacity)) < 0 || BytesOf(capacity) > budget.left()) {
    Mark(cell.AsValue());  // The cell may be new, and not yet in any register.
    Collect();
  }
  scheduler_.work().SpendWithoutPause(static_cast<int64_t>(capacity));
  Value* const buffer = NewBuffer(capacity);
  std::ranges::copy(cell.span(), buffer);
  FreeBuffer(cell);
  cell.items = buffer;
  cell.capacity = static_cast<uint32_t>(capacity);
  cell.skipped = 0;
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
  if (Pool* const pool = PoolOfCapacity(capacity)) return pool->Free(cell.storage());
  buffer_bytes_ -= BytesOf(capacity);
  scheduler_.budget().Refund(BytesOf(capacity));
  LargeAllocator<Value>().deallocate(cell.storage(), capacity);
}

// No type contains itself, and the compiler limits their nesting, so this recursion is shallow.
void Heap::MarkCell(Cell& cell) {
  if (cell.color != Cell::Color::kUnreached) return;
  cell.color = Cell::Color::kReached;
  // A list's items all have one type, so if the first is a number there is nothing to mark.
  if (cell.shape == kListShape && cell.size > 0 && cell.items[0].is_number()) return;
  for (const Value item : cell.span()) Mark(item);
}

void Heap::Collect() {
  mark_roots_();
  Sweep();

  // The next collection comes after allocating in proportion to this one's work, but sooner as
  // memory nears the limit.
  const int64_t work = std::exchange(values_marked_, 0);
  const auto swept = static_cast<int64_t>(cells_.records() * sizeof(Cell));
  const MemoryBudget& budget = scheduler_.budget();
  allowance_ = std::min(std::max(BytesOf(2 * work), swept / 2),
                        std::max(budget.left() / 2, budget.limit() / 64));
  allowance_ = std::max(allowance_, kMinAllowance);
  scheduler_.work().Spend(work);
}

void Heap::Sweep() {
  cells_.ForEach<Cell>([this](Cell& cell) {
    if (cell.color == Cell::Color::kReached) {
      cell.color = Cell::Color::kUnreached;
    } else if (cell.color == Cell::Color::kUnreached) {
      FreeBuffer(cell);
      cell.color = Cell::Color::kFree;
      cells_.Free(&cell);
    }
  });
  std::erase_if(handles_, [this](ProcessHandle* handle) {
    if (std::exchange(handle->marked, false) || handle->process() != nullptr) return false;
    std::destroy_at(handle);
    handle_pool_.Free(handle);
    return true;
  });
}

}  // namespace manyrun::vm
