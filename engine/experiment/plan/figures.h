#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_FIGURES_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_FIGURES_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/replication/outcome.h"

namespace manyrun {

// The rows of a scenario's result, called figures. First come the model's metrics, which have a
// value in each replication. Then come the pooled figures, which are computed from the observations
// of all replications together. Immutable.
class Figures {
 public:
  struct Pooled {
    MetricInfo info;              // "took.pooled.p99"
    int metric;                   // The metric that it pools: "took.p99".
    std::optional<double> share;  // For a quantile, its probability: 0.99.
    int pool;                     // An index in means(), or in Outcome::samples.
  };
  struct Mean {
    int metric;
    int count;  // The metric that counts its observations.
  };

  // `first` holds the first scenario's figures, and is null when constructing those.
  Figures(std::shared_ptr<const std::vector<MetricInfo>> metrics, const Figures* first);

  size_t size() const { return metrics_->size() + pooled_.size(); }
  size_t metric_count() const { return metrics_->size(); }
  const MetricInfo& operator[](size_t figure) const {
    return figure < metric_count() ? (*metrics_)[figure] : pooled(figure)->info;
  }
  // Null for a metric.
  const Pooled* pooled(size_t figure) const {
    return figure < metric_count() ? nullptr : &pooled_[figure - metric_count()];
  }
  std::span<const Mean> means() const { return means_; }
  size_t samples() const { return samples_; }

  std::optional<int> Find(std::string_view name) const;
  // Finds another metric of the same object, by the part of its name after the object's.
  std::optional<int> Sibling(size_t metric, std::string_view statistic) const;

  // The index of the first scenario's figure of the same name, or -1.
  int InFirst(size_t figure) const { return in_first_[figure]; }
  std::span<const int> metrics_in_first() const {
    return std::span(in_first_).first(metric_count());
  }

 private:
  void AddPooled(int metric);

  std::shared_ptr<const std::vector<MetricInfo>> metrics_;
  std::vector<Pooled> pooled_;
  std::vector<Mean> means_;
  size_t samples_ = 0;
  std::vector<int> in_first_;
};

// How many entries Outcome::samples has.
size_t CountSamples(std::span<const MetricInfo> metrics);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_FIGURES_H_
