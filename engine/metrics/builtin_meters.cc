#include "engine/metrics/builtin_meters.h"

#include <fmt/format.h>

namespace manyrun {

TimeAverage TimeAverage::At(double now) const {
  TimeAverage copy = *this;
  copy.Set(now, value_);
  return copy;
}

void TimeAverage::Restart(double now) {
  const double area = area_in_warmup_ + At(now).area_;
  *this = TimeAverage(value_);
  since_ = now;
  area_in_warmup_ = area;
}

void TimeAverage::Report(const ReportWindow& window, MetricWriter& writer) const {
  const TimeAverage end = At(window.end);
  // The clamp keeps rounding from making the mean of a constant differ from that constant.
  const double mean = std::min(std::max(end.area_ / window.length, end.min_), end.max_);
  writer.Add("mean", mean);
  writer.Add("min", end.min_);
  writer.Add("max", end.max_);
  writer.Add("final", value_);
}

void TimeAverage::Sample(double now, MetricWriter& writer) const {
  writer.AddSeries("", area_in_warmup_ + At(now).area_, now);
}

Tally::Tally(std::vector<double> quantiles) : quantiles_(std::move(quantiles)) {
  if (!quantiles_.empty()) sketch_ = std::make_unique<QuantileSketch>();
}

void Tally::Restart(double /*now*/) {
  moments_.Clear();
  if (sketch_ != nullptr) sketch_->Clear();
}

void Tally::Report(const ReportWindow& /*window*/, MetricWriter& writer) const {
  writer.Add("count", static_cast<double>(moments_.count()));
  writer.Add("mean", moments_.mean());
  writer.Add("sd", moments_.sd());
  writer.Add("min", moments_.min());
  writer.Add("max", moments_.max());
  if (sketch_ == nullptr) return;
  sketch_->ForEachQuantile(quantiles_, [&writer](double share, double quantile) {
    writer.Add(writer.wants_names() ? fmt::format("p{:.12g}", 100 * share) : "", quantile);
  });
  if (!writer.wants_names()) writer.AddSample(sketch_->Contents());
}

}  // namespace manyrun
