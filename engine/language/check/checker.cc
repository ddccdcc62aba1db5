#include "engine/language/check/checker.h"

#include "engine/language/check/annotations.h"
#include "engine/language/check/builtin_arguments.h"
#include "engine/language/check/builtins.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/final_checks.h"
#include "engine/language/check/operators.h"
#include "engine/language/check/targets.h"
#include "engine/language/check/type_solver.h"

namespace manyrun::language {
namespace {

void NoteHowItReturns(Definition& function) {
  // The statement that is missing may have been a `return`, so assume the best.
  if (function.is_damaged) {
    function.returns_value = true;
    return;
  }
  function.may_return_none = CanComplete(function.body);
  VisitAll(function.body, [&](const Stmt& stmt) {
    if (stmt.kind != StmtKind::kReturn) return;
    const bool is_none = stmt.value == nullptr || stmt.value->kind == ExprKind::kNone;
    (is_none ? function.may_return_none : function.returns_value) = true;
  });
}

// Gives types to the fields of a record, or to the parameters and result of a function.
void DeclareSignature(TypeSolver& solver, AnnotationReader& annotations, Definition& definition) {
  for (const Field& field : definition.fields) {
    Symbol& symbol = *field.name->symbol;
    if (field.annotation != nullptr) symbol.type = annotations.Read(*field.annotation);
    if (field.default_value == nullptr) continue;
    solver.Require(field.default_value->span, CheckExpression(solver, *field.default_value),
                   symbol.type, Quote(symbol.name));
  }
  if (definition.is_record) return;

  NoteHowItReturns(definition);
  const Expr* annotation = definition.result_annotation;
  const bool says_none = annotation != nullptr && annotation->kind == ExprKind::kNone;
  definition.type =
      annotation == nullptr || says_none ? solver.types().Unknown() : annotations.Read(*annotation);
  if (says_none)
    solver.deferred().nones.push_back({annotation->span, definition.type,
                                       "this says that the function returns nothing",
                                       "correct or remove the annotation"});
  if (!definition.is_output) return;
  solver.Require(definition.span, definition.type, kNumberType, "an output");
  if (definition.may_return_none) {
    solver.Refuse(
        definition.span,
        Text("the output ", Quote(definition.name), " can end without returning a number"),
        "end every path through it with `return` and a number");
  }
}

// Checks the statements of one function.
class BodyChecker {
 public:
  BodyChecker(TypeSolver& solver, AnnotationReader& annotations, const Definition& function)
      : solver_(solver), annotations_(annotations), function_(function) {}

  void CheckBlock(const Block& block) {
    for (Stmt* stmt : block) {
      if (solver_.reporter().full()) return;
      CheckStatement(*stmt);
      solver_.types().RunReady();
      for (const Branch& branch : stmt->branches) {
        if (stmt->kind == StmtKind::kIf) CheckCondition(solver_, *branch.test);
      }
      ForEachBlock(*stmt, [&](const Block& inner) { CheckBlock(inner); });
    }
  }

 private:
  // Leaves the blocks within it to CheckBlock.
  void CheckStatement(Stmt& stmt) {
    switch (stmt.kind) {
      case StmtKind::kExpression:
        return CheckDiscarded(solver_, *stmt.value);
      case StmtKind::kAssign:
        return CheckAssign(stmt);
      case StmtKind::kUpdate: {
        Expr& target = *stmt.targets[0];
        CheckExpression(solver_, target);
        CheckExpression(solver_, *stmt.value);
        RequireChangeable(solver_, target);
        return solver_.Require(
            stmt.span, ArithmeticType(solver_, stmt.update, target, target.type, *stmt.value),
            target.type, "the result");
      }
      case StmtKind::kFor:
        return CheckTarget(solver_, *stmt.targets[0], CheckIterable(solver_, *stmt.value));
      case StmtKind::kWith:
        return CheckWith(stmt);
      case StmtKind::kReturn:
        return CheckReturn(stmt);
      case StmtKind::kAssert:
        if (stmt.value->kind == ExprKind::kTuple) {
          solver_.Refuse(stmt.value->span, "a tuple is always true, so this would check nothing",
                         "remove the parentheses");
        }
        if (stmt.message != nullptr) CheckPrintable(solver_, *stmt.message);
        return CheckCondition(solver_, *stmt.value);
      case StmtKind::kWhile:
        return CheckCondition(solver_, *stmt.value);
      default:
        return;
    }
  }

  void CheckAssign(Stmt& stmt) {
    if (stmt.annotation != nullptr)
      CheckTarget(solver_, *stmt.targets[0], annotations_.Read(*stmt.annotation));
    if (stmt.value == nullptr) return;
    CheckExpression(solver_, *stmt.value);
    for (Expr* target : stmt.targets) CheckTarget(solver_, *target, stmt.value->type);
  }

  void CheckWith(Stmt& stmt) {
    Expr& value = *stmt.value;
    CheckExpression(solver_, value);
    const Expr& callee = value.kind == ExprKind::kCall ? *value.operands[0] : value;
    const bool seizes =
        CallsBuiltin(value, "seize_any") ||
        (&callee != &value && callee.kind == ExprKind::kAttribute && callee.name == "seize");
    if (!seizes && callee.kind != ExprKind::kError) {
      solver_.Refuse(value.span, "`with` can only hold the units of a resource",
                     "write `with r.seize():` or `with seize_any([...]) as r:`");
    }
    for (Expr* target : stmt.targets) CheckTarget(solver_, *target, value.type);
  }

  void CheckReturn(Stmt& stmt) {
    if (stmt.value == nullptr || stmt.value->kind == ExprKind::kNone) return;
    solver_.Require(stmt.value->span, CheckExpression(solver_, *stmt.value), function_.type,
                    Text("the result of ", Quote(function_.name)),
                    function_.is_output ? "an output is one number: write one for each"
                                        : "a function returns one type");
  }

  TypeSolver& solver_;
  AnnotationReader& annotations_;
  const Definition& function_;
};

}  // namespace

void CheckTypes(SyntaxTree& tree, TypeTable& types, Reporter& reporter) {
  for (Symbol& symbol : tree.symbols) symbol.type = types.Unknown();
  for (Definition& record : tree.records) record.type = types.MakeRecord(record);

  TypeSolver solver(types, reporter);
  AnnotationReader annotations(tree, solver);
  for (Definition& record : tree.records) DeclareSignature(solver, annotations, record);
  for (Definition& function : tree.functions) DeclareSignature(solver, annotations, function);
  for (const Definition& function : tree.functions) {
    BodyChecker(solver, annotations, function).CheckBlock(function.body);
  }
  RunFinalChecks(tree, solver);
}

}  // namespace manyrun::language
