#include "engine/objects/one_shot_event.h"

#include <cstdint>

#include "engine/replication/model_error.h"

namespace manyrun {

bool OneShotEvent::Wait(Process& process, Value* result, double timeout) {
  if (triggered_) {
    *result = value_;
    return true;
  }
  Enqueue(process, result);
  scheduler_.Block(process, timeout, name);
  return false;
}

void OneShotEvent::Succeed(Value value) {
  if (triggered_) {
    FailWithHint("test `.triggered` first, or use a `Signal` for what happens again and again",
                 "the event `{}` has already happened", name);
  }
  triggered_ = true;
  value_ = value;
  Changed();
  WakeAll(value);
  for (Claim* call = unless_calls_.front(); call != nullptr; call = unless_calls_.After(*call)) {
    // In any other state, the first wait of its call is over.
    if (call->process->state == Actor::State::kWaiting) scheduler_.ExpireWait(*call->process);
  }
}

double UnlessCalls::Begin(Process& process, OneShotEvent& event, double timeout) {
  if (event.triggered()) return 0;
  Claim& call = *new (claims_.Allocate()) Claim;
  calls_[&process] = &call;
  call.process = &process;
  call.target = &event;
  event.unless_calls_.Append(call);
  return timeout;
}

const OneShotEvent* UnlessCalls::EventOf(const Process& process) const {
  if (calls_.empty() || process.state != Actor::State::kWaiting) return nullptr;
  const auto found = calls_.find(&process);
  return found != calls_.end() ? static_cast<const OneShotEvent*>(found->second->target) : nullptr;
}

void UnlessCalls::Erase(const Process& process) {
  const auto found = calls_.find(&process);
  if (found == calls_.end()) return;
  ClaimList::Remove(*found->second);
  claims_.Free(found->second);
  calls_.erase(found);
}

}  // namespace manyrun
