#ifndef MANYRUN_ENGINE_EXPERIMENT_FINGERPRINT_H_
#define MANYRUN_ENGINE_EXPERIMENT_FINGERPRINT_H_

#include <cstdint>

namespace manyrun {

// Changes whenever a build would give other outcomes, statistics or stopping points. It is the
// hash of the results of some reference experiments: result_test.cc checks it, and prints
// the new value.
inline constexpr uint64_t kFingerprint = 0xa0c9889471d51637;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_FINGERPRINT_H_
