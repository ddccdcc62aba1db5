#ifndef MANYRUN_ENGINE_REPLICATION_MEMORY_SOURCE_H_
#define MANYRUN_ENGINE_REPLICATION_MEMORY_SOURCE_H_

#include <cstdint>

namespace manyrun {

// What an engine asks before it grows, where replications share a budget.
class MemorySource {
 public:
  // An engine need not ask for this much, so small replications take no lock.
  static constexpr int64_t kUncounted = int64_t{1} << 20;

  // The replication is about to use `in_use` bytes, beside those `kept` from earlier ones. Returns
  // how much the engine may hold before it asks again, which is at least their sum; or throws.
  virtual int64_t Cover(int64_t in_use, int64_t kept) = 0;

 protected:
  ~MemorySource() = default;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_MEMORY_SOURCE_H_
