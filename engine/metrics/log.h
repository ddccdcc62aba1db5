// A model's `Log`. It keeps no rows: they go to the sink of a replay, if there is one.

#ifndef MANYRUN_ENGINE_METRICS_LOG_H_
#define MANYRUN_ENGINE_METRICS_LOG_H_

#include <string_view>

#include "engine/metrics/meter.h"

namespace manyrun {

class LogObject final : public Meter {
 public:
  explicit LogObject(bool is_reported) : is_reported_(is_reported) {}

  // Empty if nobody can ask for its rows. Only the others are sure to have distinct names.
  std::string_view reported_name() const { return is_reported_ ? name : std::string_view(); }

  // A log has no metrics.
  MetricInfo Identity() const override { return {}; }
  void Restart(double /*now*/) override {}
  void Report(const ReportWindow& /*window*/, MetricWriter& /*writer*/) const override {}

 private:
  bool is_reported_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_METRICS_LOG_H_
