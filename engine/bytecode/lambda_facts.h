// What the compiler has found out about the lambda of a blocking call. With it, the VM can tell
// what many evaluations would give without making them.

#ifndef MANYRUN_ENGINE_BYTECODE_LAMBDA_FACTS_H_
#define MANYRUN_ENGINE_BYTECODE_LAMBDA_FACTS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/bytecode/program.h"

namespace manyrun {

// A set of the slots that a condition's Note instructions fill, as bits.
using SlotSet = uint64_t;
inline constexpr int kNoteSlots = 63;
constexpr SlotSet SlotBit(int slot) { return SlotSet{1} << slot; }

// How the answer of a `wait_until` depends on which process waits in it.
//
// An input is a value that may be the waiter's own: a variable that the lambda captures, or what
// is read or worked out from inputs alone, such as `2 * self.need`. The lambda notes each input
// in a slot, and also the operands of each test, which is a comparison that involves an input.
struct ConditionInputs {
  // As part of a SlotSet, this stands for any value that is neither an input nor a constant.
  static constexpr SlotSet kNotInput = SlotBit(kNoteSlots);

  struct Input {
    int slot;
    SlotSet operands;
  };

  // A term of a sum that is tested by size, as `size` is in `load + size <= limit`.
  struct Term {
    bool is_on_left;
    int slot;
    int partner_slot;  // Of the sum's other term.
    double sign;       // Each is -1 if that term is subtracted, and otherwise 1.
    double partner_sign;
    SlotSet inputs;
    SlotSet other_inputs;  // Those of all the rest of the test.
  };

  struct Test {
    Opcode opcode;  // Equals, or a JumpIf that compares two values.
    int slot;       // Of its left operand. The right one has the next.
    SlotSet left;   // The inputs that each operand is made of.
    SlotSet right;
    std::vector<Term> terms;
  };

  std::vector<Input> inputs;  // Each comes after its operands.
  std::vector<Test> tests;    // None lies in a loop.
  SlotSet personal = 0;       // The inputs that derive from a captured variable or from `me()`.
  SlotSet used = 0;           // Those that are used other than by inputs and tests.
};

struct LambdaFacts {
  enum class Role { kCondition, kFilter, kKey };  // `wait_until`, `where=` and `key=`.

  Role role;
  // It may read something that no Watch reports, such as the clock, a statistic or `me()`.
  bool reads_unwatched = false;
  bool is_wrapper = false;       // All that it captures is a function value, which it calls.
  uint64_t used_parameters = 0;  // As bits. The last stands for all the rest.

  // A filter may have two sides, which are callbacks with its own parameters. One reads the item
  // and no captured variable, and the other does not read the item. Each gives a tuple or None, and
  // the filter passes only if both give tuples and those are equal. If neither side fails and they
  // differ, the filter is false without failing.
  int32_t item_side = kNoFunction;
  int32_t waiter_side = kNoFunction;
  bool is_split_exact = false;  // Equal tuples are also enough to pass.
  uint64_t by_identity = 0;     // Bit i says that item i of the tuples is compared with `is`.

  // Of a condition, unless it depends on its process in a way that cannot be followed.
  std::optional<ConditionInputs> condition;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_LAMBDA_FACTS_H_
