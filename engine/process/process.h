// Processes, and the single mechanism by which they wait.
//
// A blocking call makes a Claim on a Waitable, such as a resource or a store, which queues the
// claim and serves it when it can. A process that times out, is interrupted or is dropped withdraws
// its claims. The code for that does not know what the claims were for, so it works for every
// blocking call. A claim on a resource stays after it is granted, as the record of the units held.
//
// A process is said to work while it is in a `delay`, or in a `use` that has been granted.

#ifndef MANYRUN_ENGINE_PROCESS_PROCESS_H_
#define MANYRUN_ENGINE_PROCESS_PROCESS_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "engine/kernel/event.h"
#include "engine/process/value.h"

namespace manyrun {

struct Claim;
struct FullClaim;
struct JointGroup;
class Meter;
class ProcessHandle;
class ProcessType;
class Subscriber;

// The payload of an event: a process, a claim, or one of a few other things. Its state says which
// it is, and what to do when the event comes.
struct Actor {
  enum class State : uint8_t {
    // The states of a process, which has at most one pending event.
    kFree,
    kRunning,
    kReady,    // Spawned or woken, and waiting for its turn to run.
    kRaising,  // As kReady, but it will resume by raising an exception.
    // In a `delay`, which ends at its event. If a release is fused with the delay, the event's
    // payload is the claim to release.
    kDelaying,
    kUsing,    // In a granted `use`, which ends at its event. The payload is the claim.
    kWaiting,  // Blocked on its claims. Its event, if it has one, is the timeout.
    kPaused,   // Evicted in the middle of its work, and queued to get its units back.
    // The states of a claim.
    kQueued,
    kHeld,
    kLate,       // Part of a seize_any with `after`. It joins the queue at its event.
    kSuspended,  // Its units were taken by eviction.
    kRequeued,   // As kSuspended, and it is queued for all the units that its process lost.
    kWithdrawn,
    // Other actors, each of which has only one state.
    kArrivalSource,
    kScheduleStep,
    kAfterScheduleSteps,
    kCheckConditions,
  };

  State state;
};

// The exceptions that a blocking call can raise, as the top bits of a process's flags.
enum class Raised : uint8_t { kTimeout = 64, kInterrupt = 128, kPreempted = 192 };

// The record of a process, which is allocated from its ProcessType's pool. Its registers follow it
// in memory. The record and one register fill a cache line.
struct Process : Actor {
  enum Flag : uint8_t {
    kScript = 1,            // It is the top level or an output, which also run as processes.
    kInterruptPending = 2,  // See ProcessHandle.
    kLostUnits = 4,         // It was evicted, and will not get those units back.
    kPassedOver = 8,        // It could not be evicted, as it was not working. See Evictor.
    kHasHandle = 16,
    kTraced = 32,
    kRaised = 192,  // The mask of the two bits that hold a Raised.
  };

  // A register's offset from the start of the record, in Values. 0 means no register.
  using Slot = uint16_t;

  Value* registers() { return reinterpret_cast<Value*>(this + 1); }
  Value* At(size_t slot) { return reinterpret_cast<Value*>(this) + slot; }
  Slot SlotOf(const Value* value) const {
    return static_cast<Slot>(value - reinterpret_cast<const Value*>(this));
  }

  EventId event() const { return {event_serial, event_node}; }

  void Raise(Raised raised, double remaining) {
    flags |= static_cast<uint8_t>(raised);
    duration = remaining;
  }

  uint8_t flags;
  Slot frame;  // For the VM: the first register of the current call.
  uint32_t event_node;
  const void* resume;  // For the VM: the instruction after the last one that it started.
  union {
    ProcessType* type;      // Null for a script.
    ProcessHandle* handle;  // With kHasHandle. The handle then holds the type: see TypeOf.
  };
  double born;
  union {
    uint64_t event_serial;  // 0 if it has no event.
    Process* next_ready;    // While it is in the scheduler's ready list.
  };
  Claim* claims;  // Newest first, so the claims that it waits on come before those that it holds.
  union {
    double since;     // While it waits: the time of its request.
    double duration;  // While it works: the full length. When it raises: the work that was left.
  };
};

// Something that a process can wait for.
class Waitable {
 public:
  // Undoes the claim, whatever state it is in. It does not serve other claims.
  virtual void Withdraw(Claim& claim) = 0;

