#ifndef MANYRUN_ENGINE_PROCESS_POOL_H_
#define MANYRUN_ENGINE_PROCESS_POOL_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "engine/replication/memory_source.h"

namespace manyrun {

// Counts the memory that one replication uses. Memory kept from earlier ones does not count, so
// whether a replication fails does not depend on what its worker ran before.
class MemoryBudget {
 public:
  // `source` is the memory shared with other replications, and may be null. It is asked to cover
  // all that this engine holds, including memory kept from earlier replications.
  void Reset(int64_t limit, MemorySource* source = nullptr) {
    limit_ = left_ = limit;
    source_ = source;
    kept_ = pooled_;
    SetFloor(source != nullptr ? MemorySource::kFreeAllowance : limit + kept_);
  }

  // `headroom` returns the extra bytes that may be needed at any moment, as when a table doubles.
  // The source is asked for those too, but they do not count towards the limit.
  void SetHeadroom(std::function<int64_t()> headroom) { headroom_ = std::move(headroom); }

  // Call this before allocating. Fails the model if there is not that much left.
  void Charge(int64_t bytes) {
    if (left_ - bytes < floor_) [[unlikely]] {
      AskForMore(bytes);
    }
    left_ -= bytes;
  }

  // As Charge, for a pool's chunk, which outlasts the replication. `is_new` is false if an earlier
  // replication allocated it.
  void ChargeForChunk(int64_t bytes, bool is_new);

  void Refund(int64_t bytes) { left_ += bytes; }

  int64_t limit() const { return limit_; }
  int64_t left() const { return left_; }
  [[noreturn]] void Exceeded() const;

 private:
  void AskForMore(int64_t bytes);
  void SetFloor(int64_t covered) { floor_ = std::max<int64_t>(0, limit_ - (covered - kept_)); }

  int64_t limit_ = 0;
  int64_t left_ = 0;
  int64_t floor_ = 0;   // If `left_` would fall below this, the source must be asked for more.
  int64_t pooled_ = 0;  // The bytes in all the chunks that pools have ever allocated.
  int64_t kept_ = 0;    // The bytes in those chunks that this replication has not used yet.
  MemorySource* source_ = nullptr;
  std::function<int64_t()> headroom_ = [] { return 0; };
};

// An allocator of fixed-size records, with a free list. Records never move, and Reset frees them
// all at once. A freed record keeps its contents, except for bytes 8 to 15, which link it to the
// next.
class Pool {
 public:
  // `overhead` is the memory that each record needs elsewhere, and is charged along with it.
  Pool(size_t record_size, MemoryBudget& budget, size_t overhead = 0)
      : record_size_(record_size), overhead_(overhead), budget_(&budget) {}

  bool has_freed() const { return free_ != nullptr; }

  // Takes a record from the free list. Returns null if that is empty.
  [[gnu::always_inline]] void* Reuse() {
    std::byte* const record = free_;
    if (record != nullptr) std::memcpy(static_cast<void*>(&free_), record + kLink, sizeof free_);
    return record;
  }

  // Takes an uninitialised record that has not been used since Reset.
  void* Extend();

  [[gnu::always_inline]] void* Allocate() {
    void* const record = Reuse();
    if (record == nullptr) [[unlikely]] {
      return Extend();
    }
    return record;
  }

  void Free(void* record) {
    std::memcpy(static_cast<std::byte*>(record) + kLink, static_cast<void*>(&free_), sizeof free_);
    free_ = static_cast<std::byte*>(record);
  }

  void Reset() {
    free_ = next_ = end_ = nullptr;
    chunks_entered_ = records_ = 0;
  }

  size_t record_size() const { return record_size_; }
  // How many records have been handed out since Reset, including those that are now free.
  size_t records() const { return records_; }

  // Visits all the records that records() counts, including the free ones.
  template <typename Record, typename Visit>
  void ForEach(Visit visit) const {
    size_t left = records_;
    for (size_t chunk = 0; left > 0; ++chunk) {
      std::byte* record = chunks_[chunk].get();
      for (size_t i = RecordsIn(chunk); i > 0 && left > 0; --i, --left, record += record_size_) {
        visit(*reinterpret_cast<Record*>(record));
      }
    }
  }

 private:
  friend struct FieldsForMachineCode;
  static constexpr size_t kLink = 8;

  struct FreeChunk {
    size_t bytes;
    void operator()(std::byte* chunk) const;
  };

  size_t BytesIn(size_t chunk) const;
  size_t RecordsIn(size_t chunk) const { return BytesIn(chunk) / record_size_; }
  void EnterNextChunk();

  std::byte* free_ = nullptr;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  size_t record_size_;
  size_t records_ = 0;
  size_t overhead_;
  MemoryBudget* budget_;
  size_t chunks_entered_ = 0;
  std::vector<std::unique_ptr<std::byte, FreeChunk>> chunks_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_POOL_H_
