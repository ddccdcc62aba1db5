// The meters that a model updates itself (Tally, Counter and Level), and the accumulators that
// other meters are built from.

#ifndef MANYRUN_ENGINE_METRICS_BUILTIN_METERS_H_
#define MANYRUN_ENGINE_METRICS_BUILTIN_METERS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "engine/metrics/meter.h"
#include "engine/stats/moments.h"
#include "engine/stats/quantile_sketch.h"

namespace manyrun {

// The count, mean and maximum of a series of durations.
class Durations {
 public:
  void Add(double duration) {
    ++count_;
    sum_ += duration;
    longest_ = std::max(longest_, duration);
  }

  void AddZero() { ++count_; }

  void Merge(const Durations& other) {
    count_ += other.count_;
    sum_ += other.sum_;
    longest_ = std::max(longest_, other.longest_);
  }

  int64_t count() const { return count_; }
  double sum() const { return sum_; }
  double mean() const { return sum_ / static_cast<double>(count_); }
  double max() const { return count_ > 0 ? longest_ : kUndefined; }

 private:
  int64_t count_ = 0;
  double sum_ = 0;
  double longest_ = 0;
};

// The time-weighted mean and the extremes of a step function. A value that lasts for no time does
// not count.
class TimeAverage {
 public:
  explicit TimeAverage(double initial = 0) : value_(initial) {}

  double value() const { return value_; }

  [[gnu::always_inline]] void Set(double now, double value) {
    if (now > since_) {
      area_ += value_ * (now - since_);
      min_ = std::min(min_, value_);
      max_ = std::max(max_, value_);
      since_ = now;
    }
    value_ = value;
  }

  void Restart(double now);
  void Report(const ReportWindow& window, MetricWriter& writer) const;
  void Sample(double now, MetricWriter& writer) const;

 private:
  friend struct FieldsForMachineCode;
  TimeAverage At(double now) const;

  double value_;
  double since_ = 0;
  double area_ = 0;
  double min_ = kInfinity;
  double max_ = -kInfinity;
  double area_in_warmup_ = 0;
};

class Tally : public Meter {
 public:
  // Each of `quantiles` is a probability, from 0 to 1.
  explicit Tally(std::vector<double> quantiles = {});

  void Observe(double value) {
    moments_.Add(value);
    if (sketch_ != nullptr) sketch_->Add(value);
  }

  double count() const { return static_cast<double>(moments_.count()); }
  double mean() const { return moments_.mean(); }
  const std::vector<double>& quantiles() const { return quantiles_; }
  size_t sketch_bytes() const { return sketch_ != nullptr ? sketch_->memory_bytes() : 0; }

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kTally); }
  void Restart(double now) override;
  void Report(const ReportWindow& window, MetricWriter& writer) const override;

 private:
  Moments moments_;
  std::unique_ptr<QuantileSketch> sketch_;
  std::vector<double> quantiles_;
};

class Counter : public Meter {
 public:
  void Add(double amount = 1) { total_ += amount; }
  double value() const { return total_; }

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kCounter); }
  void Restart(double /*now*/) override { total_ = 0; }
  void Report(const ReportWindow& /*window*/, MetricWriter& writer) const override {
    writer.Add("", total_);
  }

 private:
  friend struct FieldsForMachineCode;
  double total_ = 0;
};

class Level : public Meter {
 public:
  explicit Level(double initial = 0) : level_(initial) {}

  double value() const { return level_.value(); }
  void Set(double now, double value) { level_.Set(now, value); }

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kLevel); }
  void Restart(double now) override { level_.Restart(now); }
  void Report(const ReportWindow& window, MetricWriter& writer) const override {
    level_.Report(window, writer);
  }
  void Sample(double now, MetricWriter& writer) const override { level_.Sample(now, writer); }

 private:
  friend struct FieldsForMachineCode;
  TimeAverage level_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_BUILTIN_METERS_H_
