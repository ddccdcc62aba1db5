// Whether a fitted distribution describes its sample.

#ifndef MANYRUN_ENGINE_FIT_GOODNESS_H_
#define MANYRUN_ENGINE_FIT_GOODNESS_H_

#include "engine/fit/observation_model.h"
#include "engine/fit/sample.h"

namespace manyrun::fit {

struct Goodness {
  double distance = 0;  // Kolmogorov's.
  double p_value = 1;   // The lesser of his test's and a G-test's.
  bool is_significant = false;
  // With enough real data every family fails a test, so one that is very close also counts.
  bool is_acceptable = false;
};

Goodness Judge(const ObservationModel& model, const Sample& sample, double parameter_count);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_GOODNESS_H_
