#ifndef MANYRUN_ENGINE_EXPERIMENT_FINGERPRINT_H_
#define MANYRUN_ENGINE_EXPERIMENT_FINGERPRINT_H_

#include <cstdint>

namespace manyrun {

// Stands for the outcomes of replications. A stored experiment is carried on only by a build with
// the fingerprint that it recorded, so change this only if outcomes change, which
// tests/engine/fingerprint detects. Statistics and stopping rules have no part in it.
inline constexpr uint64_t kFingerprint = 0xa0c9889471d51637;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_FINGERPRINT_H_
