#ifndef MANYRUN_SERVER_LIVE_EXPERIMENT_H_
#define MANYRUN_SERVER_LIVE_EXPERIMENT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/experiment/experiment.h"
#include "manyrun/v1/results.pb.h"
#include "server/host.h"
#include "server/loan_pace.h"

namespace manyrun::server {

// Takes a result a piece at a time, so that a huge one is never in memory whole. The result is the
// merge of the fragments, which may be consumed, and may be in an arena.
using FragmentSink = std::function<absl::Status(v1::Result& fragment, bool last)>;

// An experiment that is running in this process, stored or not, in the protocol's terms.
// Thread-safe.
class LiveExperiment {
 public:
  struct Setup {
    std::string id;
    std::shared_ptr<const PlannedSpec> planned;
    Experiment::Delivery delivery = Experiment::kWithOutcomes;
    bool spreads = true;
    std::unique_ptr<Archive> archive;
    bool archive_only = false;
    std::optional<WarmupChoice> warmup;
  };

  // Starts an experiment and has it on the roster, until this is destroyed. That cancels it,
  // though others may still hold it for a while.
  class Owner {
   public:
    Owner(Host& host, Setup setup);
    ~Owner();

    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

    LiveExperiment& operator*() const { return *live_; }
    LiveExperiment* operator->() const { return live_.get(); }
    const std::shared_ptr<LiveExperiment>& share() const { return live_; }

   private:
    std::shared_ptr<LiveExperiment> live_;
  };

  const std::string& id() const { return setup_.id; }
  const v1::ExperimentSpec& spec() const { return setup_.planned->spec; }
  const Plan& plan() const { return *setup_.planned->plan; }
  Experiment& experiment() { return experiment_; }
  LoanPace& loan_pace() { return loan_pace_; }

  // For the owner alone, like Finish.
  std::vector<OutcomeBlock> TakeOutcomes();
  ExperimentResult Finish();

  // Cancels it, and has its result fail with `reason`.
  void Fail(const absl::Status& reason);
  bool was_failed() const { return failing_.abandoned(); }

  v1::Progress progress() const;
  // Gives all but the spec.
  absl::Status Describe(const ExperimentResult& result, const FragmentSink& sink) const;

 private:
  LiveExperiment(Host& host, Setup setup);

  std::optional<int64_t> MemoryBytes() const;

  Host& host_;
  const Setup setup_;
  WrappedExecutor executor_;
  Experiment experiment_;
  LoanPace loan_pace_;
  Call failing_;
  std::atomic<bool> disowned_ = false;
  MemoryGuard::Tenancy tenancy_;
};

// Over all its scenarios.
int64_t ReplicationsOf(const ExperimentResult& result);

std::string NewExperimentId();

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_LIVE_EXPERIMENT_H_
