#include "server/calls/replayer.h"

#include "absl/strings/str_cat.h"

namespace manyrun::server {

absl::Status CheckRange(const v1::LogRequest::Range& replications) {
  if (replications.first() <= replications.last()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("replications: the last, ", replications.last(),
                                                 ", is before the first, ", replications.first()));
}

absl::StatusOr<double> ChooseWarmup(Executor& executor, MemoryGuard& memory, const Plan& plan,
                                    std::optional<double> given, CallContext& call) {
  if (!given) {
    const MemoryGuard::Registration memory_registration = memory.Register(call);
    return FindWarmup(plan, executor, call.abandoned());
  }
  if (plan.AllowsWarmup(*given)) return *given;
  return absl::InvalidArgumentError(
      absl::StrCat("warmup: ", *given, " cannot be the one that this spec's experiment used"));
}

Replayer::Replayer(Executor& executor, const Plan& plan, double warmup,
                   const std::atomic<bool>& cancelled)
    : plan_(plan),
      cancelled_(cancelled),
      settings_(plan.settings),
      slot_(executor),
      lease_(executor.memory()) {
  settings_.warmup = warmup;
  settings_.memory = &lease_;
}

Progress Replayer::Run(int scenario, uint64_t replication, const TraceSink* sink,
                       const Hooks& hooks) {
  Progress progress = Progress::kPaused;
  for (bool has_started = false; progress == Progress::kPaused; slot_.YieldIfDue()) {
    try {
      if (!has_started || replicator_ == nullptr) {
        has_started = true;
        if (replicator_ == nullptr) replicator_ = plan_.model->NewReplicator();
        hooks.on_start();
        replicator_->Start(*plan_.scenarios[scenario].model, settings_, replication, sink);
      }
      progress = replicator_->Advance(cancelled_);
    } catch (const MemoryShortage&) {
      ReleaseMemory();
      slot_.ReleaseWhile([&] { lease_.ReserveUnless(lease_.wanted(), cancelled_); });
    }
    if (cancelled_) return Progress::kPaused;
    if (progress == Progress::kPaused) hooks.on_pause();
  }
  if (progress == Progress::kFailed) {
    failure_ = {scenario, static_cast<int64_t>(replication), replicator_->now(),
                replicator_->error()};
  }
  return progress;
}

void Replayer::ReleaseMemory() {
  replicator_.reset();
  lease_.Release();
}

}  // namespace manyrun::server
