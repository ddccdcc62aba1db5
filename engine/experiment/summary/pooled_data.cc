#include "engine/experiment/summary/pooled_data.h"

#include <algorithm>
#include <bit>
#include <span>

namespace manyrun {
namespace {

constexpr size_t kBytesOfMeans = size_t{128} << 20;
constexpr size_t kBytesOfObservations = size_t{256} << 20;
constexpr size_t kFewestMeanGroups = 32;
constexpr size_t kMostMeanGroups = 1024;
constexpr size_t kMostBuckets = 2048;

}  // namespace

PooledData::Sizes PooledData::SizesFor(const Plan& plan) {
  size_t means = 1;
  size_t samples = 1;
  for (const Scenario& scenario : plan.scenarios) {
    means += scenario.figures->means().size();
    samples += scenario.figures->samples();
  }
  return {
      .mean_groups = std::bit_floor(std::clamp(kBytesOfMeans / PooledMeans::kBytesPerGroup / means,
                                               kFewestMeanGroups, kMostMeanGroups)),
      .buckets = std::clamp(kBytesOfObservations / PooledObservations::kBytesPerBucket / samples,
                            PooledObservations::kFewestBuckets, kMostBuckets)};
}

PooledData::PooledData(const Figures& figures, const Sizes& sizes)
    : figures_(&figures),
      mean_groups_(sizes.mean_groups),
      means_(figures.means().size()),
      observations_(figures.samples(), PooledObservations(sizes.buckets)) {}

void PooledData::Add(const Batch& batch, int rows) {
  // Antithetic partners depend on each other, so they go to the same group.
  const int shift = batch.settings().antithetic ? 1 : 0;
  const auto independent = [&](int row) -> size_t {
    return (batch.first_replication() + row) >> shift;
  };

  means_.Reserve(std::min(independent(rows - 1) + 1, mean_groups_));
  for (size_t i = 0; i < figures_->means().size(); ++i) {
    const std::span<const double> means = batch.metric(figures_->means()[i].metric, rows);
    const std::span<const double> counts = batch.metric(figures_->means()[i].count, rows);
    for (int row = 0; row < rows; ++row) {
      means_.Add(i, independent(row) & (mean_groups_ - 1), means[row], counts[row]);
    }
  }

  for (int row = 0; row < rows && !observations_.empty(); ++row) {
    const std::span<const WeightedSample> samples = batch.samples(row);
    if (samples.empty()) observations_.clear();
    for (size_t i = 0; i < samples.size(); ++i) {
      observations_[i].Add(independent(row) % PooledObservations::kGroups, samples[i]);
    }
  }
}

}  // namespace manyrun
