#ifndef MANYRUN_ENGINE_METRICS_METER_H_
#define MANYRUN_ENGINE_METRICS_METER_H_

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/replication/outcome.h"
#include "engine/stats/estimate.h"

namespace manyrun {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The stretch of time that statistics cover.
struct ReportWindow {
  double end = 0;
  double length = 0;
};

// A series is the growth of one running total over the growth of another.
struct SeriesTotals {
  double numerator;
  double denominator;
};

// Takes either the names of metrics or their values, so that one piece of code gives both and
// they cannot fall out of step.
class MetricWriter {
 public:
  explicit MetricWriter(Outcome& outcome) : values_(&outcome.metrics), samples_(&outcome.samples) {}
  explicit MetricWriter(std::vector<SeriesTotals>& totals) : totals_(&totals) {}
  MetricWriter(std::vector<MetricInfo>& infos, const MetricInfo& owner)
      : infos_(&infos), owner_(&owner) {}

  bool wants_names() const { return infos_ != nullptr; }

  // An empty suffix gives the metric its owner's name.
  [[gnu::always_inline]] void Add(std::string_view suffix, double value) {
    if (wants_names()) [[unlikely]] {
      AddName(suffix);
    } else {
      values_->push_back(std::isfinite(value) ? value : kUndefined);
    }
  }

  // Only when it takes values.
  void AddSample(WeightedSample sample) { samples_->push_back(std::move(sample)); }

  [[gnu::always_inline]] void AddSeries(std::string_view suffix, double numerator,
                                        double denominator) {
    if (wants_names()) [[unlikely]] {
      return AddName(suffix);
    }
    totals_->push_back({numerator, denominator});
  }

 private:
  void AddName(std::string_view suffix);

  std::vector<double>* values_ = nullptr;
  std::vector<WeightedSample>* samples_ = nullptr;
  std::vector<SeriesTotals>* totals_ = nullptr;
  std::vector<MetricInfo>* infos_ = nullptr;
  const MetricInfo* owner_ = nullptr;
};

// Something that a replication reports on.
class Meter {
 public:
  virtual ~Meter() = default;

  // The name, owner, source and `endless` of a metric named after this meter.
  virtual MetricInfo Identity() const = 0;

  // Ends warm-up: forgets what was measured, and keeps the present state.
  virtual void Restart(double now) = 0;

  virtual void Report(const ReportWindow& window, MetricWriter& writer) const = 0;

  // Writes totals since time 0, which Restart does not disturb.
  virtual void Sample(double /*now*/, MetricWriter& /*writer*/) const {}

  std::string_view name = "an unnamed object";  // Whoever sets it keeps the text alive.

 protected:
  MetricInfo IdentityAs(MetricSource source) const {
    return {std::string(name), std::string(name), source};
  }
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_METER_H_
