#include "engine/experiment/plan/figures.h"

#include <charconv>
#include <numeric>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace manyrun {
namespace {

// If the metric is a mean over observations, the statistic that counts them.
std::optional<std::string_view> CountOf(const MetricInfo& metric) {
  const std::string_view statistic = metric.statistic();
  if (metric.source == MetricSource::kTally && statistic == ".mean") return ".count";
  if (metric.source == MetricSource::kResource && statistic == ".wait.mean") return ".granted";
  if (metric.source == MetricSource::kProcess && statistic == ".time.mean" && !metric.endless) {
    return ".finished";
  }
  return std::nullopt;
}

// A tally's quantiles are adjacent, and follow its other metrics.
bool StartsSample(std::span<const MetricInfo> metrics, size_t index) {
  return metrics[index].is_quantile() && (index == 0 || !metrics[index - 1].is_quantile());
}

double ShareOf(const MetricInfo& quantile) {
  const std::string_view digits = quantile.statistic().substr(std::string_view(".p").size());
  double percent = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), percent);
  return percent / 100;
}

}  // namespace

size_t CountSamples(std::span<const MetricInfo> metrics) {
  size_t samples = 0;
  for (size_t i = 0; i < metrics.size(); ++i) samples += StartsSample(metrics, i) ? 1 : 0;
  return samples;
}

Figures::Figures(std::shared_ptr<const std::vector<MetricInfo>> metrics, const Figures* first)
    : metrics_(std::move(metrics)) {
  for (size_t i = 0; i < metric_count(); ++i) {
    if (StartsSample(*metrics_, i)) ++samples_;
    AddPooled(i);
  }

  in_first_.resize(size());
  if (first == nullptr) {
    std::iota(in_first_.begin(), in_first_.end(), 0);
    return;
  }
  absl::flat_hash_map<std::string_view, int> places;
  for (size_t i = 0; i < first->size(); ++i) places[(*first)[i].name] = i;
  for (size_t i = 0; i < size(); ++i) {
    const auto found = places.find((*this)[i].name);
    const bool matches = found != places.end() &&
                         (pooled(i) == nullptr) == (first->pooled(found->second) == nullptr);
    in_first_[i] = matches ? found->second : -1;
  }
}

void Figures::AddPooled(int metric) {
  const MetricInfo& info = (*metrics_)[metric];
  Pooled pooled{.metric = metric};
  if (info.is_quantile()) {
    pooled.share = ShareOf(info);
    pooled.pool = static_cast<int>(samples_) - 1;
    // The minimum and maximum of all observations have no confidence interval.
    if (pooled.share == 0 || pooled.share == 1) return;
  } else {
    const std::optional<std::string_view> statistic = CountOf(info);
    const std::optional<int> count = statistic ? Sibling(metric, *statistic) : std::nullopt;
    if (!count) return;
    pooled.pool = means_.size();
    means_.push_back({metric, *count});
  }
  pooled.info = info;
  pooled.info.name.insert(info.is_quantile() ? info.owner.size() : info.name.rfind('.'), ".pooled");
  pooled_.push_back(std::move(pooled));
}

std::optional<int> Figures::Find(std::string_view name) const {
  for (size_t i = 0; i < size(); ++i) {
    if ((*this)[i].name == name) return i;
  }
  return std::nullopt;
}

// The metrics of one object are adjacent.
std::optional<int> Figures::Sibling(size_t metric, std::string_view statistic) const {
  const std::vector<MetricInfo>& metrics = *metrics_;
  const std::string& owner = metrics[metric].owner;
  while (metric > 0 && metrics[metric - 1].owner == owner) --metric;
  for (; metric < metrics.size() && metrics[metric].owner == owner; ++metric) {
    if (metrics[metric].statistic() == statistic) return metric;
  }
  return std::nullopt;
}

}  // namespace manyrun
