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
      short_buffers_{Pool(BytesOf(kShortRooms[0]), scheduler.budget()),
                     Pool(BytesOf(kShortRooms[1]), scheduler.budget())},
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
  for (Pool& pool : short_buffers_) pool.Reset();
  handle_pool_.Reset();
  allowance_ = kLeastAllowance;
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
  size_t room = std::max(size, 2 * size_t{cell.size});
  if (cell.size > 0 && room <= kShortRooms[1]) room = kShortRooms[room <= kShortRooms[0] ? 0 : 1];
  if (room > std::numeric_limits<uint32_t>::max()) budget.Exceeded();
  if ((allowance_ -= BytesOf(room)) < 0 || BytesOf(room) > budget.left()) {
    Mark(cell.AsValue());  // It may be new, and in no register yet.
    Collect();
  }
  scheduler_.work().SpendWithoutPause(static_cast<int64_t>(room));
  Value* const buffer = NewBuffer(room);
  std::ranges::copy(cell.span(), buffer);
  FreeBuffer(cell);
  cell.items = buffer;
  cell.room = static_cast<uint32_t>(room);
  cell.skipped = 0;
}

Pool* Heap::PoolOfRoom(size_t room) {
  if (room == kShortRooms[0]) return short_buffers_.data();
  return room == kShortRooms[1] ? &short_buffers_[1] : nullptr;
}

Value* Heap::NewBuffer(size_t room) {
  if (Pool* const pool = PoolOfRoom(room)) return static_cast<Value*>(pool->Allocate());
  scheduler_.budget().Charge(BytesOf(room));
  buffer_bytes_ += BytesOf(room);
  return LargeAllocator<Value>().allocate(room);
}

void Heap::FreeBuffer(const Cell& cell) {
  if (!cell.has_buffer()) return;
  const size_t room = size_t{cell.room} + cell.skipped;
  if (Pool* const pool = PoolOfRoom(room)) return pool->Free(cell.storage());
  buffer_bytes_ -= BytesOf(room);
  scheduler_.budget().Refund(BytesOf(room));
  LargeAllocator<Value>().deallocate(cell.storage(), room);
}

// No type contains itself, and the compiler limits their nesting, so this recursion is shallow.
void Heap::MarkCell(Cell& cell) {
  if (cell.color != Cell::Color::kUnreached) return;
  cell.color = Cell::Color::kReached;
  // A list is of one type, so one number shows that it holds nothing else.
  if (cell.shape == kListShape && cell.size > 0 && cell.items[0].is_number()) return;
  for (const Value item : cell.span()) Mark(item);
}

void Heap::Collect() {
  mark_roots_();
  Sweep();

  // Allow garbage in proportion to the work just done, but less as the limit nears.
  const int64_t work = std::exchange(values_marked_, 0);
  const auto swept = static_cast<int64_t>(cells_.records() * sizeof(Cell));
  const MemoryBudget& budget = scheduler_.budget();
  allowance_ = std::min(std::max(BytesOf(2 * work), swept / 2),
                        std::max(budget.left() / 2, budget.limit() / 64));
  allowance_ = std::max(allowance_, kLeastAllowance);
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
