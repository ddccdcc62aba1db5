// A fingerprint stands for the outcomes that a build gives to one model's replications. A stored
// experiment is carried on only by a build that gives its model the fingerprint that it recorded.
// Statistics and stopping rules have no part in it, as they are worked out from the stored rows.
//
// The tests in tests/engine/fingerprint fail when outcomes change. If the change is meant, add a
// Revision (language/revisions.h) and have the compiler note it in every model that it could touch.

#ifndef MANYRUN_ENGINE_MODEL_FINGERPRINT_H_
#define MANYRUN_ENGINE_MODEL_FINGERPRINT_H_

#include <cstdint>

#include "engine/bytecode/revisions.h"

namespace manyrun {

// What the first release recorded for every model. Changing it strands every stored experiment.
inline constexpr uint64_t kFirstFingerprint = 0xa0c9889471d51637;

// So two fingerprints of a model differ in the bits of the revisions that only one build has.
constexpr uint64_t FingerprintOf(Revisions revisions) { return kFirstFingerprint ^ revisions; }

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_FINGERPRINT_H_
