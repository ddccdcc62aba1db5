#include "engine/vm/execute/condition_signer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/sort_key.h"

namespace manyrun::vm {
namespace {

KeyTest KeyTestOf(Opcode comparison) {
  const bool is_order = comparison == Opcode::kJumpIfLess || comparison == Opcode::kJumpIfAtMost;
  return is_order ? KeyTest::kAtMost : KeyTest::kEqual;
}

// Returns false if no words stand for the value now and later, as for NaN or a list.
bool Encode(const ValueContext& context, Opcode comparison, Value value, SortKey& key) {
  key.resize(0);
  if (comparison == Opcode::kJumpIfSame) {
    key.push_back(std::bit_cast<uint64_t>(value));
    return true;
  }
  SortKeyWriter writer(context, key);
  return writer.Write(value, SortKeyWriter::Comparison::kEquality) && !writer.has_read_contents();
}

// Gives a key and a pivot such that whether the key passes decides the outcome of the test.
bool EncodeTest(const Runtime& vm, const ConditionInputs::Test& test, bool is_key_left,
                SortKey& key, SortKey& pivot) {
  const Value* const operands = &vm.notes.values[test.slot];
  if (!Encode(vm.values, test.opcode, operands[is_key_left ? 0 : 1], key) ||
      !Encode(vm.values, test.opcode, operands[is_key_left ? 1 : 0], pivot)) {
    return false;
  }
  // These two put a key that equals the pivot with the greater keys.
  if (test.opcode == (is_key_left ? Opcode::kJumpIfLess : Opcode::kJumpIfAtMost)) --pivot[0];
  return true;
}

double NumberOfSortWord(uint64_t word) {
  return std::bit_cast<double>(word >> 63 != 0 ? word << 1 >> 1 : ~word);
}

// The same for a key that is a term of a sum. To move the other term across would round
// differently. But rounding keeps order, so a bisection finds just where the outcome changes.
bool EncodeTerm(const Runtime& vm, const ConditionInputs::Test& test,
                const ConditionInputs::Term& term, SortKey& key, SortKey& pivot) {
  const auto& notes = vm.notes.values;
  const double partner = term.partner_sign * notes[term.partner_slot].number();
  const double other = notes[test.slot + (term.is_on_left ? 1 : 0)].number();
  const auto outcome_at = [&](uint64_t word) {
    const double sum = term.sign * NumberOfSortWord(word) + partner;
    const auto [left, right] = term.is_on_left ? std::pair(sum, other) : std::pair(other, sum);
    return test.opcode == Opcode::kJumpIfLess ? left < right : left <= right;
  };
  if (!std::isfinite(partner)) return false;
  uint64_t low = SortWordOf(-kInfinity);
  const bool outcome_at_low = outcome_at(low);
  for (uint64_t high = SortWordOf(kInfinity); low < high;) {
    const uint64_t middle = high - (high - low) / 2;
    outcome_at(middle) == outcome_at_low ? low = middle : high = middle - 1;
  }
  pivot = {low};
  return Encode(vm.values, test.opcode, notes[term.slot], key);
}

}  // namespace

ConditionSigner::Plan ConditionSigner::MakePlan(const ConditionInputs& inputs, SlotSet shared) {
  Plan plan = {.shared = shared, .by_value = inputs.used};
  const auto is_own = [&](SlotSet slots) { return (slots & ~plan.own) == 0; };
  for (const auto [slot, operands] : inputs.inputs) {
    if (is_own(operands) && (shared & SlotBit(slot)) == 0) {
      plan.own |= SlotBit(slot);
    } else {
      plan.by_value |= operands;
    }
  }
  // What is read from a value that the whole group shares cannot tell its members apart.
  SlotSet varying = 0;
  for (const auto [slot, operands] : inputs.inputs) {
    const SlotSet sources = operands != 0 ? operands & varying : inputs.personal & SlotBit(slot);
    if (sources != 0) varying |= SlotBit(slot) & ~plan.by_value;
  }
  const auto may_be_key = [&](SlotSet key, SlotSet rest) {
    return is_own(key) && !is_own(rest) && (key & varying) != 0;
  };
  for (const Test& test : inputs.tests) {
    // An equality picks out the fewest waiters, and a later test is usually the finer one.
    if (plan.key.test != nullptr && KeyTestOf(test.opcode) > KeyTestOf(plan.key.test->opcode))
      continue;
    for (const Term& term : test.terms) {
      if (may_be_key(term.inputs, term.other_inputs)) plan.key = {&test, term.other_inputs, &term};
    }
    if (may_be_key(test.left, test.right)) plan.key = {&test, test.right, nullptr, true};
    if (may_be_key(test.right, test.left)) plan.key = {&test, test.left, nullptr, false};
  }
  for (const Test& test : inputs.tests) {
    if (&test == plan.key.test) {
      plan.by_value |= plan.key.other_inputs;
    } else if (is_own(test.left | test.right)) {
      plan.by_outcome.push_back(&test);
    } else {
      plan.by_value |= test.left | test.right;
    }
  }
  plan.by_value &= plan.own;
  return plan;
}

ConditionSigner::Plan& ConditionSigner::PlanOf(int32_t lambda) {
  const auto [entry, is_new] = plans_.try_emplace(lambda);
  if (is_new) entry->second = MakePlan(*vm_.program().functions[lambda].facts->condition, 0);
  return entry->second;
}

void ConditionSigner::NoteShared(int32_t lambda, int input) {
  if (!vm_.program().functions[lambda].facts->condition) return;
  Plan& plan = PlanOf(lambda);
  if ((plan.shared & SlotBit(input)) != 0) return;
  plan = MakePlan(*vm_.program().functions[lambda].facts->condition, plan.shared | SlotBit(input));
}

const ConditionSignature* ConditionSigner::Sign(int32_t lambda, std::span<const Read> reads) {
  const LambdaFacts& facts = *vm_.program().functions[lambda].facts;
  if (!facts.condition) return nullptr;
  const Plan& plan = PlanOf(lambda);
  const SlotSet noted = vm_.notes.filled;
  auto& [likeness, key, pivot] = signature_;
  likeness.lambda = lambda;
  likeness.is_warming_up = facts.reads_unwatched && vm_.world.recorder().warming_up();
  likeness.test = KeyTest::kNone;
  likeness.own = plan.own;
  likeness.known = noted & plan.own;
  likeness.values.resize(0);
  for (SlotSet left = noted & plan.by_value; left != 0; left &= left - 1) {
    const int slot = std::countr_zero(left);
    likeness.values.emplace_back(slot, std::bit_cast<uint64_t>(vm_.notes.values[slot]));
  }
  if (!pivot) pivot.emplace();
  for (const Test* test : plan.by_outcome) {
    if ((noted & SlotBit(test->slot)) == 0) continue;
    if (!EncodeTest(vm_, *test, /*is_key_left=*/true, key, *pivot)) return nullptr;
    likeness.known |= SlotBit(test->slot);
    likeness.values.emplace_back(test->slot, Passes(KeyTestOf(test->opcode), key, *pivot));
  }
  // Those that miss their own keys in the same dict all watch its length.
  for (const Read& read : reads) {
    if (read.kind != Read::Kind::kMissingKey || !likeness.IsOwn(read)) continue;
    likeness.values.emplace_back(kNoteSlots + read.input,
                                 reinterpret_cast<uintptr_t>(read.location.address));
  }
  if (likeness.values.size() > 1) std::ranges::sort(likeness.values);
  const Test* const test = plan.key.test;
  if (test == nullptr || (noted & SlotBit(test->slot)) == 0) {
    pivot.reset();
    return &signature_;
  }
  likeness.known |= SlotBit(test->slot);
  likeness.test = KeyTestOf(test->opcode);
  const bool is_encoded = plan.key.term != nullptr
                              ? EncodeTerm(vm_, *test, *plan.key.term, key, *pivot)
                              : EncodeTest(vm_, *test, plan.key.is_left, key, *pivot);
  return is_encoded ? &signature_ : nullptr;
}

}  // namespace manyrun::vm
