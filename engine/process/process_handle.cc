#include "engine/process/process_handle.h"

#include <cstdint>

namespace manyrun {
namespace {

// Allows for the vector's spare capacity.
constexpr int64_t kBytesPerInterrupt = 4 * sizeof(double);

}  // namespace

ProcessHandle::ProcessHandle(ProcessScheduler& scheduler, Conditions& conditions, Process& process)
    : Broadcast(scheduler, conditions), process_(&process), type_(process.type) {
  if (type_ != nullptr && type_->shape().is_numbered) {
    number_ = process.registers()[type_->shape().registers - 1].number();
  }
  process.handle = this;
  process.flags |= Process::kHasHandle;
}

void ProcessHandle::Interrupt(double cause) {
  if (process_ == nullptr) return;
  using enum Actor::State;
  const Actor::State state = process_->state;
  if (state == kRunning || state == kReady || state == kRaising) {
    scheduler_.budget().Charge(kBytesPerInterrupt);
    pending_.push_back(cause);
    process_->flags |= Process::kInterruptPending;
    return;
  }
  scheduler_.Trace(TraceKind::kInterrupt, process_, {}, cause);
  cause_ = cause;
  scheduler_.Raise(*process_, Raised::kInterrupt);
  scheduler_.ServePending();
}

void ProcessHandle::RaisePendingInterrupt(double unspent) {
  cause_ = pending_[first_pending_++];
  scheduler_.budget().Refund(kBytesPerInterrupt);
  if (2 * first_pending_ >= pending_.size()) {
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<ptrdiff_t>(first_pending_));
    first_pending_ = 0;
  }
  if (pending_.empty()) process_->flags &= ~Process::kInterruptPending;
  process_->Raise(Raised::kInterrupt, unspent);
  scheduler_.Trace(TraceKind::kInterrupt, process_, {}, cause_);
}

void ProcessHandle::Detach() {
  process_->type = type_;
  process_->flags &= ~Process::kHasHandle;
  process_ = nullptr;
  const auto unraised = static_cast<int64_t>(pending_.size() - first_pending_);
  scheduler_.budget().Refund(unraised * kBytesPerInterrupt);
  pending_ = std::vector<double>();
  Changed();
  WakeAll(AsValue());
}

}  // namespace manyrun
