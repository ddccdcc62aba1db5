#ifndef MANYRUN_ENGINE_VM_EXECUTE_CONDITION_SIGNER_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CONDITION_SIGNER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/lambda_facts.h"
#include "engine/process/condition_signature.h"

namespace manyrun::vm {

class Runtime;

// Turns what a condition's Note instructions have noted into its signature.
//
// The compiler cannot tell whether `a.x` in `a.x == b.y` is one thing that all the waiters read, or
// something of each waiter's own. So each input counts as the waiter's own until a change shows
// that it is shared. That choice affects only how many evaluations are made.
class ConditionSigner {
 public:
  explicit ConditionSigner(Runtime& vm) : vm_(vm) {}

  void Reset() { plans_.clear(); }

  // For the condition that has just been evaluated. Null if it is like no other.
  const ConditionSignature* Sign(int32_t lambda, std::span<const Read> reads);

  void NoteShared(int32_t lambda, int input);

 private:
  using Term = ConditionInputs::Term;
  using Test = ConditionInputs::Test;

  // The test that compares the waiter's key with a pivot, and which part of it is the key.
  struct KeyChoice {
    const Test* test = nullptr;
    SlotSet other_inputs = 0;    // Those of the rest of the test.
    const Term* term = nullptr;  // If this is null, the key is a whole operand.
    bool is_left = false;
  };

  // What a signature holds, given the inputs that are known to be shared.
  struct Plan {
    SlotSet shared = 0;
    SlotSet own = 0;
    SlotSet by_value = 0;                 // The own inputs whose values matter.
    std::vector<const Test*> by_outcome;  // The tests of own inputs alone.
    KeyChoice key;
  };

  static Plan MakePlan(const ConditionInputs& inputs, SlotSet shared);
  Plan& PlanOf(int32_t lambda);

  Runtime& vm_;
  absl::flat_hash_map<int32_t, Plan> plans_;  // By lambda.
  ConditionSignature signature_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CONDITION_SIGNER_H_
