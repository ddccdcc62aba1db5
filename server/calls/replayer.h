// What Trace, Log and Profile share: running the replications of an experiment again.

#ifndef MANYRUN_SERVER_CALLS_REPLAYER_H_
#define MANYRUN_SERVER_CALLS_REPLAYER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "engine/experiment/experiment.h"
#include "engine/parallel/shared_memory_budget.h"
#include "proto/status_macros.h"
#include "server/calls/handlers.h"
#include "server/host/thread_slot.h"

namespace manyrun::server {

// If the request has an `id`, puts in it the spec and the warm-up of that stored experiment.
template <typename Request>
absl::Status LoadStored(const Planner& planner, const ExperimentStore* store, Request& request) {
  if (request.id().empty()) return absl::OkStatus();
  if (request.has_spec() || request.has_warmup()) {
    return absl::InvalidArgumentError("id: it takes the place of spec and warmup");
  }
  if (store == nullptr) return NoStoreError();
  MANYRUN_LET(entry, store->Find(request.id()));
  MANYRUN_LET(spec, store->ReadSpec(entry.number));
  MANYRUN_LET(warmup, store->ReadWarmup(entry.number));
  MANYRUN_RETURN_IF_ERROR(planner.CheckCanContinue(spec, entry.build));
  *request.mutable_spec() = std::move(spec);
  if (warmup) request.set_warmup(warmup->length);
  return absl::OkStatus();
}

absl::Status CheckRange(const v1::LogRequest::Range& replications);

// Checks the warm-up that a request gives, or else finds the one that its experiment would use.
absl::StatusOr<double> ChooseWarmup(Executor& executor, MemoryGuard& memory, const Plan& plan,
                                    std::optional<double> given, CallContext& call);

// Runs replications on the calling thread, so that waiting for a reader does not block a worker.
class Replayer {
 public:
  struct Hooks {
    // A replication that runs short of memory starts again, and repeats its events.
    std::function<void()> on_start;
    std::function<void()> on_pause;  // Called after each slice of work.
  };

  // The references must outlive it.
  Replayer(Executor& executor, const Plan& plan, double warmup, const std::atomic<bool>& cancelled);

  // Returns kPaused only if it is cancelled. `sink` may be null.
  Progress Run(int scenario, uint64_t replication, const TraceSink* sink, const Hooks& hooks);

  const Outcome& outcome() const { return replicator_->outcome(); }  // After kFinished.
  const ExperimentFailure& failure() const { return failure_; }      // After kFailed.

  const Replicator* replicator() const { return replicator_.get(); }  // Null without memory.
  ThreadSlot& slot() { return slot_; }

  // Whether it holds memory while another replication waits for some.
  bool blocks_others() const { return lease_.BlocksOthers(); }
  // Call it between replications, or from `on_pause`, which makes the replication start again.
  void ReleaseMemory();

 private:
  const Plan& plan_;
  const std::atomic<bool>& cancelled_;
  RunSettings settings_;
  ThreadSlot slot_;
  MemoryLease lease_;
  std::unique_ptr<Replicator> replicator_;
  ExperimentFailure failure_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_REPLAYER_H_
