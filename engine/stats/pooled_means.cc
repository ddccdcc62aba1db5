#include "engine/stats/pooled_means.h"

namespace manyrun {

Jackknife PooledMeans::Get(size_t quantity) const {
  Sums all;
  for (size_t i = quantity; i < sums_.size(); i += quantities_) {
    all.total += sums_[i].total;
    all.count += sums_[i].count;
  }
  Jackknife mean{.value = all.total / all.count};
  mean.influences.reserve(sums_.size() / quantities_);
  for (size_t i = quantity; i < sums_.size(); i += quantities_) {
    mean.AddRatioGroup(sums_[i].total, sums_[i].count, all.count);
  }
  return mean;
}

}  // namespace manyrun
