// An experiment that is running in this process, whether stored or not. It wraps the engine's
// Study with what a server adds: an id, eviction when memory runs out, attribution of crashes,
// and conversion of its results to the protocol's messages.

#ifndef MANYRUN_SERVER_EXPERIMENTS_LIVE_EXPERIMENT_H_
#define MANYRUN_SERVER_EXPERIMENTS_LIVE_EXPERIMENT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/study/external_loan.h"
#include "engine/study/study.h"
#include "manyrun/v1/results.pb.h"
#include "server/base/call_context.h"
#include "server/convert/fragment_sink.h"
#include "server/experiments/loan_policy.h"
#include "server/experiments/planner.h"
#include "server/host/crash_log.h"
#include "server/host/memory_guard.h"
#include "server/host/wrapped_executor.h"

namespace manyrun::server {

// Totals over all of a server's experiments, for monitoring.
struct WorkCounters {
  std::atomic<int64_t> replications = 0;
  std::atomic<uint64_t> events = 0;
};

// Thread-safe.
class LiveExperiment {
 public:
  // What all of a server's experiments run on. All of it must outlive them.
  struct Dependencies {
    Executor& executor;
    MemoryGuard& memory;
    const CrashLog* crash_log = nullptr;  // Null if the server stores nothing.
    WorkCounters* counters = nullptr;     // Null if nobody reads them.
    bool local_work = true;               // See ServerOptions.
  };

  // What to run. The fields from `spreads` on are passed to the engine as StudyOptions.
  struct Setup {
    std::string id;
    std::string submitter;  // A Caller::name.
    std::shared_ptr<const PlannedSpec> planned;
    Experiment::Delivery delivery = Experiment::kWithOutcomes;
    bool spreads = true;
    std::unique_ptr<Archive> archive;
    bool archive_only = false;
    std::optional<WarmupChoice> warmup;
    std::optional<std::vector<TrialResult>> journal;  // Set if the experiment is stored.
  };

  // Starts running at once. Use ExperimentRegistry::Start, so that a cluster can find it.
  LiveExperiment(const Dependencies& dependencies, Setup setup);

  const std::string& id() const { return setup_.id; }
  const std::string& submitter() const { return setup_.submitter; }
  const v1::ExperimentSpec& spec() const { return setup_.planned->spec; }
  const Plan& plan() const { return *setup_.planned->plan; }
  Study& study() { return study_; }
  LoanPolicy& loan_policy() { return loan_policy_; }

  // These three are for an external model.
  std::atomic<int>& external_borrowers() { return external_borrowers_; }
  absl::StatusOr<ExternalLoan> MakeExternal(Loan loan);
  // Has the result say that this metric, if there is one, differed between equal calls.
  void NoteUnrepeatable(const std::string& metric);

  // Only the experiment's owner may call these two.
  std::vector<OutcomeBlock> TakeOutcomes();
  StudyResult Finish();

  // Cancels it when its owner is done with it. Others may still hold it for a while, but it is no
  // longer a candidate for eviction.
  void Release();

  // Cancels it, and makes its result FAILED with `reason`.
  void Fail(const absl::Status& reason);
  bool was_failed() const { return failure_.abandoned(); }

  v1::Progress progress() const;
  // Converts `result`, which is one of this experiment's, and gives it to `sink` without the spec.
  absl::Status ConvertResult(const StudyResult& result, const FragmentSink& sink) const;

 private:
  std::optional<int64_t> MemoryBytes() const;

  WorkCounters* const counters_;
  Setup setup_;  // Its journal is moved into the study.
  WrappedExecutor executor_;
  Study study_;
  LoanPolicy loan_policy_;
  CallContext failure_;  // Abandoned by Fail, with its reason.
  std::atomic<bool> released_ = false;
  std::atomic<int> external_borrowers_ = 0;
  mutable std::mutex unrepeatable_mutex_;
  std::set<std::string> unrepeatable_;
  MemoryGuard::Registration memory_registration_;
};

// The total over all scenarios and trials.
int64_t ReplicationsOf(const StudyResult& result);

std::string NewExperimentId();

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_LIVE_EXPERIMENT_H_
