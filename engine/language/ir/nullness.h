// Which values can never be None, and which can never be Unassigned. A snapshot.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_NULLNESS_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_NULLNESS_H_

#include <cstdint>
#include <vector>

#include "engine/language/ir/graph.h"
#include "engine/language/ir/module.h"

namespace manyrun::ir {

class Nullness {
 public:
  Nullness(const Module& module, const Graph& graph);

  // Whether `absent` is the constant None or Unassigned, and the value is sure to differ from it.
  bool IsNever(ValueId value, ValueId absent) const;

 private:
  using Absences = uint8_t;  // A set: those of the two that a value may be.

  Absences OfConstant(ValueId value) const;

  const Module& module_;
  std::vector<Absences> of_node_;
};

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_NULLNESS_H_
