// Blocks are laid out in their order. The arguments of an edge become moves. Those of the edge that
// falls through follow the block. Those of an edge that jumps go in a landing pad, which lies just
// before the edge's target.

#include "engine/language/codegen/emitter.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/bytecode/lambda_facts.h"
#include "engine/language/codegen/assembler.h"
#include "engine/language/codegen/parallel_moves.h"
#include "engine/language/ir/control_flow.h"

namespace manyrun::codegen {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

class Emitter {
 public:
  Emitter(ir::Module& module, int32_t function, const Allocation& allocation)
      : module_(module),
        program_(module.program()),
        function_(function),
        graph_(module.graph(function)),
        allocation_(allocation),
        forest_(graph_),
        code_(program_, function, graph_.block_count()),
        first_loop_(static_cast<int32_t>(program_.loops.size())),
        destinations_(graph_.blocks.size()),
        pads_(graph_.blocks.size()),
        stack_size_(allocation.register_count) {}

  void Run() {
    AddLoops();
    FindDestinations();
    for (BlockId block = 0; block < graph_.block_count(); ++block) {
      if (destinations_[block] == block) EmitBlock(block);
    }
    code_.Finish();
    const ir::Body& body = module_.body(function_);
    Function& function = program_.functions[function_];
    function.arity = static_cast<int32_t>(graph_.blocks[0].parameters.size());
    // The sides of a filter run in its frame.
    if (function.facts != nullptr && function.facts->item_side != kNoFunction) {
      Reserve(program_.functions[function.facts->item_side].stack_size);
      Reserve(program_.functions[function.facts->waiter_side].stack_size);
    }
    function.stack_size = stack_size_;
    function.work = body.is_small ? 0 : body.work;
  }

 private:
  struct LandingPad {
    Label label;
    std::vector<Move> moves;
    InstructionInfo info;
  };

  // From an index into the forest to one into the program.
  int32_t LoopIndex(int32_t loop) const { return loop < 0 ? -1 : first_loop_ + loop; }

  void AddLoops() {
    for (const auto [header, latch, outer] : forest_.loops) {
      program_.loops.push_back(
          {.outer = LoopIndex(outer), .is_while = graph_.TerminatorOf(latch).immediates[1] != 0});
      if (outer >= 0) program_.loops[LoopIndex(outer)].is_innermost = false;
    }
  }

  bool IsHeader(BlockId block) const {
    const int32_t loop = forest_.innermost[block];
    return loop >= 0 && forest_.loops[loop].header == block;
  }

  // A block whose code would be only a jump is left out, and its edges go where it leads.
  void FindDestinations() {
    for (BlockId id = graph_.block_count() - 1; id >= 0; --id) {
      const ir::BasicBlock& block = graph_.blocks[id];
      const bool is_only_jump = id != 0 && !IsHeader(id) && block.nodes.size() == 1 &&
                                graph_.TerminatorOf(id).op == Op::kJump &&
                                MovesOf(block.edges[0]).empty();
      destinations_[id] = is_only_jump ? destinations_[block.edges[0].target] : id;
    }
  }

  void EmitBlock(BlockId block) {
    const int32_t loop = forest_.innermost[block];
    for (const LandingPad& pad : pads_[block]) {
      place_ = pad.info;
      place_.loop = LoopIndex(IsHeader(block) ? forest_.loops[loop].outer : loop);
      code_.Bind(pad.label);
      EmitMoves(pad.moves);
      Emit({Opcode::kJump, block});
    }
    code_.Bind(block);
    if (IsHeader(block)) program_.loops[LoopIndex(loop)].head = code_.position();
    for (const ValueId id : graph_.blocks[block].nodes) {
      const ir::Node& node = graph_.nodes[id];
      place_ = {.span = node.span, .inlined_call = node.inlined_call, .loop = LoopIndex(loop)};
      node.is_terminator() ? EmitTerminator(block, id) : EmitNode(id);
    }
  }

  bool IsCallInCycle(const ir::Node& node) const {
    const std::optional<int32_t> cycle = module_.body(function_).cycle;
    return cycle && node.Is(Opcode::kCall) && module_.body(node.immediates[0]).cycle == cycle;
  }

