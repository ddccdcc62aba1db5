#ifndef MANYRUN_ENGINE_STUDY_TRIAL_RESULT_H_
#define MANYRUN_ENGINE_STUDY_TRIAL_RESULT_H_

#include <cstdint>
#include <optional>
#include <vector>

namespace manyrun {

// What came of a Trial.
struct TrialResult {
  uint64_t key = 0;  // A hash of the trial, by which a later run of the study finds this again.
  std::optional<int64_t> failed_replication;  // The first in which the model failed.
  // For each figure that the study watches, a value for each replication, or NaN. Under `bootstrap`
  // it is two values instead: their mean, and the variance of that mean. Empty after a failure.
  std::vector<double> values;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_TRIAL_RESULT_H_
