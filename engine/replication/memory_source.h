#ifndef MANYRUN_ENGINE_REPLICATION_MEMORY_SOURCE_H_
#define MANYRUN_ENGINE_REPLICATION_MEMORY_SOURCE_H_

#include <cstdint>

namespace manyrun {

// Where a replication asks for memory before it grows, when replications share a budget.
class MemorySource {
 public:
  // A replication may use this much without asking, so small ones never take a lock.
  static constexpr int64_t kFreeAllowance = int64_t{1} << 20;

  // The replication is about to use `in_use` bytes, besides the `kept` bytes that its engine still
  // holds from earlier replications. Returns how much the engine may hold before it must ask again,
  // which is at least their sum. Throws if there is no room.
  virtual int64_t Request(int64_t in_use, int64_t kept) = 0;

 protected:
  ~MemorySource() = default;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_MEMORY_SOURCE_H_
