#ifndef MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_FINDER_H_
#define MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_FINDER_H_

#include <optional>
#include <set>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/plan/pilots.h"
#include "engine/experiment/run/reducer.h"
#include "engine/experiment/warmup/warmup_choice.h"

namespace manyrun {

// Chooses the warm-up for `warmup: auto` from one round of pilot replications: the longest time
// that any series of any scenario takes to settle. If the model repeats, as one with a daily rush
// does, the warm-up is extended until the rest of the run holds whole periods.
class WarmupFinder final : public Reducer {
 public:
  // `plan` must outlive the finder.
  explicit WarmupFinder(const Plan& plan);

  const RunSettings& pilot_settings() const { return pilots_.run; }
  // Call this after the last merge.
  WarmupChoice Choice() const;

  Round NextRound(Round previous) const override;
  Merge Reduce(const Batch& batch, const Batch* baseline) override;

 private:
  // The equal segments of time over which the pilots' series are averaged.
  struct Segments {
    double start;  // Where the first segment starts, in series points.
    double width;  // In series points.
    int count;
  };

  std::vector<double> FindPeriods(const Batch& batch, std::optional<size_t>& patterned) const;
  Segments SegmentsOf(const Batch& batch, std::optional<double> period) const;

  PilotSettings pilots_;
  bool has_default_count_;
  double critical_value_;
  std::vector<WarmupChoice::Drift> drifts_;
  std::set<double> periods_;
  double longest_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_FINDER_H_
