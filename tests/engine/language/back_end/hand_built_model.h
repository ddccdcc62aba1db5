// Builds a model directly in the IR, to test the back end and the VM apart from the front end.

#ifndef MANYRUN_TESTS_ENGINE_LANGUAGE_BACK_END_HAND_BUILT_MODEL_H_
#define MANYRUN_TESTS_ENGINE_LANGUAGE_BACK_END_HAND_BUILT_MODEL_H_

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "engine/language/ir/module.h"
#include "engine/language/passes/pass_set.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun::ir {

// Each function is on a line of its own: 1 for the top level, and then in the order of Declare.
class HandBuiltModel {
 public:
  using Code = std::function<void()>;

  HandBuiltModel() { Declare({}); }

  Program& program() { return module.program(); }

  int32_t Declare(Function function);
  // `code` is given the parameters. If it does not return, the function returns None.
  void Define(int32_t function, int arity, const std::function<void(const Values&)>& code);
  int32_t Def(Function function, int arity, const std::function<void(const Values&)>& code);
  int32_t Callback(const std::string& name, int arity,
                   const std::function<void(const Values&)>& code);
  void TopLevel(const Code& code);
  int32_t Class(RecordType type);  // Returns its shape.

  ValueId Num(double number) { return module.Number(number); }
  ValueId Str(const std::string& text) { return module.Constant(text); }
  ValueId None() const { return module.none(); }

  // These add to the function that is being defined.
  ValueId Do(Opcode opcode, Values operands = {}, std::array<int32_t, 2> immediates = {});
  ValueId Call(int32_t function, Values arguments);
  ValueId Cell(int32_t shape, Values items);
  ValueId New(Opcode opcode, Values operands, bool report = true);  // A simulation object.
  ValueId Load(Operand global);
  void Store(Operand global, ValueId value) { Do(Opcode::kSetGlobal, {value}, {global}); }
  void Delay(double time) { Do(Opcode::kDelay, {Num(time)}); }
  void Print(Values values);
  void Return(ValueId value);
  void If(Opcode test, Values operands, const Code& then);
  void For(Opcode start, Opcode next, Values operands, const std::function<void(ValueId)>& body);
  void Repeat(double times, const std::function<void(ValueId)>& body);
  void TryExceptTimeout(const Code& body, const Code& handler);

  // A new top-level variable, from which objects can take their names.
  Operand Variable(const std::string& name);

  Program Compile(PassSet passes = PassSet::All()) const;
  // Runs it with every optimisation and with none, and fails the test if they differ.
  ModelRun Simulate(const RunSettings& settings = {}, uint64_t replication = 0) const;

  Module module{{}};

 private:
  struct Cursor {
    int32_t function = 0;
    std::optional<BlockId> block;               // None after a return.
    std::optional<std::vector<BlockId>> tried;  // In a `try`: the blocks that may raise.
  };

  Graph& graph() { return module.graph(at_.function); }
  ValueId Append(Node node);
  BlockId End(Node terminator);
  void Continue(BlockId from) { graph().blocks[from].edges.push_back({*at_.block}); }
  void Open() { at_.block = graph().AddBlock(); }

  Cursor at_;
};

}  // namespace manyrun::ir

#endif  // MANYRUN_TESTS_ENGINE_LANGUAGE_BACK_END_HAND_BUILT_MODEL_H_
