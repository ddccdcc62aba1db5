#include "engine/process/pool.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/kernel/large_allocator.h"
#include "engine/replication/model_error.h"

namespace manyrun {
namespace {

// Chunks are made of these, so that a record as long as a cache line lies in only one. The
// garbage collector relies on that.
struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

size_t LinesFor(size_t bytes) { return (bytes + sizeof(CacheLine) - 1) / sizeof(CacheLine); }

}  // namespace

void MemoryBudget::Exceeded() const {
  FailWithHint("look for a list, store or queue that grows without end",
               "the replication needs more than the limit of {} MB of memory",
               static_cast<double>(limit_) / (1 << 20));
}

void MemoryBudget::AskForMore(int64_t bytes) {
  if (bytes > left_) Exceeded();
  if (source_ == nullptr) return;
  const int64_t headroom = headroom_();
  SetFloor(source_->Request(limit_ - left_ + bytes + headroom, kept_) - headroom);
}

void MemoryBudget::ChargeForChunk(int64_t bytes, bool is_new) {
  if (!is_new) {
    kept_ -= bytes;
    floor_ = std::max<int64_t>(0, floor_ - bytes);
  }
  Charge(bytes);
  if (is_new) pooled_ += bytes;
}

// Chunks double in size, so that a small pool wastes little and a large one has few chunks.
size_t Pool::BytesIn(size_t chunk) const {
  return std::max(record_size_, size_t{1024} << std::min<size_t>(chunk, 12));
}

void Pool::FreeChunk::operator()(std::byte* chunk) const {
  LargeAllocator<CacheLine>().deallocate(reinterpret_cast<CacheLine*>(chunk), LinesFor(bytes));
}

void* Pool::Extend() {
  if (next_ == end_) EnterNextChunk();
  ++records_;
  return std::exchange(next_, next_ + record_size_);
}

void Pool::EnterNextChunk() {
  const size_t records = RecordsIn(chunks_entered_);
  const bool is_new = chunks_entered_ == chunks_.size();
  budget_->ChargeForChunk(static_cast<int64_t>(records * (record_size_ + overhead_)), is_new);
  if (is_new) {
    const size_t bytes = BytesIn(chunks_entered_);
    CacheLine* const lines = LargeAllocator<CacheLine>().allocate(LinesFor(bytes));
    chunks_.push_back({reinterpret_cast<std::byte*>(lines), FreeChunk{bytes}});
  }
  next_ = chunks_[chunks_entered_++].get();
  end_ = next_ + records * record_size_;
}

}  // namespace manyrun
