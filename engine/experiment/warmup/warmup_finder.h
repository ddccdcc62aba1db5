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

// Finds `warmup: auto` from one round of pilot replications: the longest that any series of any
// scenario takes to settle. If the model repeats, as a daily rush does, the warm-up is lengthened
// until what is left holds whole periods.
class WarmupFinder final : public Reducer {
 public:
  // `plan` must outlive it.
  explicit WarmupFinder(const Plan& plan);

  const RunSettings& pilot_settings() const { return pilots_.run; }
  // After the last merge.
  WarmupChoice Choice() const;

  Round NextRound(Round previous) const override;
  Merge Reduce(const Batch& batch, const Batch* baseline) override;

 private:
  // The pilots' averages over equal stretches of time.
  struct Stretches {
    double start;  // Of the first, in the pilots' points.
    double width;  // Likewise.
    int count;
  };

  std::vector<double> FindPeriods(const Batch& batch, std::optional<size_t>& patterned) const;
  Stretches StretchesOf(const Batch& batch, std::optional<double> period) const;

  PilotSettings pilots_;
  bool has_default_count_;
  double critical_value_;
  std::vector<WarmupChoice::Drift> drifts_;
  std::set<double> periods_;
  double longest_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_FINDER_H_
