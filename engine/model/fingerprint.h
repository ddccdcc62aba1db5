// A fingerprint identifies the outcomes that a build gives for one model's replications. A stored
// experiment is resumed only by a build that gives its model the fingerprint that it recorded.
// Statistics and stopping rules do not affect it, since they are recomputed from the stored rows.
//
// The tests in tests/engine/fingerprint fail when outcomes change. If the change is intended, add a
// Revision (bytecode/revisions.h), and have the compiler record it in every model that it could
// affect.

#ifndef MANYRUN_ENGINE_MODEL_FINGERPRINT_H_
#define MANYRUN_ENGINE_MODEL_FINGERPRINT_H_

#include <cstdint>

#include "engine/bytecode/revisions.h"

namespace manyrun {

// The fingerprint that the first release recorded for every model. If it changed, no stored
// experiment could be resumed.
inline constexpr uint64_t kFirstFingerprint = 0xa0c9889471d51637;

// Two builds' fingerprints for a model differ in the bits of the revisions that only one of them
// has.
constexpr uint64_t FingerprintOf(Revisions revisions) { return kFirstFingerprint ^ revisions; }

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_MODEL_FINGERPRINT_H_
