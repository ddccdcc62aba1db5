// One budget of memory for all the replications of a process.
//
// A replication charges its growth here before it touches the memory. It cannot wait in the middle
// of an instruction, and if it did, several could each hold what the others need. So one that finds
// no room is abandoned, gives back all that it holds, and starts again once a quarter more than it
// had reached can be reserved for it. A replication is a pure function, so no outcome changes.
//
// Only those that hold nothing ever wait, so there is no deadlock. Each new attempt reserves more,
// until it can only start alone, so there is no livelock. One that finds no room then has failed.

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
    // Whether the process, with all else that it holds just now, can take so many more bytes.
    std::function<bool(int64_t)> has_room = [](int64_t /*bytes*/) { return true; };
    std::string limit = "the limit";  // For the message of a replication that does not fit.
  };

  explicit SharedMemoryBudget(Options options) : options_(std::move(options)) {}

 private:
  friend class MemoryLease;

  bool TryToAdmit(MemoryLease& lease);
  void AdmitWaiters();

  const Options options_;
  std::atomic<bool> has_waiters_ = false;
  std::mutex mutex_;  // Guards the rest, and the leases that wait.
  std::condition_variable admitted_;
  int64_t leased_ = 0;
  std::vector<MemoryLease*> waiters_;  // Oldest first.
};

// Thrown out of a replication that must start again later. Its engine must then be destroyed.
struct MemoryShortage {};

// One engine's share. Any one thread at a time may use it, except as noted.
class MemoryLease final : public MemorySource {
 public:
  // With no `shared`, everything is granted.
  explicit MemoryLease(SharedMemoryBudget* shared) : shared_(shared) {}
  MemoryLease(const MemoryLease&) = delete;
  MemoryLease& operator=(const MemoryLease&) = delete;
  ~MemoryLease() { Release(); }

  // Throws MemoryShortage, or fails the model if waiting could not help.
  int64_t Cover(int64_t in_use, int64_t kept) override;

  // For when the system has refused memory that was granted. Returns whether waiting could help,
  // in which case it counts as a shortage.
  bool NoteRefusal();

  int64_t bytes() const { return bytes_; }
  // Whether it has that much, or was admitted for that much and given all that there was.
  bool Holds(int64_t bytes) const { return std::max(bytes_, admitted_for_) >= bytes; }
  // What to reserve for the next attempt, after a shortage.
  int64_t wanted() const { return wanted_; }
  // Whether it holds memory that another waits for. It should then be released between
  // replications.
  bool IsInTheWay() const { return bytes_ > 0 && shared_->has_waiters_; }

  // Gives back everything, and stops waiting. The engine must have been destroyed first.
  void Release();

  // The lease must be empty. Returns true if the bytes are reserved at once. Otherwise `resume`,
  // which must not wait, is called on some thread when they are, or by StopWaiting.
  bool Reserve(int64_t bytes, std::function<void()> resume);
  // Any thread may call it.
  void StopWaiting();

  // As Reserve, for a caller that can block. If it returns false, the next call waits on.
  bool ReserveWithin(int64_t bytes, std::chrono::milliseconds timeout);
  // Returns false if it is cancelled first.
  bool ReserveUnless(int64_t bytes, const std::atomic<bool>& cancelled);

 private:
  friend class SharedMemoryBudget;

  bool IsAlone(int64_t in_use) const;
  bool Enqueue(int64_t bytes);
  bool Dequeue();

  SharedMemoryBudget* shared_;
  int64_t bytes_ = 0;    // Counted against the capacity.
  int64_t covered_ = 0;  // That the engine may touch without asking again.
  int64_t wanted_ = 0;
  int64_t admitted_for_ = 0;
  bool has_asked_ = false;  // A ReserveWithin has timed out.
  std::function<void()> resume_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PARALLEL_SHARED_MEMORY_BUDGET_H_
