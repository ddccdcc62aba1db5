// Fits every family to a sample, in each way that it may have been recorded, and ranks the results.

#ifndef MANYRUN_ENGINE_FIT_RANKING_H_
#define MANYRUN_ENGINE_FIT_RANKING_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/fit/findings.h"
#include "engine/fit/goodness.h"
#include "engine/fit/observation_model.h"
#include "engine/fit/sample.h"
#include "engine/fit/value_fit.h"

namespace manyrun::fit {

struct Ranked {
  Fitted fitted;
  ObservationModel model;
  bool is_discrete;
  bool is_significant;  // The sample differs from it by more than chance.
};

// The best first. The sample has at least two distinct values.
std::vector<Ranked> RankFamilies(const Sample& sample, const ValueOptions& options,
                                 absl::FunctionRef<bool()> may_go_on);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_RANKING_H_