  // Serves all the waiting claims that can now be served.
  virtual void Serve() {}

  // A holder that could not be evicted (Process::kPassedOver) has started work, and now can be.
  virtual void OnHolderStartsWork(Process& /*holder*/) {}

  // Moves a claim that is not held to its place at another priority, if this has priorities.
  virtual void SetPriority(Claim& /*claim*/, double /*priority*/) {}

  // Counts a timeout. Of several things that the process was waiting for, only the first counts it,
  // unless the process needed them all.
  virtual void CountTimeout() {}

  // The model's object that this is, if any, which a claim keeps from being collected.
  virtual Meter* AsObject() { return nullptr; }

  // Whether ProcessScheduler::ServeLater has it on its list.
  bool is_to_be_served() const { return to_serve_; }

 protected:
  ~Waitable() = default;

  // For one that outlasts a replication, which may have failed before serving it.
  void ForgetServeLater() { to_serve_ = false; }

 private:
  friend class ProcessScheduler;
  bool to_serve_ = false;
};

// The first part of a Claim, which is all that the sentinel of a ClaimList needs.
struct ClaimLink : Actor {
  // The kind of call that made the claim, for a Waitable that serves more than one kind.
  enum class Purpose : uint8_t { kPlain, kUse, kAny, kAll, kPut, kSelect, kBatch };

  // These three belong to Claim, but are here to fill what would otherwise be padding.
  Purpose purpose;
  bool is_full;
  Process::Slot result_slot;

  ClaimLink* previous;
  ClaimLink* next;
};

// A process's request to a Waitable. A plain claim is enough for most waits. One that has a
// priority, or asks for several units, is a FullClaim.
struct Claim : ClaimLink {
  Claim() {}  // Leaves the fields uninitialised: each kind of wait sets those that it uses.

  FullClaim& full();
  const FullClaim& full() const;
  Value& result() const { return *process->At(result_slot); }

  Claim* older;  // The next in Process::claims.
  Process* process;
  Waitable* target;
  union {
    double duration;         // The length of a `use` that has not begun.
    double quantity;         // The amount to put into a container, or to get from it.
    Value item;              // The item to put into a store.
    uint64_t serial_of_get;  // Orders the gets from a store by the time of their request.
    // For the VM: where the process resumes, if this claim's release is fused with a delay.
    const void* resume_after_release;
  };
};

struct FullClaim : Claim {
  FullClaim() {}

  uint32_t position;  // The list or heap position that RankedClaims has given it.
  double priority;
  uint64_t serial;  // Orders claims by the time of their request.
  double amount;
  union {
    struct {
      uint64_t granted;  // Orders claims by the time of their grant, to choose whom to evict.
      union {
        // For a holder's lead (see Evictor): the latest `granted` of all its claims.
        uint64_t latest_grant;
        double own_amount;  // While kRequeued: its amount before it asked for all the lost units.
      };
      double work_left;  // While kRequeued: the length of the work to resume.
    } holding;
    EventId joining;     // While kLate: the event at which it joins the queue.
    JointGroup* group;   // While the first claim of a seize_all waits. Null in its other claims.
    Subscriber* waiter;  // Of a `wait_until`: its record in ConditionWaiters.
    struct {
      double at_least;
      double may_pass;  // No more than this many of the store's items pass its filter.
      bool is_selective;
    } batch;
  };
};

inline FullClaim& Claim::full() {
  assert(is_full);
  return static_cast<FullClaim&>(*this);
}
inline const FullClaim& Claim::full() const { return const_cast<Claim*>(this)->full(); }

inline double PriorityOf(const Claim& claim) { return claim.is_full ? claim.full().priority : 0; }
inline double AmountOf(const Claim& claim) { return claim.is_full ? claim.full().amount : 1; }

// A place in a queue, as a key that sorts: the priority, and then the order of arrival.
using Turn = std::pair<double, uint64_t>;
inline Turn TurnOf(const FullClaim& claim) { return {claim.priority, claim.serial}; }

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_PROCESS_H_
