// The base class of things that wake all their waiters at once: a signal, an event or a process.

#ifndef MANYRUN_ENGINE_PROCESS_BROADCAST_H_
#define MANYRUN_ENGINE_PROCESS_BROADCAST_H_

#include <cstddef>

#include "engine/process/claim_list.h"
#include "engine/process/observable.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"

namespace manyrun {

class Broadcast : public Observable, public Waitable {
 public:
  size_t waiting() const { return waiting_; }

  // Queues a claim of the process, which the caller then blocks. `result` may be null.
  void Enqueue(Process& process, Value* result);

  // Wakes all the waiters in order of arrival, with `value` as their result.
  void WakeAll(Value value);

  void Withdraw(Claim& claim) override;

 protected:
  using Observable::Observable;
  ~Broadcast() = default;

 private:
  ClaimList claims_;
  size_t waiting_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_BROADCAST_H_
