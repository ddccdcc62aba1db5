#include "engine/language/check/members.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "engine/language/check/builtins.h"
#include "engine/language/check/expressions.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

TypeId RefuseMember(TypeSolver& solver, const Expr& attribute, TypeId owner) {
  const TypeKind kind = solver.KindOf(owner);
  std::vector<std::string> names = BuiltinNames(kind);
  if (kind == TypeKind::kRecord) {
    for (const Field& field : solver.types().record(owner).fields)
      names.push_back(field.name->name);
  }
  std::string hint(kind == TypeKind::kRecord ? "" : HintForMember(attribute.name));
  if (hint.empty()) {
    for (const std::string& name : names)
      hint += Text(hint.empty() ? "it has " : ", ", Quote(name));
    hint = DidYouMean(attribute.name, names, hint);
  }
  if (kind == TypeKind::kList &&
      !FindBuiltins(solver.KindOf(solver.types().parts(owner)[0]), attribute.name).empty() &&
      IsHandle(solver.KindOf(solver.types().parts(owner)[0]))) {
    hint = Text("choose one of its items: `items[i].", attribute.name, "`");
  }
  return solver.Refuse(attribute.name_span,
                       Text(solver.types().Describe(owner), " has no ", Quote(attribute.name)),
                       hint);
}

}  // namespace

TypeId CheckAttribute(TypeSolver& solver, Expr& expr) {
  Expr& owner = *expr.operands[0];
  if (owner.symbol != nullptr && owner.symbol->kind == SymbolKind::kException) {
    // The fields are registers of the Handler.
    const int32_t catches = owner.symbol->catches;
    if (expr.name == "cause" && (catches & kInterruptRaised) != 0) expr.field = 1;
    if (expr.name == "remaining" && catches != kTimeoutRaised) expr.field = 2;
    if (expr.field >= 0) return kNumberType;
    return solver.Refuse(
        expr.name_span, Text("this exception has no ", Quote(expr.name)),
        "an Interrupt has `.cause` and `.remaining`, and a Preempted has `.remaining`");
  }
  CheckExpression(solver, owner);
  solver.deferred().members.push_back(&expr);
  const TypeId result = solver.types().Unknown();
  solver.WhenKnown(owner, owner.type, [&solver, &expr, &owner, result] {
    solver.Require(expr.span, AttributeOf(solver, expr, owner.type), result, Quote(expr.name));
  });
  return result;
}

TypeId AttributeOf(TypeSolver& solver, Expr& expr, TypeId owner) {
  if (solver.KindOf(owner) == TypeKind::kRecord) {
    const std::vector<Field>& fields = solver.types().record(owner).fields;
    const auto found = std::ranges::find_if(
        fields, [&](const Field& field) { return field.name->name == expr.name; });
    if (found == fields.end()) return RefuseMember(solver, expr, owner);
    expr.field = found - fields.begin();
    return found->name->symbol->type;
  }
  const std::span<const Builtin> members = FindBuiltins(solver.KindOf(owner), expr.name);
  if (members.empty()) return RefuseMember(solver, expr, owner);
  if (members[0].form != Form::kAttribute) {
    return solver.Refuse(
        expr.span, Text(Quote(expr.name), " is a method, and does nothing unless it is called"),
        Text("add parentheses: ", Quote(Usage(members[0]))));
  }
  expr.builtin = members.data();
  return kNumberType;
}

}  // namespace manyrun::language
