#include "server/experiments/experiment_registry.h"

#include <utility>

namespace manyrun::server {

ExperimentRegistry::Owner::Owner(ExperimentRegistry& registry, std::shared_ptr<LiveExperiment> live)
    : registry_(registry), live_(std::move(live)) {
  const std::lock_guard lock(registry_.mutex_);
  registry_.experiments_.push_back(live_);
}

ExperimentRegistry::Owner::~Owner() {
  std::unique_lock lock(registry_.mutex_);
  std::erase(registry_.experiments_, live_);
  lock.unlock();
  live_->Release();
}

ExperimentRegistry::Owner ExperimentRegistry::Start(LiveExperiment::Setup setup) {
  return {*this, std::make_shared<LiveExperiment>(dependencies_, std::move(setup))};
}

std::vector<std::shared_ptr<LiveExperiment>> ExperimentRegistry::List() const {
  const std::lock_guard lock(mutex_);
  return experiments_;
}

}  // namespace manyrun::server
