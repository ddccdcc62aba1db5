#include "tests/engine/language/back_end/hand_built_model.h"

#include <gtest/gtest.h>

#include <memory>
#include <utility>

#include "engine/bytecode/verifier.h"
#include "engine/language/codegen/codegen.h"
#include "engine/language/ir/ir_verifier.h"
#include "engine/language/passes/pipeline.h"
#include "tests/engine/vm/same_results.h"

namespace manyrun::ir {
namespace {

constexpr int32_t kWork = 10;  // Of each call, and each round of a loop.

Type ResultTypeOf(Opcode opcode) {
  if (FindField(opcode, "s")) return kIterator;
  return ResultFieldOf(opcode) ? kAny : kVoid;
}

}  // namespace

int32_t HandBuiltModel::Declare(Function function) {
  function.span = {static_cast<int>(program().functions.size()) + 1, 1, 1};
  return module.AddFunction(std::move(function));
}

void HandBuiltModel::Define(int32_t function, int arity,
                            const std::function<void(const Values&)>& code) {
  const Cursor outer = std::exchange(at_, {function});
  Open();
  Values parameters;
  for (int i = 0; i < arity; ++i) parameters.push_back(graph().AddParameter(0, kAny));
  code(parameters);
  if (at_.block) Return(None());
  module.body(function).work = kWork;
  module.body(function).is_required = true;
  module.AddToOrder(function);
  at_ = outer;
}

int32_t HandBuiltModel::Def(Function function, int arity,
                            const std::function<void(const Values&)>& code) {
  const int32_t index = Declare(std::move(function));
  Define(index, arity, code);
  return index;
}

int32_t HandBuiltModel::Callback(const std::string& name, int arity,
                                 const std::function<void(const Values&)>& code) {
  const int32_t index = Def({.name = name}, arity, code);
  module.body(index).is_callback = true;
  return index;
}

void HandBuiltModel::TopLevel(const Code& code) {
  Define(0, 0, [&](const Values&) { code(); });
}

int32_t HandBuiltModel::Class(RecordType type) {
  program().records.push_back(std::move(type));
  return kFirstRecordShape + static_cast<int32_t>(program().records.size()) - 1;
}

ValueId HandBuiltModel::Append(Node node) {
  node.span = program().functions[at_.function].span;
  if (node.has_opcode()) program().opcodes.set(static_cast<size_t>(node.opcode));
  return graph().Append(*at_.block, std::move(node));
}

BlockId HandBuiltModel::End(Node terminator) {
  Append(std::move(terminator));
  return *std::exchange(at_.block, std::nullopt);
}

ValueId HandBuiltModel::Do(Opcode opcode, Values operands, std::array<int32_t, 2> immediates) {
  const bool may_raise = Has(opcode, trait::kRaises);
  const ValueId result = Append({.opcode = opcode,
                                 .type = ResultTypeOf(opcode),
                                 .may_raise = may_raise,
                                 .operands = std::move(operands),
                                 .immediates = immediates});
  if (may_raise && at_.tried) {
    const BlockId block = End({.op = Op::kOnRaise, .immediates = {kTimeoutRaised}});
    at_.tried->push_back(block);
    Open();
    graph().blocks[block].edges = {{}, {*at_.block}};
  }
  return result;
}

ValueId HandBuiltModel::Call(int32_t function, Values arguments) {
  return Do(Opcode::kCall, std::move(arguments), {function});
}

ValueId HandBuiltModel::Cell(int32_t shape, Values items) {
  const auto size = static_cast<int32_t>(items.size());
  return Do(Opcode::kNewCell, std::move(items), {size, shape});
}

ValueId HandBuiltModel::New(Opcode opcode, Values operands, bool report) {
  program().declarations.push_back({report});
  return Do(opcode, std::move(operands), {static_cast<int32_t>(program().declarations.size()) - 1});
}

ValueId HandBuiltModel::Load(Operand global) {
  return Append({.op = Op::kLoadGlobal, .type = kAny, .immediates = {global}});
}

void HandBuiltModel::Print(Values values) {
  Format format = {.pieces = std::vector<std::string>(values.size() + 1, " "),
                   .specs = std::vector<std::string>(values.size())};
  format.pieces.front() = format.pieces.back() = "";
  const int32_t print = Callback("print", static_cast<int>(values.size()), [&](const Values& all) {
    Do(Opcode::kPrint, all, {module.AddFormat(format)});
  });
  Do(Opcode::kRunPrint, std::move(values), {print});
}

void HandBuiltModel::Return(ValueId value) { End({.op = Op::kReturn, .operands = {value}}); }

void HandBuiltModel::If(Opcode test, Values operands, const Code& then) {
  const BlockId head = End({.op = Op::kBranch, .opcode = test, .operands = std::move(operands)});
  Open();
  Continue(head);
  then();
  const std::optional<BlockId> tail = at_.block ? std::optional(End({.op = Op::kJump})) : at_.block;
  Open();
  Continue(head);
  if (tail) Continue(*tail);
}

void HandBuiltModel::For(Opcode start, Opcode next, Values operands,
                         const std::function<void(ValueId)>& body) {
  const ValueId iterator = Do(start, std::move(operands));
  const BlockId before = End({.op = Op::kJump});
  Open();
  Continue(before);
  const BlockId header =
      End({.op = Op::kBranch, .opcode = next, .type = kAny, .operands = {iterator}});
  Open();
  const BlockId first = *at_.block;
  body(graph().blocks[header].nodes.back());
  const BlockId latch = End({.op = Op::kLoop, .immediates = {kWork}});
  graph().blocks[latch].edges = {{header}};
  Open();
  graph().blocks[header].edges = {{*at_.block}, {first}};
}

void HandBuiltModel::Repeat(double times, const std::function<void(ValueId)>& body) {
  For(Opcode::kStartRange, Opcode::kForRange, {Num(0), Num(times), Num(1)}, body);
}

void HandBuiltModel::TryExceptTimeout(const Code& body, const Code& handler) {
  at_.tried.emplace();
  body();
  const std::vector<BlockId> tried = *std::exchange(at_.tried, std::nullopt);
  const BlockId passed = End({.op = Op::kJump});
  Open();
  for (const BlockId block : tried) graph().blocks[block].edges[0] = {*at_.block};
  handler();
  const BlockId handled = End({.op = Op::kJump});
  Open();
  Continue(passed);
  Continue(handled);
}

Operand HandBuiltModel::Variable(const std::string& name) {
  const Operand global = module.AddGlobal(/*is_shared=*/true);
  program().path_roots.push_back({name, global});
  return global;
}

Program HandBuiltModel::Compile(PassSet passes) const {
  Module copy = module;
  Verify(copy);
  RunPasses(copy, passes, [&](std::string_view) { Verify(copy); });
  Program program = codegen::Generate(std::move(copy), passes);
  language::Verify(program);
  return program;
}

ModelRun HandBuiltModel::Simulate(const RunSettings& settings, uint64_t replication) const {
  const auto run = [&](PassSet passes) {
    return RunProgram(std::make_shared<Program>(Compile(passes)), settings, replication);
  };
  ModelRun optimised = run(PassSet::All());
  const ModelRun plain = run(PassSet::None());
  EXPECT_EQ(plain.Log(), optimised.Log());
  EXPECT_TRUE(SameResults(plain.outcome, optimised.outcome));
  return optimised;
}

}  // namespace manyrun::ir