  Opcode ReturnOpcode() const {
    const ir::Body& body = module_.body(function_);
    if (body.is_callback) return Opcode::kEndCallback;
    return body.cycle ? Opcode::kReturnInCycle : Opcode::kReturn;
  }

  void EmitNode(ValueId id) {
    const ir::Node& node = graph_.nodes[id];
    const int32_t immediate = node.immediates[0];
    if (node.op == Op::kInstruction) {
      EmitInstruction(id, IsCallInCycle(node) ? Opcode::kCallInCycle : node.opcode, 0);
      // A small function adds nothing to the depth, so that inlining cannot move the limit.
      if (IsCallInCycle(node)) program_.code.back().c = module_.body(immediate).is_small ? 0 : 1;
    } else if (node.op == Op::kStore) {
      if (node.operands[0] == ir::kUndefinedValue) return;
      EmitMove({allocation_.of_variable[immediate], OperandOf(node.operands[0])});
    } else {
      EmitMove({OperandOf(id),
                node.op == Op::kLoadGlobal ? immediate : allocation_.of_variable[immediate]});
    }
  }

  void EmitTerminator(BlockId block, ValueId id) {
    const ir::Node& node = graph_.nodes[id];
    const std::span<const ir::Edge> edges = graph_.blocks[block].edges;
    switch (node.op) {
      case Op::kJump:
        return Follow(edges[0]);
      case Op::kBranch: {
        const bool is_inverted = IsConditionalJump(node.opcode) && ShouldInvert(block);
        EmitInstruction(id, is_inverted ? OppositeOf(node.opcode) : node.opcode,
                        LabelFor(edges[is_inverted ? 1 : 0]));
        return Follow(edges[is_inverted ? 0 : 1]);
      }
      case Op::kLoop:
        EmitMoves(MovesOf(edges[0]));
        program_.loops[place_.loop].end = code_.position();
        return Emit({Opcode::kLoop, edges[0].target, node.immediates[0]});
      case Op::kOnRaise: {
        const Operand exception = allocation_.first_free[id];
        Reserve(exception + kExceptionRegisters);
        code_.AddHandler({LabelFor(edges[0], exception), exception, node.immediates[0]});
        if (edges.size() > 1) Follow(edges[1]);
        return;
      }
      case Op::kReturn:
        return Emit({ReturnOpcode(), 0, OperandOf(node.operands[0])});
      default:
        return;
    }
  }

  // The edge to the nearer block should fall through. If both lead to the same, the one with moves
  // should.
  bool ShouldInvert(BlockId block) const {
    const std::span<const ir::Edge> edges = graph_.blocks[block].edges;
    const BlockId taken = destinations_[edges[0].target];
    const BlockId not_taken = destinations_[edges[1].target];
    return taken != not_taken ? taken < not_taken : MovesOf(edges[1]).empty();
  }

  void Follow(const ir::Edge& edge) {
    EmitMoves(MovesOf(edge));
    Emit({Opcode::kJump, destinations_[edge.target]});
  }

  // Where to jump to take the edge. `exception` is where the VM leaves what was raised.
  Label LabelFor(const ir::Edge& edge, Operand exception = 0) {
    const BlockId target = destinations_[edge.target];
    std::vector<Move> moves = MovesOf(edge, exception);
    if (moves.empty()) return target;
    return pads_[target].emplace_back(LandingPad{code_.NewLabel(), std::move(moves), place_}).label;
  }

  std::vector<Move> MovesOf(const ir::Edge& edge, Operand exception = 0) const {
    std::vector<Move> moves;
    for (size_t i = 0; i < edge.arguments.size(); ++i) {
      const ValueId argument = edge.arguments[i];
      const Move move = {OperandOf(graph_.blocks[edge.target].parameters[i]),
                         ir::IsRaised(argument) ? exception + (argument - ir::kRaisedValues[0])
                                                : OperandOf(argument)};
      if (argument != ir::kUndefinedValue && move.to != move.from) moves.push_back(move);
    }
    return moves;
  }

