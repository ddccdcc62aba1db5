#include "engine/language/analysis/model_features.h"

#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

bool MayDrop(const Expr* option) {
  return option != nullptr &&
         (!IsPlainString(*option) || PreemptNamed(option->format->pieces[0]) == Preempt::kDrop);
}

void NoteFeatures(const Expr& call, Features& features) {
  if (call.builtin == nullptr) return;
  const Opcode opcode = call.builtin->opcode;
  const Expr* preempt = BuiltinArgument(call, "preempt");
  features.stops |= opcode == Opcode::kStop;
  features.reads_counters |= opcode == Opcode::kCounterValue;
  features.reads_tallies |= opcode == Opcode::kTallyCount || opcode == Opcode::kTallyMean;
  features.takes_down |= opcode == Opcode::kDown;
  features.evicts |=
      opcode == Opcode::kDown || preempt != nullptr || BuiltinArgument(call, "overtime") != nullptr;
  features.hands_over |= opcode == Opcode::kHandOver;
  features.interrupts |=
      opcode == Opcode::kInterrupt || MayDrop(preempt) || MayDrop(BuiltinArgument(call, "cutoff"));
}

}  // namespace

Features FeaturesOf(const SyntaxTree& tree) {
  Features features;
  for (const Stmt& stmt : tree.statements) features.has_try |= stmt.kind == StmtKind::kTry;
  for (const Expr& expr : tree.expressions) NoteFeatures(expr, features);
  return features;
}

}  // namespace manyrun::language
