#include "engine/language/analysis/effect_inference.h"

#include "engine/language/analysis/call_graph.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

class EffectInference {
 public:
  EffectInference(const Definition& function, TypeTable& types, Reporter& reporter)
      : function_(function), types_(types), reporter_(reporter) {}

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
    if (stmt.kind == StmtKind::kRaise && stmt.message == nullptr) stmt.effects |= kRaises;
    if (stmt.kind == StmtKind::kBreak || stmt.kind == StmtKind::kContinue)
      stmt.effects |= kLeavesLoop;
  }

  Effects Infer(Expr& expr) {
    ForEachChild(expr, [&](Expr& child) {
      const Effects effects = Infer(child);
      const bool inserts = expr.kind == ExprKind::kIndex && &child == expr.helper &&
                           types_.kind(expr.operands[0]->type) == TypeKind::kDict &&
                           (effects & kChangesData) != 0;
      expr.effects |= inserts ? (effects & ~kChangesData) | kInsertsDefault : effects;
    });
    for (const Target& target : expr.targets) {
      if (target.function == nullptr || (IsProcessStart(expr) && !target.is_forwarder)) continue;
      expr.effects |= target.function->effects & ~kChangesFirstArgument;
      if ((target.function->effects & kChangesFirstArgument) == 0 || expr.named_class != nullptr)
        continue;
      expr.effects |=
          EffectOfChanging(target.takes_receiver ? *expr.receiver : *target.arguments[0]);
    }
    if (types_.kind(expr.type) == TypeKind::kStore) expr.effects |= kReadsState;
    if (MayCompareObjects(expr)) expr.effects |= kComparesObjects;
    if (expr.builtin == nullptr) return expr.effects;
    if (BuiltinArgument(expr, "timeout") != nullptr || BuiltinArgument(expr, "unless") != nullptr)
      expr.effects |= kRaises;
    const Effects own = expr.builtin->effects;
    return expr.effects |=
           own == kChangesData ? EffectOfChanging(*expr.operands[0]->operands[0]) : own;
  }

  bool MayCompareObjects(const Expr& expr) const {
    const auto is_compound = [&](const Expr* operand) {
      return types_.kind(operand->type) >= TypeKind::kStore &&
             types_.kind(operand->type) != TypeKind::kUnknown;
    };
    if (expr.kind == ExprKind::kComparison)
      return std::ranges::count_if(expr.operands, is_compound) > 1;
    if (expr.builtin == nullptr)
      return std::ranges::any_of(types_.classes(expr.type), &Class::truth);
    const Form form = expr.builtin->form;
    return (form == Form::kExtreme || form == Form::kSorted ||
            expr.builtin->opcode == Opcode::kIndexOf) &&
           types_.kind(expr.element_type) != TypeKind::kNumber;
  }

  Effects EffectsOfAssigning(const Expr& target) {
    Effects effects = 0;
    ForEachPlace(target, [&](const Expr& place) {
      if (place.symbol != nullptr && place.symbol->owner != &function_) effects |= kSetsGlobal;
      if (IsPart(place)) effects |= EffectOfChanging(*place.operands[0]);
    });
    return effects;
  }

  // The effect of changing the list or record `owner`. Refuses to change a parameter.
  Effects EffectOfChanging(const Expr& owner) {
    const Expr& root = RootOf(owner);
    if (root.symbol != nullptr && root.symbol->is_parameter) {
      reporter_.Error(
          owner.span, Text("the parameter ", Quote(root.name), " cannot be changed"),
          types_.kind(owner.type) == TypeKind::kInstance
              ? "keep what changes in an object of another class"
              : Text("change a copy: `", NameOf(types_.kind(root.type)), "(", root.name, ")`"));
    }
    if (function_.is_hidden && !function_.fields.empty() && owner.symbol == function_.locals[0] &&
        HasParts(types_.kind(owner.type))) {
      return kChangesFirstArgument;
    }
    const bool is_own = owner.symbol != nullptr && owner.symbol->is_fresh;
    types_.NoteChange(owner.type,
                      is_own ? TypeTable::Changes::kItsMaker : TypeTable::Changes::kAnybody);
    return is_own ? kChangesOwnData : kChangesData;
  }

  const Definition& function_;
  TypeTable& types_;
  Reporter& reporter_;
};

}  // namespace

void InferEffects(std::span<Definition* const> functions, TypeTable& types, Reporter& reporter) {
  ForEachComponent(functions, [&](std::span<Definition* const> component) {
    // Each function of a cycle may do all that any does. The second round tells their calls so.
    for (int round = component[0]->is_recursive ? 2 : 1; round > 0; --round) {
      Effects of_cycle = 0;
      for (Definition* function : component) {
        function->effects |= EffectInference(*function, types, reporter).Infer(function->body) &
                             ~(kChangesOwnData | kReturns | kLeavesLoop);
        of_cycle |= function->effects;
      }
      if (!component[0]->is_recursive) return;
      if ((of_cycle & kChangesFirstArgument) != 0)
        of_cycle = (of_cycle & ~kChangesFirstArgument) | kChangesData;
      for (Definition* function : component) function->effects |= of_cycle;
    }
  });
}

Effects EffectsOf(const Block& block) {
  Effects effects = 0;
  for (const Stmt* stmt : block) effects |= stmt->effects;
  return effects;
}

bool OrderMatters(const Expr& a, const Expr& b) {
  const auto is_fixed = [](const Expr& expr) {
    return expr.kind == ExprKind::kNumber || expr.kind == ExprKind::kNone || IsPlainString(expr) ||
           (expr.kind == ExprKind::kLambda && expr.helper == nullptr);
  };
  if (is_fixed(a) || is_fixed(b)) return false;
  return ((a.effects | b.effects) & ~(kReads | kDraws)) != 0 ||
         (a.effects & b.effects & kDraws) != 0;
}

}  // namespace manyrun::language
