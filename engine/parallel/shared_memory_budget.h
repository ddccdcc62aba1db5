// One memory budget for all the replications in a process.
//
// A replication asks for memory here before it touches it. It cannot wait in the middle of an
// instruction, and if it could, several might each hold what the others need. So a replication that
// finds no room is abandoned, releases all its memory, and restarts once 25% more than it had
// reached can be reserved for it. A replication is a pure function, so its outcome is the same.
//
// Only replications that hold nothing ever wait, so there is no deadlock. Each new attempt reserves
// more, until the replication can only start alone, so there is no livelock. If it finds no room
// even then, it fails.

#ifndef MANYRUN_ENGINE_PARALLEL_SHARED_MEMORY_BUDGET_H_
#define MANYRUN_ENGINE_PARALLEL_SHARED_MEMORY_BUDGET_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "engine/replication/memory_source.h"

namespace manyrun {

class MemoryLease;

// Thread-safe. Must outlive its leases.
class SharedMemoryBudget {
 public:
  struct Options {
    int64_t capacity = 0;  // For all the leases together, in bytes as replications count them.
    // Whether the process can take this many more bytes, given everything else that it holds now.
    std::function<bool(int64_t)> has_room = [](int64_t /*bytes*/) { return true; };
    // Names the limit in the error of a replication that does not fit.
    std::string limit = "the limit";
  };

  explicit SharedMemoryBudget(Options options) : options_(std::move(options)) {}

 private:
  friend class MemoryLease;

  bool TryToAdmit(MemoryLease& lease);
  void AdmitWaiters();

  const Options options_;
  std::atomic<bool> has_waiters_ = false;
  std::mutex mutex_;  // Guards the members below, and the leases that are waiting.
  std::condition_variable admitted_;
  int64_t leased_ = 0;
  std::vector<MemoryLease*> waiters_;  // Oldest first.
};

// Thrown out of a replication that must restart later. Its engine must then be destroyed.
struct MemoryShortage {};

// One engine's share of the budget. Only one thread at a time may use it, except as noted.
class MemoryLease final : public MemorySource {
 public:
  // If `shared` is null, every request is granted.
  explicit MemoryLease(SharedMemoryBudget* shared) : shared_(shared) {}
  MemoryLease(const MemoryLease&) = delete;
  MemoryLease& operator=(const MemoryLease&) = delete;
  ~MemoryLease() { Release(); }

  // If there is no room it throws MemoryShortage, or ModelError if waiting could not help.
  int64_t Request(int64_t in_use, int64_t kept) override;

  // Call this when the system fails to allocate memory that the budget had granted. Returns whether
  // waiting could help, in which case the failure counts as a shortage.
  bool OnAllocationFailure();

  int64_t bytes() const { return bytes_; }
  // Whether the lease has `bytes`, or was admitted for that much and given all that was free.
  bool Holds(int64_t bytes) const { return std::max(bytes_, admitted_for_) >= bytes; }
  // What to reserve for the next attempt, after a shortage.
  int64_t wanted() const { return wanted_; }
  // Whether the lease holds memory while another is waiting. It should then be released between
  // replications.
  bool BlocksOthers() const { return bytes_ > 0 && shared_->has_waiters_; }

  // Returns all its memory, and stops waiting. The engine must have been destroyed first.
  void Release();

  // The lease must be empty. Returns true if the bytes are reserved at once. Otherwise `resume` is
  // called later, on any thread, when they are reserved or StopWaiting is called. It must not
  // block.
  bool Reserve(int64_t bytes, std::function<void()> resume);
  // Cancels a pending Reserve. Any thread may call it.
  void StopWaiting();

  // Like Reserve, for a caller that can block. After a timeout it returns false but keeps its place
  // in the queue, and the next call continues the wait.
  bool ReserveWithin(int64_t bytes, std::chrono::milliseconds timeout);
  // Blocks until the bytes are reserved. Returns false if `cancelled` is set first.
  bool ReserveUnless(int64_t bytes, const std::atomic<bool>& cancelled);

 private:
  friend class SharedMemoryBudget;

  bool IsAlone(int64_t in_use) const;
  bool Enqueue(int64_t bytes);
  bool Dequeue();

  SharedMemoryBudget* shared_;
  int64_t bytes_ = 0;    // Counted against the capacity.
  int64_t granted_ = 0;  // What the engine may touch without asking again.
  int64_t wanted_ = 0;
  int64_t admitted_for_ = 0;
  bool is_still_queued_ = false;  // A ReserveWithin timed out, and its request still stands.
  std::function<void()> resume_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PARALLEL_SHARED_MEMORY_BUDGET_H_
