#include "engine/experiment/summary/estimator.h"

#include <cmath>

namespace manyrun {

Estimate Estimator::Get(size_t figure) {
  if (state_.totals->replications == 0) return {};
  const Figures::Pooled* const pooled = figures_.pooled(figure);
  if (pooled == nullptr) return state_.totals->metrics.Get(figure);

  const Jackknife& jackknife = JackknifeOf(figure);
  if (!std::isfinite(jackknife.value)) return {};
  Estimate estimate = Get(pooled->metric);
  jackknife.Summarize(estimate);
  estimate.sd = estimate.standard_error * std::sqrt(estimate.n);
  return estimate;
}

const Jackknife& Estimator::JackknifeOf(size_t figure) {
  jackknives_.resize(figures_.size() - figures_.metric_count());
  std::optional<Jackknife>& jackknife = jackknives_[figure - figures_.metric_count()];
  if (!jackknife) jackknife = Pool(*figures_.pooled(figure));
  return *jackknife;
}

Jackknife Estimator::Pool(const Figures::Pooled& pooled) {
  const PooledData* const pools = state_.pools.get();
  if (pools == nullptr || (pooled.share && pools->lacks_samples())) return {};
  const Estimate metric = state_.totals->metrics.Get(pooled.metric);
  if (metric.n == 0) return {};

  if (pooled.share && quantiles_of_ != pooled.pool) {
    quantiles_.emplace(pools->observations(pooled.pool));
    quantiles_of_ = pooled.pool;
  }
  Jackknife jackknife =
      pooled.share ? quantiles_->Get(*pooled.share, t_) : pools->means().Get(pooled.pool);
  // If every replication has the same mean or quantile, use that exact value, free of rounding.
  if (metric.min == metric.max) {
    jackknife.value = metric.min;
    for (double& influence : jackknife.influences) influence *= 0;  // NaN stays NaN.
    jackknife.step = 0;
    jackknife.has_few_beyond &= !pooled.info.is_fixed;
  }
  return jackknife;
}

}  // namespace manyrun
