#include "engine/metrics/recorder.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "engine/kernel/event.h"

namespace manyrun {

void Recorder::Start(const RunSettings& settings) {
  settings_ = settings;
  meters_.clear();
  unreported_.clear();
  warmup_ = settings.warmup > 0 ? settings.warmup : kInfinity;
  pause_ = kInfinity;
  samples_ = 0;
  totals_.clear();
  outcome_.metrics.clear();
  outcome_.series.clear();
  outcome_.controls.clear();
  outcome_.deadlock.reset();
  outcome_.samples.clear();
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
    AdvancePastHorizon();
    return true;
  }
  const bool cut_short = reason == StopReason::kRequested || reason == StopReason::kEventLimit;
  const double end = cut_short || settings_.until == kInfinity ? now : settings_.until;
  while (std::min(warmup_, NextSampleTime()) <= end) AdvancePastHorizon();
  if (warming_up()) EndWarmup(end);
  if (settings_.series_points > 0) ComputeSeries();

  window_ = {end, std::max(0.0, end - settings_.warmup)};
  MetricWriter writer(outcome_);
  for (const Meter* meter : meters_) meter->Report(window_, writer);
  outcome_.stop_reason = reason;
  outcome_.end_time = end;
  return false;
}

double Recorder::NextSampleTime() const {
  if (samples_ >= settings_.series_points) return kInfinity;
  return std::min(settings_.until, (samples_ + 1) * settings_.series_every);
}

void Recorder::AdvancePastHorizon() {
  if (NextSampleTime() == horizon_) TakeSample(horizon_);
  if (warmup_ == horizon_) EndWarmup(horizon_);
  if (pause_ == horizon_) pause_ = kInfinity;
  FindHorizon();
}

void Recorder::FindHorizon() {
  horizon_ = std::min({settings_.until, warmup_, pause_, NextSampleTime(), kLastTime});
}

void Recorder::EndWarmup(double now) {
  for (Meter* meter : unreported_) meter->Restart(now);
  for (Meter* meter : meters_) meter->Restart(now);
  warmup_ = kInfinity;
}

void Recorder::TakeSample(double now) {
  ++samples_;
  MetricWriter writer(totals_);
  for (const Meter* meter : meters_) meter->Sample(now, writer);
}

// Intervals that the replication did not complete are undefined.
void Recorder::ComputeSeries() {
  const int taken = samples_;
  if (taken == 0) TakeSample(0);  // Only to learn how many series there are.
  const size_t width = totals_.size() / samples_;
  outcome_.series.assign(width * settings_.series_points, kUndefined);
  const auto set = [this](size_t i, const SeriesTotals& before) {
    const double denominator = totals_[i].denominator - before.denominator;
    const double ratio = (totals_[i].numerator - before.numerator) / denominator;
    // An infinite capacity has no utilisation.
    if (std::isfinite(ratio + denominator)) outcome_.series[i] = ratio;
  };
  if (taken == 0) return;
  for (size_t i = 0; i < width; ++i) set(i, {0, 0});
  for (size_t i = width; i < totals_.size(); ++i) set(i, totals_[i - width]);
}

}  // namespace manyrun
