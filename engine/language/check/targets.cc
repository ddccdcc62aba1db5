#include "engine/language/check/targets.h"

#include <span>
#include <vector>

#include "engine/language/check/expressions.h"

namespace manyrun::language {
namespace {

void Unpack(TypeSolver& solver, Expr& target, const std::vector<TypeId>& parts) {
  const bool is_list = solver.KindOf(target.type) == TypeKind::kList;
  const std::span<const TypeId> items = solver.types().parts(target.type);
  if (!is_list &&
      (solver.KindOf(target.type) != TypeKind::kTuple || items.size() != parts.size())) {
    solver.Refuse(target.span,
                  Text(solver.types().Describe(target.type), " cannot be unpacked into ",
                       Count(parts.size(), "name")),
                  "write one name for each item of a tuple or list");
    return;
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    solver.Require(target.operands[i]->span, items[is_list ? 0 : i], parts[i], "this variable",
                   "a variable keeps one type: use another name for this");
  }
}

}  // namespace

void CheckTarget(TypeSolver& solver, Expr& target, TypeId type) {
  if (target.kind == ExprKind::kName) {
    target.type = type;
    if (target.name == "_" && !target.symbol->is_read) return;
    return solver.Require(target.span, type, target.symbol->type, Quote(target.name),
                          "a variable keeps one type: use another name for this");
  }
  if (!IsDisplay(target)) {
    solver.Require(target.span, type, CheckExpression(solver, target),
                   target.kind == ExprKind::kIndex ? "an item of this list" : Quote(target.name));
    return RequireChangeable(solver, target);
  }
  target.type = type;
  std::vector<TypeId> parts(target.operands.size());
  for (TypeId& part : parts) part = solver.types().Unknown();
  solver.WhenKnown(target, type, [&solver, &target, parts] { Unpack(solver, target, parts); });
  for (size_t i = 0; i < parts.size(); ++i) CheckTarget(solver, *target.operands[i], parts[i]);
}

void RequireChangeable(TypeSolver& solver, Expr& target) {
  if (!IsPart(target)) return;
  Expr& owner = *target.operands[0];
  if (owner.symbol != nullptr && owner.symbol->kind == SymbolKind::kException) {
    solver.Refuse(target.span, "an exception cannot be changed");
  }
  solver.types().WhenKnown(owner.type, [&solver, &target, &owner] {
    const TypeKind kind = solver.KindOf(owner.type);
    if (kind == TypeKind::kTuple) {
      solver.Refuse(target.span, "a tuple cannot be changed",
                    "use a list or a record, or make a new tuple");
    } else if (IsHandle(kind) && target.kind == ExprKind::kAttribute) {
      solver.Refuse(
          target.span,
          Text("the attributes of ", solver.types().Describe(owner.type), " cannot be assigned"),
          "call a method, such as `set_capacity`, `set` or `put`; keep data of your own in a "
          "record");
    }
  });
}

}  // namespace manyrun::language
