// Damages a sound graph as a bug in a pass might.

#include "engine/language/ir/ir_verifier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "engine/diagnostics/internal_error.h"

namespace manyrun::ir {
namespace {

// b0(v0): JumpIfTrue v0 -> b1 else b2(v0)
// b1:     v2 = Negate v0;  jump -> b2(v2)
// b2(v4): return v4
Module SoundModule() {
  Module module({});
  module.AddToOrder(module.AddFunction({}));
  Graph& graph = module.graph(0);
  graph.blocks.resize(3);
  graph.AddParameter(0, kNumber);
  graph.Append(0, {.op = Op::kBranch, .opcode = Opcode::kJumpIfTrue, .operands = {0}});
  graph.Append(1, {.opcode = Opcode::kNegate, .type = kNumber, .operands = {0}});
  graph.Append(1, {.op = Op::kJump});
  graph.AddParameter(2, kNumber);
  graph.Append(2, {.op = Op::kReturn, .operands = {4}});
  graph.blocks[0].edges = {{1}, {2, {0}}};
  graph.blocks[1].edges = {{2, {2}}};
  return module;
}

TEST(IrVerifier, PassesASoundGraph) { EXPECT_NO_THROW(Verify(SoundModule())); }

TEST(IrVerifier, NamesTheFault) {
  const std::pair<std::function<void(Graph&)>, const char*> damages[] = {
      {[](Graph& g) { g.nodes[5].operands = {2}; }, "used unassigned"},
      {[](Graph& g) { g.nodes[2].operands = {1}; }, "without a result"},
      {[](Graph& g) { g.nodes[2].operands = {}; }, "lacks an operand"},
      {[](Graph& g) { g.nodes[2].operands = {0, 0}; }, "too many operands"},
      {[](Graph& g) { g.nodes[2].opcode = Opcode::kLength; }, "wrong type"},
      {[](Graph& g) { g.nodes[3].op = Op::kOnRaise; }, "nothing that raises"},
      {[](Graph& g) { g.blocks[1].nodes.pop_back(); }, "one terminator"},
      {[](Graph& g) { g.blocks[0].edges.pop_back(); }, "wrong edges"},
      {[](Graph& g) { g.blocks[1].edges[0] = {1}; }, "only a loop may go back"},
      {[](Graph& g) { g.blocks[1].edges[0].arguments = {}; }, "do not match"},
      {[](Graph& g) { g.blocks[1].edges[0].arguments = {kRaisedValues[0]}; }, "none was raised"},
      {[](Graph& g) { g.blocks[0].edges[0] = {2, {0}}; }, "cannot be reached"},
  };
  for (const auto& [damage, fault] : damages) {
    Module module = SoundModule();
    damage(module.graph(0));
    EXPECT_THAT([&] { Verify(module); },
                testing::ThrowsMessage<InternalError>(testing::HasSubstr(fault)));
  }
}

}  // namespace
}  // namespace manyrun::ir
