#ifndef MANYRUN_ENGINE_PROCESS_EVALUATOR_H_
#define MANYRUN_ENGINE_PROCESS_EVALUATOR_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "engine/process/process.h"
#include "engine/process/store_items.h"

namespace manyrun {

struct ConditionSignature;

// Words that stand for a value, and compare as it does.
using SortKey = absl::InlinedVector<uint64_t, 5>;

// The number must not be NaN. The word is never 0 or 1.
inline uint64_t SortWordOf(double number) {
  const auto bits = std::bit_cast<uint64_t>(number + 0.0);
  return bits >> 63 != 0 ? ~bits : bits | uint64_t{1} << 63;
}

// A way to index a store's items for a selective get. Gets with equal plans can share an index.
struct IndexPlan {
  bool operator==(const IndexPlan& other) const {
    return call == other.call && sorts == other.sorts &&
           std::ranges::equal(captures, other.captures, &Value::SameAs);
  }

  bool sorts = false;  // By the get's key.
  const void* call = nullptr;
  absl::InlinedVector<Value, 2> captures;  // The variables that the labels of items depend on.
  bool has_key = false;
  // The filter has a side that gives an item's group and one that gives a get's. Otherwise the
  // items that pass it form one group.
  bool is_split = false;
  bool is_exact = false;  // Every item in a get's group passes.
};

// Where an item or a get belongs in an index.
struct IndexLabel {
  enum class Kind {
    kGroup,
    kNoGroup,  // It matches nothing.
    kUnknown,  // A lambda failed, or gave something that has no SortKey.
  };

  Kind kind = Kind::kGroup;
  SortKey group;
  SortKey key;
  uint64_t key_form = 0;  // Keys can be compared only if this is equal.
};

// Callbacks into whatever runs the model's code, so that this folder need not depend on the VM.
// Each is about the call that the process is making, or is blocked in.
class Evaluator {
 public:
  // Evaluates the condition of a `wait_until`, and records its reads in the Subscriptions.
  virtual bool ConditionHolds(Process& process) = 0;

  // For the condition that has just been false. Null if it is like no other.
  virtual const ConditionSignature* SignatureOf(const Process& process) = 0;

  // Several waiters read this input of the condition from one place, so it is not their own.
  virtual void NoteSharedInput(const Process& process, int input) = 0;

  // Applies the `where` and `key` of a get to a range of items. Returns the chosen one, or null.
  virtual StoreItems::Item* Select(Process& process, StoreItems::Item* first,
                                   const StoreItems::Item* end) = 0;

  // Fills in the plan for a get, given `plan.sorts`. Returns false if it can have no such index.
  virtual bool PlanIndex(Process& process, IndexPlan& plan) = 0;

  // These record what they read in the Subscriptions.
  virtual IndexLabel LabelItem(Process& process, const IndexPlan& plan, Value item) = 0;
  virtual IndexLabel LabelGet(Process& process, const IndexPlan& plan) = 0;

  // Makes the result of a get that gives several values. It may collect garbage.
  virtual Value Gather(Process& process, std::span<const Value> values) = 0;

  virtual int LineOf(const Process& process) const = 0;
  virtual int FileOf(const Process& process) const = 0;  // As SourceSpan::file numbers them.

 protected:
  ~Evaluator() = default;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_EVALUATOR_H_
