// Replaces values throughout a graph. A pass notes its replacements as it goes, and applies them
// all in one sweep, so that nodes need not keep lists of their users.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_SUBSTITUTION_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_SUBSTITUTION_H_

#include <vector>

#include "engine/language/ir/graph.h"

namespace manyrun::ir {

class Substitution {
 public:
  explicit Substitution(Graph& graph) : graph_(graph) {}

  // Apply will delete the node, and put `value` in place of each of its uses. A parameter goes with
  // the arguments that are passed to it.
  void Replace(ValueId node, ValueId value);

  // For a node whose result, if it has one, is used only by others that are deleted.
  void Delete(ValueId node) { Replace(node, kUndefinedValue); }

  // What stands for the value, after the replacements so far.
  ValueId Resolve(ValueId value);

  void Apply();

 private:
  bool IsReplaced(ValueId value) const;

  Graph& graph_;
  std::vector<ValueId> replacements_;  // By node. One that is not replaced maps to itself.
};

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_SUBSTITUTION_H_
