// The changes to what models do that have been made since the first release.
//
// A stored experiment must not be carried on by a build that would give its model other outcomes.
// Most changes touch few models, so the compiler notes which of them could touch this one, and only
// those go into its fingerprint (model/fingerprint.h).

#ifndef MANYRUN_ENGINE_BYTECODE_REVISIONS_H_
#define MANYRUN_ENGINE_BYTECODE_REVISIONS_H_

#include <cstdint>
#include <iterator>
#include <string_view>

namespace manyrun {

// Stores hold these bits. So a further change, even to the same feature, takes the next bit.
using Revisions = uint64_t;
enum Revision : Revisions {
  kRoundedPowers = 1 << 0,
  kWholeNumbersInRange = 1 << 1,
  kArgumentsInOrder = 1 << 2,
  kEvictionAsLastResort = 1 << 3,
  // A `down()` that is only in dead code no longer makes resources keep their sums in the steps
  // that eviction needs, which round differently.
  kDeadHandlersDropped = 1 << 4,
};

// By bit: what a modeller would call the feature that changed.
inline constexpr std::string_view kRevisedFeatures[] = {
    "`**`",
    "`in range`",
    "the order of evaluating arguments",
    "`seize_any` beside `preempt`",
    "a `try` and a `down()` that can never run",
};

inline constexpr Revisions kAllRevisions = (Revisions{1} << std::size(kRevisedFeatures)) - 1;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_REVISIONS_H_
