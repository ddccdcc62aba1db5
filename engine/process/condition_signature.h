// What makes the conditions of two processes alike, so that one evaluation answers for both.

#ifndef MANYRUN_ENGINE_PROCESS_CONDITION_SIGNATURE_H_
#define MANYRUN_ENGINE_PROCESS_CONDITION_SIGNATURE_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "engine/process/evaluator.h"
#include "engine/process/subscriptions.h"

namespace manyrun {

// How a condition compares its waiter's key with a pivot, which is the same for all its waiters.
enum class KeyTest : uint8_t { kNone, kEqual, kAtMost };

inline bool Passes(KeyTest test, const SortKey& key, const SortKey& pivot) {
  return test == KeyTest::kEqual ? key == pivot : key[0] <= pivot[0];
}

// What an evaluation has shown of a waiter. An input is the waiter's own if no other waiter is
// expected to read it from the same place. Sets of inputs have a bit for the slot of each.
struct ConditionSignature {
  // Two waiters with the same likeness take the same path through their lambda, as long as that
  // meets no own input that is not `known`, and their keys both pass or both fail.
  struct Likeness {
    int32_t lambda = 0;
    bool is_warming_up = false;  // The end of the warm-up changes statistics, and tells no one.
    KeyTest test = KeyTest::kNone;
    uint64_t own = 0;
    uint64_t known = 0;
    absl::InlinedVector<std::pair<int, uint64_t>, 2> values;  // Of those that matter, by slot.

    bool operator==(const Likeness&) const = default;

    bool IsOwn(const Read& read) const {
      return read.input != Read::kNoInput && (own >> read.input & 1) != 0;
    }

    // Whether the two come from the same code and the same choice of own inputs.
    bool IsComparableTo(const Likeness& other) const {
      return lambda == other.lambda && is_warming_up == other.is_warming_up && own == other.own;
    }

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Likeness& likeness) {
      return Hash::combine(std::move(hash), likeness.lambda, likeness.known, likeness.values);
    }
  };

  Likeness likeness;
  // These two are set if the evaluation came to the test of the key.
  SortKey key;
  std::optional<SortKey> pivot;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_CONDITION_SIGNATURE_H_
