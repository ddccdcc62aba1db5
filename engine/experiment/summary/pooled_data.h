#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_POOLED_DATA_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_POOLED_DATA_H_

#include <cstddef>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/plan/figures.h"
#include "engine/experiment/run/batch.h"
#include "engine/stats/pooled_means.h"
#include "engine/stats/pooled_quantiles.h"

namespace manyrun {

// The data from which one scenario's pooled figures are computed. Copyable.
class PooledData {
 public:
  // The sizes are the same for all scenarios, and smaller in a large design, to bound total memory.
  struct Sizes {
    size_t mean_groups;
    size_t buckets;
  };
  static Sizes SizesFor(const Plan& plan);

  // `figures` must outlive this object.
  PooledData(const Figures& figures, const Sizes& sizes);

  // Adds the first `rows` of the scenario's next batch.
  void Add(const Batch& batch, int rows);

  const PooledMeans& means() const { return means_; }
  // Whether some replications came without their samples. There are then no observations.
  bool lacks_samples() const { return observations_.size() < figures_->samples(); }
  const PooledObservations& observations(size_t sample) const { return observations_[sample]; }

 private:
  const Figures* figures_;
  size_t mean_groups_;
  PooledMeans means_;
  std::vector<PooledObservations> observations_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_POOLED_DATA_H_
