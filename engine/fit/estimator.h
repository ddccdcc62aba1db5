// Finds the arguments of one family that make a sample most likely.

#ifndef MANYRUN_ENGINE_FIT_ESTIMATOR_H_
#define MANYRUN_ENGINE_FIT_ESTIMATOR_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/fit/family.h"
#include "engine/fit/observation_model.h"
#include "engine/fit/sample.h"

namespace manyrun::fit {

// The family and the sample must outlive it.
class Estimator {
 public:
  Estimator(const Family& family, const Recording& recording, const Sample& sample);

  // Nothing if no member of the family could have given the sample.
  std::optional<Arguments> Estimate() const;

  // Over the condensed sample. It is -infinity if the arguments are out of range.
  double LogLikelihood(const Arguments& arguments) const;
  // The arguments are in range.
  ObservationModel ModelOf(const Arguments& arguments) const;
  // Model code that draws from it, with no more digits than the likelihood needs.
  std::string Expression(Arguments arguments) const;

 private:
  Moments MomentsAbove(double shift) const;
  std::vector<Arguments> Guesses() const;
  // Moves those arguments that are not whole, and with `holds_peak` not the second.
  Arguments Search(const Arguments& start, bool holds_peak = false) const;
  // Takes turns at moving to the highest peak, and searching among the other arguments.
  Arguments ClimbPeaks(Arguments best, std::span<const Point> points) const;

  const Family& family_;
  const Recording recording_;
  const Sample& sample_;
  std::vector<Point> points_;  // What the family must explain, each in the middle of its step.
  bool is_rounded_;
  Moments moments_;
  double latest_start_;  // The distribution must start below this, and end above the next.
  double earliest_end_;
};

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_ESTIMATOR_H_
