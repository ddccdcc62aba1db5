// How a distribution's draws became the values in a file: some were set to 0, and all were rounded.

#ifndef MANYRUN_ENGINE_FIT_OBSERVATION_MODEL_H_
#define MANYRUN_ENGINE_FIT_OBSERVATION_MODEL_H_

#include <span>

#include "engine/fit/family.h"
#include "engine/fit/sample.h"

namespace manyrun::fit {

enum class Rounding {
  kNearest,
  kNeverZero,  // To the nearest, but at least one step.
  kDown,
  kUp,
  kBothEnds,  // The value is the time between two others, which were each rounded.
};

struct Recording {
  // Where the draws that are recorded as `x` end. They start one step of the grid lower.
  double TopOf(double x) const {
    return x + grid * (rounding == Rounding::kDown ? 1 : rounding == Rounding::kUp ? 0 : 0.5);
  }

  double grid = 0;
  Rounding rounding = Rounding::kNearest;
  // Values from here up are rounded so finely that their likelihood is simply the density.
  double exact_from = -kEndless;
  bool sets_zeros_apart = false;
};

class ObservationModel {
 public:
  // If zeros are set apart, their chance is the one that suits the sample best.
  ObservationModel(Distribution distribution, const Recording& recording, const Sample& sample);

  const Distribution& distribution() const { return distribution_; }
  const Recording& recording() const { return recording_; }
  double zero_chance() const { return zero_chance_; }
  double mean() const { return (1 - zero_chance_) * distribution_.mean; }

  // Of the sample, given its `distinct` or `condensed` points. Never NaN.
  double LogLikelihood(std::span<const Point> points) const;
  // The chance that `x` or less is recorded. If there is a grid, `x` is on it.
  double ChanceUpTo(double x) const;
  double ChanceBelow(double x) const;

 private:
  double DrawnUpTo(double x) const;
  double LogDensity(double x) const;

  Distribution distribution_;
  Recording recording_;
  double zeros_;
  bool has_negatives_;  // Without them, a negative draw counts as 0.
  double zero_chance_ = 0;
};

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_OBSERVATION_MODEL_H_
