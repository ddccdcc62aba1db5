// Builds the graph of one function, in the order of the text.
//
// Its users write as if for straight-line code with labels, and it makes the blocks and edges. It
// leaves out whatever cannot be reached, gives each instruction that may raise an edge to its
// handler, and counts work.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILDER_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILDER_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/language/ir/graph.h"
#include "engine/language/ir/module.h"

namespace manyrun::language {

using ir::ValueId;
using ir::Values;
using ir::VariableId;

// A place in the code that can be jumped forwards to.
enum class Label : int32_t {};

// The kind, cause and remaining work of an exception.
using Exception = std::array<ValueId, kExceptionRegisters>;

// What the builders of all of a model's functions have been asked for so far.
struct Emitted {
  int64_t instructions = 0;
  bool has_dead_handler = false;  // For kDeadHandlersDropped.
};

// Thrown when a model outgrows kMaxInstructions.
struct TooManyInstructions {
  SourceSpan span;
};

// The parts of an instruction besides its opcode and operands.
struct Details {
  std::array<int32_t, 2> immediates = {};
  ir::Type type = ir::kNumber;  // Of the result, if the opcode has one.
  bool may_raise = false;
};

class Builder {
 public:
  struct LoopStart {
    std::optional<ir::BlockId> header;  // None if the loop cannot be reached.
    int32_t work_before;
  };

  Builder(ir::Module& module, int32_t function, Emitted& emitted);

  // All the code must have been ended, as by Return.
  void Finish();

  ValueId AddParameter(ir::Type type) { return graph_.AddParameter(0, type); }
  VariableId AddVariable(ir::Type type) { return graph_.AddVariable(type); }
  ir::Type TypeOf(ValueId value) const { return module_.TypeOf(graph_, value); }
  bool is_reachable() const { return current_.has_value(); }

  // Where the code cannot be reached, these give kUndefinedValue.
  ValueId Emit(Opcode opcode, SourceSpan span, Values operands, const Details& details = {});
  ValueId LoadGlobal(Operand global, ir::Type type, SourceSpan span);
  ValueId Load(VariableId variable, SourceSpan span);
  void Store(VariableId variable, ValueId value, SourceSpan span);

  Label NewLabel();
  void Bind(Label label);
  void Jump(Label target, SourceSpan span);
  // For an opcode that may jump. The code that follows is for when it does not.
  ValueId Branch(Opcode opcode, Label target, SourceSpan span, Values operands,
                 const Details& details = {});
  // Jumps if the outcome of a JumpIf opcode's test is `when`.
  void JumpIf(Opcode test, bool when, Label target, SourceSpan span, Values operands);
  void Return(ValueId result, SourceSpan span);

  LoopStart BeginLoop(SourceSpan span);
  void EndLoop(const LoopStart& start, SourceSpan span, bool is_while);

  // Covers what is emitted until EndHandler, within any handler that is already open. `catches` is
  // as in Handler.
  Label BeginHandler(int32_t catches);
  void EndHandler() { handlers_.pop_back(); }
  // Its code starts here. The code before must not run into it.
  Exception BindHandler(Label handler);

 private:
  struct OpenHandler {
    Label label;
    int32_t catches;
  };

  ir::BlockId BlockOf(Label label);
  void Enter(ir::BlockId block);
  ValueId Append(ir::Node node);
  ValueId EndBlock(ir::Node terminator, std::vector<ir::Edge> edges, bool continues);
  int32_t WorkToKeep(ValueId value) const;
  int32_t WorkOf(const ir::Node& node) const;
  void CountWork(int32_t steps, SourceSpan span);

  ir::Module& module_;
  const int32_t function_;
  ir::Graph& graph_;
  Emitted& emitted_;

  std::optional<ir::BlockId> current_;  // None where the code cannot be reached.
  std::vector<ir::BlockId> order_;
  std::vector<std::optional<ir::BlockId>> blocks_;  // By label, once something jumps there.
  std::vector<OpenHandler> handlers_;
  int32_t work_ = 0;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILDER_H_
