#include "engine/process/pool.h"

#include <algorithm>
#include <utility>

#include "engine/kernel/large_allocator.h"
#include "engine/process/model_error.h"

namespace manyrun {

void MemoryBudget::Exceeded() const {
  FailWithHint("look for a list, store or queue that grows without end",
               "the replication needs more than the limit of {} MB of memory",
               static_cast<double>(limit_) / (1 << 20));
}

// Chunks double, so that a pool of few records is small and one of many has few chunks.
size_t Pool::BytesIn(size_t chunk) const {
  return std::max(record_size_, size_t{1024} << std::min<size_t>(chunk, 12));
}

void Pool::FreeChunk::operator()(std::byte* chunk) const {
  LargeAllocator<std::byte>().deallocate(chunk, bytes);
}

void* Pool::Extend() {
  if (next_ == end_) EnterNextChunk();
  ++records_;
  return std::exchange(next_, next_ + record_size_);
}

void Pool::EnterNextChunk() {
  const size_t records = RecordsIn(chunks_entered_);
  budget_->Charge(static_cast<int64_t>(records * (record_size_ + overhead_)));
  if (chunks_entered_ == chunks_.size()) {
    const size_t bytes = BytesIn(chunks_entered_);
    chunks_.push_back({LargeAllocator<std::byte>().allocate(bytes), FreeChunk{bytes}});
  }
  next_ = chunks_[chunks_entered_++].get();
  end_ = next_ + records * record_size_;
}

}  // namespace manyrun
