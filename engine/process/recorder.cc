#include "engine/process/recorder.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "engine/kernel/event.h"

namespace manyrun {

void Recorder::Start(const RunSettings& settings) {
  settings_ = settings;
  meters_.clear();
  warmup_ = settings.warmup > 0 ? settings.warmup : kInfinity;
  samples_ = 0;
  totals_.clear();
  outcome_.metrics.clear();
  outcome_.series.clear();
  FindHorizon();
}

void Recorder::Describe(std::vector<MetricInfo>& metrics, std::vector<MetricInfo>& series) const {
  for (const Meter* meter : meters_) {
    const MetricInfo owner = meter->Identity();
    MetricWriter metric_names(metrics, owner);
    meter->Report({}, metric_names);
    MetricWriter series_names(series, owner);
    meter->Sample(0, series_names);
  }
}

bool Recorder::Continue(StopReason reason, double now) {
  if (reason == StopReason::kTimeLimit && horizon_ < settings_.until) {
    PassHorizon();
    return true;
  }
  const bool cut_short = reason == StopReason::kRequested || reason == StopReason::kEventLimit;
  const double end = cut_short || settings_.until == kInfinity ? now : settings_.until;
  while (std::min(warmup_, NextSampleTime()) <= end) PassHorizon();
  if (warming_up()) EndWarmup(end);
  while (samples_ < settings_.series_points) TakeSample(kUndefined);

  window_ = {end, std::max(0.0, end - settings_.warmup)};
  MetricWriter writer(outcome_.metrics);
  for (const Meter* meter : meters_) meter->Report(window_, writer);
  outcome_.stop_reason = reason;
  outcome_.end_time = end;
  return false;
}

double Recorder::NextSampleTime() const {
  if (samples_ >= settings_.series_points) return kInfinity;
  return std::min(settings_.until, (samples_ + 1) * settings_.series_every);
}

void Recorder::PassHorizon() {
  if (NextSampleTime() == horizon_) TakeSample(horizon_);
  if (warmup_ == horizon_) EndWarmup(horizon_);
  FindHorizon();
}

void Recorder::FindHorizon() {
  horizon_ = std::min({settings_.until, warmup_, NextSampleTime(), kLastTime});
}

void Recorder::EndWarmup(double now) {
  for (Meter* meter : meters_) meter->Restart(now);
  warmup_ = kInfinity;
}

// At an undefined time, every series is undefined.
void Recorder::TakeSample(double now) {
  ++samples_;
  totals_.swap(earlier_totals_);
  totals_.clear();
  MetricWriter writer(totals_);
  for (const Meter* meter : meters_) meter->Sample(now, writer);
  earlier_totals_.resize(totals_.size());
  for (size_t i = 0; i < totals_.size(); i += 2) {
    const double ratio =
        (totals_[i] - earlier_totals_[i]) / (totals_[i + 1] - earlier_totals_[i + 1]);
    outcome_.series.push_back(std::isfinite(ratio) && !std::isnan(now) ? ratio : kUndefined);
  }
}

}  // namespace manyrun
