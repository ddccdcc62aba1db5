#ifndef MANYRUN_ENGINE_METRICS_RECORDER_H_
#define MANYRUN_ENGINE_METRICS_RECORDER_H_

#include <span>
#include <vector>

#include "engine/kernel/stop_reason.h"
#include "engine/metrics/meter.h"
#include "engine/replication/outcome.h"

namespace manyrun {

// Turns a replication's meters into its outcome.
//
// The end of warm-up and the samples of a series are not events. Instead the caller runs its engine
// up to horizon(), calls Continue, and repeats while that returns true. So they happen after all
// the events of their instant, and cannot change what the model does.
class Recorder {
 public:
  // Forgets the meters of the last replication.
  void Start(const RunSettings& settings);

  // Meters are added at time 0, and must last until the outcome is complete.
  void Add(Meter* meter) { meters_.push_back(meter); }
  // For a meter that reports nothing, but that the end of warm-up still restarts.
  void AddUnreported(Meter* meter) { unreported_.push_back(meter); }

  std::span<Meter* const> meters() const { return meters_; }

  // Appends the names of the metrics and series, in the order of their values.
  void Describe(std::vector<MetricInfo>& metrics, std::vector<MetricInfo>& series) const;

  // The time up to which the caller should run its engine, inclusive. Always finite.
  const double& horizon() const { return horizon_; }

  // Makes `time`, which may be infinite, one of the horizons. It replaces the last such time.
  void PauseAt(double time) {
    pause_ = time;
    FindHorizon();
  }

  // `reason` is why the engine stopped, and `now` the time of its last event. If the replication is
  // over, this fills in the outcome, except for `events` and `stranded`, and returns false.
  bool Continue(StopReason reason, double now);

  Outcome& outcome() { return outcome_; }
  const Outcome& outcome() const { return outcome_; }
  const ReportWindow& window() const { return window_; }
  bool warming_up() const { return warmup_ != kInfinity; }

 private:
  double NextSampleTime() const;
  void AdvancePastHorizon();
  void FindHorizon();
  void EndWarmup(double now);
  void TakeSample(double now);
  void ComputeSeries();

  RunSettings settings_;
  std::vector<Meter*> meters_;
  std::vector<Meter*> unreported_;
  double horizon_ = 0;
  double warmup_ = kInfinity;  // When warm-up will end. Infinite once it has ended.
  double pause_ = kInfinity;
  int samples_ = 0;
  std::vector<SeriesTotals> totals_;  // One entry for each series at each sample.
  ReportWindow window_;
  Outcome outcome_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_RECORDER_H_
