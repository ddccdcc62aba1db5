#include "engine/language/analysis/effect_inference.h"

#include "engine/language/check/builtins.h"

namespace manyrun::language {
namespace {

class EffectInference {
 public:
  EffectInference(TypeTable& types, Reporter& reporter) : types_(types), reporter_(reporter) {}

  Effects Infer(const Block& block) {
    for (Stmt* stmt : block) Infer(*stmt);
    return EffectsOf(block);
  }

 private:
  void Infer(Stmt& stmt) {
    ForEachExpr(stmt, [&](Expr& expr) { stmt.effects |= Infer(expr); });
    ForEachBlock(stmt, [&](const Block& block) {
      stmt.effects |=
          Infer(block) & (IsLoop(stmt) && &block == &stmt.body ? ~kLeavesLoop : ~Effects{0});
    });
    if (stmt.value != nullptr) {
      for (const Expr* target : stmt.targets) stmt.effects |= EffectsOfAssigning(*target);
    }
    if (stmt.kind == StmtKind::kUpdate && types_.kind(stmt.targets[0]->type) == TypeKind::kList) {
      stmt.effects |= EffectOfChanging(*stmt.targets[0]);
    }
    if (stmt.kind == StmtKind::kReturn) stmt.effects |= kReturns;
    if (stmt.kind == StmtKind::kRaise) stmt.effects |= kRaises;
    if (stmt.kind == StmtKind::kBreak || stmt.kind == StmtKind::kContinue)
      stmt.effects |= kLeavesLoop;
  }

  Effects Infer(Expr& expr) {
    for (Expr* operand : expr.operands) expr.effects |= Infer(*operand);
    if (const Definition* callee = CalledFunction(expr)) expr.effects |= callee->effects;
    if (types_.kind(expr.type) == TypeKind::kStore) expr.effects |= kReadsState;
    if (expr.builtin == nullptr) return expr.effects;
    if (BuiltinArgument(expr, "timeout") != nullptr) expr.effects |= kRaises;
    const Effects own = expr.builtin->effects;
    return expr.effects |=
           own == kChangesData ? EffectOfChanging(*expr.operands[0]->operands[0]) : own;
  }

  Effects EffectsOfAssigning(const Expr& target) {
    Effects effects = 0;
    ForEachPlace(target, [&](const Expr& place) {
      if (IsGlobal(place)) effects |= kSetsGlobal;
      if (IsPart(place)) effects |= EffectOfChanging(*place.operands[0]);
    });
    return effects;
  }

  // The effect of changing the list or record `owner`. Refuses to change a parameter.
  Effects EffectOfChanging(const Expr& owner) {
    const Expr& root = RootOf(owner);
    if (root.symbol != nullptr && root.symbol->is_parameter) {
      reporter_.Error(owner.span, Text("the parameter ", Quote(root.name), " cannot be changed"),
                      Text("change a copy: `list(", root.name, ")`"));
    }
    const bool is_own = owner.symbol != nullptr && owner.symbol->is_fresh;
    types_.NoteChange(owner.type,
                      is_own ? TypeTable::Changes::kItsMaker : TypeTable::Changes::kAnybody);
    return is_own ? kChangesOwnData : kChangesData;
  }

  TypeTable& types_;
  Reporter& reporter_;
};

}  // namespace

void InferEffects(std::span<Definition* const> functions, TypeTable& types, Reporter& reporter) {
  EffectInference inference(types, reporter);
  for (Definition* function : functions) {
    function->effects =
        inference.Infer(function->body) & ~(kChangesOwnData | kReturns | kLeavesLoop);
  }
}

Effects EffectsOf(const Block& block) {
  Effects effects = 0;
  for (const Stmt* stmt : block) effects |= stmt->effects;
  return effects;
}

bool OrderMatters(const Expr& a, const Expr& b) {
  const auto is_fixed = [](const Expr& expr) {
    return expr.kind == ExprKind::kNumber || expr.kind == ExprKind::kNone ||
           expr.kind == ExprKind::kString || expr.kind == ExprKind::kLambda;
  };
  if (is_fixed(a) || is_fixed(b)) return false;
  return ((a.effects | b.effects) & ~(kReads | kDraws)) != 0 ||
         (a.effects & b.effects & kDraws) != 0;
}

}  // namespace manyrun::language
