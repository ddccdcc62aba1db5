#include "engine/vm/execute/condition_signer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {
namespace {

KeyTest KeyTestOf(Opcode comparison) {
  const bool is_order = comparison == Opcode::kJumpIfLess || comparison == Opcode::kJumpIfAtMost;
  return is_order ? KeyTest::kAtMost : KeyTest::kEqual;
}

// Appends a word that is equal to another exactly if `==` holds, now and later. Returns false if
// there is none, as for NaN or a list. No number's word is that of a reference: see Value.
bool AppendWord(const ValueContext& context, Value value, ConditionKey& key) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  if (value.is_number()) {
    if (std::isnan(value.number())) return false;
    value = Value(value.number() + 0.0);
  } else if (value.Is(Value::Kind::kCell)) {
    const RecordType* const type = context.ClassOf(*value.pointer<Cell>());
    if (type == nullptr || type->is_compared_by_fields() || type->equals != kNoFunction) {
      return false;
    }
  }
  const auto bits = std::bit_cast<uint64_t>(value);
  key.push_back((bits & kSign) != 0 ? ~bits : bits | kSign);
  return true;
}

bool Encode(const ValueContext& context, Opcode comparison, Value value, ConditionKey& key) {
  key.resize(0);
  if (comparison == Opcode::kJumpIfSame) {
    key.push_back(std::bit_cast<uint64_t>(value));
    return true;
  }
  if (!value.Is(Value::Kind::kCell) || value.pointer<Cell>()->shape != kTupleShape) {
    return AppendWord(context, value, key);
  }
  constexpr size_t kLongestTuple = 8;
  const Cell& tuple = *value.pointer<Cell>();
  key.push_back(0);  // No value has this word, so a tuple differs from its only item.
  return tuple.size <= kLongestTuple && std::ranges::all_of(tuple.span(), [&](Value item) {
           return AppendWord(context, item, key);
         });
}

// Gives a key and a pivot such that whether the key passes decides the outcome of the test.
bool EncodeTest(const Runtime& vm, const ConditionInputs::Test& test, bool is_key_left,
                ConditionKey& key, ConditionKey& pivot) {
  const Value* const operands = &vm.notes.values[test.slot];
  if (!Encode(vm.values, test.opcode, operands[is_key_left ? 0 : 1], key) ||
      !Encode(vm.values, test.opcode, operands[is_key_left ? 1 : 0], pivot)) {
    return false;
  }
  // These two put a key that equals the pivot with the greater keys.
  if (test.opcode == (is_key_left ? Opcode::kJumpIfLess : Opcode::kJumpIfAtMost)) --pivot[0];
  return true;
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
  // An equality picks out the fewest waiters, and a later test is usually the finer one.
  for (const Test& test : inputs.tests) {
    const bool is_key_left = is_own(test.left);
    const SlotSet key = is_key_left ? test.left : test.right;
    if (is_own(test.left) == is_own(test.right) || (key & inputs.personal) == 0) continue;
    if (plan.keyed == nullptr || KeyTestOf(test.opcode) <= KeyTestOf(plan.keyed->opcode)) {
      plan.keyed = &test;
      plan.is_key_left = is_key_left;
    }
  }
  for (const Test& test : inputs.tests) {
    if (&test == plan.keyed) {
      plan.by_value |= plan.is_key_left ? test.right : test.left;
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
  if (plan.keyed == nullptr || (noted & SlotBit(plan.keyed->slot)) == 0) {
    pivot.reset();
    return &signature_;
  }
  likeness.known |= SlotBit(plan.keyed->slot);
  likeness.test = KeyTestOf(plan.keyed->opcode);
  return EncodeTest(vm_, *plan.keyed, plan.is_key_left, key, *pivot) ? &signature_ : nullptr;
}

}  // namespace manyrun::vm
