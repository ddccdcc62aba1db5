#include "engine/language/lowering/builder.h"

#include <cstddef>
#include <utility>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {

using ir::Op;

Builder::Builder(ir::Module& module, int32_t function, Emitted& emitted)
    : module_(module), function_(function), graph_(module.graph(function)), emitted_(emitted) {
  Enter(graph_.AddBlock());
}

void Builder::Finish() {
  graph_.Reorder(order_);
  module_.body(function_).work = work_;
  module_.AddToOrder(function_);
}

ValueId Builder::Emit(Opcode opcode, SourceSpan span, Values operands, const Details& details) {
  if (!current_) return ir::kUndefinedValue;
  const ValueId result = Append({.opcode = opcode,
                                 .type = ResultFieldOf(opcode) ? details.type : ir::kVoid,
                                 .may_raise = details.may_raise,
                                 .operands = std::move(operands),
                                 .immediates = details.immediates,
                                 .span = span});
  CountWork(WorkOf(graph_.nodes[result]), span);
  if (details.may_raise && !handlers_.empty()) {
    const auto [handler, catches] = handlers_.back();
    const Values raised(ir::kRaisedValues.begin(), ir::kRaisedValues.end());
    EndBlock({.op = Op::kOnRaise, .immediates = {catches}, .span = span},
             {{BlockOf(handler), raised}}, FallsThrough(opcode));
  } else if (!FallsThrough(opcode)) {
    EndBlock({.op = Op::kUnreachable, .span = span}, {}, /*continues=*/false);
  }
  return result;
}

ValueId Builder::LoadGlobal(Operand global, ir::Type type, SourceSpan span) {
  return Append({.op = Op::kLoadGlobal, .type = type, .immediates = {global}, .span = span});
}

ValueId Builder::Load(VariableId variable, SourceSpan span) {
  const ir::Type type = graph_.variables[variable];
  return Append({.op = Op::kLoad, .type = type, .immediates = {variable}, .span = span});
}

void Builder::Store(VariableId variable, ValueId value, SourceSpan span) {
  if (!current_) return;
  CountWork(WorkToKeep(value), span);
  Append({.op = Op::kStore, .operands = {value}, .immediates = {variable}, .span = span});
}

Label Builder::NewLabel() {
  blocks_.emplace_back();
  return Label{static_cast<int32_t>(blocks_.size() - 1)};
}

void Builder::Bind(Label label) {
  const std::optional<ir::BlockId> block = blocks_[static_cast<size_t>(label)];
  if (!block) return;
  // The place of the latest node is the best that is known for this jump.
  Jump(label, graph_.nodes.back().span);
  Enter(*block);
}

void Builder::Jump(Label target, SourceSpan span) {
  if (current_) EndBlock({.op = Op::kJump, .span = span}, {{BlockOf(target)}}, /*continues=*/false);
}

ValueId Builder::Branch(Opcode opcode, Label target, SourceSpan span, Values operands,
                        const Details& details) {
  if (!current_) return ir::kUndefinedValue;
  CountWork(1, span);
  return EndBlock({.op = Op::kBranch,
                   .opcode = opcode,
                   .type = ResultFieldOf(opcode) ? details.type : ir::kVoid,
                   .operands = std::move(operands),
                   .immediates = details.immediates,
                   .span = span},
                  {{BlockOf(target)}}, /*continues=*/true);
}

// The IR has only the JumpIf forms, so that passes need know only those.
void Builder::JumpIf(Opcode test, bool when, Label target, SourceSpan span, Values operands) {
  if (!current_) return;
  const ir::BlockId source = *current_;
  Branch(test, target, span, std::move(operands));
  if (!when) std::swap(graph_.blocks[source].edges[0], graph_.blocks[source].edges[1]);
}

void Builder::Return(ValueId result, SourceSpan span) {
  if (!current_) return;
  CountWork(1, span);
  EndBlock({.op = Op::kReturn, .operands = {result}, .span = span}, {}, /*continues=*/false);
}

Builder::LoopStart Builder::BeginLoop(SourceSpan span) {
  if (current_) EndBlock({.op = Op::kJump, .span = span}, {}, /*continues=*/true);
  return {current_, work_};
}

void Builder::EndLoop(const LoopStart& start, SourceSpan span, bool is_while) {
  if (!current_ || !start.header) return;
  CountWork(1, span);
  EndBlock({.op = Op::kLoop, .immediates = {work_ - start.work_before, is_while}, .span = span},
           {{*start.header}}, /*continues=*/false);
}

Label Builder::BeginHandler(int32_t catches) {
  if (!handlers_.empty()) catches |= handlers_.back().catches;
  return handlers_.emplace_back(OpenHandler{NewLabel(), catches}).label;
}

Exception Builder::BindHandler(Label handler) {
  Bind(handler);
  emitted_.has_dead_handler |= !current_;
  Exception exception;
  for (ValueId& part : exception) {
    part = current_ ? graph_.AddParameter(*current_, ir::kNumber) : ir::kUndefinedValue;
  }
  return exception;
}

ir::BlockId Builder::BlockOf(Label label) {
  std::optional<ir::BlockId>& block = blocks_[static_cast<size_t>(label)];
  if (!block) block = graph_.AddBlock();
  return *block;
}

void Builder::Enter(ir::BlockId block) { current_ = order_.emplace_back(block); }

ValueId Builder::Append(ir::Node node) {
  return current_ ? graph_.Append(*current_, std::move(node)) : ir::kUndefinedValue;
}

// If control `continues`, a last edge leads to a new block.
ValueId Builder::EndBlock(ir::Node terminator, std::vector<ir::Edge> edges, bool continues) {
  const ValueId result = Append(std::move(terminator));
  const ir::BlockId block = order_.back();
  current_.reset();
  if (continues) Enter(edges.emplace_back(ir::Edge{graph_.AddBlock()}).target);
  graph_.blocks[block].edges.assign(edges.begin(), edges.end());
  return result;
}

// A result that has just been computed can go straight to where it is wanted. Anything else is
// moved.
int32_t Builder::WorkToKeep(ValueId value) const {
  return ir::IsNode(value) && graph_.nodes[value].has_opcode() ? 0 : 1;
}

int32_t Builder::WorkOf(const ir::Node& node) const {
  if (node.Is(Opcode::kCall) && module_.body(node.immediates[0]).is_small) {
    return module_.body(node.immediates[0]).work;
  }
  int32_t steps = 1;
  for (const ValueId value : node.run()) steps += WorkToKeep(value);
  return steps;
}

void Builder::CountWork(int32_t steps, SourceSpan span) {
  work_ += steps;
  emitted_.instructions += steps;
  if (emitted_.instructions > kMaxInstructions) throw TooManyInstructions{span};
}

}  // namespace manyrun::language
