#ifndef MANYRUN_ENGINE_EXPERIMENT_WARMUP_H_
#define MANYRUN_ENGINE_EXPERIMENT_WARMUP_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/experiment/plan.h"
#include "engine/experiment/reducer.h"

namespace manyrun {

// The same for every experiment, so that a larger count has the same warm-up as a smaller one.
inline constexpr int kPilots = 40;
inline constexpr int kFewestPilotPoints = 20;

struct WarmupChoice {
  struct Drift {
    int scenario;
    std::string series;  // Empty if there was too little to judge by.
  };

  double length = 0;
  std::vector<Drift> drifts;  // A few for each scenario that has no steady state.
  // A period of the model that the window does not hold whole, or that leaves no room for a
  // warm-up. 0 if there is none.
  double partial_period = 0;
};

// Whether the plan asks for `warmup: auto`, and does not plainly fail.
bool NeedsPilots(const Plan& plan);

// Finds `warmup: auto` from one round of pilot replications: the longest that any series of any
// scenario takes to settle. If the model repeats, as a daily rush does, the warm-up is lengthened
// until what is left holds whole periods.
class WarmupFinder final : public Reducer {
 public:
  // `plan` must outlive it.
  explicit WarmupFinder(const Plan& plan);

  const RunSettings& pilot_settings() const { return settings_; }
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

  RunSettings settings_;
  bool has_default_count_;
  int fine_points_;  // Of the pilots, for each of those that a series settles over.
  double critical_value_;
  std::vector<WarmupChoice::Drift> drifts_;
  std::set<double> periods_;
  double longest_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_WARMUP_H_
