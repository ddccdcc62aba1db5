// The list of the experiments that are running in this process, whether stored or not. A cluster
// borrows work from those on the list, and monitoring counts them.

#ifndef MANYRUN_SERVER_EXPERIMENTS_EXPERIMENT_REGISTRY_H_
#define MANYRUN_SERVER_EXPERIMENTS_EXPERIMENT_REGISTRY_H_

#include <memory>
#include <mutex>
#include <vector>

#include "server/experiments/live_experiment.h"

namespace manyrun::server {

// Thread-safe.
class ExperimentRegistry {
 public:
  // Owns a running experiment. Destroying it takes the experiment off the list and cancels it,
  // though other threads may hold the experiment for a while longer.
  class Owner {
   public:
    ~Owner();

    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

    LiveExperiment& operator*() const { return *live_; }
    LiveExperiment* operator->() const { return live_.get(); }
    const std::shared_ptr<LiveExperiment>& share() const { return live_; }

   private:
    friend class ExperimentRegistry;
    Owner(ExperimentRegistry& registry, std::shared_ptr<LiveExperiment> live);

    ExperimentRegistry& registry_;
    const std::shared_ptr<LiveExperiment> live_;
  };

  explicit ExperimentRegistry(const LiveExperiment::Dependencies& dependencies)
      : dependencies_(dependencies) {}

  // Starts an experiment and lists it. The registry must outlive the result.
  Owner Start(LiveExperiment::Setup setup);
  std::vector<std::shared_ptr<LiveExperiment>> List() const;

  // Whether work is counted for monitoring. It is counted as outcomes are taken, so they must then
  // be delivered even to a caller who wants only statistics.
  bool counts_outcomes() const { return dependencies_.counters != nullptr; }

 private:
  const LiveExperiment::Dependencies dependencies_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<LiveExperiment>> experiments_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_EXPERIMENT_REGISTRY_H_
