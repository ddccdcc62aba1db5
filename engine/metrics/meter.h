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

// The interval of simulated time that statistics cover: from the end of warm-up to `end`.
struct ReportWindow {
  double end = 0;
  double length = 0;
};

// The two running totals behind a time series. Its value for an interval is the increase in the
// numerator divided by the increase in the denominator.
struct SeriesTotals {
  double numerator;
  double denominator;
};

// Collects either the names of a meter's metrics or their values. The same code in the meter writes
// both, so the two lists are always in the same order.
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

  // Must not be called if wants_names().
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

// The base class of everything that contributes metrics to a replication's outcome.
class Meter {
 public:
  virtual ~Meter() = default;

  // The fields that all this meter's metrics share. Each adds its own suffix to the name.
  virtual MetricInfo Identity() const = 0;

  // Ends warm-up: discards the statistics so far, but keeps the current state.
  virtual void Restart(double now) = 0;

  virtual void Report(const ReportWindow& window, MetricWriter& writer) const = 0;

  // Writes the running totals of each time series. They count from time 0, whatever Restart does.
  virtual void Sample(double /*now*/, MetricWriter& /*writer*/) const {}

  std::string_view name = "an unnamed object";  // Not owned: the text must outlive the meter.
  int32_t place = -1;  // For the VM: its index in the list of objects that it belongs to, if any.
  // The garbage collector's mark bit. It is always set on a meter that is never collected.
  bool is_reached = true;

 protected:
  MetricInfo IdentityAs(MetricSource source) const {
    return {std::string(name), std::string(name), source};
  }
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_METER_H_
