#include "engine/language/lowering/code_facts.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/random/portable_math.h"

namespace manyrun::language {
namespace {

using Constant = std::optional<double>;

bool IsWholeNumber(double number) { return number == std::floor(number); }

// Powers changed only where portable::Pow now rounds a result that it cannot hold exactly.
bool MayRoundDifferently(Constant base, Constant exponent) {
  if (base == 2) return false;
  if (!exponent) return true;
  if (*exponent == 2 || *exponent == 0.5) return false;
  // No base has more than ten exact square roots in a row.
  if (!IsWholeNumber(*exponent * 1024)) return false;
  const bool is_exact = base && IsWholeNumber(*base) && IsWholeNumber(*exponent) &&
                        *exponent >= 0 && std::abs(portable::Pow(*base, *exponent)) < 0x1p53;
  return !is_exact;
}

// Constant arguments are followed into small functions, as in `power(x, 2)`.
bool HasRevisedPower(const ir::Module& module, int32_t function,
                     std::span<const Constant> arguments) {
  const ir::Graph& graph = module.graph(function);
  // Lowering numbers the parameters in order.
  const auto constant = [&](ValueId value) {
    const std::vector<ValueId>& parameters = graph.blocks[0].parameters;
    const size_t index = std::ranges::lower_bound(parameters, value) - parameters.begin();
    const bool is_given = index < arguments.size() && parameters[index] == value;
    return is_given ? arguments[index] : module.NumberOf(value);
  };
  bool has_any = false;
  ir::ForEachNode(graph, [&](const ir::Node& node) {
    if (node.Is(Opcode::kPower)) {
      has_any |= MayRoundDifferently(constant(node.operands[0]), constant(node.operands[1]));
    } else if (node.Is(Opcode::kCall) && module.body(node.immediates[0]).is_small) {
      std::vector<Constant> passed(node.operands.size());
      std::ranges::transform(node.operands, passed.begin(), constant);
      has_any |= HasRevisedPower(module, node.immediates[0], passed);
    }
  });
  return has_any;
}

}  // namespace

void RecordCodeFacts(ir::Module& module, const Features& features, const Emitted& emitted) {
  Program& program = module.program();
  bool preempts = false;
  for (const int32_t function : module.functions()) {
    ir::ForEachNode(module.graph(function), [&](const ir::Node& node) {
      if (node.has_opcode()) program.opcodes.set(static_cast<size_t>(node.opcode));
      preempts |= node.Is(Opcode::kNewResource) && Preempt{node.immediates[1]} != Preempt::kNever;
    });
  }
  const auto uses = [&](Opcode opcode) { return program.opcodes[static_cast<size_t>(opcode)]; };
  const auto has_revised_power = [&](int32_t function) {
    const ir::Body& body = module.body(function);
    return (body.is_required || !body.is_small) && HasRevisedPower(module, function, {});
  };
  if (uses(Opcode::kPower) && std::ranges::any_of(module.functions(), has_revised_power)) {
    program.revisions |= kRoundedPowers;
  }
  if (uses(Opcode::kSeizeAny) && preempts) program.revisions |= kEvictionAsLastResort;
  if (emitted.has_dead_handler && features.takes_down && !uses(Opcode::kDown)) {
    program.revisions |= kDeadHandlersDropped;
  }
}

}  // namespace manyrun::language
