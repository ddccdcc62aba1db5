// Writes values as words that are equal, or ordered, as the values are. A store's index keeps
// those: they compare without running a model's code, and the garbage collector need not know of
// them.

#ifndef MANYRUN_ENGINE_VM_VALUES_SORT_KEY_H_
#define MANYRUN_ENGINE_VM_VALUES_SORT_KEY_H_

#include <cstdint>
#include <string_view>

#include "engine/process/evaluator.h"
#include "engine/process/value.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

class SortKeyWriter {
 public:
  enum class Comparison {
    kIdentity,
    kEquality,  // Equal values give equal words.
    kOrder,     // Also, of two values of one type, the lesser gives the lesser words.
  };

  SortKeyWriter(const ValueContext& context, SortKey& words) : context_(context), words_(words) {}

  // Returns false if the value is too large, or if comparing it could fail or call a method. What
  // it writes for one value is never the start of what it writes for another of that type.
  bool Write(Value value, Comparison comparison, int depth = 0);

  // Values that have been written for order can be compared only if this is the same for them.
  uint64_t form() const { return form_; }
  // Whether it has looked into a cell that can change.
  bool has_read_contents() const { return has_read_contents_; }

 private:
  bool WriteText(std::string_view text);
  bool WriteCell(const Cell& cell, Comparison comparison, int depth);

  const ValueContext& context_;
  SortKey& words_;
  uint64_t form_ = 0;
  bool has_read_contents_ = false;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_SORT_KEY_H_
