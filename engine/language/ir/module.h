// A whole model in the IR: a graph for each function, beside the tables of the program that they
// will become.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_MODULE_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_MODULE_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/bytecode/program.h"
#include "engine/language/ir/graph.h"

namespace manyrun::ir {

// The body of a function. Its name and the rest are in Program::functions, at the same index.
struct Body {
  Graph graph;  // It has no blocks if the function is not needed.

  // The steps in its code, with those of the small functions that it calls. Lowering counts them,
  // so that no pass can move a limit.
  int32_t work = 0;
  bool is_small = false;     // It is worth inlining. Its work is counted as part of its callers'.
  bool is_required = false;  // It is kept even if nothing calls it.
  bool is_callback = false;  // It is a lambda that the VM evaluates, and not one that is called.
  bool is_watched = false;   // It is a callback that must run again when what it read changes.
  // The VM may call it with any arguments, so its parameters must keep their form.
  bool has_unknown_callers = false;
  // Functions that can reach each other by calls have the same number here. See FindCycles.
  std::optional<int32_t> cycle;
};

class Module {
 public:
  // `program` has what the front end found out about the model, and no functions yet.
  explicit Module(Program program);

  Program& program() { return program_; }
  const Program& program() const { return program_; }

  int32_t AddFunction(Function function);
  Body& body(int32_t function) { return bodies_[function]; }
  const Body& body(int32_t function) const { return bodies_[function]; }
  Graph& graph(int32_t function) { return bodies_[function].graph; }
  const Graph& graph(int32_t function) const { return bodies_[function].graph; }

  // The functions that have a graph, each after those that it calls, except within a cycle.
  const std::vector<int32_t>& functions() const { return order_; }
  void AddToOrder(int32_t function) { order_.push_back(function); }
  void SetOrder(std::vector<int32_t> order) { order_ = std::move(order); }

  // By function: whether it is a root, or a root leads to it through nodes that `is_followed`.
  std::vector<bool> FindReachable(absl::FunctionRef<bool(const Body&)> is_root,
                                  absl::FunctionRef<bool(const Node&)> is_followed) const;

  // Deletes the graphs that are not required, and that no required one can reach.
  void RemoveUnusedFunctions();

  ValueId Number(double number);
  ValueId Constant(const StaticValue& value);  // Equal numbers, and equal strings, get one id.
  ValueId none() const { return none_; }
  ValueId unassigned() const { return unassigned_; }
  std::optional<double> NumberOf(ValueId value) const;  // If it is a constant number.
  Type TypeOf(const Graph& graph, ValueId value) const;

  // A shared global is one that some function assigns. Only the top level can change the others.
  Operand AddGlobal(bool is_shared);
  bool IsShared(Operand global) const { return shared_globals_.contains(global); }

  // Whether the VM may call any method of a class. See PrepareMethods.
  bool has_methods() const { return has_methods_; }
  void NoteMethods() { has_methods_ = true; }

  int32_t AddText(const std::string& text);
  int32_t AddFormat(Format format);

 private:
  Operand AddStatic(StaticValue value, bool is_global);

  Program program_;
  std::deque<Body> bodies_;  // A deque, as a lambda is added while its parent is being built.
  std::vector<int32_t> order_;
  ValueId none_;
  ValueId unassigned_;
  absl::flat_hash_map<uint64_t, ValueId> numbers_;  // By their bits.
  absl::flat_hash_map<std::string, ValueId> strings_;
  absl::flat_hash_map<std::string, int32_t> texts_;
  absl::flat_hash_set<Operand> shared_globals_;
  bool has_methods_ = false;
};

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_MODULE_H_
