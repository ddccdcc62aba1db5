// Processes, and the one way in which they wait.
//
// A blocking call makes a Claim on a Waitable, which queues it and, when it can, serves it. A
// process that times out, is interrupted or is dropped withdraws its claims. That code knows
// nothing of what they were for, so it works for every blocking call. A claim on a resource lives
// on as the record of the units held.

#ifndef MANYRUN_ENGINE_PROCESS_PROCESS_H_
#define MANYRUN_ENGINE_PROCESS_PROCESS_H_

#include <cassert>
#include <cstddef>
#include <cstdint>

#include "engine/kernel/event.h"
#include "engine/process/value.h"

namespace manyrun {

struct Claim;
struct FullClaim;
class ProcessHandle;
class ProcessType;

// What an event is for. Its state says what happens when the event comes.
struct Actor {
  enum class State : uint8_t {
    // A process, which has one event at most.
    kFree,
    kRunning,
    kReady,     // Spawned or woken.
    kRaising,   // Woken by an exception.
    kDelaying,  // Its work ends at its event. If that is for its newest claim, it releases that.
    kUsing,     // So too, and the event is always for the claim.
    kWaiting,   // Its event, if any, is a timeout.
    kPaused,    // Evicted in the middle of its work.
    // A claim.
    kQueued,
    kHeld,
    kLate,       // Of a seize_any. It joins the queue at its event.
    kSuspended,  // Its units were taken by eviction.
    kRequeued,   // So too, and it queues for all that its process lost.
    kWithdrawn,
    // Others.
    kArrivalSource,
    kScheduleStep,
    kAfterScheduleSteps,
    kCheckConditions,
  };

  State state;
};

// The exceptions that a blocking call can raise, as the top bits of a process's flags.
enum class Raised : uint8_t { kTimeout = 64, kInterrupt = 128, kPreempted = 192 };

// A pooled record. Its registers follow it in memory, and with one of them it fills a cache line.
struct Process : Actor {
  enum Flag : uint8_t {
    kScript = 1,            // The top level or an output, which are run as processes.
    kInterruptPending = 2,  // See ProcessHandle.
    kLostUnits = 4,         // It has lost units to eviction for good.
    kPassedOver = 8,        // A resource that looked for victims found it not at work.
    kHasHandle = 16,
    kTraced = 32,
    kRaised = 192,  // Either or both: see Raised.
  };

  // A register, counted in values from the start of the record. 0 is none.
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
  Slot frame;  // For the VM: the first register of the present call.
  uint32_t event_node;
  const void* resume;  // For the VM: the instruction after the latest that it ran.
  union {
    ProcessType* type;      // Null for a script.
    ProcessHandle* handle;  // Once the model has asked for one. That then knows the type.
  };
  double born;
  union {
    uint64_t event_serial;  // 0 if it has no event.
    Process* next_ready;    // For ProcessScheduler.
  };
  Claim* claims;  // Newest first, so those that it waits on come before those that it holds.
  union {
    double since;     // While it waits: the time of its request.
    double duration;  // While it works: the whole length. With an exception, what remained.
  };
};

// Something that a process can wait for.
class Waitable {
 public:
  // Undoes the claim, whatever state it is in. Serves no one.
  virtual void Withdraw(Claim& claim) = 0;

  // Serves the claims that now can be.
  virtual void Serve() {}

  // A holder that was passed over has started work.
  virtual void OnHolderStartsWork(Process& /*holder*/) {}

  // A process gave up waiting, and this was the first thing that it had asked for.
  virtual void CountTimeout() {}

 protected:
  ~Waitable() = default;

 private:
  friend class ProcessScheduler;
  bool to_serve_ = false;
};

// The start of a claim, which is all that a ClaimList needs.
struct ClaimLink : Actor {
  // What the claimant is after, where a Waitable serves more than one kind.
  enum class Purpose : uint8_t { kPlain, kUse, kAny, kPut, kSelect };

  // These three are here only because they fit.
  Purpose purpose;
  bool is_full;
  Process::Slot result_slot;

  ClaimLink* previous;
  ClaimLink* next;
};

// All that most waits need. One with a priority, or for several units, has a FullClaim.
struct Claim : ClaimLink {
  Claim() {}  // Sets nothing: each kind of wait sets what it uses.

  FullClaim& full();
  const FullClaim& full() const;
  Value& result() const { return *process->At(result_slot); }

  Claim* older;  // In Process::claims.
  Process* process;
  Waitable* target;
  union {
    double duration;                   // Of a use that has not begun.
    double quantity;                   // To put into a container, or get from it.
    Value item;                        // To put into a store.
    const void* resume_after_release;  // For the VM: where to resume, if this is released at the
                                       // end of a delay.
  };
};

struct FullClaim : Claim {
  FullClaim() {}

  uint32_t position;  // For RankedClaims.
  double priority;
  uint64_t serial;  // Order of request.
  double amount;
  union {
    struct {
      uint64_t granted;  // Order of grant, where that decides eviction.
      union {
        uint64_t latest_grant;  // While it stands for its holder: of all that one's claims.
        double own_amount;      // While requeued.
      };
      double work_left;  // So too.
    } holding;
    EventId joining;  // While late.
  };
};

inline FullClaim& Claim::full() {
  assert(is_full);
  return static_cast<FullClaim&>(*this);
}
inline const FullClaim& Claim::full() const { return const_cast<Claim*>(this)->full(); }

inline double PriorityOf(const Claim& claim) { return claim.is_full ? claim.full().priority : 0; }
inline double AmountOf(const Claim& claim) { return claim.is_full ? claim.full().amount : 1; }

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_PROCESS_H_