  void EmitInstruction(ValueId id, Opcode opcode, Label target) {
    const ir::Node& node = graph_.nodes[id];
    Instruction instruction = {opcode};
    uint8_t whole_fields = 0;
    const ValueId* operand = node.operands.data();
    const int32_t* immediate = node.immediates.data();
    const std::string_view signature = SignatureOf(opcode);
    for (size_t i = 0; i < signature.size(); ++i) {
      const char letter = signature[i];
      int32_t& field = instruction.*kInstructionFields[i];
      if (letter == 'x' && module_.TypeOf(graph_, *operand).is_whole) whole_fields |= 1 << i;
      if (IsValueField(letter)) field = OperandOf(*operand++);
      if (IsIntegerField(letter) || letter == 'g') field = *immediate++;
      if (letter == 'w' || letter == 's') field = OperandOf(id);
      if (letter == 'r') field = PlaceRun(id);
      if (letter == 'j') field = target;
    }
    InstructionInfo info = place_;
    info.gives_reference = node.type.is_reference();
    info.whole_fields = whole_fields;
    code_.Emit(instruction, info);
    for (int32_t loop = Suspends(opcode) ? place_.loop : -1;
         loop >= 0 && !std::exchange(program_.loops[loop].may_suspend, true);) {
      loop = program_.loops[loop].outer;
    }
  }

  // Brings the values of the node's run into consecutive registers, and returns the first.
  Operand PlaceRun(ValueId id) {
    const ir::Node& node = graph_.nodes[id];
    const std::span<const ValueId> run = node.run();
    const auto callees = node.callees();
    const bool opens_frame = OpensFrame(node.opcode) && !callees.empty();
    if (!opens_frame && run.empty()) return 0;
    if (!opens_frame && AreConsecutive(run)) return OperandOf(run[0]);

    Operand first = allocation_.first_free[id];
    for (const ValueId other : std::span(node.operands).first(node.operands.size() - run.size())) {
      first = std::max(first, OperandOf(other) + 1);
    }
    // A call in a cycle saves the registers below its run, and its callee starts at register 0.
    if (opens_frame && !IsCallInCycle(node)) {
      // A callback may run again after the instruction's result has been written.
      if (node.opcode != Opcode::kCall && ResultFieldOf(node.opcode)) {
        first = std::max(first, OperandOf(id) + 1);
      }
      ++first;  // The register below a frame holds the return address.
      for (const int32_t callee : callees) Reserve(first + program_.functions[callee].stack_size);
    }
    std::vector<Move> moves;
    for (Operand to = first; const ValueId value : run) {
      if (OperandOf(value) != to) moves.push_back({to, OperandOf(value)});
      Reserve(++to);
    }
    EmitMoves(moves);
    return first;
  }

  bool AreConsecutive(std::span<const ValueId> values) const {
    const auto is_gap = [&](ValueId a, ValueId b) { return OperandOf(b) != OperandOf(a) + 1; };
    return OperandOf(values[0]) >= 0 && std::ranges::adjacent_find(values, is_gap) == values.end();
  }

  Operand OperandOf(ValueId value) const {
    if (ir::IsNode(value)) return allocation_.of_value[value];
    return value == ir::kUndefinedValue ? module_.none() : value;
  }

  void EmitMoves(std::span<const Move> moves) {
    Operand scratch = allocation_.register_count;
    for (const auto [to, from] : moves) scratch = std::max({scratch, to + 1, from + 1});
    for (const Move move : Sequentialize(moves, scratch)) EmitMove(move);
  }

  void EmitMove(Move move) {
    if (move.to == move.from) return;
    Reserve(move.to + 1);
    Emit({Opcode::kMove, move.to, move.from});
  }

  void Emit(const Instruction& instruction) { code_.Emit(instruction, place_); }
  void Reserve(int32_t registers) { stack_size_ = std::max(stack_size_, registers); }

  const ir::Module& module_;
  Program& program_;
  const int32_t function_;
  const ir::Graph& graph_;
  const Allocation& allocation_;
  const ir::LoopForest forest_;
  Assembler code_;  // The label of each block is its id.
  const int32_t first_loop_;

  std::vector<BlockId> destinations_;          // By block: itself, unless it is left out.
  std::vector<std::vector<LandingPad>> pads_;  // By the block that they lead to.
  InstructionInfo place_;                      // Of what is being emitted.
  int32_t stack_size_;
};

}  // namespace

void EmitFunction(ir::Module& module, int32_t function, const Allocation& allocation) {
  Emitter(module, function, allocation).Run();
}

}  // namespace manyrun::codegen
